import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import type { Connection, Database } from "../../src/engine/context/ports.ts";
import { listRecords } from "../../src/engine/read/records.ts";
import { write } from "../../src/engine/write/write.ts";
import { entityNamed } from "../../src/model/lookup.ts";
import { specification } from "../migration/support.ts";
import { startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { load } from "../transfer/support.ts";
import { commandOf } from "../write/interruption.ts";

// A rule that reads all of a reader's loans for each new one makes an import quadratic.

const SECTIONS = {
  entities: {
    Reader: ["loans | Loan via reader"],
    Loan: ["reader | Reader", "day | date", "back | date", "kind | one of Book, Film", "code | text", "main | boolean"],
  },
  states: {
    Loan: [
      "create | | Out",
      "remind | Out | Late | Member",
      "return | Out, Late | Back (final) | Member",
      "lose | Late | Lost | Member",
    ],
  },
};

/** Notes SQLite's plan for each query, which is the same for any data. */
const explaining =
  (connection: Connection, plans: string[]): Connection["query"] =>
  async (text, parameters) => {
    const rows = text.startsWith("SELECT") ? await connection.query(`EXPLAIN QUERY PLAN ${text}`, parameters) : [];
    plans.push(...rows.map((row) => String(row.at(-1))));
    return connection.query(text, parameters);
  };

test.each([
  ["unique(reader, kind, code)", "reader=? AND kind=? AND _folded_code=?"],
  ["count(l in Loan where l.reader = reader and l.day = day) < 5", "reader=? AND day=?"],
  ["not exists(l in reader.loans where l.back is empty and l != this)", "reader=? AND back=?"],
  ["not exists(l in reader.loans where l.main and l != this)", "_index.Loan.reader.id.main."],
  ["not exists(l in Loan where l.main and l != this)", "_index.Loan.id.main."],
  ["not exists(l in reader.loans where l.state != Back and l.state != Lost and l != this)", "reader=? AND state=?"],
  ["all(l.state in (Back, Lost) for l in reader.loans where l != this)", "reader=? AND state=?"],
  ["coalesce(max(l.day for l in Loan), today) < 2100-01-01", "_index.Loan.day."],
  ["count(l in reader.loans where l.day < back and l.back > day) < 5", "reader=? AND back>? AND back<?"],
  ["count(l in Loan where back >= l.day and day <= l.back) < 5", "COVERING INDEX _index.Loan.day.back."],
])("the rule %s reads only the records that could break it", async (rule, expected) => {
  const world = await startApplication(specification({ ...SECTIONS, rules: [`Loan | ${rule}`] }), "sqlite");
  const { database } = world.app;
  await world.create(APPLICATION, "Reader");
  const plans: string[] = [];
  const transaction: Database["transaction"] = (work) =>
    database.transaction((real) => work({ nextId: (name) => real.nextId(name), query: explaining(real, plans) }));
  const loan = commandOf(world, ["create", "Loan", { reader: 1, day: "2027-01-04", kind: "Book", code: "B1" }]);
  await write({ ...world.app, database: { ...database, transaction } }, APPLICATION, [loan]);
  expect(plans.join("\n")).toContain(expected);
});

const DAYS = ["0001-01-01", "2027-01-04", "2027-01-05", "2027-01-06", "2027-02-01", "9999-12-31"];

describe.each(engines)("on %s", (engine) => {
  test.each(["date", "datetime"])("bounding a %s by the longest interval loses none that overlaps", async (type) => {
    const overlapping = "count(s in Stay where s.first <= last and s.last >= first)";
    const Stay = [`first | ${type}`, `last | ${type}`];
    const world = await startApplication(
      specification({ entities: { Stay: [...Stay, `met | integer | ${overlapping}`] } }),
      engine,
    );
    const moment = fc.option(fc.constantFrom(...DAYS.map((day) => (type === "date" ? day : `${day}T12:00:00Z`))));
    // The shortest come first, and those are the ones that end before they begin.
    const lengthOf = ({ first, last }) => Date.parse(last) - Date.parse(first) || 0;
    const stays = fc.sample(fc.record({ first: moment, last: moment }), { seed: 16, numRuns: 40 });
    for (const [index, stay] of stays.sort((one, other) => lengthOf(one) - lengthOf(other)).entries()) {
      const isUpTo = (one, other) => one !== null && other !== null && one <= other;
      const met = stays
        .slice(0, index)
        .filter(({ first, last }) => isUpTo(first, stay.last) && isUpTo(stay.first, last));
      expect((await world.create(APPLICATION, "Stay", stay)).met, JSON.stringify(stay)).toBe(met.length);
    }
  });

  test.each([
    ["a computed reference", "s in Stay where s.house = house and"],
    ["one of many references", "s in room.visits where"],
  ])("a query for overlaps may pick by %s, which has no column", async (_, items) => {
    const entities = {
      House: ["name | text"],
      Room: ["house | House", "visits | Stay via rooms"],
      Stay: [
        ...["room | Room", "rooms | many Room", "house | House = room.house", "first | date", "last | date"],
        `met | integer | count(${items} s.first <= last and s.last >= first)`,
      ],
    };
    const world = await startApplication(specification({ entities }), engine);
    const { id: house } = await world.create(APPLICATION, "House", {});
    const { id: room } = await world.create(APPLICATION, "Room", { house });
    const stay = { room, rooms: [room], first: "2027-01-04", last: "2027-01-06" };
    await world.create(APPLICATION, "Stay", stay);
    expect((await world.create(APPLICATION, "Stay", stay)).met).toBe(1);
  });

  test("ruling out states gives the same records, whether or not it is asked as the open ones", async () => {
    const source = `${specification(SECTIONS)}
## Permissions

| Role | May | Entity | Fields | Where |
|---|---|---|---|---|
| Member | read | Loan | code | |
| Member | read | Loan | state | not main |
`;
    const world = await startApplication(source, engine);
    await load(world, "Loan", "code,state,main\na,Out,\nb,Late,\nc,Back,\nd,Lost,\ne,Back,true\nf,,\n");
    const member = await world.person("meg");
    const codes = async (where: string, caller = APPLICATION): Promise<string> =>
      (await world.list(caller, "Loan", { where, sort: ["code"] })).map(({ code }) => code).join("");
    expect(await codes("state not in (Back, Lost)")).toBe("abf");
    expect(await codes("state != Back and state != Lost and state != Out")).toBe("b");
    expect(await codes("state not in (Out, Late, Back, Lost)")).toBe("");
    expect(await codes("not (state != Back and state != Lost)")).toBe("cde");
    expect(await codes("state != Back")).toBe("abdf");
    // A hidden state is an empty one.
    expect(await codes("state not in (Back, Lost)", member)).toBe("abef");
    expect(await codes("state is empty", member)).toBe("e");
  });
});

test("a list of what has not ended looks up the open states, and one that still has an end does not", async () => {
  const world = await startApplication(specification(SECTIONS), "sqlite");
  const planOf = async (where: string): Promise<string> => {
    const plans: string[] = [];
    const context = {
      ...contextFor(world.app, APPLICATION),
      connection: { query: explaining(world.app.database, plans) },
    };
    await listRecords(context, entityNamed(world.model, "Loan"), { where });
    return plans.join("\n");
  };
  expect(await planOf("state != Back and state != Lost")).toContain("(state=?)");
  expect(await planOf("state != Back")).not.toContain("state=?");
});
