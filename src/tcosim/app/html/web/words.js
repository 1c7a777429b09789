// The field's words for the names that the data has.

const bottlenecks = new Map([
  ["matrix", "matrix units"],
  ["vector", "vector lanes"],
  ["special", "special-function units"],
  ["load", "loads into cores"],
  ["store", "stores from cores"],
  ["dram", "DRAM bandwidth"],
  ["latency", "on-chip latency"],
  ["host", "host overhead"],
  ["launch", "kernel launches"],
  ["links", "chip-to-chip links"],
  ["sram", "SRAM bandwidth"],
  ["far_memory", "far memory"],
]);

/** @param {string} bound */
export const bottleneck = (bound) => bottlenecks.get(bound) ?? bound;

/** @param {string} name */
export const operator = (name) =>
  name.replace(/\bmixture\./, "MoE.").replace("prefill.decode_attention", "decode attention beside prefill");
