// Charts and tables on a phone, on a laptop and on paper.

import assert from "node:assert/strict";
import { laptop, phone } from "./browser.js";
import { inference, serving, sweep, training } from "./studies.js";

/** In points: the width of A4, its margin less some slack, and the height of a line of 8.5 px. */
const [a4, margin, leastHeight] = [595, 36, 7];

export function layoutTests(test, read) {
  for (const [name, study] of Object.entries({ plain: serving(), training, inference }))
    test(`nothing is shrunk or cut off on a phone, or after the window grows (${name})`, () => {
      sweep(name, study);
      return read(
        name,
        async (reader) => {
          await reader.unfold();
          assert.deepEqual(await reader.flaws(), []);
          await reader.page.setViewport(laptop);
          await reader.page.waitForFunction(
            () => document.querySelector("#breakdowns .on-screen svg")?.clientWidth > 1000,
          );
          assert.deepEqual(await reader.flaws(), []);
          assert.equal(await reader.page.$("#designs.stacked"), null);
        },
        phone,
      );
    });

  for (const [screen, viewport] of Object.entries({ laptop, phone }))
    test(`prints whole on A4 from a ${screen}, with the table's headings on each of its pages`, () => {
      const designs = [
        { chip: "tpu-v5e", name: "rowname", vary: { volume: { from: 10_000, to: 900_000, step: 10_000 } } },
      ];
      sweep("long", { workloads: [{ model: "llama-3.2-1b", batch: 4, chips: 1 }], designs });
      return read(
        "long",
        async (reader) => {
          await reader.press("#more");
          const titles = await reader.texts("figure h3");
          const sheets = await reader.printed();
          const texts = sheets.map(({ words }) => words.map(({ text }) => text).join(" "));
          for (const title of titles)
            assert.ok(
              texts.some((text) => text.includes(title.split(" ")[0])),
              title,
            );
          assert.match(texts[0], /cheapest.*Prices:/);
          for (const { width, words } of sheets) {
            assert.ok(Math.abs(width - a4) < 2);
            assert.deepEqual(
              words.filter(({ right }) => right > a4 - margin),
              [],
            );
            assert.deepEqual(
              words.filter(({ size, text }) => size < leastHeight && text !== "•"),
              [],
            );
          }
          const ofTable = texts.filter((text) => (text.match(/\bbuilt\b/g) ?? []).length > 5);
          assert.ok(ofTable.length >= 2);
          for (const text of ofTable) assert.match(text, /\bpaid\b/);
        },
        viewport,
      );
    });
}
