import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { importAsCaller } from "../../src/features/import/as-caller.ts";
import type { RowFault } from "../../src/protocol/transfer.ts";
import { engines } from "../support/databases.ts";
import { countRows, observe, serveApplication } from "../support/server.ts";
import { everyRecord, exported, intakeOf, lines, load, placesOf, valuesIn } from "./support.ts";

const SHOP = `# Shop

## Entities

### Account

| Field | Type |
|---|---|
| name | text |
| charges | Charge via account |
| owed | = sum(charges.amount) |

### Charge

| Field | Type | Label |
|---|---|---|
| account | Account | Billed to |
| amount | money | Net, in total |
| kind | one of OneOff, Monthly | |
| note | text | Amount |

### Member_

| Field | Type | Options |
|---|---|---|
| name | text | unique |
| lead | Member_ | |
| coach | User | |
| salary | money | |

## States

### Charge

| Action | From | To | Who |
|---|---|---|---|
| create | | AwaitingPayment | |

## Rules

| Entity | Rule |
|---|---|
| Account | owed <= 100 |

## Permissions

| Role | May | Entity | Fields | Where |
|---|---|---|---|---|
| Member | all | Account, Charge | | |
| Member | read | Member_ | name, lead, coach | name != "Hidden" |
| Member | read | Member_ | | lead.coach = me |
| Member | create, update | Member_ | | |
`.replaceAll("Member_", "Player");

const LOOKUPS = `# Notes

## Entities

### Tag

| Field | Type | Default | Options |
|---|---|---|---|
| name | text | | required |
| colour | text | "grey" | required |
| code | serial "T{0}" | | |

### Note

| Field | Type |
|---|---|
| title | text |
| email | email |
| tag | Tag |
| others | many Tag |

## Rules

| Entity | Rule |
|---|---|
| Tag | name != "Banned" |

## Permissions

| Role | Includes |
|---|---|
| Editor | |

| Role | May | Entity | Fields | Where |
|---|---|---|---|---|
| Member | read, create, update | Note | | title != "Secret" or created_by = me |
| Member | read | Tag | | |
| Editor | create | Tag | | |
`;

const CSV = { "content-type": "text/csv" };

describe.each(engines)("on %s", (engine) => {
  test("each row must keep the rules by itself, and a refused one does not count against the next", async () => {
    const shop = await serveApplication(SHOP, engine);
    const eve = await shop.signedIn("eve", []);
    await load(shop, "Account", "name\nBrio");
    const file = "account,amount\nBrio,60\nBrio,50000\nBrio,30\nBrio,-50000";
    expect((await eve.ok("POST /api/import/charge/preview", file, CSV)).faults).toMatchObject([{ row: 3 }]);
    const { result, changed } = await observe(shop.app, () => eve.send("POST /api/import/charge", file, CSV));
    expect([result.status, result.body.errors.length, changed]).toEqual([422, 1, []]);
  });

  test("no count or fault tells of what only an earlier row would let the caller read", async () => {
    const shop = await serveApplication(SHOP, engine);
    const eve = await shop.signedIn("eve", []);
    await load(shop, "Player", "name,lead,salary\nLead,,\nAda,Lead,4711\nHidden,Lead,");
    const rehearse = async (row: string) => {
      const file = `name,coach,salary,lead\nLead,${eve.id},,\n${row}`;
      const { updated, unchanged, faults } = await eve.ok("POST /api/import/player/preview?update_by=name", file, CSV);
      return { updated, unchanged, faults: faults.map(({ message }: { message: string }) => message) };
    };
    expect(await rehearse("Ada,,4711,Lead")).toEqual({ updated: 2, unchanged: 0, faults: [] });
    expect(await rehearse("Ada,,4712,Lead")).toEqual({ updated: 2, unchanged: 0, faults: [] });
    const missing = await rehearse("Bo,,,Nobody");
    expect(missing.faults).toEqual(["Lead must be an existing player."]);
    expect(await rehearse("Bo,,,Hidden")).toEqual(missing);
    expect(await rehearse("Bo,,,3")).toEqual(missing);
  });

  test("missing records are created on request, once each, with the caller's rights and all or none", async () => {
    const shop = await serveApplication(LOOKUPS, engine);
    const [eve, bob] = [await shop.signedIn("eve", ["Editor"]), await shop.signedIn("bob", [])];
    await load(shop, "Tag", "name\nOld");
    const file = 'title,tag,others\nA,New,"old, Newer"\nB,NEW,new';
    const path = "POST /api/import/note?create_missing=tag,others";
    const remediesFor = async (user: typeof eve) =>
      (await user.ok("POST /api/import/note/preview", file, CSV)).faults.map(
        ({ remedy }: RowFault) => remedy?.parameter,
      );
    expect(await remediesFor(eve)).toEqual(Array(4).fill("create_missing"));
    expect(await remediesFor(bob)).toEqual(Array(4).fill(undefined));

    for (const [user, rows, cause] of [
      [bob, file, "yours to create"],
      [
        eve,
        `${file}\nC,Banned,`,
        "In row 4, column “tag”, value “Banned”: Tag names a new tag, which could not be created",
      ],
      [eve, `${file}\nC,99,`, "must be an existing tag"],
    ] as const) {
      const { result, changed } = await observe(shop.app, () => user.send(path, rows, CSV));
      expect([result.body.errors[0].message, changed]).toEqual([expect.stringContaining(cause), []]);
    }
    expect(await eve.ok(path, file, CSV)).toMatchObject({
      created: 2,
      notes: [expect.stringContaining("“New”, “Newer”")],
    });
    const tags = await everyRecord(shop, "Tag");
    expect(tags.map(({ name, created_by }) => [name, created_by])).toEqual([
      ["Old", null],
      ["New", eve.id],
      ["Newer", eve.id],
    ]);
    const [old, fresh, newer] = tags.map(({ id }) => id);
    expect(await everyRecord(shop, "Note")).toMatchObject([
      { tag: fresh, others: [old, newer] },
      { tag: fresh, others: [fresh] },
    ]);
  });

  test("the command creates missing records too, under their rules", async () => {
    const shop = await serveApplication(LOOKUPS, engine);
    const options = { createMissing: ["tag"] };
    const file = `title,tag\n${lines(600, (row) => `note ${row},tag ${Math.ceil(row / 250)}`)}`;
    expect(await placesOf(load(shop, "Note", `${file}last,Banned`, options))).toEqual(["602 tag Banned INVALID_VALUE"]);
    await load(shop, "Note", file, { ...options, dryRun: true });
    expect(await everyRecord(shop, "Tag")).toEqual([]);
    await load(shop, "Note", file, options);
    const tags = await everyRecord(shop, "Tag");
    expect(tags).toMatchObject([1, 2, 3].map((at) => ({ name: `tag ${at}`, colour: "grey", code: `T${at}` })));
    expect((await everyRecord(shop, "Note")).at(-1)).toMatchObject({ tag: tags[2]?.id });
  });

  test("a preview warns of rows that look like records, but only of those that the caller can read", async () => {
    const shop = await serveApplication(LOOKUPS, engine);
    const eve = await shop.signedIn("eve", []);
    await load(shop, "Note", "title,email\nLunch,\nSecret,s@example.com\nTaxi,t@example.com");
    const warningOn = async (rows: string, query = "") =>
      (await eve.ok(`POST /api/import/note/preview${query}`, `title,email\n${rows}`, CSV)).warning;
    expect(await warningOn("Dinner,\nLUNCH,\nCab,t@example.com")).toMatch(
      /^2 rows seem .* title or email as rows 3, 4/,
    );
    expect(await warningOn("Secret,s@example.com")).toBeUndefined();
    expect(await warningOn("Lunch,", "?update_by=title")).toBeUndefined();
  });

  test("an import that is stopped stores nothing, and cancelling tells truly what became of one", async () => {
    const shop = await serveApplication(SHOP, engine);
    const [eve, bob] = [await shop.signedIn("eve", []), await shop.signedIn("bob", [])];
    const file = `name\n${lines(5, String)}`;
    const stop = new AbortController();
    const stopped = importAsCaller(shop.app, APPLICATION, await intakeOf(shop.model, "Account", file), {
      signal: stop.signal,
      onProgress: (done) => done === 3 && stop.abort(new Error("stopped")),
    });
    await expect(stopped).rejects.toThrow("stopped");

    const [early, late] = [{ "idempotency-key": "early" }, { "idempotency-key": "late" }];
    expect(await eve.ok("POST /api/import/account/cancel", undefined, early)).toEqual({});
    expect(await eve.outcome("POST /api/import/account", file, { ...CSV, ...early })).toBe("422 INVALID_VALUE");
    expect(await countRows(shop.app, "Account")).toBe(0);

    await eve.ok("POST /api/import/account", file, { ...CSV, ...late });
    expect(await eve.ok("POST /api/import/account/cancel", undefined, late)).toMatchObject({ stored: { created: 5 } });
    expect(await bob.ok("POST /api/import/account/cancel", undefined, late)).toEqual({});
  });

  test("an export with labels reads as its list does, and imports back", async () => {
    const shop = await serveApplication(
      `${SHOP}\n## Constants\n\n| Name | Value |\n|-|-|\n| LOCALE | "de" |\n`,
      engine,
    );
    await load(shop, "Account", "name\nBrio");
    await load(shop, "Charge", "account,amount,kind,note\nBrio,12.50,OneOff,Ink");
    const fields = ["account", "amount", "kind", "state", "note"];
    const text = await exported(shop, "Charge", { format: "csv", fields, labels: true });
    expect(String(text)).toBe(
      'Billed to,"Net, in total",Kind,Status,note\r\nBrio,12.50,One off,Awaiting payment,Ink\r\n',
    );
    const book = await exported(shop, "Charge", { format: "xlsx", fields, labels: true });
    expect(await valuesIn(shop.model, "Charge", book)).toEqual(await valuesIn(shop.model, "Charge", text));
    await load(shop, "Charge", text);
    const copy = { account: 1, amount: "12.50", kind: "OneOff", state: "AwaitingPayment", note: "Ink" };
    expect(await shop.list(APPLICATION, "Charge")).toMatchObject([copy, copy]);
    const nested = { format: "csv", fields: ["charges", "charges.account", "charges.kind"], labels: true } as const;
    expect(String(await exported(shop, "Account", nested))).toBe(
      'Charges,Charges › Billed to,Charges › Kind\r\n"Ink, Ink","Brio, Brio","One off, One off"\r\n',
    );
  });
});
