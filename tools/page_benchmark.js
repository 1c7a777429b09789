// Times reports in Chromium, from opening until all charts are painted. docs/speed.md gives the method.
// Usage: node tools/page_benchmark.js FIRST/report.html OTHER/report.html...

import { statSync } from "node:fs";
import { launch, open } from "../tests/app/html/browser.js";

const browser = await launch("chromium");
let first;
for (const file of process.argv.slice(2)) {
  const times = [];
  for (let run = 0; run < 5; ++run) {
    const { page } = await open(browser, file);
    times.push(
      await page.evaluate(
        () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
      ),
    );
    await page.close();
  }
  const median = times.sort((a, b) => a - b)[2];
  first ??= median;
  console.log(
    `${file}: ${(statSync(file).size / 1e6).toFixed(1)} MB, ${median.toFixed(0)} ms, ${(median / first).toFixed(2)}x the first`,
  );
}
await browser.close();
