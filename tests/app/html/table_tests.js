// The table of designs: sorting, filtering and picking.

import assert from "node:assert/strict";
import { inference, serving, sweep } from "./studies.js";

const numbers = (cells) => cells.map((cell) => Number.parseFloat(cell.replaceAll(",", "")));
const ascending = (values) => [...values].sort((a, b) => a - b);

export function tableTests(test, read) {
  test("a column sorts by what it shows, and the keyboard keeps its place", () => {
    sweep("plain", serving());
    return read("plain", async (reader) => {
      for (const key of ["W", "range"]) {
        await reader.press(`#sort-${key}`);
        const rising = numbers(await reader.column(key));
        assert.deepEqual(rising, ascending(rising));
        await reader.page.keyboard.press("Enter");
        assert.deepEqual(numbers(await reader.column(key)), rising.reverse());
      }
    });
  });

  test("a filter gives the right rows, or says what is wrong with it", () => {
    const { ranking } = sweep("inference", inference);
    const count = (row) => Number(row["vary.core.matrix.count"]);
    const cases = [
      ["32 MiB", (row) => row["vary.core.scratchpad.size"] === "32 MiB"],
      ["matrix", (row) => row.bound === "matrix"],
      ["vary.core.matrix.count>8", (row) => count(row) > 8],
      ["OWN count=2", (row) => count(row) === 2],
      ["W<600", (row) => row.tdp_w < 600],
      ["die_area_mm2 >= 609 bought", (row) => row.payment === "bought"],
      ["dram.bandwidth > 900 GB/s", (row) => row["vary.dram.bandwidth"] === "1.2 TB/s"],
    ];
    return read("inference", async (reader) => {
      for (const [filter, passes] of cases) {
        const expected = ranking.filter(passes).map(({ design }) => design);
        assert.ok(expected.length > 0 && expected.length < ranking.length, filter);
        await reader.filter(filter);
        assert.deepEqual(
          (await reader.download()).map(({ design }) => design),
          expected,
          filter,
        );
      }
      for (const [filter, message] of [
        ["watts<600", /no field "watts".* W, .*tdp_w/],
        ["W<", /Put a number/],
        ["W<1 kW", /plain number/],
        ["zebra", /No design has "zebra"/],
      ]) {
        await reader.filter(filter);
        assert.match(await reader.text("#count"), message);
      }
    });
  });

  test("shows the last two that were picked side by side", () => {
    const { ranking } = sweep("plain", serving());
    return read("plain", async (reader) => {
      const [one, other] = ["rented", "own core.matrix.count=8 clock=1 GHz"];
      for (const name of [one, other]) await reader.press(`[aria-label="Pick ${name}"]`, "Space");
      assert.equal(await reader.page.evaluate(() => document.activeElement.ariaLabel), `Pick ${other}`);
      assert.match(await reader.text("#pair"), new RegExp(`A is ${one},.*B is ${other},`, "s"));
      const tco = ranking.find((row) => row.design === other).tco_usd;
      const row = (await reader.texts("#pair tr")).find((each) => each.startsWith("TCO\t"));
      assert.equal(row.split("\t")[2], `$${Math.round(tco).toLocaleString("en-US")}`);
    });
  });

  test("a large study is thinned, and says how", () => {
    sweep("large", {
      workloads: [{ model: "llama-3.2-1b", batch: 4, chips: 1 }],
      designs: [{ chip: "tpu-v5e", vary: { volume: { from: 1000, to: 2_500_000, step: 1000 } } }],
    });
    return read("large", async (reader) => {
      assert.match(await reader.text("#ranking"), /lists [\d,]+ of the 2,500 feasible designs/);
      assert.equal((await reader.page.$$(".on-screen canvas.marks")).length, 2);
      await reader.press("#more");
      assert.equal((await reader.column("rank")).at(-1), "2,500");
    });
  });
}
