// The table's filter: words such as `rented` or `32 MiB`, and comparisons such as `W<600` or `dram.size>=96 GiB`.

/** @import { Cell } from "page/types" */
/** @import { Column } from "page/columns.js" */
/** @import { Design } from "page/design.js" */

import { bottleneck } from "page/words.js";

const unit = "(?:[kmgtp]i?)?(?:b/s|b|hz|w)|[mun]?s|mm2|mm²|nm|%";
/** A unit belongs to the number before it. */
const terms = new RegExp(`\\S*\\d\\s+(?:${unit})(?=\\s|$)|\\S+`, "g");
const scales = new Map(
  Object.entries({
    n: 1e-9,
    u: 1e-6,
    k: 1e3,
    m: 1e6,
    g: 1e9,
    t: 1e12,
    p: 1e15,
    ki: 2 ** 10,
    mi: 2 ** 20,
    gi: 2 ** 30,
    ti: 2 ** 40,
  }),
);

/** A term that cannot be applied. Its message is for the reader. */
export class FilterError extends Error {}

/** A number as written, and in its base unit; null if the text is no number. @param {Cell} cell */
function quantityOf(cell) {
  const [, digits, written = ""] =
    String(cell)
      .toLowerCase()
      .match(/^\$?(-?[\d,]*\.?\d+(?:e[+-]?\d+)?)\s*([^\d\s.,]\S*)?$/) ?? [];
  if (digits === undefined) return null;
  const number = Number(digits.replaceAll(",", ""));
  const [, prefix = "", base = written] = written.match(/^([nukmgtp]i?)(b\/s|b|hz|w|s)$/) ?? [];
  const scale = written === "ms" ? 1e-3 : (scales.get(prefix) ?? 1);
  return { number, written, base, amount: number * scale };
}

/** Negative if the cell is below what was typed, and NaN if they cannot be compared. @param {Cell} cell @param {string} typed */
function gapBetween(cell, typed) {
  const [own, wanted] = [quantityOf(cell), quantityOf(typed)];
  if (!own || !wanted) return String(cell).toLowerCase() === typed ? 0 : Number.NaN;
  const isBare = wanted.written === "" || typeof cell === "number";
  if (!isBare && own.base !== wanted.base) return Number.NaN;
  const [a, b] = isBare ? [own.number, wanted.number] : [own.amount, wanted.amount];
  return Math.abs(a - b) <= 1e-9 * Math.abs(b) ? 0 : a - b;
}

/** A column by its key or heading, a field, or a varied key by its last words. @param {string} name @param {Column[]} columns @param {string[]} fields */
function valueNamed(name, columns, fields) {
  const column = columns.find(({ key, heading }) =>
    [key, heading].some((each) => each.toLowerCase() === name),
  );
  if (column) return column.value;
  const varied = fields.filter((field) => field.startsWith("vary."));
  const exact = fields.filter((field) => [name, `vary.${name}`].includes(field.toLowerCase()));
  const found =
    exact.length > 0 ? exact.slice(0, 1) : varied.filter((field) => field.toLowerCase().endsWith(`.${name}`));
  if (found.length === 1) return (/** @type {Design} */ design) => design.fields.get(found[0]) ?? null;
  if (found.length > 1)
    throw new FilterError(`"${name}" could be ${found.map((field) => field.slice(5)).join(" or ")}.`);
  const names = [...columns.map(({ key }) => key), ...fields.map((field) => field.replace(/^vary\./, ""))];
  throw new FilterError(`There is no field "${name}". Compare one of: ${[...new Set(names)].join(", ")}.`);
}

/** @param {string[]} parts @param {Column[]} columns @param {string[]} fields @param {Design[]} designs */
function comparison([name, sign, typed], columns, fields, designs) {
  const value = valueNamed(name, columns, fields);
  const wanted = quantityOf(typed);
  if (typed === "" || (!wanted && sign !== "="))
    throw new FilterError(`Put a number after "${name}${sign}".`);
  const isNumeric = designs.some((design) => typeof value(design) === "number");
  const isOwnUnit = wanted?.written === "%" ? name === "wins" : name.endsWith(wanted?.written ?? "");
  if (isNumeric && !isOwnUnit)
    throw new FilterError(`Compare "${name}" with a plain number, in the unit that it has.`);
  return (/** @type {Design} */ design) => {
    const gap = gapBetween(value(design), typed);
    return gap === 0 ? sign.endsWith("=") : sign.startsWith("<") ? gap < 0 : sign.startsWith(">") && gap > 0;
  };
}

/** A word matches values and never the names of keys, which most designs share. @param {string} typed @param {Design[]} designs */
function word(typed, designs) {
  const isQuantity = quantityOf(typed) !== null;
  /** @param {Design} design */
  const test = (design) => {
    const values = design.varied.map(([, value]) => value);
    const family = design.stored.family.replace(/\S+=/g, "");
    if (isQuantity)
      return (
        values.some((value) => gapBetween(value, typed) === 0) ||
        ` ${family.toLowerCase()} `.includes(` ${typed} `)
      );
    const traits = ["payment", "format", "trust"].map((name) => design.text(name));
    return [family, ...values, ...traits, bottleneck(design.text("bound"))]
      .join("\n")
      .toLowerCase()
      .includes(typed);
  };
  if (!designs.some(test))
    throw new FilterError(
      `No design has "${typed}" in its name, or as its payment, number format or bottleneck.`,
    );
  return test;
}

/** The designs that pass every term. Throws `FilterError`. @param {Design[]} designs @param {string} filter @param {Column[]} columns @param {string[]} fields */
export function filtered(designs, filter, columns, fields) {
  const typed =
    filter
      .toLowerCase()
      .replace(/\s*([<>]=?|=)\s*/g, "$1")
      .match(terms) ?? [];
  const tests = typed.map((term) => {
    const parts = term.match(/^([^<>=]+)([<>]=?|=)(.*)$/);
    return parts ? comparison(parts.slice(1), columns, fields, designs) : word(term, designs);
  });
  return designs.filter((design) => tests.every((test) => test(design)));
}
