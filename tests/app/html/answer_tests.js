// What the page says, for each kind of study.

import assert from "node:assert/strict";
import { inference, pinned, released, releases, serving, sweep, whatIf, withoutVega } from "./studies.js";

const hostile = `=1+1 </script><h6 id=leak>{{x}} datum["a"].b '\\ <!--`;
const privateWords =
  /derived \d|\w !|siblings|at no volume|\d% at first|\bdraws\b|\$\/M tokens|\bcalibrated\b|hottest kernel/;
const chartTitles = (reader) => reader.texts("figure:has(.marks) h3");

export function answerTests(test, read) {
  test("opens with the answer, the curve and the caveats, all on the first screen", () => {
    const [winner] = sweep("plain", serving()).ranking;
    return read("plain", async (reader) => {
      const cost = winner.usd_per_million_tokens.toPrecision(3);
      assert.equal(
        (await reader.text("#headline")).replace(/^.* is/, "is"),
        `is the cheapest, at $${cost} for a million output tokens.`,
      );
      assert.match(
        await reader.text(".verdict"),
        /Why:.*How sure: A [a-z ]+\. It is cheaper than .*It is the cheapest of all 7 designs in.*Build or buy:/s,
      );
      assert.match(await reader.text("#caveats"), /What it rests on.*3 years.*never validated.*Prices/s);
      assert.equal(await reader.text("#opening figure h3"), "Cost against the speed for each user");
      assert.match(await reader.text("#opening .on-screen text"), /target: 50/);
      const [curve, caveats] = await reader.page.$$eval("#opening > *", (all) =>
        all.map((each) => each.getBoundingClientRect().toJSON()),
      );
      assert.ok(curve.top === caveats.top && curve.top < 500);
      await reader.unfold();
      const points = await reader.texts("#opening tbody tr");
      assert.ok(points.length >= 12);
      assert.ok(
        points.some((row) => row.includes(`\t50\t${cost}\t`)),
        "the curve passes through the ranked cost",
      );
    });
  });

  test("each chart has marks and numbers, and the words are the field's", () => {
    sweep("plain", serving());
    return read("plain", async (reader) => {
      const titles = (await chartTitles(reader)).join("\n");
      for (const title of [
        "From l40s to",
        "By TCO, by CapEx",
        "Performance against TCO",
        "effect of each key",
        "core.matrix.count against|clock against",
        "TCO by line",
        "Area by block",
        "Power by block",
        "Time by operator",
        "Roofline",
        "Throughput against latency",
        "inputs that matter",
        "Build against buy",
      ])
        assert.match(titles, new RegExp(title));
      const marks = await reader.page.$$eval(".on-screen", (all) =>
        all.map((each) => each.querySelectorAll(".role-mark path").length),
      );
      assert.ok(Math.min(...marks) >= 2);
      assert.match(await reader.text("#time .on-screen text"), /target, 20 ms/);
      assert.match(await reader.text("#infeasible"), /clock\t2.*9 GHz/);
      assert.equal(await reader.text("#command"), "tcosim sweep plain.yaml --out results");
      const own = "#answer, #opening, #ranking, #risks, #tradeoffs, #breakdowns, #basis table";
      assert.doesNotMatch(await reader.text(own), privateWords);
      assert.doesNotMatch(await reader.text("#basis li"), /marked '!'|The column '/);
      const wanted = await reader.choose("Design", 2);
      assert.ok((await reader.text("#time figure .aside")).startsWith(wanted.replaceAll("\u00a0", " ")));
    });
  });

  test("a point of a Pareto front has a tooltip", () => {
    sweep("plain", serving());
    return read("plain", async ({ page }) => {
      for (const chart of await page.$$("#tradeoffs .on-screen > div")) {
        // The cheapest design is on both fronts, and is drawn last.
        const { x, y } = await chart.evaluate((each) => {
          each.scrollIntoView({ block: "center" });
          const box = [...each.querySelectorAll(".mark-symbol.role-mark path")]
            .at(-1)
            .getBoundingClientRect();
          return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
        });
        await page.mouse.move(x, y);
        await page.waitForFunction(
          (each) => /for a million output tokens/.test(each.title),
          { timeout: 5000 },
          chart,
        );
      }
    });
  });

  test("without samples of all designs, it says whom the odds are against", () => {
    sweep("inference", inference);
    return read("inference", async (reader) => {
      assert.match(
        await reader.text(".verdict"),
        /How sure: A [a-z ]+\. It is cheaper than l40s in .*odds against all 14 designs are not known/,
      );
      assert.equal(await reader.text("#opening figure h3"), "What the leading designs cost");
    });
  });

  test("a design that never pays is said to", () => {
    const slow = { chip: "tpu-v5e", name: "slow", set: { volume: 1000, "dram.bandwidth": "50 GB/s" } };
    sweep("never", pinned({ designs: ["l40s", slow] }));
    return read("never", async (reader) =>
      assert.match(await reader.text(".verdict"), /Building never pays: l40s is cheaper at every volume/),
    );
  });

  test("names stay text", () => {
    const study = serving({ own: hostile, uncertainty: false });
    study.designs[0] = { chip: "l40s", name: `${hostile} too` };
    sweep("hostile", study);
    return read("hostile", async (reader) => {
      assert.equal(await reader.text("h1"), hostile);
      assert.equal(await reader.page.title(), hostile);
      assert.equal(await reader.page.$("#leak"), null);
      for (const part of [".on-screen text", ".legend", ".verdict"])
        assert.match(await reader.text(part), /<\/script>/);
      assert.ok((await reader.download()).some((row) => row.design.startsWith(`'${hostile}`)));
    });
  });

  test("controls and formulas after white space reach neither the page nor its download", () => {
    sweep("controls", pinned({ own: "\u3000=1\u001b\u009b\u202e", uncertainty: false }));
    return read("controls", async (reader) => {
      assert.doesNotMatch(await reader.text("main"), /[\u009b\u202e]/);
      assert.ok((await reader.download()).some((row) => row.design.startsWith("'\u3000=1???")));
    });
  });

  test("a name that JavaScript's objects have draws too", () => {
    sweep("constructor", pinned({ designs: ["l40s", "l4", { chip: "t4", name: "constructor" }] }));
    return read("constructor", async (reader) =>
      assert.match(await reader.text(".on-screen text"), /constructor/),
    );
  });

  test("a what-if says whether the change pays, and a longer life gains in the chart as in the words", () => {
    whatIf(
      "life",
      "--chip",
      "l40s",
      "--model",
      "resnet-50",
      "--arg",
      "batch=8",
      "--set",
      "datacenter.years=5",
    );
    return read("life", async (reader) => {
      assert.equal(await reader.text("#headline"), "The change pays.");
      assert.equal(await reader.page.$("#years"), null);
      await reader.unfold();
      const [life, all] = await reader.texts("#causes td:nth-child(2)");
      assert.ok(Number.parseFloat(life) > 1.2 && life === all);
      assert.ok((await reader.text("#risks figure .aside")).includes(`from ${all}`));
    });
  });

  test("a what-if has a curve for each side, and causes that multiply to the whole", () => {
    const words = [
      "--chip",
      "l4",
      "--model",
      "llama-3.2-1b",
      "--arg",
      "slo.tpot=9ms,max_chips=4,prompt_tokens=128,output_tokens=64",
    ];
    whatIf("change", ...words, "--set", "dram.bandwidth=900 GB/s");
    return read("change", async (reader) => {
      assert.deepEqual((await reader.texts("#opening .legend span")).sort(), ["l4", "l4 (changed)"]);
      assert.match(await reader.text("#command"), /--set 'dram.bandwidth=900 GB\/s'/);
      await reader.unfold();
      const factors = (await reader.texts("#causes td:nth-child(2)")).map(Number.parseFloat);
      const whole = factors.pop();
      assert.ok(Math.abs(factors.reduce((a, b) => a * b) / whole - 1) < 0.03);
    });
  });

  test("a what-if with no change draws its moves, and has no sliders", () => {
    const { moves } = whatIf(
      "moves",
      "--chip",
      "tpu-v5e",
      "--model",
      "llama-3.2-1b",
      "--arg",
      "batch=4,chips=1",
    );
    return read("moves", async ({ page }) => {
      assert.equal((await page.$$("#opening .on-screen .mark-rect.role-mark path")).length, moves.length);
      assert.equal(await page.$("#sliders"), null);
    });
  });

  for (const release of releases)
    test(`the store of release ${release} is drawn whole`, () =>
      read(released(release), async (reader) => {
        assert.match(await reader.text(".verdict"), /output tokens.*Why:.*How sure:.*Fleet:/s);
        assert.ok((await chartTitles(reader)).length >= 12);
        await reader.slide("years", "4 years");
        await reader.press("#volume", "Home");
        assert.equal((await reader.column("rank")).length, 3);
        assert.doesNotMatch(await reader.text("main"), /NaN|undefined/);
      }));

  test("without Vega it has tables, and says what is missing", () => {
    sweep("plain", serving());
    return read(withoutVega("plain"), async (reader) => {
      assert.match(await reader.text(".warning"), /without npm/);
      assert.equal(await reader.page.$(".marks"), null);
      assert.ok((await reader.texts("figure table")).length >= 12);
      await reader.slide("years", "6 years");
      assert.equal((await reader.column("rank")).length, 7);
    });
  });
}
