import { readdir, rename, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { edited, WORKSHOP } from "../http/workshop.ts";
import { Child, ninefold, specificationFile } from "../support/command-line.ts";
import { engines, freshDirectory, freshStorageArguments } from "../support/databases.ts";
import { Client } from "../support/http-client.ts";

const HEADINGS = [
  "What the product does and for whom",
  "Screens and routes",
  "Entities and their fields",
  "States and transitions",
  "Validation rules",
  "Roles and permissions",
  "The calls it makes",
  "The error catalogue",
  "Business constants and limits",
];

const ALL_OPEN = `# Specification: Someday\n\n${HEADINGS.map((heading, index) => `## ${index + 1}. ${heading}\n\nnot shown\n`).join("\n")}`;

const NEEDS_SETTINGS = edited(
  WORKSHOP,
  "| MAX_PAGE | 100 |",
  '| MAX_PAGE | 100 |\n| DEPOT_URL | env |\n| DEPOT_KEY | secret |\n| DEPOT_NAME | env or "Main" |',
);

const ada = { email: "ada@example.com", password: "correct horse" };

async function run(path: string, options: string[] = [], env?: Record<string, string>) {
  const child = new Child(["run", path, "--port", "0", ...options], { env });
  return { child, anyone: new Client(await child.url()) };
}

const setupToken = ({ stdout }: Child): string | undefined => /\/setup#([\w-]+)/.exec(stdout)?.[1];

const signIn = async (anyone: Client, route: string, body: object): Promise<Client> =>
  anyone.withToken((await anyone.ok(`POST /api/auth/${route}`, body)).token);

const appBecomes = (client: Client, expected: object): Promise<void> =>
  vi.waitFor(async () => expect(await client.ok("GET /api/app")).toMatchObject(expected), {
    timeout: 30_000,
    interval: 100,
  });

test("a specification with nine open sections checks, runs, and keeps its data beside itself", async () => {
  const path = await specificationFile(ALL_OPEN);
  const checked = await ninefold(["check", path, "--json"]);
  expect([checked.status, JSON.parse(checked.stdout)]).toMatchObject([0, { open: [1, 2, 3, 4, 5, 6, 7, 8, 9] }]);

  const first = await run(path);
  const admin = await signIn(first.anyone, "setup", { ...ada, token: setupToken(first.child) });
  expect(await admin.ok("GET /api/app")).toMatchObject({ name: "Someday", open: [1, 2, 3, 4, 5, 6, 7, 8, 9] });
  const stream = await admin.listen();
  expect(await first.child.stop("SIGINT")).toMatchObject({ status: 0 });
  await stream.ended;
  expect(await readdir(dirname(path))).toEqual(["app.data", "app.md"]);

  const second = await run(path, ["--json"]);
  expect(JSON.parse(second.child.stdout)).toEqual({ url: second.anyone.url, setup: null });
  expect((await admin.at(second.anyone.url).ok("GET /api/records/user")).items).toMatchObject([{ email: ada.email }]);
  expect(await second.child.stop("SIGTERM")).toMatchObject({ status: 0 });
});

describe.each(engines)("%s", (engine) => {
  test("user add and run share a database", async () => {
    const [path, storage] = [await specificationFile(NEEDS_SETTINGS), await freshStorageArguments(engine)];
    const add = (email: string, ...options: string[]) =>
      ninefold(["user", "add", path, email, "--password-stdin", ...storage, ...options], {
        stdin: `${ada.password}\n`,
      });
    expect(await add(ada.email, "--name", "Ada", "--role", "Admin", "--role", "Boss")).toEqual({
      status: 0,
      stdout: "1\n",
      stderr: "",
    });
    expect(await add("ADA@example.com")).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/^.*\(NOT_UNIQUE\)\n$/),
    });

    const { child, anyone } = await run(path, storage, { DEPOT_URL: "http://127.0.0.1:1", DEPOT_KEY: "hush-hush" });
    expect(setupToken(child)).toBeUndefined();
    const me = await (await signIn(anyone, "sign-in", ada)).ok("GET /api/auth/me");
    expect([me.name, me.roles.toSorted()]).toEqual(["Ada", ["Admin", "Boss"]]);

    const { id } = JSON.parse((await add("max@example.com", "--json")).stdout);
    expect((await anyone.ok("POST /api/auth/sign-in", { ...ada, email: "max@example.com" })).user).toMatchObject({
      id,
      name: "max",
    });
    expect(await child.stop()).toMatchObject({ status: 0, stderr: expect.not.stringContaining("hush-hush") });
  });
});

test.runIf(engines.includes("postgres"))("a link, a cookie, a file and an event pass between instances", async () => {
  const [path, storage] = [await specificationFile(WORKSHOP), await freshStorageArguments("postgres")];
  const [one, two] = await Promise.all([run(path, storage), run(path, storage)]);
  const { headers } = await two.anyone.send("POST /api/auth/setup", { ...ada, token: setupToken(one.child) });
  const browser = one.anyone.with({
    cookie: headers["set-cookie"]?.[0]?.split(";")[0] ?? "",
    "sec-fetch-site": "same-origin",
  });
  const elsewhere = browser.at(two.anyone.url);
  await browser.ok("PATCH /api/records/user/1", { roles: ["Admin", "Boss"] });

  const stream = await elsewhere.listen();
  const { id } = (await browser.upload("terms.txt", "Net 30")).body;
  await browser.ok("POST /api/records/job", { title: "Fence", contract: id });
  await stream.until("job 1");
  expect(String((await elsewhere.send(`GET /api/files/${id}`)).bytes)).toBe("Net 30");
});

test("NINEFOLD_DATA holds the data, unless an option or DATABASE_URL says otherwise", async () => {
  const [path, usual, given] = [await specificationFile(ALL_OPEN), await freshDirectory(), await freshDirectory()];
  const env = { NINEFOLD_DATA: usual };
  await ninefold(["migrate", path, "--data", given], { env });
  const { stderr } = await ninefold(["migrate", path], { env: { ...env, DATABASE_URL: "not a URL" } });
  expect([stderr, await readdir(usual)]).toEqual([expect.stringContaining("postgres://"), []]);
  await ninefold(["migrate", path], { env });
  for (const directory of [usual, given]) expect(await readdir(directory)).toContain("database.sqlite");
  expect(await readdir(dirname(path))).toEqual(["app.md"]);
});

test("a demo needs no settings, ignores DATABASE_URL, follows saves and leaves nothing behind", async () => {
  const [path, temporary] = [await specificationFile(NEEDS_SETTINGS), await freshDirectory()];
  const { child, anyone } = await run(path, ["--demo", "--watch"], { DATABASE_URL: "not a URL", TMPDIR: temporary });
  const cleo = await signIn(anyone, "demo", { person: "cleo" });
  const stream = await anyone.listen();

  await writeFile(path, edited(NEEDS_SETTINGS, "| cost | decimal(4) |", "| cost | decimel(4) |"));
  await stream.until("specification");
  await appBecomes(cleo, { name: "Workshop", diagnostics: [expect.stringContaining("decimel")] });
  expect((await cleo.ok("GET /api/records/job")).items).toMatchObject([{ title: "Fence" }]);

  await rm(path);
  await appBecomes(cleo, { diagnostics: [expect.stringContaining("no such file")] });

  await writeFile(`${path}.new`, edited(edited(NEEDS_SETTINGS, "# Workshop", "# Yard"), "Fence", "Gate"));
  await rename(`${path}.new`, path);
  await appBecomes(cleo, { name: "Yard", diagnostics: [], account: { name: expect.stringMatching(/cleo/i) } });
  expect((await cleo.ok("GET /api/records/job")).items).toMatchObject([{ title: "Gate" }]);

  expect(await child.stop("SIGINT")).toMatchObject({ status: 0 });
  expect([await readdir(temporary), await readdir(dirname(path))]).toEqual([[], ["app.md"]]);
});

test("--watch answers the reads that are under way when one demo takes over from another", async () => {
  const path = await specificationFile(WORKSHOP);
  const { anyone } = await run(path, ["--demo", "--watch"]);
  let isReloading = true;
  const readers = ["GET /api/app", "GET /healthz", "GET /api/app", "GET /api/app"].map(async (line) => {
    while (isReloading) await anyone.ok(line);
  });
  const reloads = async () => {
    for (const name of ["Forge", "Foundry", "Smithy", "Mill"]) {
      await writeFile(path, WORKSHOP.replace(/^# .*/m, `# ${name}`));
      await appBecomes(anyone, { name });
    }
  };
  await Promise.all([...readers, reloads().finally(() => (isReloading = false))]);
});

test("--watch keeps the stored data, and the last version that fits it", async () => {
  const path = await specificationFile(WORKSHOP);
  const { anyone } = await run(path, ["--watch"]);
  await anyone.ok("POST /api/records/enquiry", { message: "Hello" });

  await writeFile(path, edited(WORKSHOP, "| Anyone | create | Enquiry |", "| Anyone | read | Enquiry |"));
  await vi.waitFor(() => anyone.ok("GET /api/records/enquiry/1"), { timeout: 30_000, interval: 100 });
  expect(await anyone.outcome("POST /api/records/enquiry", {})).toBe("401 NOT_SIGNED_IN");

  await writeFile(path, edited(WORKSHOP, "| message | text |", "| message | integer |"));
  await appBecomes(anyone, { diagnostics: [expect.stringContaining("message")] });
  expect((await anyone.ok("GET /api/records/enquiry/1")).message).toBe("Hello");
});

test("a port that is in use is named", async () => {
  const occupant = createServer();
  await new Promise<void>((resolve) => occupant.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void occupant.close());
  const port = String(Object(occupant.address()).port);
  expect(await ninefold(["run", await specificationFile(WORKSHOP), "--port", port])).toEqual({
    status: 1,
    stdout: "",
    stderr: `Port ${port} is in use. Choose another with --port.\n`,
  });
});

test("missing settings are all named, before any data is made", async () => {
  const path = await specificationFile(NEEDS_SETTINGS);
  const ended = await ninefold(["run", path, "--port", "0"], { env: { DEPOT_URL: "" } });
  expect(ended).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(": DEPOT_URL, DEPOT_KEY.") });
  expect(await readdir(dirname(path))).toEqual(["app.md"]);
});
