import { execFileSync } from "node:child_process";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

/** One Chromium for the calling file: `CHROMIUM`, or the one on the PATH. Gives a way to open a fresh tab. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    const found = () => execFileSync("sh", ["-c", "command -v chromium || command -v google-chrome"]).toString().trim();
    // No name is looked up, so nothing but loopback can be reached.
    const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu", "--disable-quic"];
    browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? found(), args });
  });
  afterAll(() => browser?.close());

  return async (options: BrowserContextOptions = {}) => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, ...options });
    const page = await context.newPage();
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    return page;
  };
}

/** All that axe finds, of any impact. */
export async function violations(page: Page) {
  await page.evaluate(axe.source);
  // Preloading would fetch styles, which the content security policy forbids.
  const found = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
  return found.violations.map(
    ({ id, impact, nodes }) => `${impact} ${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`,
  );
}
