import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import type { Connection, Database } from "../../src/engine/context/ports.ts";
import { readPivot } from "../../src/engine/read/pivot.ts";
import { listRecords } from "../../src/engine/read/records.ts";
import { readTotals } from "../../src/engine/read/totals.ts";
import tables from "../../src/expr/collation/tables.json" with { type: "json" };
import { collationName, collationNamed, sortKeyOf } from "../../src/expr/sort-key.ts";
import { compareText } from "../../src/expr/text.ts";
import { restore } from "../../src/schema/backup/restore.ts";
import { quote } from "../../src/sql/names.ts";
import { orderColumnsOf } from "../../src/sql/order-column.ts";
import { catalogOf } from "../../src/sql/schema/catalog.ts";
import { archiveOf, migrateTo, partsFor, specification } from "../migration/support.ts";
import { ROUNDS, SEED } from "../sql/playground.ts";
import { oneOf, seededDice } from "../sql/random-data.ts";
import { startApplication, type TestApplication, writeAtOnce } from "../support/application.ts";
import { engines, openTestDatabase, withPostgres } from "../support/databases.ts";
import { LOCALES, randomNames } from "./names.ts";

const contacts = (locale: string, fields: readonly string[] = []): string => `# Contacts

## Entities

### Contact

| Field | Type |
|---|---|
| name | text |
| notes | long text |
| visits | Visit via contact |
${fields.map((field) => `| ${field} |`).join("\n")}

### Visit

| Field | Type |
|---|---|
| contact | Contact |
| place | text |
| caption | = "{contact.name}" |

## Screens

| Route | Title | Shows | Sort |
|---|---|---|---|
| /contacts | Contacts | list of Contact | name |

## Constants

| Name | Value |
|---|---|
| LOCALE | "${locale}" |
`;

/** Each name is in a stored key, in long text, behind a reference and in a formula, and all share their id. */
const fill = ({ app, entity }: TestApplication, names: readonly string[]) =>
  writeAtOnce(
    app,
    names.flatMap((name, at) => [
      { kind: "create", entity: entity("Contact"), values: { name, notes: name } },
      { kind: "create", entity: entity("Visit"), values: { contact: at + 1, place: name } },
    ]),
  );

async function pagedIds(at: TestApplication, entity: string, sort: string, limit = 17) {
  const ids: unknown[] = [];
  for (let after: string | undefined; ; ) {
    const query = { sort: [sort], fields: ["id"], limit, after };
    const { items, next } = await listRecords(contextFor(at.app, APPLICATION), at.entity(entity), query);
    ids.push(...items.map(({ id }) => id));
    if (next === null) return ids;
    after = next;
  }
}

function expectedIds(locale: string, names: readonly string[], sign = 1): number[] {
  const { compare } = new Intl.Collator(locale);
  const records = names.map((name, at) => ({ name, id: at + 1 }));
  return records.sort((one, other) => sign * compare(one.name, other.name)).map(({ id }) => id);
}

const sortedBy = async (at: TestApplication, entity: string, field: string): Promise<unknown[]> =>
  (await at.list(APPLICATION, entity, { sort: [field] })).map((record) => record[field]);

/** Every stored key is the key of the text beside it. */
async function expectKeysRight({ app, model }: TestApplication): Promise<void> {
  for (const entity of model.entities.values()) {
    for (const [field, { name, cell }] of orderColumnsOf(model, entity)) {
      const rows = await app.database.query(`SELECT ${quote(field.name)}, ${quote(name)} FROM ${quote(entity.name)}`);
      expect(rows.map(([, key]) => key)).toEqual(rows.map(([text]) => cell(typeof text === "string" ? text : null)));
    }
  }
}

const orderColumnsIn = async (database: Database, table: string): Promise<number> => {
  const names = (await database.query(catalogOf(database.dialect).columns, [table])).flat();
  return names.filter((name) => String(name).startsWith("_order_")).length;
};

// The rules of the smaller languages move between versions of ICU.
const hasSameIcu = Number.parseInt(String(process.versions.icu), 10) === Number.parseInt(tables.version, 10);

test.runIf(hasSameIcu)("keys compare as Intl.Collator does, in every language", { timeout: 120_000 }, () => {
  const dice = seededDice(SEED);
  const names = LOCALES.flatMap((locale) => randomNames(dice, locale, 5));
  const tags = [...Object.keys(tables.locales), "iw", "de-CH-u-co-phonebk", "sv-u-co-pinyin", "gsw"];
  const known = Intl.Collator.supportedLocalesOf(tags);
  expect(known.length).toBeGreaterThan(100);
  for (const tag of new Map(known.map((one) => [collationName(one), one])).values()) {
    const [{ compare }, collation] = [new Intl.Collator(tag), collationName(tag)];
    // A stated limit: Yiddish has letters with a mark, and a Hebrew vowel may stand between the two.
    const covered = tag === "yi" ? names.filter((name) => !/[\u05b0-\u05bb]/.test(name)) : names;
    const keyed = covered.map((name) => ({ name, key: sortKeyOf(name, collation) }));
    keyed.sort((one, other) => compareText(one.key, other.key));
    const wrong = keyed.slice(1).flatMap((later, at) => {
      const earlier = keyed[at] ?? later;
      return compare(earlier.name, later.name) === compareText(earlier.key, later.key)
        ? []
        : [earlier.name, later.name];
    });
    expect(wrong, tag).toEqual([]);
  }
});

test("locales that sort alike share a collation, and a region brings its script", () => {
  expect(collationName("de-CH")).toBe(collationName("en-US"));
  expect(collationName("zh-HK")).toBe(collationName("zh-u-co-stroke"));
  expect(collationName("sr-Latn-RS")).not.toBe(collationName("sr-RS"));
});

test("the longest key fits into an entry of a PostgreSQL index", () => {
  for (const character of ["ﷺ", "𠮷", "龘", "각", "Ǆ"]) {
    expect(Buffer.byteLength(sortKeyOf(character.repeat(1000), collationName("zh")))).toBeLessThanOrEqual(2000);
  }
});

test.runIf(withPostgres).each(["ja", "th", "hu", "zh", "fr-CA", "da-u-kn"])(
  "PostgreSQL makes the same keys from any characters, in %s",
  async (locale) => {
    const { app } = await startApplication(contacts(locale), "postgres");
    const [dice, collation] = [seededDice(SEED), collationNamed(collationName(locale))];
    const [units, contractions] = [collation.table.units(), [...collation.contractions.values()].flat()];
    const piece = (): string =>
      oneOf(dice, [
        String.fromCodePoint(1 + dice(0x7f)),
        String.fromCodePoint(1 + dice(0xd7ff)),
        String.fromCodePoint(0xe000 + dice(0x16000)),
        oneOf(dice, units),
        oneOf(dice, contractions),
      ]);
    const ascii = (): string => String.fromCodePoint(1 + dice(0x7f));
    const texts = Array.from({ length: 1000 * ROUNDS }, (_, at) =>
      Array.from({ length: at % 100 < 2 ? 300 : 1 + dice(6) }, at % 2 ? piece : ascii).join(""),
    );
    const select =
      "SELECT nf_sort_key(t) FROM jsonb_array_elements_text($1::jsonb) WITH ORDINALITY AS l (t, n) ORDER BY n";
    const keys = await app.database.query(select, [JSON.stringify(texts)]);
    expect(keys.flat()).toEqual(texts.map((text) => collation.keyOf(text)));
  },
);

const DISTINCTIVE = LOCALES.filter((tag) => /^(en|de-DE$|sv|da|fr|cs|hu|tr|vi|ru|ar|th|zh-CN|ja|ko)/.test(tag));

describe.each(engines)("%s", (engine) => {
  test.each(DISTINCTIVE)("pages and groups follow Intl.Collator in %s", async (locale) => {
    const at = await startApplication(contacts(locale), engine);
    const names = randomNames(seededDice(SEED + LOCALES.indexOf(locale)), locale, 50 * ROUNDS);
    await fill(at, names);
    const [up, down] = [expectedIds(locale, names), expectedIds(locale, names, -1)];
    for (const [entity, path] of [
      ["Contact", "name"],
      ["Contact", "notes"],
      ["Visit", "contact.name"],
      ["Visit", "caption"],
    ] as const) {
      expect(await pagedIds(at, entity, path), path).toEqual(up);
      expect(await pagedIds(at, entity, `-${path}`), `-${path}`).toEqual(down);
    }
    const { items } = await readTotals(contextFor(at.app, APPLICATION), at.entity("Visit"), { by: "place" });
    const groups = [...new Set(names)].sort(compareText).sort(new Intl.Collator(locale).compare);
    expect(items.map(({ key }) => key)).toEqual(groups);
  });

  test("every page of a screen's order comes from an index", async () => {
    const at = await startApplication(contacts("sv"), engine);
    await fill(at, ["Ärzte", "Zander", "arndt"]);
    const plans: string[] = [];
    await at.app.database.transaction(async (transaction) => {
      // With so few rows, PostgreSQL would rather read them all.
      if (engine === "postgres") await transaction.query("SET LOCAL enable_seqscan = off");
      const query: Connection["query"] = async (text, values) => {
        const explain = engine === "sqlite" ? "EXPLAIN QUERY PLAN" : "EXPLAIN";
        plans.push(String(await transaction.query(`${explain} ${text}`, values)));
        return transaction.query(text, values);
      };
      const context = { ...contextFor(at.app, APPLICATION), connection: { query } };
      for (const sort of [["name"], ["-name"]]) {
        const { next } = await listRecords(context, at.entity("Contact"), { sort, limit: 1 });
        await listRecords(context, at.entity("Contact"), { sort, limit: 1, after: next ?? undefined });
      }
    });
    expect(plans).toEqual(
      Array(4).fill(expect.stringMatching(/(USING INDEX|Index Scan.* using) "?_index\.Contact\._order_/)),
    );
  });

  test("a pivot's rows and columns follow the locale, by title and by text", async () => {
    const at = await startApplication(contacts("sv"), engine);
    await fill(at, ["Ärzte", "Zander", "arndt"]);
    const query = { by: "contact, place", subtotals: true, titles: true };
    const { rows, columns } = await readPivot(contextFor(at.app, APPLICATION), at.entity("Visit"), query);
    expect(rows.map(({ title }) => title)).toEqual(["arndt", "Zander", "Ärzte"]);
    expect(columns.map(({ key }) => key)).toEqual(["arndt", "Zander", "Ärzte"]);
  });

  test("texts that share a long start are paged in order", async () => {
    const at = await startApplication(contacts("ko"), engine);
    const names = ["x", "각", "Я"].flatMap((letter) => ["c", "", "B", "a"].map((end) => letter.repeat(256) + end));
    await fill(at, names);
    expect(await pagedIds(at, "Contact", "name", 1)).toEqual(expectedIds("ko", names));
    expect(await pagedIds(at, "Visit", "-caption", 1)).toEqual(expectedIds("ko", names, -1));
  });

  test("a change of LOCALE changes `order by` and the lists, but not `<`, `min`, `max` or `=`", async () => {
    const fields = [
      'route | = join(v.place for v in visits order by v.place, " ")',
      'extremes | = "{min(visits.place)} {max(visits.place)}"',
      'early | = count(v in visits where v.place < "a" or v.place = "Arzte")',
    ];
    const german = await startApplication(contacts("de", fields), engine);
    const { database } = german.app;
    await german.create(APPLICATION, "Contact", { name: "Ada" });
    for (const place of ["Zander", "Ärzte", "bach"]) await german.create(APPLICATION, "Visit", { contact: 1, place });
    const unchanged = { extremes: "Zander Ärzte", early: 1 };
    expect(await german.read(APPLICATION, "Contact", 1)).toMatchObject({ route: "Ärzte bach Zander", ...unchanged });
    expect((await migrateTo(database, contacts("de-AT", fields))).plan.steps).toEqual([]);
    const columns = await orderColumnsIn(database, "Visit");

    const { status, plan } = await migrateTo(database, contacts("sv", fields));
    expect([status, plan.steps]).toEqual(["migrated", expect.arrayContaining(["Put texts in the order of sv."])]);
    const swedish = await startApplication(contacts("sv", fields), database);
    expect(await swedish.read(APPLICATION, "Contact", 1)).toMatchObject({ route: "bach Zander Ärzte", ...unchanged });
    expect(await sortedBy(swedish, "Visit", "place")).toEqual(["bach", "Zander", "Ärzte"]);
    expect(await orderColumnsIn(database, "Visit")).toBe(columns);
    await expectKeysRight(swedish);
  });

  test("keys follow updates, `forget`, migrations and a restore", async () => {
    const people = (...fields: string[]): string =>
      specification({
        entities: { Person: fields },
        states: { Person: ["create | | Known", "erase | Known | Gone | Admin | | forget given"] },
      });
    const before = await startApplication(people("given | text", "family | text", "size | integer"), engine);
    const { database } = before.app;
    for (const given of ["Zoë", "Ära", "Bo"])
      await before.create(APPLICATION, "Person", { given, family: "Öz", size: 7 });
    await before.update(APPLICATION, "Person", 1, { given: "Émile", family: null });
    await before.act(APPLICATION, "Person", 3, "erase");
    expect(await sortedBy(before, "Person", "given")).toEqual(["Ära", "Émile", null]);
    await expectKeysRight(before);

    const swapped = ["given | text | | was family", "family | text | | was given", "size | text"];
    const source = people(...swapped, 'city | text | "Århus" | required', 'sign | = "{family} {city}"');
    const after = await startApplication(source, database);
    expect(await sortedBy(after, "Person", "family")).toEqual(["Ära", "Émile", null]);
    await expectKeysRight(after);

    const [copy, archive] = [await openTestDatabase(engine), await archiveOf(database)];
    await restore(partsFor(copy, source), () => Readable.from([archive]));
    await expectKeysRight(await startApplication(source, copy));

    const renamed = people("given | text", "last | text | | was family", "size | text", "city | text");
    await expectKeysRight(await startApplication(renamed, copy));
  });
});
