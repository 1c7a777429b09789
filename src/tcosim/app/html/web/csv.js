/** @import { Cell } from "page/types" */

import { element } from "page/dom.js";

/** Control characters and bidirectional overrides, but for line feeds and tabs. */
const controls = /(?![\n\t])[\p{Cc}\u2028-\u202E\u2066-\u206F]/gu;
/** Spreadsheets skip leading white space, and some take full-width signs too. A signed number is no formula. */
const formula = /^[\s\p{Cf}]*(?:[=@\uFF1D\uFF0B\uFF0D\uFF20]|[+-](?![\d.]*$))/u;

/** @param {Cell} cell */
function quoted(cell) {
  if (typeof cell !== "string") return String(cell ?? "");
  const plain = cell.replace(controls, "?");
  const text = formula.test(plain) ? `'${plain}` : plain;
  return /[",;\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {string} name @param {Cell[][]} rows */
export function download(name, rows) {
  // The mark tells a spreadsheet that this is UTF-8.
  const text = `\uFEFF${rows.map((row) => `${row.map(quoted).join(",")}\n`).join("")}`;
  const link = element("a", {
    download: name,
    href: URL.createObjectURL(new Blob([text], { type: "text/csv" })),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
