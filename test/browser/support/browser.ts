import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { expect } from "vitest";
import { chromiumPath } from "../../../scripts/chromium.mjs";
import { cleanUpAfterFile, cleanUpLater } from "../../support/databases.ts";

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 740 };

/** A page lives too briefly to gain from V8's optimisers. */
const ARGUMENTS = ["--disable-gpu", "--disable-quic", "--js-flags=--max-opt=1"];

let launched: Promise<Browser> | undefined;

async function launch(): Promise<Browser> {
  const browser = await chromium.launch({ executablePath: chromiumPath(), args: ARGUMENTS });
  cleanUpAfterFile(() => {
    launched = undefined;
    return browser.close();
  });
  return browser;
}

export interface VisitOptions extends BrowserContextOptions {
  /** A person of the demo, who is signed in before the page loads. */
  readonly as?: string;
  /** Runs in each document, before its own scripts. */
  readonly script?: string;
  /** The statuses that the test means to provoke. The browser logs each refusal as an error. */
  readonly refusals?: readonly number[];
  /** The errors that the test means the page to throw. */
  readonly errors?: RegExp;
  /** The test's other servers, to which the page may lead. */
  readonly otherOrigins?: readonly string[];
}

/**
 * Opens a URL in a browser of its own, with its own cookies. When the test ends, the console must be clean and
 * nothing may have been asked of another host.
 */
export async function visit(
  url: string,
  { as, script, refusals = [], errors, otherOrigins = [], ...options }: VisitOptions = {},
): Promise<Page> {
  launched ??= launch();
  const { origin } = new URL(url);
  const context = await (await launched).newContext({
    baseURL: origin,
    viewport: DESKTOP,
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(8_000);
  const page = await context.newPage();
  awaitInterception(page);

  const complaints: string[] = [];
  page.on("pageerror", (error) => complaints.push(String(error.stack)));
  page.on(
    "request",
    (request) =>
      [origin, ...otherOrigins].some((ours) =>
        request
          .url()
          .replace(/^blob:/, "")
          .startsWith(ours),
      ) || complaints.push(`Asked for ${request.url()}`),
  );
  page.on("console", (message) => {
    const expected = refusals.some((status) =>
      message.text().includes(status === OFFLINE ? "net::ERR_" : `status of ${status}`),
    );
    if (["error", "warning"].includes(message.type()) && !expected)
      complaints.push(`${message.text()} (${message.location().url})`);
  });
  cleanUpLater(async () => {
    const seen = complaints.filter((complaint) => !errors?.test(complaint));
    await context.close();
    expect(seen).toEqual([]);
  });

  if (as !== undefined) {
    const answer = await context.request.post("/api/auth/demo", { data: { person: as }, headers: { origin } });
    expect(answer.status(), await answer.text()).toBe(200);
  }
  if (script !== undefined) await page.addInitScript(script);
  await page.goto(url);
  return page;
}

/** Among `refusals`: requests that get no answer at all. */
export const OFFLINE = 0;

/** `page.route` can return before Chromium intercepts, and the next request then slips past. This makes it wait. */
function awaitInterception(page: Page): void {
  const route = page.route.bind(page);
  const probe = () => page.evaluate(`fetch("/healthz?probe").then((answer) => answer.text())`);
  page.route = async (...args) => {
    const routed = await route(...args);
    if (!page.url().startsWith("http")) return routed;
    await route("**/healthz?probe", (request) => request.fulfill({ body: "intercepted" }));
    await expect.poll(probe, { interval: 10 }).toBe("intercepted");
    return routed;
  };
}
