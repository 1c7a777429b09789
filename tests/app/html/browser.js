import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find((file) => existsSync(file)) });
}

export const untilDrawn = (page) => page.waitForSelector("main:has(h1):not(:has([aria-busy=true]))");

/** On a laptop's screen. `complaints` gathers all that the page logs, throws or asks for. */
export async function open(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const address = pathToFileURL(file).href;
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url() === address || complaints.push(request.url().slice(0, 80)));
  await page.goto(address);
  await untilDrawn(page);
  return { page, complaints };
}
