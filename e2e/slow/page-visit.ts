import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { AxeResults } from "axe-core";
import type { Browser, Locator, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { DESKTOP } from "../src/support/browser.ts";

const TIMEOUT_MS = 90_000;
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Opens a link in a new profile. The test fails if the page throws, breaks its CSP or asks another origin. */
export async function visit(browser: Browser, link: string): Promise<Page> {
  const page = await browser.newPage({ viewport: DESKTOP, reducedMotion: "reduce" });
  const faults: string[] = [];
  page.setDefaultTimeout(TIMEOUT_MS);
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(link).origin) faults.push(request.url());
  });
  await page.exposeFunction("onViolation", (what: string) => faults.push(what));
  await page.addInitScript(
    `addEventListener("securitypolicyviolation", (e) => onViolation(e.violatedDirective + " " + e.blockedURI))`,
  );
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  const response = await page.goto(link);
  expect(response?.headers()["content-security-policy"]).toContain("default-src 'none'");
  return page;
}

/** What axe finds against accessibility, in the page as it is now. */
export async function violationsIn(page: Page): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
  // To preload, axe would itself fetch the style sheets.
  const { violations } = await page.evaluate<AxeResults>(
    "axe.run({ preload: false, resultTypes: ['violations'] })",
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
}

/** Polls the text of all that the locator finds. */
export const expectText = (locator: Locator) =>
  expect.poll(async () => (await locator.allTextContents()).join("|"), { timeout: TIMEOUT_MS });

/** Presses a key until the focus is on the target. */
export async function tabTo(target: Locator, key = "Tab"): Promise<void> {
  const focused = target.and(target.page().locator(":focus-visible"));
  await target.waitFor();
  for (let presses = 0; (await focused.count()) === 0; presses++) {
    expect(presses, `presses of ${key} on the way to ${String(target)}`).toBeLessThan(40);
    await target.page().keyboard.press(key);
  }
}
