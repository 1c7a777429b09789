// Opens reports in Chromium, as a reader would. `TCOSIM` names the program, and `CHROMIUM` the browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { launch, open, untilDrawn } from "./browser.js";

const folder = mkdtempSync(join(tmpdir(), "tcosim-page-"));
const releasesFolder = new URL("../../releases/", import.meta.url);
const releases = readdirSync(releasesFolder).filter((name) => /^\d/.test(name));
const hostile = `=1+1 </script><h6 id=leak>{{x}} datum["a"].b '\\ <!--`;

function tcosim(...words) {
  return JSON.parse(execFileSync(process.env.TCOSIM, [...words, "--format", "json"], { cwd: folder }));
}

function sweep(name, { site = {}, volume = 200_000, own = "own", ...rest } = {}) {
  const study = {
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
  writeFileSync(join(folder, `${name}.yaml`), JSON.stringify(study));
  return tcosim("sweep", `${name}.yaml`, "--out", name);
}

function parseCsv(text) {
  const cells = (line) =>
    [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)].map(
      ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare,
    );
  const [header, ...rows] = text.replace("\uFEFF", "").trimEnd().split("\n").map(cells);
  return rows.map((row) => Object.fromEntries(header.map((name, column) => [name, row[column]])));
}

async function downloaded(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("text=Download CSV")]);
  return parseCsv(readFileSync(await download.path(), "utf8"));
}

async function slide(page, id, text) {
  await page.focus(`#${id}`);
  await page.keyboard.press("Home");
  for (let step = 0; (await page.getAttribute(`#${id}`, "aria-valuetext")) !== text; ++step) {
    assert.ok(step < 20, `${id} has no stop at ${text}`);
    await page.keyboard.press("ArrowRight");
  }
}

const column = (page, number) => page.locator(`#designs td:nth-child(${number})`).allTextContents();
const chartTitles = (page) => page.locator("figure:has(.marks) h3").allTextContents();

function assertNear(value, expected, what) {
  assert.ok(Math.abs(value - expected) <= 1e-6 * expected, `${what}: ${value} is not ${expected}`);
}

describe("report.html", () => {
  let browser;
  let result;
  before(async () => {
    browser = await launch();
    result = sweep("plain");
  });
  after(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true });
  });

  /** Whatever the reader does, the page may neither complain nor fetch. */
  async function read(name, use) {
    const { page, complaints } = await open(browser, join(folder, name, "report.html"));
    await use(page);
    await untilDrawn(page);
    assert.deepEqual(complaints, []);
    await page.close();
  }

  test("opens with the answer, and each chart has marks", () =>
    read("plain", async (page) => {
      const answer = await page.textContent(".verdict");
      for (const words of [result.ranking[0].design, "Why:", "How sure:", "Bounds:"])
        assert.ok(answer.includes(words), words);
      const titles = (await chartTitles(page)).join("\n");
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
      for (const chart of await page.locator(".chart").all())
        assert.ok((await chart.locator(".role-mark path").count()) >= 2);
      assert.equal(await page.locator("svg text", { hasText: "target, 20 ms" }).count(), 1);
      assert.match(await page.textContent("#infeasible"), /clock2.*9 GHz/);
      assert.equal(await page.textContent("#command"), "tcosim sweep plain.yaml --out results");
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }));

  test("each chart unfolds its numbers, and each list redraws", () =>
    read("plain", async (page) => {
      for (const details of await page.locator("figure details").all()) {
        await details.locator("summary").click();
        await details.locator("td").first().waitFor();
      }
      const list = page.getByLabel("Design", { exact: true }).first();
      const [wanted] = await list.selectOption({ index: 2 });
      assert.ok((await page.locator("#time figure .aside").first().textContent()).startsWith(wanted));
    }));

  test("sorts, filters and downloads the rows", () =>
    read("plain", async (page) => {
      assert.deepEqual(await column(page, 2), ["1", "2", "3", "4", "5", "6"]);
      const byRating = result.ranking
        .map((row, place) => [row.tdp_w, String(place + 1)])
        .sort(([a], [b]) => a - b);
      await page.getByRole("button", { name: "W", exact: true }).click();
      assert.deepEqual(
        await column(page, 2),
        byRating.map(([, rank]) => rank),
      );
      await page.getByRole("button", { name: /^W\b/ }).click();
      assert.equal((await column(page, 2)).at(-1), byRating[0][1]);

      await page.fill("#filter", "OWN count=16");
      const rows = await downloaded(page);
      assert.equal(rows.length, 2);
      for (const row of rows) assertNear(row.tco_usd, result.ranking[row.rank - 1].tco_usd, row.design);
      await page.fill("#filter", "die_area_mm2 >= 609");
      assert.deepEqual((await column(page, 3)).sort(), ["l40s", "rented"]);
    }));

  test("shows the last two that were picked side by side", () =>
    read("plain", async (page) => {
      const [one, other] = ["rented", "own core.matrix.count=8 clock=1 GHz"];
      for (const name of [one, other]) await page.getByLabel(`Pick ${name}`).check();
      assert.ok((await page.textContent("#pair")).includes(`A is ${one}, and B is ${other}`));
      const tco = result.ranking.find((row) => row.design === other).tco_usd;
      const cells = await page
        .locator("#pair tr", { hasText: /^TCO, \$/ })
        .locator("td")
        .allTextContents();
      assert.equal(cells[2], Math.round(tco).toLocaleString("en-US"));
    }));

  for (const [name, fleet] of [
    ["replica", {}],
    ["fleet", { demand: { work: "2e15 tokens" }, timeline: { lead_time: "1 year", "respin.chance": 0.3 } }],
  ]) {
    test(`the sliders give what the program does, for a ${name}`, async () => {
      const stated = sweep(name, fleet).ranking;
      const expected = sweep(`${name}-moved`, {
        ...fleet,
        site: { electricity: "0.25 USD/kWh", years: 6 },
        volume: 5000,
      }).ranking;
      assert.notEqual(expected[0].design, stated[0].design);
      await read(name, async (page) => {
        await slide(page, "electricity", "$0.25/kWh");
        await slide(page, "years", "6 years");
        await slide(page, "volume", "5,000 chips");
        const rows = await downloaded(page);
        assert.deepEqual(
          rows.map((row) => row.design),
          expected.map((row) => row.design),
        );
        for (const [place, row] of rows.entries())
          for (const field of ["perf", "capex_usd", "tco_usd"])
            assertNear(row[`moved.${field}`], expected[place][field], `${field} of ${row.design}`);
        assert.ok((await page.textContent("#moved")).includes(`${expected[0].design} wins instead`));
        await page.click("text=Reset");
        assert.deepEqual(
          (await downloaded(page)).map((row) => row.design),
          stated.map((row) => row.design),
        );
      });
    });
  }

  test("names stay text", async () => {
    sweep("hostile", { own: hostile });
    await read("hostile", async (page) => {
      assert.equal(await page.textContent("h1"), hostile);
      assert.equal(await page.title(), hostile);
      assert.equal(await page.locator("#leak").count(), 0);
      assert.ok((await page.locator("svg text", { hasText: "</script>" }).count()) > 0);
      assert.ok((await downloaded(page)).some((row) => row.design.startsWith(`'${hostile}`)));
    });
  });

  test("controls and formulas after white space reach neither the page nor its download", async () => {
    sweep("controls", { own: "\u3000=1\u001b\u009b\u202e", uncertainty: false });
    await read("controls", async (page) => {
      assert.doesNotMatch(await page.textContent("main"), /[\u009b\u202e]/);
      assert.ok((await downloaded(page)).some((row) => row.design.startsWith("'\u3000=1???")));
    });
  });

  test("a name that JavaScript's objects have draws too, and a study with no draws says how sure it is", async () => {
    sweep("constructor", { own: "constructor", uncertainty: false });
    await read("constructor", async (page) =>
      assert.match(await page.textContent(".verdict"), /How sure: the difference is/),
    );
  });

  test("each variant has its own report, even one with no feasible design", async () => {
    sweep("variants", { vary: { "workload.slo.tpot": ["20 ms", "1 us"] } });
    await read("variants", async (page) => {
      assert.match(await page.textContent("#variants"), /1 usnone is feasible/);
      await page.getByLabel("Variant", { exact: true }).selectOption({ index: 1 });
      assert.match(await page.textContent("#answer"), /No design is feasible/);
      assert.match(await page.textContent("#infeasible"), /latency target/);
    });
  });

  test("a large study is thinned, and says how", async () => {
    const vary = { volume: { from: 1000, to: 2_500_000, step: 1000 } };
    const study = {
      workloads: [{ model: "llama-3.2-1b", batch: 4, chips: 1 }],
      designs: [{ chip: "tpu-v5e", vary }],
    };
    writeFileSync(join(folder, "large.yaml"), JSON.stringify(study));
    execFileSync(process.env.TCOSIM, ["sweep", "large.yaml", "--out", "large"], { cwd: folder });
    await read("large", async (page) => {
      assert.match(await page.textContent("#ranking"), /lists [\d,]+ of the 2,500 feasible designs/);
      assert.equal(await page.locator("canvas.marks").count(), 2);
      await page.click("text=Show more");
      assert.equal((await column(page, 2)).at(-1), "2,500");
    });
  });

  test("a what-if draws its causes, or its moves", async () => {
    const question = ["whatif", "--chip", "tpu-v5e", "--model", "llama-3.2-1b", "--arg", "batch=4,chips=1"];
    const { causes } = tcosim(
      ...question,
      "--set",
      "dram.bandwidth=600 GB/s,datacenter.years=5",
      "--out",
      "change",
    );
    await read("change", async (page) => {
      assert.equal(await page.locator("#answer .mark-rect.role-mark path").count(), causes.length + 3);
      assert.match(await page.textContent("#command"), /--set 'dram.bandwidth=600 GB\/s,datacenter.years=5'/);
      assert.equal(await page.locator("#years").count(), 0);
    });
    const { moves } = tcosim(...question, "--out", "moves");
    await read("moves", async (page) =>
      assert.equal(await page.locator("#answer .mark-rect.role-mark path").count(), moves.length),
    );
  });

  for (const release of releases)
    test(`the store of release ${release} is drawn whole`, async () => {
      const name = `release-${release}`;
      cpSync(new URL(`${release}/stored`, releasesFolder), join(folder, name), { recursive: true });
      tcosim("report", name);
      await read(name, async (page) => {
        assert.match(await page.textContent(".verdict"), /Why:.*How sure:/s);
        assert.ok((await chartTitles(page)).length >= 12);
        await slide(page, "years", "6 years");
        assert.equal((await column(page, 2)).length, 3);
      });
    });

  test("without Vega it has tables, and says what is missing", async () => {
    sweep("bare");
    const file = join(folder, "bare", "report.html");
    writeFileSync(file, readFileSync(file, "utf8").replace(/<script>.*?<\/script>/gs, ""));
    await read("bare", async (page) => {
      assert.match(await page.textContent(".warning"), /without npm/);
      assert.equal(await page.locator(".marks").count(), 0);
      assert.ok((await page.locator("figure table").count()) >= 12);
      await slide(page, "years", "6 years");
      assert.equal((await column(page, 2)).length, 6);
    });
  });
});
