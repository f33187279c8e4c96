import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { autocommit } from "../../src/engine/context/ports.ts";
import { write } from "../../src/engine/write/write.ts";
import { entityNamed } from "../../src/model/lookup.ts";
import { postgresDialect } from "../../src/sql/postgres/dialect.ts";
import { indexesOf } from "../../src/sql/schema/indexes.ts";
import { compiled } from "../support/application.ts";
import { engines, openTestDatabase, withPostgres } from "../support/databases.ts";
import { openWith } from "./applications.ts";

const BOOKINGS = `# Bookings

## Screens

| Route | Title | Shows | Where | Sort |
|---|---|---|---|---|
| /bookings | Bookings | list of Booking | kind = Party | -price, seats |

## Entities

### Room

| Field | Type | Options |
|---|---|---|
| name | text | unique |
| code | text | |
| story | long text | unique |
| uses | = count(b in Booking where b.voucher = code and b.seats > 1) | |

### Booking

| Field | Type |
|---|---|
| room | Room |
| guests | many User |
| kind | one of Meeting, Party |
| extras | some of Tea, Cake |
| seats | integer |
| price | money |
| total | money = price * seats |
| paid | boolean |
| day | date |
| starts | datetime |
| ends | datetime |
| voucher | text |
| contact | email |
| plan | file |

## States

### Booking

| Action | From | To |
|---|---|---|
| create | | Booked |

## Rules

| Entity | Rule |
|---|---|
| Booking | no_overlap(starts, ends, room) |

## Permissions

| Role | May | Entity | Where |
|---|---|---|---|
| Member | read | Booking | contact = me.email or created_by = me or paid = true |
`;

test("indexes come from references, files, states, rules, grants, screens and queries", () => {
  const indexes = [...indexesOf(postgresDialect, compiled(BOOKINGS), []).values()]
    .filter(({ table }) => table !== "User")
    .map(({ table, columns, hashed }) => `${table}: ${columns.join(", ")}${hashed ? " (hash)" : ""}`);
  expect(indexes).toEqual([
    "Room: _folded_name, id",
    "Room: story (hash)",
    expect.stringMatching(/^Room: _order_\w+_name, id$/),
    "Booking: room, id",
    "Booking: kind, id",
    "Booking: price, id",
    "Booking: total, id",
    "Booking: _folded_voucher, id",
    "Booking: _folded_contact, id",
    "Booking: plan, id",
    "Booking: created_by, id",
    "Booking: state, id",
    "Booking: room, ends, id",
    "Booking: _folded_voucher, seats, id",
    "Booking: created_by, state, id",
    "Booking: kind, price, id",
    "Booking: seats",
    "Booking: price",
    "Booking.guests: target_id, source_id",
  ]);
});

test.runIf(withPostgres)("on PostgreSQL, columns have the specification's names and native types", async () => {
  const database = await openTestDatabase("postgres");
  await openWith(database, BOOKINGS);
  const columns = await database.query(
    `SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '"Booking"'::regclass`,
  );
  expect(Object.fromEntries(columns)).toMatchObject({
    id: "bigint",
    room: "bigint",
    kind: "text",
    extras: "text[]",
    seats: "bigint",
    price: "numeric(18,2)",
    paid: "boolean",
    day: "date",
    starts: "timestamp with time zone",
    state: "text",
  });
  await expect(autocommit(database).query('INSERT INTO "Booking" (room) VALUES (7)')).rejects.toThrow(
    "violates foreign key",
  );
});

describe.each(engines)("on %s", (engine) => {
  /** Four bytes each, in no pattern that an index could compress. */
  const wideText = (seed: string, length: number) =>
    Array.from({ length }, (_, n) => {
      const [high = 0, low = 0] = createHash("sha256").update(`${seed}${n}`).digest();
      return String.fromCodePoint(0x20000 + (high % 128) * 256 + low);
    }).join("");

  test("the longest text fits under every index", async () => {
    const rows = "| a | text | unique |\n| b | text | |\n| c | text | |\n| d | long text | unique |\n";
    const rules = "## Rules\n\n| Entity | Rule |\n|---|---|\n| Scroll | unique(a, b, c, d) |\n";
    const source = `# Scrolls\n\n## Entities\n\n### Scroll\n\n| Field | Type | Options |\n|---|---|---|\n${rows}\n${rules}`;
    const app = await openWith(await openTestDatabase(engine), source);
    const values = {
      a: wideText("a", 2_000),
      b: wideText("b", 2_000),
      c: wideText("c", 2_000),
      d: wideText("d", 9_000),
    };
    const create = () =>
      write(app, APPLICATION, [{ kind: "create", entity: entityNamed(app.model, "Scroll"), values }]);
    expect(await create()).toMatchObject([values]);
    await expect(create()).rejects.toMatchObject({
      faults: expect.arrayContaining([expect.objectContaining({ code: "NOT_UNIQUE" })]),
    });
  });

  test("the widest entity that compiles has a table, and says so if a record does not fit", async () => {
    const names = Array.from({ length: 690 }, (_, n) => `note_${n}`);
    const rows = names.map((name) => `| ${name} | text |\n`).join("");
    const source = `# Wide\n\n## Entities\n\n### Survey\n\n| Field | Type |\n|---|---|\n${rows}`;
    const app = await openWith(await openTestDatabase(engine), source);
    const fill = (text: string) => {
      const values = Object.fromEntries(names.map((name) => [name, text]));
      return write(app, APPLICATION, [{ kind: "create", entity: entityNamed(app.model, "Survey"), values }]);
    };
    expect(await fill("yes")).toMatchObject([{ note_689: "yes" }]);
    const longer = fill("a longer answer");
    if (engine === "postgres") await expect(longer).rejects.toThrow("than one row of PostgreSQL can hold");
    else expect(await longer).toMatchObject([{ note_689: "a longer answer" }]);
  });

  test("names that are long, alike at the start, or PostgreSQL's own stay apart", async () => {
    const [entity, field] = [`Ж${"ж".repeat(35)}`, "щ".repeat(35)];
    const table = `| Field | Type | Options |\n|---|---|---|\n| ${field}а | text | unique |\n| ${field}б | many User | |\n| xmin | text | unique |\n`;
    const source = `# Names\n\n## Entities\n\n### ${entity}а\n\n${table}\n### ${entity}б\n\n${table}`;
    const app = await openWith(await openTestDatabase(engine), source);
    for (const name of [`${entity}а`, `${entity}б`]) {
      const values = { [`${field}а`]: name, xmin: "mine" };
      const created = await write(app, APPLICATION, [{ kind: "create", entity: entityNamed(app.model, name), values }]);
      expect(created).toMatchObject([{ id: 1, ...values }]);
    }
  });
});
