// Opens each screen of a demo in Chromium, and notes what it asks of the API.
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "./processes.mjs";

/** Longer than any pause that the interface makes before it asks. */
const QUIET_MS = 300;

export const signIn = async (server, person) =>
  (await call(server, undefined, "POST", "/api/auth/demo", { person })).token;

/** `record(act)` gives the requests that follow from an act, once the page has been quiet for a while. */
function recorderFor(page) {
  const open = new Set();
  let requests = [];
  let lastMoved = 0;
  page.on("request", (request) => {
    const { pathname, search } = new URL(request.url());
    if (pathname.startsWith("/api/events")) return;
    open.add(request);
    if (!pathname.startsWith("/api/") || request.resourceType() !== "fetch") return;
    // A cursor is good only on the server that gave it.
    if (/[?&]after=/.test(search)) return;
    requests.push({ method: request.method(), path: pathname + search, body: request.postDataJSON() ?? undefined });
  });
  for (const event of ["requestfinished", "requestfailed"]) {
    page.on(event, (request) => {
      open.delete(request);
      lastMoved = performance.now();
    });
  }
  return async (act) => {
    requests = [];
    await act();
    lastMoved = performance.now();
    const isBusy = async () => (await page.locator("[aria-busy=true]").count()) > 0;
    while ((await isBusy()) || open.size > 0 || performance.now() - lastMoved < QUIET_MS) await sleep(25);
    return requests;
  };
}

/** As a link does, without loading the application again. */
const visit = (page, path) =>
  page.evaluate(async (to) => {
    history.pushState(null, "", to);
    dispatchEvent(new PopStateEvent("popstate"));
    await new Promise((resolve) => requestIdleCallback(resolve));
  }, path);

const firstWordOf = (title) => /\p{L}+/u.exec(title ?? "")?.[0];

function search(page, input, word) {
  const isSearch = (request) => decodeURIComponent(request.url() + request.postData()).includes(word);
  return Promise.all([page.waitForRequest(isSearch), input.fill(word)]);
}

/** Each picker of the form that is open, as it unfolds and once a word of its first option is typed. */
async function* pickersOf(page, record) {
  for (const picker of await page.locator("main .field:has(input[role=combobox])").elementHandles()) {
    const [name, input] = [await picker.getAttribute("data-field"), await picker.$("input[role=combobox]")];
    yield [`picker of ${name}`, await record(() => input.press("ArrowDown"))];
    const word = firstWordOf((await page.getByRole("option").allTextContents())[0]);
    if (word) yield [`search in picker of ${name}`, await record(() => search(page, input, word))];
    // The first closes the list, and the second takes the typing back.
    for (const _ of ["list", "text"]) await input.press("Escape");
  }
}

/** Gives `[screen, requests]` for the home page, each page, each kind of record, each form and picker, and searches. */
async function* screensOf(page, get) {
  const record = recorderFor(page);
  const app = await get("/api/app");
  yield ["home", await record(() => page.goto("/").then(() => page.locator("main").waitFor()))];

  const firsts = new Map();
  for (const entity of app.entities.filter(({ may, browsable }) => may.read && (browsable || !app.account))) {
    const [first] = (await get(`/api/records/${entity.slug}?sort=id&limit=1&titles=true`)).items;
    if (first) firsts.set(entity, first);
  }

  for (const { route } of app.pages) {
    const first = firsts.get(app.entities.find(({ recordRoutes }) => recordRoutes.includes(route)));
    if (route.includes(":id") && first === undefined) continue;
    yield [route, await record(() => visit(page, route.replace(":id", first?.id)))];
    const box = page.locator("main input[type=search]").first();
    const word = firstWordOf((await page.locator("main tbody a").allTextContents())[0]);
    if (word && (await box.count()) > 0) yield [`search in ${route}`, await record(() => search(page, box, word))];
  }
  if (!app.account) return;

  for (const [{ slug, recordRoutes }, { id }] of firsts) {
    if (app.pages.some(({ route }) => recordRoutes.includes(route))) continue;
    yield [`/records/${slug}/:id`, await record(() => visit(page, `/records/${slug}/${id}`))];
  }

  for (const { slug, states } of app.entities.filter(({ may, browsable }) => may.create && browsable)) {
    const form = await record(() => visit(page, `/records/${slug}/new`));
    if (states.length > 0) yield [`new ${slug}`, form];
    for await (const [picker, requests] of pickersOf(page, record)) yield [`new ${slug}, ${picker}`, requests];
  }

  // The title of a record with states is in every copy of it, so the word is common at any size.
  const word = firstWordOf([...firsts].find(([{ states }]) => states.length > 0)?.[1]._title);
  if (word === undefined) return;
  await page.locator("button[aria-keyshortcuts*=K]").click();
  yield ["search", await record(() => search(page, page.locator("dialog[open] input[role=combobox]"), word))];
}

/** A window of the demo. Without a person, a visitor's. */
export async function windowOf(browser, server, person) {
  const context = await browser.newContext({ baseURL: server.url, reducedMotion: "reduce" });
  if (person) await context.request.post("/api/auth/demo", { data: { person }, headers: { origin: server.url } });
  return context.newPage();
}

/** For a visitor, and one person of each set of roles. They browse side by side, since most of it is waiting. */
export async function recordScreens(browser, server) {
  const { demoPeople } = await call(server, undefined, "GET", "/api/app");
  const people = new Map(demoPeople.toReversed().map((one) => [String(one.roles), one]));
  async function browse({ name: person, roles }) {
    const page = await windowOf(browser, server, person);
    const token = person && (await signIn(server, person));
    const screens = [];
    for await (const [screen, requests] of screensOf(page, (path) => call(server, token, "GET", path))) {
      if (requests.length > 0) screens.push({ title: `${screen}, as ${roles.join(" and ")}`, person, requests });
    }
    await page.context().close();
    return screens;
  }
  return (await Promise.all([...people.values(), { roles: ["a visitor"] }].map(browse))).flat();
}
