// The sliders against a rerun of the program with the same settings.

import assert from "node:assert/strict";
import { pinned, serving, sweep } from "./studies.js";

const site = { electricity: "0.25 USD/kWh", years: 6 };
const fleet = { demand: { work: "5e14 tokens" }, timeline: { lead_time: "1 year", "respin.chance": 0.3 } };

/** Each figure of a downloaded row is the program's, or is left empty. */
function assertSameRow(row, expected) {
  for (const field of ["perf", "capex_usd", "tco_usd", "usd_per_million_tokens", "ratio_to_baseline"])
    assert.notEqual(row[field], "", field);
  for (const [field, value] of Object.entries(expected)) {
    const what = `${field} of ${row.design}: ${row[field]} is not ${value}`;
    if (row[field] === "") continue;
    if (typeof value === "number") assert.ok(Math.abs(row[field] - value) <= 1e-5 * Math.abs(value), what);
    else assert.equal(row[field], String(value), what);
  }
}

export function sliderTests(test, read) {
  for (const [name, study] of [
    ["plain", serving],
    ["fleet", (changes) => pinned({ ...fleet, ...changes })],
  ]) {
    test(`the sliders give what the program does, and one winner (${name})`, () => {
      const stated = sweep(name, study()).ranking;
      const rerun = sweep(`${name}-moved`, study({ site, volume: 1000 }));
      const [winner] = rerun.ranking;
      assert.notEqual(winner.design, stated[0].design);
      return read(name, async (reader) => {
        const headline = await reader.text("#headline");
        assert.deepEqual(await reader.texts(".warning"), []);
        await reader.slide("electricity", "$0.25/kWh");
        await reader.slide("years", "6 years");
        await reader.press("#volume", "Home");

        const rows = await reader.download();
        assert.equal(rows.length, rerun.ranking.length);
        for (const [place, row] of rows.entries()) assertSameRow(row, rerun.ranking[place]);
        assert.deepEqual([rows[0].electricity_usd_per_kwh, rows[0].life_years], ["0.25", "6"]);
        assert.equal(rows.find(({ design }) => design === "shipped").volume, "30000");

        const [first] = await reader.column("design");
        const cost = winner.usd_per_million_tokens.toPrecision(3);
        assert.ok((await reader.text("#headline")).startsWith(`${first} is the cheapest, at $${cost}`));
        assert.ok((await reader.text("#pair")).includes(`B is ${winner.design},`));
        for (const part of ["#pair", "#breakdowns .on-screen text"])
          assert.ok((await reader.text(part)).includes(cost), part);
        assert.equal(
          (await reader.texts("#ranking .on-screen text")).find((text) => text.startsWith("1. ")),
          `1. ${first}`,
        );
        assert.match(await reader.text(".verdict"), /How sure: Not known/);
        for (const part of ["#causes", "#risks", "#keys"])
          assert.match(await reader.text(`${part} .warning`), /does not follow the sliders/);
        await reader.filter(`cost<${winner.usd_per_million_tokens * 1.0001}`);
        assert.deepEqual(await reader.column("design"), [first]);

        await reader.press("#reset");
        assert.equal(await reader.text("#headline"), headline);
        assert.deepEqual(await reader.texts(".warning"), []);
      });
    });
  }

  test("the curve and the break-even volume follow the sliders", async () => {
    sweep("plain", serving());
    const { build_or_buy: choices } = sweep("plain-moved", serving({ site, volume: 1000 }));
    const numbers = async (reader) => {
      await reader.unfold();
      return (await reader.texts("#opening tbody tr"))
        .filter((row) => row.startsWith("l40s\t"))
        .map((row) => row.split("\t"));
    };
    await read("plain", async (reader) => {
      const before = await numbers(reader);
      await reader.slide("electricity", "$0.25/kWh");
      await reader.slide("years", "6 years");
      await reader.press("#volume", "Home");
      const after = await numbers(reader);
      assert.ok(
        after.length >= 3 && after.every((row, i) => row[1] === before[i][1] && row[2] !== before[i][2]),
      );
      const shown = (await reader.texts("#risks td")).map((cell) =>
        Number.parseInt(cell.replaceAll(",", ""), 10),
      );
      for (const { break_even_volume: volume } of choices)
        assert.ok(
          shown.some((each) => Math.abs(each - volume) <= 1),
          `${volume}`,
        );
    });
  });

  test("a volume below the fleet is raised, and the page says so and keeps the fleet", () => {
    sweep("fleet", pinned(fleet));
    return read("fleet", async (reader) => {
      await reader.press("#volume", "Home");
      const [, volume] = (await reader.text("#moved")).match(
        /priced at a volume of ([\d,]+), since its own fleet/,
      );
      assert.ok((await reader.column("volume")).includes(volume));
      assert.ok((await reader.column("fleet")).every((chips) => chips !== ""));
      const [, cost] = (await reader.text(".verdict")).match(/total cost of ownership of (.*?) over/);
      const row = (await reader.texts("#pair tr")).find((each) => each.startsWith("fleet's TCO"));
      assert.equal(row.split("\t")[2], cost);
    });
  });

  test("all variants are listed, it opens on a feasible one, and they share the sliders", () => {
    const targets = ["1 us", "100 ms", "200 ms", "300 ms", "400 ms", "500 ms", "600 ms"];
    sweep("variants", pinned({ uncertainty: false, vary: { "workload.slo.tpot": targets } }));
    return read("variants", async (reader) => {
      assert.match(await reader.text("#headline"), /is the cheapest/);
      const before = await reader.texts("#variants tbody tr");
      assert.equal(before.length, 7);
      assert.match(before[0], /1 us\tnone is feasible/);
      assert.ok(await reader.page.$eval("#variants", (each) => each.scrollHeight <= each.clientHeight));
      await reader.slide("years", "4 years");
      await reader.choose("Variant", 6);
      assert.equal(await reader.sliderText("years"), "4 years");
      const after = await reader.texts("#variants tbody tr");
      assert.notEqual(after[6], before[6]);
      assert.ok((await reader.text("#headline")).includes(after[6].split("\t")[2]));
      const [row] = await reader.download();
      assert.deepEqual([row.variant, row.life_years], ["workload.slo.tpot=600 ms", "4"]);
      await reader.choose("Variant", 0);
      assert.equal(await reader.text("#headline"), "No design is feasible.");
      assert.match(await reader.text("#infeasible"), /latency target/);
    });
  });
}
