// What a reader does with a page, and sees on it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { untilDrawn } from "./browser.js";

function parseCsv(text) {
  const cells = (line) =>
    [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)].map(
      ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare,
    );
  const [header, ...rows] = text.replace("\uFEFF", "").trimEnd().split("\n").map(cells);
  return rows.map((row) => Object.fromEntries(header.map((name, column) => [name, row[column]])));
}

export class Reader {
  /** `scratch` is the folder that the browser downloads to. */
  constructor(page, scratch) {
    this.page = page;
    this.scratch = scratch;
  }

  /** The text of each element that matches and is shown. */
  async texts(selector) {
    await untilDrawn(this.page);
    return this.page.$$eval(selector, (all) =>
      all
        .filter((each) => each.checkVisibility())
        // biome-ignore lint/performance/useDomNodeTextContent: a reader sees only the rendered text, with its cells apart.
        .map((each) => (each.innerText ?? each.textContent).replaceAll("\u00a0", " ")),
    );
  }

  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  column(key) {
    return this.texts(`#designs td.${key}`);
  }

  /** Uses the keyboard, since the bar of sliders may lie over what a pointer would click. */
  async press(selector, key = "Enter") {
    await this.page.focus(selector);
    await this.page.keyboard.press(key === "Space" ? " " : key);
  }

  async filter(text) {
    await this.page.$eval(
      "#filter",
      (input, value) => Object.assign(input, { value }).dispatchEvent(new Event("input")),
      text,
    );
  }

  sliderText(id) {
    return this.page.$eval(`#${id}`, (input) => input.ariaValueText);
  }

  /** Steps with an arrow key until the slider says `text`. */
  async slide(id, text, key = "ArrowRight") {
    for (let step = 0; (await this.sliderText(id)) !== text; ++step) {
      assert.ok(step < 20, `${id} has no stop at ${text}`);
      await this.press(`#${id}`, key);
    }
  }

  async choose(label, index) {
    return this.page.$eval(
      `select[aria-label="${label}"]`,
      (menu, selectedIndex) => {
        Object.assign(menu, { selectedIndex }).dispatchEvent(new Event("change"));
        return menu.value;
      },
      index,
    );
  }

  async unfold() {
    await this.page.$$eval("main details", (all) => {
      for (const details of all) details.open = true;
    });
    await this.page.waitForFunction(() => !document.querySelector("figure details:not(:has(td))"));
  }

  async download() {
    const file = join(this.scratch, "designs.csv");
    await this.press("#download");
    // A browser writes to another name first, and Firefox holds this one with an empty file meanwhile.
    for (
      let tries = 0;
      readdirSync(this.scratch).join() !== "designs.csv" || !readFileSync(file).length;
      ++tries
    ) {
      assert.ok(tries < 1000, "nothing was downloaded");
      await setTimeout(20);
    }
    const rows = parseCsv(readFileSync(file, "utf8"));
    rmSync(file);
    return rows;
  }

  /** Describes all that is too small, cut off, or wider than the window. */
  async flaws() {
    await untilDrawn(this.page);
    return this.page.evaluate(() => {
      const flaws = [];
      const { scrollWidth, clientWidth } = document.documentElement;
      if (scrollWidth > clientWidth) flaws.push(`the page is ${scrollWidth} px wide`);
      for (const frame of document.querySelectorAll(".frame"))
        if (frame.scrollWidth > frame.clientWidth + 1)
          flaws.push(`a table is clipped: ${frame.textContent.slice(0, 40)}`);
      for (const svg of document.querySelectorAll(".on-screen svg")) {
        const outer = svg.getBoundingClientRect();
        if (outer.width < 0.97 * svg.width.baseVal.value)
          flaws.push(`a chart is shrunk to ${outer.width} px`);
        for (const text of svg.querySelectorAll("text")) {
          const { left, right, width } = text.getBoundingClientRect();
          if (width === 0 || text.getAttribute("opacity") === "0") continue;
          if (left < outer.left - 2 || right > outer.right + 2) flaws.push(`cut off: ${text.textContent}`);
        }
      }
      return flaws;
    });
  }

  /** For each printed page: its size and its words, with their boxes, in points. */
  async printed() {
    await untilDrawn(this.page, "on-paper");
    const pdf = await this.page.pdf({ format: "A4", preferCSSPageSize: true });
    const boxes = execFileSync("pdftotext", ["-bbox", "-", "-"], {
      input: pdf,
      encoding: "utf8",
      maxBuffer: 1 << 26,
    });
    return boxes
      .split("<page ")
      .slice(1)
      .map((sheet) => ({
        width: Number(sheet.match(/width="([\d.]+)"/)[1]),
        words: [...sheet.matchAll(/xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</g)].map(
          ([, left, top, right, bottom, text]) => ({
            // Firefox prints ligatures.
            text: text.normalize("NFKC"),
            right: +right,
            size: Math.max(right - left, bottom - top),
          }),
        ),
      }));
  }
}
