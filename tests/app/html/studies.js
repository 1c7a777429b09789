// The reports that the tests read. Each is written once, for all browsers. `TCOSIM` names the program.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const folder = mkdtempSync(join(tmpdir(), "tcosim-page-"));
const releasesFolder = new URL("../../releases/", import.meta.url);
export const releases = readdirSync(releasesFolder).filter((name) => /^\d/.test(name));

const results = new Map();

function once(name, make) {
  if (!results.has(name)) results.set(name, make());
  return results.get(name);
}

function tcosim(...words) {
  return JSON.parse(
    execFileSync(process.env.TCOSIM, [...words, "--format", "json"], { cwd: folder, maxBuffer: 1 << 26 }),
  );
}

export const reportOf = (name) => join(folder, name, "report.html");

export function sweep(name, study) {
  return once(name, () => {
    writeFileSync(join(folder, `${name}.yaml`), JSON.stringify(study));
    return tcosim("sweep", `${name}.yaml`, "--out", name);
  });
}

export const whatIf = (name, ...words) => once(name, () => tcosim("whatif", ...words, "--out", name));

/** A chip to buy, one to rent, a catalogue chip at its owner's volume, and four designs that are new. */
export function serving({ site = {}, volume = 200_000, own = "own", ...rest } = {}) {
  return {
    name: own,
    workloads: [
      {
        model: "llama-3.2-1b",
        prompt_tokens: 128,
        output_tokens: 64,
        chips: 1,
        slo: { tpot: "20 ms" },
        // Otherwise only the leaders would be replayed, and a slider changes who leads.
        simulate: true,
      },
    ],
    designs: [
      "l40s",
      { chip: "l40s", name: "rented", set: { rent: "1 USD/h" } },
      { chip: "tpu-v5e", name: "shipped", set: { volume: 30_000 } },
      {
        chip: "tpu-v5e",
        name: own,
        set: { volume, "dram.type": "hbm3e", "dram.bandwidth": "2400 GB/s" },
        vary: { "core.matrix.count": [8, 16], clock: ["1 GHz", "1.5 GHz", "9 GHz"] },
      },
    ],
    // Interest makes the cost anything but linear in the life.
    datacenter: { cost_of_capital: 0.1, network_years: 4, ...site },
    uncertainty: 50,
    ...rest,
  };
}

/** The same designs under a pinned load, which is quick to simulate. */
export const pinned = (changes) =>
  serving({ workloads: [{ model: "llama-3.2-1b", batch: 4, chips: 1 }], ...changes });

export const training = {
  workloads: [{ model: "llama-3.2-1b", task: "train", sequence: 1024, batch: 64, chips: 4 }],
  designs: ["h100-sxm5", "l40s", "tpu-v5p"],
};

export const inference = {
  workloads: [{ model: "resnet-50", batch: 32, chips: 1 }],
  designs: [
    "l40s",
    "h100-sxm5",
    {
      chip: "tpu-v5e",
      name: "own",
      set: { volume: 300_000 },
      vary: {
        "core.matrix.count": [2, 8, 12],
        "core.scratchpad.size": ["32 MiB", "132 MiB"],
        "dram.bandwidth": ["320 GB/s", "1.2 TB/s"],
      },
    },
  ],
};

/** Draws the store of a release again. */
export function released(release) {
  const name = `release-${release}`;
  once(name, () => {
    cpSync(new URL(`${release}/stored`, releasesFolder), join(folder, name), { recursive: true });
    return tcosim("report", name);
  });
  return name;
}

function copyOf(name, copy, change) {
  cpSync(reportOf(name), reportOf(copy));
  writeFileSync(reportOf(copy), change(readFileSync(reportOf(name), "utf8")));
  return copy;
}

/** A copy of a report as a build without npm writes it. */
export const withoutVega = (name) =>
  copyOf(name, `${name}-bare`, (html) => html.replace(/<script>.*?<\/script>/gs, ""));
