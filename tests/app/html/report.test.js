// Opens reports in each browser, as a reader would.

import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { answerTests } from "./answer_tests.js";
import { browserNames, launch, open, untilDrawn } from "./browser.js";
import { layoutTests } from "./layout_tests.js";
import { Reader } from "./reader.js";
import { sliderTests } from "./slider_tests.js";
import { folder, reportOf } from "./studies.js";
import { tableTests } from "./table_tests.js";

process.on("exit", () => rmSync(folder, { recursive: true }));

for (const name of browserNames) {
  describe(`report.html in ${name}`, () => {
    const downloads = join(folder, `downloads-of-${name}`);
    let browser;
    before(async () => {
      mkdirSync(downloads);
      browser = await launch(name, downloads);
    });
    after(() => browser?.close());

    /** Whatever the reader does, the page may neither complain nor fetch. */
    async function read(report, use, viewport) {
      const { page, complaints } = await open(browser, reportOf(report), viewport);
      try {
        await use(new Reader(page, downloads));
        await untilDrawn(page);
        assert.deepEqual(complaints, []);
      } finally {
        await page.close();
      }
    }

    for (const addTests of [answerTests, sliderTests, tableTests, layoutTests]) addTests(test, read);
  });
}
