// Each screen and write of each example against itself, with ten times the records.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { chromium } from "playwright-core";
import { chromiumPath } from "../../scripts/chromium.mjs";
import { errandRunner } from "../harness/clerk.mjs";
import { examples, startDemo } from "../harness/demos.mjs";
import { ERRANDS } from "../harness/errands.mjs";
import { withPostgres } from "../harness/postgres.mjs";
import { call, withServers } from "../harness/processes.mjs";
import { recordScreens, signIn } from "../harness/recording.mjs";
import { atMost, beginTable, inTurns, report, reportFailure } from "../harness/report.mjs";
import { settings } from "../harness/settings.mjs";

const BAR = atMost(1.5);

/** Recorded once, and kept with the filled databases. */
async function screensOf(name, server) {
  const file = join(settings.seeds, `screens-of-${name}.json`);
  if (!existsSync(file)) {
    const browser = await chromium.launch({ executablePath: chromiumPath() });
    const screens = await recordScreens(browser, server).finally(() => browser.close());
    mkdirSync(settings.seeds, { recursive: true });
    writeFileSync(file, JSON.stringify(screens));
  }
  return JSON.parse(readFileSync(file, "utf8"));
}

let writes = 0;

/** Gives a function that changes a record: an Admin's name, since every application has that. */
async function writerFor(server) {
  const { demoPeople } = await call(server, undefined, "GET", "/api/app");
  const token = await signIn(server, demoPeople.find(({ roles }) => roles.includes("Admin")).name);
  const { id } = await call(server, token, "GET", "/api/auth/me");
  return () => call(server, token, "PATCH", `/api/records/user/${id}`, { name: `Admin ${++writes}` });
}

/** Gives a function that writes, and then times each of the screen's requests. */
async function replayer(server, { person, requests }) {
  const [token, write] = [person && (await signIn(server, person)), await writerFor(server)];
  return async () => {
    await write();
    const times = [];
    for (const { method, path, body } of requests) {
      const began = performance.now();
      await call(server, token, method, path, body);
      times.push(performance.now() - began);
    }
    return times;
  };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** By the quickest time at each size, which noise affects least. An answer that is itself longer says so. */
async function worstRequest(servers, { person, requests }, rounds) {
  const quickest = (side, index) => Math.min(...rounds.map((pair) => pair[side][index]));
  const growth = requests.map((_, index) => quickest(0, index) - quickest(1, index));
  const { method, path, body } = requests[growth.indexOf(Math.max(...growth))];
  const itemsAt = async (server) =>
    (await call(server, person && (await signIn(server, person)), method, path, body))?.items?.length;
  const [many, few] = await Promise.all(servers.map(itemsAt));
  const lengths = many > few ? `, which gives ${many} items against ${few}` : "";
  return `+${Math.max(...growth).toFixed(1)} ms in ${decodeURIComponent(path)}${lengths}`;
}

/**
 * The screen without its counts and totals, and with no longer pages than the smaller database fills. Those grow
 * however the records are found.
 */
async function recordsAlone(small, screen) {
  const token = screen.person && (await signIn(small, screen.person));
  const requests = [];
  for (const request of screen.requests.filter(({ path }) => !path.startsWith("/api/totals/"))) {
    const path = request.path.replace(/&count(=true|_up_to=\d+)/, "");
    const { items } = await call(small, token, request.method, path, request.body);
    const isShort = path.startsWith("/api/records/") && items?.length > 0;
    requests.push({ ...request, path: isShort ? path.replace(/\blimit=\d+/, `limit=${items.length}`) : path });
  }
  return { ...screen, title: `${screen.title}: the same rows, without counts and totals`, requests };
}

/** Such as a pivot with more cells than an answer may have. Prints its row, and gives its cause. */
function failure(title, error) {
  reportFailure(title, BAR);
  return `- ${title}: ${error.message}`;
}

/** A screen that misses its bar gets a second row, which tells whether its records are to blame. */
async function compareScreens(servers, screens) {
  const causes = [];
  async function holds(screen) {
    const replayers = await Promise.all(servers.map((server) => replayer(server, screen)));
    const rounds = await inTurns(...replayers).catch((error) => void causes.push(failure(screen.title, error)));
    if (rounds === undefined) return false;
    const pairs = rounds.map((pair) => pair.map(sum));
    if (report(screen.title, "ms", pairs, BAR)) return true;
    causes.push(`- ${screen.title}: ${await worstRequest(servers, screen, rounds)}`);
    return false;
  }
  for (const screen of screens) {
    if (await holds(screen)) continue;
    const plain = await recordsAlone(servers[1], screen);
    if (plain.requests.length > 0 && !isDeepStrictEqual(plain.requests, screen.requests)) await holds(plain);
  }
  return causes;
}

async function compareWrites(servers, errand) {
  const rounds = await inTurns(...(await Promise.all(servers.map((server) => errandRunner(server, errand)))));
  for (const title of rounds[0][0].keys()) {
    const pairs = rounds.map((pair) => pair.map((times) => times.get(title)));
    report(title, "ms", pairs, BAR);
  }
}

async function compare(engine, databaseFor) {
  for (const [name, spec] of examples().filter(([example]) => settings.wants(example))) {
    const starters = settings.sizes.map((size) => async () => startDemo(spec, size, await databaseFor(name + size)));
    await withServers(starters, async (servers) => {
      const screens = await screensOf(name, servers[1]);
      beginTable(`${name}.md on ${engine}`, ...settings.sizes.map((size) => `${size.toLocaleString("en")} records`));
      const causes = await compareScreens(servers, screens);
      await compareWrites(servers, ERRANDS[name]).catch((error) => causes.push(failure("Writes", error)));
      if (causes.length > 0) console.log(`\n${causes.join("\n")}`);
    });
  }
}

export const screensOnSqlite = () => compare("SQLite", () => undefined);

export const screensOnPostgres = () =>
  withPostgres((filled) => compare("PostgreSQL", async (name) => (await filled(name, () => undefined)).target));
