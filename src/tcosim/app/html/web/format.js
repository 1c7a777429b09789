// Numbers as the terminal's tables have them.

const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en-US", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });

/** @param {number} value */
export function readable(value) {
  if (!Number.isFinite(value)) return "";
  if (value !== 0 && Math.abs(value) < 1e-6) return value.toExponential(2);
  return Number.isInteger(value) || Math.abs(value) >= 99.95 ? whole.format(value) : short.format(value);
}

/** @param {number} ratio */
export function times(ratio) {
  if (!Number.isFinite(ratio)) return "";
  const isFine = ratio < 0.1 || (ratio !== 1 && Math.abs(ratio - 1) < 0.05);
  return `${ratio.toFixed(isFine ? 3 : 2)}×`;
}

/** @param {number} share */
export function percent(share) {
  if (!Number.isFinite(share)) return "";
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

/** @param {import("page/types").Cell} cell */
export const plain = (cell) => (typeof cell === "number" ? readable(cell) : String(cell ?? ""));

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const large = new Intl.NumberFormat("en-US", {
  notation: "compact",
  compactDisplay: "long",
  maximumSignificantDigits: 4,
});
const rough = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** @param {number} amount */
export const dollars = (amount) => `$${amount >= 1e6 ? large.format(amount) : readable(amount)}`;

/** @param {number} value */
export const roughly = (value) => rough.format(value);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count < 100 ? roughly(count) : readable(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A ratio in words: "12% less", "about as much" or "2.5 times as much". @param {number} ratio */
export function moreOrLess(ratio) {
  const gap = 100 * Math.abs(ratio - 1);
  if (gap < 0.05) return "about as much";
  if (ratio >= 2) return `${roughly(ratio)} times as much`;
  return `${gap.toFixed(gap < 1 || (ratio < 1 && gap > 99) ? 1 : 0)}% ${ratio > 1 ? "more" : "less"}`;
}

/** @param {string[]} items @param {"conjunction" | "disjunction"} type */
export const listed = (items, type = "conjunction") => new Intl.ListFormat("en-GB", { type }).format(items);
