import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { DESKTOP, PHONE } from "./browser.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];

/** Waits until the element's text has all of these, whatever its white space. */
export async function expectText(locator: Locator, ...parts: string[]): Promise<void> {
  const text = async (): Promise<string> => (await locator.innerText()).replace(/\s+/g, " ");
  for (const part of parts) await expect.poll(text, { timeout: 8_000 }).toContain(part);
}

/**
 * Checks the screen as it stands, in light and dark and at both widths: no violation of WCAG 2.2 AA, and no sideways
 * scrolling. With SCREENSHOTS set to a directory, it leaves a picture of each there.
 */
export async function expectGoodLooks(page: Page, name: string): Promise<void> {
  for (const viewport of [DESKTOP, PHONE]) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.locator("main [aria-busy=true]").first().waitFor({ state: "detached" });
      const look = `${name}-${viewport.width}-${colorScheme}`;
      if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${look}.png`) });
      expect.soft(await violationsOn(page, colorScheme), look).toEqual([]);
    }
    const overflows = `[document.documentElement, ...document.querySelectorAll("main, dialog")].some((e) => e.scrollWidth > e.clientWidth)`;
    expect.soft(await page.evaluate(overflows), `${name} scrolls sideways at ${viewport.width}`).toBe(false);
  }
  await page.setViewportSize(DESKTOP);
  await page.emulateMedia({ colorScheme: "light" });
}

async function violationsOn(page: Page, colorScheme: "light" | "dark"): Promise<string[]> {
  // Loading axe takes longer than running it, so each document gets it once.
  if (await page.evaluate("window.axe === undefined")) await page.evaluate(AXE);
  // An open popup has these around it. They hand the focus on at once, which axe cannot see.
  const context = { exclude: ["[data-base-ui-focus-guard]"] };
  // The two schemes differ in nothing but colour.
  const runOnly = colorScheme === "light" ? WCAG_22_AA : ["color-contrast", "link-in-text-block"];
  const options = { runOnly, resultTypes: ["violations"], iframes: false };
  const violations: axe.Result[] = await page.evaluate(
    `axe.run(${JSON.stringify(context)}, ${JSON.stringify(options)}).then(({ violations }) => violations)`,
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}
