// The field's words for the names that the data has.

const bottlenecks = new Map([
  ["matrix", "matrix units"],
  ["vector", "vector units"],
  ["special", "special functions"],
  ["load", "loads"],
  ["store", "stores"],
  ["dram", "DRAM bandwidth"],
  ["launch", "kernel launches"],
  ["links", "interconnect"],
  ["sram", "SRAM bandwidth"],
  ["far_memory", "far memory"],
]);

/** @param {string} bound */
export const bottleneck = (bound) => bottlenecks.get(bound) ?? bound;

/** @param {string} name */
export const operator = (name) => name.replace(/\bmixture\./, "MoE.");

const inputs = new Map([
  ["maturity.share", "first-day software quality of a new design"],
  ["maturity.ceiling", "final software quality of a new design"],
  ["maturity.gain", "yearly software gain of a new design"],
  ["bought_gain", "yearly speed gain of bought chips"],
  ["lead_time", "wait for a new design"],
]);

/** An uncertain input is named "KEY of FILE". A key that holds for all designs needs no file. @param {string} input */
export function inputInWords(input) {
  const [, key = "", file = ""] = input.match(/^(\S+) of (.*)$/) ?? [];
  const words = inputs.get(key);
  if (!words)
    return input.replace(/ of default technology$/, "").replace(/ and its kin$/, " and related chips");
  return key.startsWith("maturity") && file !== "default technology"
    ? words.replace("a new design", () => file)
    : words;
}
