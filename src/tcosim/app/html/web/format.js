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
