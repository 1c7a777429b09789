// Starts Debian's Chromium and Firefox, the latter through WebDriver BiDi. `CHROMIUM` and `FIREFOX` name other builds.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const laptop = { width: 1280, height: 800 };
export const phone = { width: 390, height: 844 };

const onPath = (program) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find((file) => existsSync(file));

const options = {
  chromium: (downloads) => ({
    downloadBehavior: downloads && { policy: "allow", downloadPath: downloads },
    browser: "chrome",
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  }),
  firefox: (downloads) => ({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr"),
    // Puppeteer's profile turns off updates and telemetry, and this stops what is left from looking up a host.
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.captive-portal-service.enabled": false,
      ...(downloads && {
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
        "browser.download.alwaysOpenPanel": false,
      }),
    },
  }),
};

export const browserNames = process.env.BROWSERS?.split(",") ?? Object.keys(options);

/** `downloads` is the folder for files that a page saves. */
export const launch = (name, downloads) => puppeteer.launch({ headless: true, ...options[name](downloads) });

/** Waits for the charts on the screen, or with "on-paper" for their copies that are printed. */
export const untilDrawn = (page, copy = "on-screen") =>
  page.waitForFunction(
    (copy) => document.querySelector("main h1") && !document.querySelector(`.${copy}[aria-busy=true]`),
    { polling: 20 },
    copy,
  );

/** `complaints` gathers all that the page logs, throws or asks for. */
export async function open(browser, file, viewport = laptop) {
  const page = await browser.newPage();
  await page.setViewport(viewport);
  const address = pathToFileURL(file).href;
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => {
    if (request.url() !== address && !request.url().startsWith("data:")) complaints.push(request.url());
  });
  await page.goto(address);
  await untilDrawn(page).catch((error) => {
    throw new Error(`${error.message}: ${complaints.join("; ")}`);
  });
  return { page, complaints };
}
