import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

/** Every wait is for a condition. This only ends one that will never come true. */
const PATIENCE_MS = 120_000;

export function launch() {
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!executablePath) throw new Error("no chromium is on PATH: install it, or set CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu"], timeout: PATIENCE_MS });
}

/**
 * Opens a page that lasts as long as the test, and fails the test if it throws or breaks its
 * security policy. Code run in it finds the page's own object as `window.app`.
 */
export async function openPage(test, browser, url, device = {}) {
  const context = await browser.newContext({ viewport: { width: 840, height: 600 }, ...device });
  context.setDefaultTimeout(PATIENCE_MS);
  const [page, faults] = [await context.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (line) => /Content Security/.test(line.text()) && faults.push(line.text()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  await page.evaluate(async () => void (globalThis.app = (await import("/page/main.js")).app));
  return page;
}

/** Waits until a function run in the page gives something true, and returns that. */
export async function until(page, condition, argument) {
  // Playwright's own wait evaluates text as code, which the page's policy forbids.
  for (const endMs = Date.now() + PATIENCE_MS; Date.now() < endMs; await page.waitForTimeout(20)) {
    const result = await page.evaluate(condition, argument);
    if (result) return result;
  }
  throw new Error(`never true of ${argument}: ${condition}`);
}

/** Waits until an element's text holds `text`. */
export const shows = (page, selector, text) =>
  until(page, ([selector, text]) => document.querySelector(selector).textContent.includes(text), [
    selector,
    text,
  ]);
