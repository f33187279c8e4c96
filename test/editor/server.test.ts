import { readdirSync, readFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import type { FastifyRequest } from "fastify";
import { expect, test, vi } from "vitest";
import { SECTIONS } from "../../src/compiler/markdown/layouts.ts";
import { isLocalRequest } from "../../src/http/request/origin.ts";
import { ninefold, specificationFile } from "../support/command-line.ts";
import { engines, freshStorageArguments } from "../support/databases.ts";
import { ADA, ALL_OPEN, runAsAdmin, type Sending, Visitor } from "./support.ts";

const SHOP = "# Shop\n\n## Entities\n\n### Item\n\n| Field | Type |\n|---|---|\n| name | text |\n| colour | text |\n";
const WITHOUT_COLOUR = SHOP.replace("| colour | text |\n", "");

const built = (folder: string): string[] => readdirSync(`dist/${folder}/assets`).filter((name) => name.endsWith(".js"));

/** Each of the editor's routes answers as the same under a name that nothing has. */
async function expectNoEditor(visitor: Visitor, headers?: Sending["headers"]): Promise<void> {
  const lines = [
    "GET ",
    "GET /api/state",
    `GET /assets/${built("editor")[0]}`,
    "POST /api/save",
    "POST /api/spreadsheet",
  ];
  for (const line of lines) {
    const body = line.startsWith("POST") ? { text: "# Taken\n", base: "" } : undefined;
    const [editor, nothing] = await Promise.all(
      ["/_/edit", "/_/none"].map(async (start) => {
        const answer = await visitor.send(line.replace(" ", ` ${start}`), { body, headers });
        return { ...answer, headers: { ...answer.headers, date: "", "x-request-id": "" } };
      }),
    );
    expect(editor, `${line} ${JSON.stringify(headers)}`).toEqual(nothing);
  }
}

test("the editor exists for an Admin's own page on this machine, and for nobody else", async () => {
  const admin = await runAsAdmin(await specificationFile(SHOP), "--watch");
  expect((await admin.send("GET /_/edit")).text).toContain("<title>Editor</title>");
  expect((await admin.send(`GET /_/edit/assets/${built("editor")[0]}`)).headers).toMatchObject({
    "content-type": expect.stringContaining("javascript"),
  });
  expect(await admin.ok("GET /api/app")).toMatchObject({ mayEdit: true });

  for (const headers of [
    { host: "shop.example.com", origin: "http://shop.example.com" },
    { origin: "http://shop.example.com" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { origin: undefined, "sec-fetch-site": "cross-site" },
    { origin: undefined, "sec-fetch-site": "same-site" },
    { "x-forwarded-for": "127.0.0.1" },
    { "x-forwarded-host": "localhost" },
    { "x-forwarded-proto": "http" },
    { forwarded: "for=127.0.0.1" },
    { "x-real-ip": "127.0.0.1" },
    { via: "1.1 proxy" },
  ]) {
    await expectNoEditor(admin, headers);
    expect(JSON.parse((await admin.send("GET /api/app", { headers })).text)).toMatchObject({ mayEdit: false });
  }
  expect((await admin.send("POST /_/edit/api/save", { headers: { origin: undefined } })).status).toBe(404);

  // The same request to the same socket, but from this machine's address on its network, where it has one.
  admin.localAddress = Object.values(networkInterfaces())
    .flat()
    .find((one) => one?.family === "IPv4" && !one.internal)?.address;
  if (admin.localAddress) {
    await expectNoEditor(admin);
    expect(await admin.ok("GET /api/app")).toMatchObject({ isAdmin: true, mayEdit: false });
  }
  admin.localAddress = undefined;

  const other = new Visitor(admin.url);
  await expectNoEditor(other);
  const { token } = await admin.ok("POST /api/auth/tokens", { name: "Script" });
  await expectNoEditor(other, { authorization: `Bearer ${token}` });
  await expectNoEditor(other, { cookie: admin.cookie?.replace(/=.*/, `=${token}`) });
  const bob = { email: "bob@example.com", password: ADA.password };
  await admin.ok("POST /api/accounts", { ...bob, name: "Bob", roles: [] });
  await other.ok("POST /api/auth/sign-in", bob);
  await expectNoEditor(other);
  expect(await other.ok("GET /api/app")).toMatchObject({ mayEdit: false, account: { name: "Bob" } });
});

test("a request from another machine is not local, whatever host it names", () => {
  const from = (remoteAddress: string): boolean =>
    isLocalRequest({ headers: { host: "localhost:3000" }, socket: { remoteAddress } } as FastifyRequest);
  expect(["127.0.0.1", "::1", "::ffff:127.0.0.1", "192.0.2.7", "::ffff:192.0.2.7", "2001:db8::1"].map(from)).toEqual([
    true,
    true,
    true,
    false,
    false,
    false,
  ]);
});

test.each([[[]], [["--watch", "--trust-proxy", "127.0.0.1"]], [["--watch", "--url", "http://localhost:1"]]])(
  "there is no editor with the flags %j",
  async (flags) => {
    const admin = await runAsAdmin(await specificationFile(SHOP), ...flags);
    await expectNoEditor(admin);
    expect(await admin.ok("GET /api/app")).toMatchObject({ isAdmin: true, mayEdit: false });
  },
);

test("its code is not in the users' bundle, and the server loads it only on demand", () => {
  const mentions = (folder: string): boolean[] =>
    ["cm-editor", "Add sample"].map((words) =>
      built(folder).some((name) => readFileSync(`dist/${folder}/assets/${name}`, "utf8").includes(words)),
    );
  expect([mentions("editor"), mentions("ui")]).toEqual([
    [true, true],
    [false, false],
  ]);

  const chunks = readdirSync("dist/chunks").filter((name) => name.endsWith(".js"));
  const code = new Map(chunks.map((name) => [name, readFileSync(`dist/chunks/${name}`, "utf8")]));
  const isEditors = (name: string): boolean =>
    /"[^"]*src\/(editor|authoring)\/(editor|samples)\.ts"|editor-gate\.ts"/.test(
      readFileSync(`dist/chunks/${name}.map`, "utf8"),
    );
  const editors = chunks.filter(isEditors);
  expect(editors.length).toBeGreaterThan(0);
  for (const source of [readFileSync("dist/cli.js", "utf8"), ...code.values()]) {
    for (const name of editors) expect(new RegExp(`(?:from|import)\\s*"[^"]*${name}"`).test(source), name).toBe(false);
  }
});

test.each(engines)(
  "on %s, a save overwrites no change on disk, writes no errors, and loses only what was shown",
  async (engine) => {
    const path = await specificationFile(SHOP);
    const admin = await runAsAdmin(path, "--watch", ...(await freshStorageArguments(engine)));
    await admin.ok("POST /api/records/item", { name: "Cup", colour: "red" });
    const { file } = await admin.ok("GET /_/edit/api/state");

    const theirs = SHOP.replace("# Shop", "# Store");
    await writeFile(path, theirs);
    expect(
      await admin.ok("POST /_/edit/api/save", { text: SHOP.replace("# Shop", "# Mine"), base: file.version }),
    ).toMatchObject({ status: "conflict", file: { text: theirs } });
    await expect.poll(async () => (await admin.send("GET /api/app")).text).toContain('"Store"');
    expect(await admin.save(SHOP.replace("| text |", "| txet |"))).toEqual({ status: "errors" });
    await expect(admin.save("")).rejects.toThrow("cannot be empty");
    expect(
      (await admin.send("POST /_/edit/api/save", { body: { text: SHOP, base: file.version, path: "other.md" } }))
        .status,
    ).toBe(400);

    const { plan } = await admin.save(WITHOUT_COLOUR);
    expect(plan).toMatchObject({
      steps: expect.arrayContaining(["Remove the field Item.colour."]),
      losses: [expect.stringContaining("“red” becomes empty")],
    });
    await admin.ok("POST /api/records/item", { name: "Jug", colour: "blue" });
    const again = await admin.save(WITHOUT_COLOUR, plan.consent);
    expect(again).toMatchObject({ status: "plan", plan: { losses: [expect.stringContaining("2 records")] } });
    expect([await readFile(path, "utf8"), (await admin.ok("GET /api/records/item/1")).colour]).toEqual([theirs, "red"]);

    expect(await admin.save(WITHOUT_COLOUR, again.plan.consent)).toMatchObject({ status: "saved" });
    expect(await readFile(path, "utf8")).toBe(WITHOUT_COLOUR);
    expect(await admin.ok("GET /api/records/item/1")).not.toHaveProperty("colour");

    // Writes that meet a migration wait for it, and each is stored once.
    const unlimited = "## Constants\n\n| Name | Value |\n|---|---|\n| REQUESTS_PER_MINUTE | 0 |\n";
    const withSize = (type: string): string => `${WITHOUT_COLOUR}| size | ${type} |\n\n${unlimited}`;
    await admin.save(withSize("boolean"));
    let isSaving = true;
    const statuses: (number | undefined)[] = [];
    const writers = [1, 2, 3, 4].map(async () => {
      while (isSaving) statuses.push((await admin.send("POST /api/records/item", { body: { name: "Mug" } })).status);
    });
    for (const type of ["integer", "decimal(2)", "text"]) {
      expect(await admin.save(withSize(type))).toMatchObject({ status: "saved" });
    }
    isSaving = false;
    await Promise.all(writers);
    expect([...new Set(statuses)]).toEqual([201]);
    expect((await admin.ok("GET /api/records/item?count=true")).count).toBe(2 + statuses.length);
  },
);

test.each(engines)(
  "on %s, the server follows a migration in the terminal, to its own file or another",
  async (engine) => {
    const path = await specificationFile(SHOP);
    const storage = await freshStorageArguments(engine);
    const admin = await runAsAdmin(path, "--watch", ...storage);
    await admin.ok("POST /api/records/item", { name: "Cup", colour: "red" });
    await writeFile(path, WITHOUT_COLOUR);
    const banner = async (): Promise<string> => (await admin.ok("GET /api/app")).diagnostics.join();
    await vi.waitFor(async () => expect(await banner()).toContain("--allow-loss"), { timeout: 30_000 });

    expect(await ninefold(["migrate", path, ...storage, "--allow-loss"])).toMatchObject({ status: 0 });
    expect(await admin.ok("GET /api/records/item/1")).not.toHaveProperty("colour");
    expect(await banner()).toBe("");

    const other = await specificationFile(`${WITHOUT_COLOUR}| size | integer |\n`);
    expect(await ninefold(["migrate", other, ...storage])).toMatchObject({ status: 0 });
    expect(await admin.ok("PATCH /api/records/item/1", { size: 3 })).toMatchObject({ name: "Cup", size: 3 });
    expect(await banner()).toContain("migrated to another version");
    expect(await admin.save(WITHOUT_COLOUR)).toMatchObject({ status: "plan" });
  },
);

test("a title alone is checked as a specification, gains an entity, and a rename names the files left behind", async () => {
  const path = await specificationFile("# Blank\n");
  const admin = await runAsAdmin(path, "--watch");
  const text = "# Blank\n\n## Constants\n\n| Name | Value |\n|---|---|\n| A | B |\n";
  expect(await admin.ok("POST /_/edit/api/diagnostics", { text })).toMatchObject([{ severity: 1 }]);
  expect(await admin.ok("POST /_/edit/api/check", { text: "# Blank\n" })).toEqual({ diagnostics: [], promises: [] });

  const add = (text: string, name: string) => admin.ok("POST /_/edit/api/entity", { text, name });
  await expect(add("# Blank\n", "user")).rejects.toThrow("is or was called User");
  await expect(add("# Blank\n", "| 7")).rejects.toThrow("starts with a letter");
  const grown = `${await add("# Blank\n", "purchase order")}
## Screens

| Route | Shows |
|---|---|
| /own | component ./own.tsx |

## Constants

| Name | Value |
|---|---|
| LANGUAGES | ("en", "de") |
`;
  await writeFile(join(dirname(path), "own.tsx"), 'export default () =>\n"purchase-order: name";\n');
  await writeFile(join(dirname(path), "app.de.po"), 'msgid "Purchase order"\nmsgstr "Bestellung"\n');
  expect(await admin.save(grown)).toMatchObject({ outdated: [], moved: [] });
  expect(await admin.save(grown.replace("### PurchaseOrder", "### Purchase (was PurchaseOrder)"))).toMatchObject({
    moved: [["purchase-order", "purchase"]],
    outdated: [
      "own.tsx still mentions `purchase-order`, on line 2.",
      "app.de.po still translates “Purchase order”. Run `ninefold translations`.",
    ],
  });
});

test("each sample saves without a question, the author keeps their record, and a spreadsheet joins them", async () => {
  const admin = await runAsAdmin(await specificationFile(ALL_OPEN), "--watch");
  let text = ALL_OPEN;
  for (const [step, section] of Object.keys(SECTIONS).entries()) {
    ({ text } = await admin.ok("POST /_/edit/api/sample", { text, section }));
    expect(await admin.save(text), section).toMatchObject({ status: "saved" });
    if (step === 0) await admin.ok("POST /api/records/task", { title: "Mine" });
    expect((await admin.ok("GET /api/records/task")).items).toMatchObject([{ title: "Mine" }]);
  }
  expect(await admin.ok("POST /api/records/task/1/actions/finish", {})).toMatchObject({ state: "Done" });
  expect(await admin.ok("GET /_/edit/api/examples")).toEqual([
    { name: "A visitor cannot list Task", line: expect.any(Number) },
  ]);

  const drop = async (route: string, names: string, ...texts: string[]) => {
    const { file } = await admin.ok("GET /_/edit/api/state");
    const sizes = texts.map((one) => Buffer.byteLength(one)).join("/");
    const query = new URLSearchParams({ names, sizes, base: file.version });
    return admin.ok(`POST /_/edit/api/${route}?${query}`, Buffer.from(texts.join("")));
  };
  const csv = "Name;Price;Due\nRoof;1.200,50 €;31.01.2027\nDoor;80,00 €;01.02.2027\n";
  expect(await drop("spreadsheet/draft", "tasks.csv", csv)).toMatchObject({
    entities: [{ name: "Task2", fields: [{ type: "text" }, { type: "money" }, { type: "date" }] }],
  });
  await expect(drop("spreadsheet", "empty.csv", "")).rejects.toThrow("empty.csv cannot be read as a table");
  expect((await admin.ok("GET /_/edit/api/state")).file.text).toBe(text);
  expect(await drop("spreadsheet", "tasks.csv", csv)).toMatchObject({ imported: [{ entity: "Task2", rows: 2 }] });
  expect(await admin.ok("GET /api/records/task2/1")).toMatchObject({
    name: "Roof",
    price: "1200.50",
    due: "2027-01-31",
  });
  expect(await admin.ok("GET /api/app")).toMatchObject({ currency: "EUR" });

  const together = ["AlbumId,Title,ArtistId\n4,Début,9\n", "ArtistId,Name\n7,Abba\n9,Björk\n"];
  await expect(drop("spreadsheet", "a.csv/a.csv", ...together)).rejects.toThrow("Two of the files are called a.csv");
  await drop("spreadsheet", "Album.csv/Artist.csv", ...together);
  expect(await admin.ok("GET /api/records/album/4")).toMatchObject({ title: "Début", artist: 9 });
  expect(await admin.ok("GET /api/records/artist/9")).toMatchObject({ name: "Björk" });
});
