/** @import { Cell } from "page/types" */

import { element } from "page/dom.js";

/** @param {Cell} cell */
function quoted(cell) {
  if (typeof cell !== "string") return String(cell ?? "");
  // A spreadsheet would run text that starts like a formula.
  const text = /^[=+\-@\t\r]/.test(cell) && !/^[+-][\d.]+$/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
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
