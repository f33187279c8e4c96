import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { openSqlite } from "../../src/adapters/sqlite/database.ts";
import { diff } from "../../src/analysis/diff/diff.ts";
import { compile } from "../../src/compiler/compile.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import { type Attempt, autocommit, type Database } from "../../src/engine/context/ports.ts";
import { readHistory } from "../../src/engine/history/read.ts";
import { outgoingCall } from "../../src/engine/outbox/queue.ts";
import { write } from "../../src/engine/write/write.ts";
import { findAccount } from "../../src/features/accounts/account.ts";
import { credentialsOf } from "../../src/features/accounts/credentials.ts";
import { queueMail } from "../../src/features/accounts/mail/queue.ts";
import { invite } from "../../src/features/accounts/registration/password-links.ts";
import { storePassword } from "../../src/features/accounts/sign-in/passwords.ts";
import { applyOutcome } from "../../src/features/delivery/outcome.ts";
import { concludeAttempt } from "../../src/features/delivery/retries.ts";
import { findCalls, listCalls } from "../../src/features/delivery/stored-calls.ts";
import { storeUpload } from "../../src/features/files/uploads.ts";
import { listNotifications } from "../../src/features/notifications/notifications.ts";
import { NOTIFICATION_TABLES } from "../../src/features/notifications/tables.ts";
import { verbatim } from "../../src/messages/message.ts";
import { storedMessage } from "../../src/messages/stored.ts";
import { replayedVerdict } from "../analysis/support/verdicts.ts";
import { archiveOf } from "../migration/support.ts";
import { codesOf, compiled, startApplication } from "../support/application.ts";
import { cleanUpLater, type Engine, engines, freshDirectory } from "../support/databases.ts";

const SOURCE = readFileSync("test/write/customers.md", "utf8");

/** Each of Zelda's values holds one of these, in every form that it is stored in. */
const TRACES = /quixote|zanzibar|xylophone/gi;

/** Zelda has had two names, and is quoted all over. Bob has as many copies, which are to stay. */
async function start(engine: Engine | Database) {
  const at = await startApplication(SOURCE, engine);
  const { app, entity, act } = at;
  const ann = await at.person("ann", ["Admin"]);
  const once = async (key: string, name: string, values: Record<string, string | number>) => {
    const options = { titles: true, idempotency: { key, fingerprint: key } };
    return (await write(app, ann, [{ kind: "create", entity: entity(name), values }], options))[0];
  };
  const customer = async (key: string, values: Record<string, string>) => {
    const id = Number((await once(key, "Customer", { city: "Leeds", ...values }))?.id);
    await act(ann, "Customer", id, "welcome");
    const order = Number((await once(`${key}'s order`, "Order", { customer: id, item: "Tea" }))?.id);
    await act(ann, "Order", order, "ship");
    return { id, order };
  };
  const bob = await customer("bob", { name: "Bob Plain", email: "bob@example.com" });
  const upload = { name: "xylophone.txt", type: "text/plain", bytes: Buffer.from("xylophone") };
  const photo = (await storeUpload(contextFor(app, ann), upload)).id;
  const zelda = await customer("zelda", { name: 'Zoë "Quixote"', email: "xylophone@example.com", photo });
  await at.update(ann, "Customer", zelda.id, { name: "Zelda Zanzibar", newsletter: true });
  await act(ann, "Customer", zelda.id, "complain", { reason: "I am Zelda Zanzibar" });
  await act(ann, "Customer", zelda.id, "complain", { reason: "Too slow" });
  // The order no longer leads to her, though its call quoted her.
  await at.update(ann, "Order", zelda.order, { customer: bob.id });
  const lastOrder = await at.create(ann, "Order", { customer: zelda.id });
  for (const call of await findCalls(app.database, "WHERE name = 'tell'", []))
    await applyOutcome(app, call, { reply: null });
  for (const call of await findCalls(app.database, "WHERE name = 'look_up' AND record_id = $1", [zelda.id]))
    await applyOutcome(app, call, { failure: "No such person as Quixote." });
  const callsOfBob = await findCalls(app.database, "ORDER BY id LIMIT 6", []);
  return { ...at, ann, bob, zelda, lastOrder, once, callsOfBob };
}

/** Every table, the word indexes among them, and a new backup. */
async function tracesIn(database: Database): Promise<string[]> {
  const tables =
    database.dialect.name === "sqlite"
      ? "SELECT name FROM sqlite_schema WHERE type = 'table'"
      : "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()";
  const found = gunzipSync(await archiveOf(database))
    .toString()
    .match(TRACES)
    ? ["backup"]
    : [];
  for (const [table] of await database.query(tables)) {
    const from = database.dialect.name === "sqlite" ? "*" : "t::text";
    const cells = (await database.query(`SELECT ${from} FROM "${table}" t`)).flat();
    const text = cells.map((cell) => (cell instanceof Uint8Array ? Buffer.from(cell).toString() : String(cell)));
    if (text.join().match(TRACES)) found.push(String(table));
  }
  return found;
}

type Started = Awaited<ReturnType<typeof start>>;

const WAYS: Record<string, (at: Started) => Promise<unknown>> = {
  "an action": ({ act, ann, zelda }) => act(ann, "Customer", zelda.id, "erase"),
  "a path in a loop": ({ act, ann, lastOrder }) => act(ann, "Order", lastOrder.id, "erase"),
  "a delete row": ({ remove, ann, zelda }) => remove(ann, "Customer", zelda.id),
  "a write whose own call quotes it": ({ act, ann, zelda }) => act(ann, "Customer", zelda.id, "say_goodbye"),
};

describe.each(engines)("forget on %s", (engine) => {
  test.each(Object.entries(WAYS))("leaves no trace after %s, and spares other people's copies", async (_, forget) => {
    const at = await start(engine);
    const { database } = at.app;
    expect(await tracesIn(database)).toEqual(
      expect.arrayContaining(["backup", "_history", "_calls", "_requests", "_notifications", "_files"]),
    );
    await forget(at);
    expect(await tracesIn(database)).toEqual([]);
    expect(await findCalls(database, "ORDER BY id LIMIT 6", [])).toEqual(at.callsOfBob);
    expect((await listNotifications(at.app, at.ann.user, 9)).items).toMatchObject([{ subject: "News of [Bob Plain]" }]);
  });

  test("searches the copies that format 1 stored, of which nothing else is known", async () => {
    const at = await start(engine);
    const { database } = at.app;
    // Every mail is stored with the word `subject`, which must not pass for this name.
    await at.update(at.ann, "Customer", at.zelda.id, { name: "Subject" });
    await autocommit(database).query("UPDATE _mentions SET entity = '', record_id = 0, fields = ''");
    await at.act(at.ann, "Customer", at.zelda.id, "erase");
    expect(await tracesIn(database)).toEqual([]);
    expect(await findCalls(database, "ORDER BY id LIMIT 6", [])).toEqual(at.callsOfBob);
  });

  test("follows a field and an entity that have been renamed", async () => {
    const { app, zelda, ann } = await start(engine);
    const renamed = SOURCE.replaceAll("Customer", "Client")
      .replace("### Client", "### Client (was Customer)")
      .replace(/\bname\b(?!, email \|)/g, "called")
      .replace("| called | text | required", "| called | text | required, was name");
    const now = await startApplication(renamed, app.database);
    await now.act(ann, "Client", zelda.id, "erase");
    expect(await tracesIn(app.database)).toEqual([]);
  });

  test("leaves a record that can be edited, with a history that says so", async () => {
    const { app, entity, act, update, ann, zelda, bob } = await start(engine);
    const empty = { name: null, email: null, photo: null, newsletter: false, city: "Leeds" };
    for (const { id } of [zelda, bob]) expect(await act(ann, "Customer", id, "erase")).toMatchObject(empty);
    expect(await update(ann, "Customer", zelda.id, { city: "York" })).toMatchObject({ city: "York" });
    await update(ann, "Customer", zelda.id, { name: "Back again" });
    expect(await codesOf(update(ann, "Customer", zelda.id, { name: null }))).toEqual(["REQUIRED"]);

    const { items } = await readHistory(contextFor(app, ann), entity("Customer"), zelda.id);
    const forgotten = { old: null, new: null, forgotten: true };
    expect(items[0]?.changes).toMatchObject({ name: forgotten, city: { old: null, new: "Leeds" } });
    expect(items.find(({ action }) => action === "erase")?.changes).toMatchObject({ name: forgotten });
    expect(items.flatMap(({ asked }) => (asked ? [asked.reason?.value] : []))).toEqual([null, "Too slow"]);
    expect(items.at(-1)?.changes).toEqual({ name: { old: null, new: "Back again" } });
  });

  test("parks an unsent call that quoted it, and makes those that did not", async () => {
    const { app, act, ann, zelda } = await start(engine);
    await act(ann, "Customer", zelda.id, "rename");
    const calls = (await listCalls(app, { limit: 7 })).reverse();
    expect(calls.map(({ name, status }) => `${name} ${status}`)).toEqual([
      ...["welcome parked", "tell succeeded", "look_up failed", "city_only waiting", "ship parked", "digest parked"],
      "tell waiting",
    ]);
    expect(calls.flatMap(({ remedies }) => remedies)).not.toContain("retry");
    expect(calls.at(-1)?.subject).toBe("News of [Anonymous]");
  });

  test("answers a repeated request with the record as it is now, and does not carry it out again", async () => {
    const { act, once, ann, zelda, bob } = await start(engine);
    await act(ann, "Customer", zelda.id, "erase");
    expect(await once("zelda", "Customer", {})).toMatchObject({ id: zelda.id, name: null, city: "Leeds" });
    expect(await once("bob's order", "Order", {})).toMatchObject({
      id: bob.order,
      addressee: "Bob Plain",
      _titles: { customer: { [bob.id]: "Bob Plain" } },
    });
  });

  test("replaces the error of a parked timer that quotes it", async () => {
    const { app, act, ann, zelda, bob } = await start(engine);
    const park =
      "INSERT INTO _timers (entity, record_id, timer, due_at, status, error) VALUES ('Order', $1, 't', 0, 'parked', $2)";
    await autocommit(app.database).query(park, [zelda.order, "Zelda Zanzibar has not paid."]);
    await autocommit(app.database).query(park, [bob.order, "Bob Plain has not paid."]);
    await autocommit(app.database).query(park, [bob.order, storedMessage(verbatim("Ask Zelda Zanzibar."))]);
    await act(ann, "Customer", zelda.id, "erase");
    expect((await app.database.query("SELECT error FROM _timers ORDER BY id")).flat()).toEqual([
      expect.stringContaining("forgotten"),
      "Bob Plain has not paid.",
      expect.stringContaining("forgotten"),
    ]);
  });

  test.each<Attempt>([
    { result: "answered", reply: "Sent to Zanzibar", turnedAway: [] },
    { result: "interrupted", reason: verbatim("No route to Zanzibar"), reply: "Zanzibar", unconfirmed: true },
    { result: "failed", reason: verbatim("No such person as Zanzibar"), reply: "Zanzibar", unconfirmed: false },
  ])("keeps nothing of an attempt that was under way, and ends as $result", async (attempt) => {
    const { app, act, ann, zelda } = await start(engine);
    const leased = await findCalls(app.database, "WHERE name = 'welcome' AND record_id = $1", [zelda.id]);
    await act(ann, "Customer", zelda.id, "erase");
    for (const call of leased) await concludeAttempt(app, outgoingCall(app.model, call.name), call, attempt, false);
    expect(await tracesIn(app.database)).toEqual([]);
    expect(await findCalls(app.database, "WHERE name = 'welcome' AND record_id = $1", [zelda.id])).toMatchObject([
      { status: attempt.result === "answered" ? "succeeded" : "parked" },
    ]);
  });

  test("closes an account whose address it forgets, but not the last Admin's", async () => {
    const { app, person, create, act, update } = await startApplication(SOURCE, engine);
    const [ann, zelda] = [await person("ann", ["Admin"]), await person("xylophone", [], { name: "Zelda Zanzibar" })];
    const writes = autocommit(app.database);
    const account = await findAccount(app, zelda.user);
    if (account) await invite(app, "https://app.example", account);
    await storePassword(writes, zelda.user, "hash");
    await queueMail(writes, { purpose: "reset", email: "XYLOPHONE@example.com", user: null, origin: "" }, 0);
    const order = await create({ ...zelda, token: "Quixote's script" }, "Order");
    await act(zelda, "Order", order.id, "confirm");
    await create({ ...ann, token: "Nightly" }, "Order");
    expect(await tracesIn(app.database)).toEqual(
      expect.arrayContaining(["_calls", "_account_links", "_account_mails"]),
    );

    await act(zelda, "User", zelda.user, "leave");
    expect(await tracesIn(app.database)).toEqual([]);
    expect(await app.database.query("SELECT by_token FROM _history WHERE by_token <> ''")).toEqual([["Nightly"]]);
    expect(await findAccount(app, zelda.user)).toMatchObject({ name: null, email: "", active: false });
    expect(await credentialsOf(app.database, zelda.user)).toMatchObject({ password: false });
    expect(await codesOf(create(zelda, "Order"))).toEqual(["NOT_SIGNED_IN"]);
    expect(await codesOf(update(ann, "User", zelda.user, { active: true }))).toEqual(["REQUIRED"]);
    await update(ann, "User", zelda.user, { active: true, email: "back@example.com" });
    expect(await codesOf(act(ann, "User", ann.user, "leave"))).toEqual(["CONDITION_NOT_MET"]);
  });

  test("keeps mentions only as long as their copies", async () => {
    const { app } = await start(engine);
    for (const table of ["_calls", "_requests"]) await autocommit(app.database).query(`DELETE FROM ${table}`);
    for (const sweep of NOTIFICATION_TABLES.sweeps ?? []) await sweep(app);
    expect(await app.database.query("SELECT fields FROM _mentions")).toHaveLength(2);
  });
});

test("forget leaves nothing in SQLite's file or its log", async () => {
  const folder = await freshDirectory();
  const database = await openSqlite(join(folder, "database.sqlite"));
  cleanUpLater(() => database.close());
  const { act, ann, zelda } = await start(database);
  const holding = () => readdirSync(folder).filter((file) => readFileSync(join(folder, file), "latin1").match(TRACES));
  expect(holding()).not.toEqual([]);
  await act(ann, "Customer", zelda.id, "erase");
  expect(holding()).toEqual([]);
});

test.each([
  ["forget greeting", "not-forgettable", "greeting"],
  ["forget orders", "not-forgettable", "orders"],
  ["forget name, created_by.active", "not-forgettable", "active"],
  ["forget nmae", "unknown-field", "nmae"],
  ["forget orders.item", "not-a-record", "orders"],
  ["forget this", "syntax", "this"],
])("`%s` is a mistake", (effect, code, written) => {
  const source = SOURCE.replace("forget name, email, photo, newsletter", effect);
  const { diagnostics } = compile(source) as { diagnostics: { code: string; span: { start: number; end: number } }[] };
  expect(diagnostics.map(({ code, span }) => [code, source.slice(span.start, span.end)])).toEqual([[code, written]]);
});

describe("the checker", () => {
  const specification = (then: string, promise: string) =>
    compiled(`# People

## Entities

### Person

| Field | Type | Options |
|---|---|---|
| name | text | required |
| city | text | |

## States and transitions

### Person

| Action | Who | Then |
|---|---|---|
| erase | Member | ${then} |

## Roles and permissions

| Role | May | Entity | Where |
|---|---|---|---|
| Member | read | Person | |
| Anyone | read | Person | name is empty |

| Never | Entity | Fields | Where |
|---|---|---|---|
| ${promise} |
`);
  const verdict = (then: string, promise: string) => {
    const model = specification(then, promise);
    return Promise.all(model.promises.map((one) => replayedVerdict(model, one)));
  };

  test("does not count on a required field that may have been forgotten", async () => {
    expect(await verdict("forget name", "read | Person | city | me is empty")).not.toEqual(["proven"]);
  });

  test("reports a field that an action newly forgets", async () => {
    const [one, both] = ["forget city", "forget city, name"].map((then) =>
      specification(then, "delete | Person | | true"),
    );
    if (!one || !both) throw new Error("Both compile");
    expect(JSON.stringify(await diff(one, both))).toContain("erase");
    expect(JSON.stringify(await diff(both, both))).not.toContain("erase");
  });
});
