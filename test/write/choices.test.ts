import { describe, expect, test, vi } from "vitest";
import type { JsonObject } from "../../src/expr/json.ts";
import { listChoices } from "../../src/features/forms/choices.ts";
import type { Choices } from "../../src/protocol/wire.ts";
import { startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";

const STORE = `# Store

## Entities

### Item

| Field  | Type    | Options |
| ------ | ------- | ------- |
| name   | text    | title   |
| sku    | text    | unique  |
| code   | text    | unique  |
| secret | boolean |         |

### Lot

| Field    | Type    |
| -------- | ------- |
| item     | Item    |
| quantity | integer |
| cost     | integer |

### Bin

| Field | Type                  | Options |
| ----- | --------------------- | ------- |
| label | = "{item.name} {row}" | title   |
| item  | Item                  |         |
| row   | text                  |         |

### Tray

| Field | Type             | Options |
| ----- | ---------------- | ------- |
| label | = "{name} {row}" | title   |
| name  | text             |         |
| row   | text             |         |

### Pick

| Field | Type |
| ----- | ---- |
| item  | Item |
| lot   | Lot  |
| bin   | Bin  |
| tray  | Tray |

## Permissions

| Role   |
| ------ |
| Boss   |
| Picker |
| Packer |

| Role   | May    | Entity | Fields         | Where      |
| ------ | ------ | ------ | -------------- | ---------- |
| Boss   | all    | Item, Lot |             |            |
| Picker | read   | Item   | name, sku      | not secret |
| Picker | read   | Lot    | item, quantity |            |
| Member | all    | Bin, Tray |             |            |
| Packer | read   | Item   | sku            |            |
| Packer | read   | Item   | name           | not secret |
| Member | create | Pick   |                |            |
`;

describe.each(engines)("a picker's choices on %s", (engine) => {
  async function openStore(role = "Picker") {
    const { app, person, create, entity } = await startApplication(STORE, engine);
    const [boss, picker] = [await person("boss", ["Boss"]), await person("pia", [role])];
    const ask = (field: string, q?: string, after?: string): Promise<Choices> =>
      listChoices(app, picker, entity("Pick"), { values: {}, field, q, after });
    return {
      ask,
      async planOf(field: string, q: string): Promise<string[]> {
        const asked = vi.spyOn(app.database.scans, "query");
        await ask(field, q);
        const plans = asked.mock.calls.map(([text, parameters]) =>
          app.database.query(`EXPLAIN QUERY PLAN ${text}`, parameters),
        );
        return (await Promise.all(plans)).map(String);
      },
      ids: async (field: string, q: string) => (await ask(field, q)).items.map(({ id }) => id),
      add: async (name: string, values: JsonObject) => (await create(boss, name, values)).id,
    };
  }

  test("come page by page, and those that are named outright come first", async () => {
    const { ask, add, ids } = await openStore();
    for (let size = 10; size < 45; size++) await add("Item", { name: `Bolt ${size}`, sku: `B-1${size}` });
    const washer = await add("Item", { name: "Washer", sku: "B-1" });
    const first = await ask("item", "bolt");
    const second = await ask("item", "bolt", first.next);
    expect([first.more, second.more]).toEqual([true, false]);
    expect(new Set([...first.items, ...second.items].map(({ id }) => id)).size).toBe(35);

    const scanned = (await ask("item", "b-1")).items;
    expect(scanned.filter(({ exact }) => exact)).toEqual([{ id: washer, title: "Washer", exact: true }]);
    expect(scanned[0]?.id).toBe(washer);
    expect(await ids("item", String(washer))).not.toContain(washer);
    expect((await ask("item", `#${washer}`)).items[0]).toMatchObject({ id: washer, exact: true });
  });

  test("titles that start with what is typed come before the other matches, and each comes once", async () => {
    const { ask, add } = await openStore();
    const starting = Array.from({ length: 32 }, (_, at) => `${at % 2 ? "Zinc" : "ZÏNC"} ${10 + at}`);
    const others = Array.from({ length: 30 }, (_, at) => `Bolt ${10 + at}, zinc`);
    for (const name of [...others, ...starting, "Zinb", "Zind", "Ящик"]) await add("Item", { name });
    await add("Item", { name: "Zinc 5", secret: true });
    await add("Item", { sku: "zinc-1" });
    const pages = [await ask("item", "zinc")];
    while (pages.at(-1)?.more) pages.push(await ask("item", "zinc", pages.at(-1)?.next));
    expect(pages.map(({ items }) => items.length)).toEqual([30, 30, 3]);
    expect(pages.flatMap(({ items }) => items.map(({ title }) => title))).toEqual([...starting, ...others, null]);
    const { items, next } = await ask("item", "z");
    expect([...items, ...(await ask("item", "z", next)).items].map(({ title }) => title)).not.toContain("Ящик");
  });

  test("a hidden title neither finds its record nor moves it up", async () => {
    const { ask, add } = await openStore("Packer");
    await add("Item", { name: "Zinc", secret: true });
    const masked = await add("Item", { name: "Zinc", sku: "zinc-1", secret: true });
    const [inside, starting] = [await add("Item", { name: "Bolt, zinc" }), await add("Item", { name: "Zinc bolt" })];
    expect((await ask("item", "zinc")).items).toEqual([
      { id: starting, title: "Zinc bolt" },
      { id: inside, title: "Bolt, zinc" },
      { id: masked, title: null },
    ]);
  });

  test("a title that is computed from the record's own fields names it too", async () => {
    const { ask, add } = await openStore();
    const [longer, named] = [
      await add("Tray", { name: "Maß", row: "2b" }),
      await add("Tray", { name: "Maß", row: "2" }),
    ];
    const accented = await add("Tray", { name: "Mäß", row: "2" });
    expect((await ask("tray", "MASS 2")).items).toEqual([
      { id: named, title: "Maß 2", exact: true },
      { id: accented, title: "Mäß 2" },
      { id: longer, title: "Maß 2b" },
    ]);
  });

  test.runIf(engine === "sqlite")(
    "a full page of titles that start alike comes from a range of their index",
    async () => {
      const { add, planOf } = await openStore();
      for (let row = 10; row < 45; row++) await add("Tray", { name: "Top", row: String(row) });
      const [starting, named] = await planOf("tray", "top");
      for (const plan of [starting, named])
        expect(plan).toMatch(/INDEX _index\.Tray\._order_\S+ \(\S+>\? AND \S+<\?\)/);
    },
  );

  test("a title that is worked out from another record names its record too", async () => {
    const { ask, add } = await openStore();
    const item = await add("Item", { name: "Maß" });
    const [longer, named] = [await add("Bin", { item, row: "2b" }), await add("Bin", { item, row: "2" })];
    expect((await ask("bin", "MASS 2")).items).toEqual([
      { id: named, title: "Maß 2", exact: true },
      { id: longer, title: "Maß 2b" },
    ]);
  });

  test("are found by what names them, but never by what the caller may not read", async () => {
    const { add, ids } = await openStore();
    const saw = await add("Item", { name: "Saw", code: "zebra" });
    const prototype = await add("Item", { name: "Prototype", secret: true });
    const nameless = await add("Item", {});
    const few = await add("Lot", { item: saw, quantity: 40, cost: 777 });
    const many = await add("Lot", { item: saw, quantity: 90 });
    await add("Lot", { item: prototype, quantity: 50 });

    expect(await ids("lot", "saw")).toEqual([many, few]);
    expect(await ids("lot", "Saw · Quantity 40")).toEqual([few]);
    expect(await ids("lot", `Lot ${many}`)).toEqual([many]);
    expect(await ids("item", `Item ${nameless}`)).toEqual([nameless]);
    for (const hidden of ["prototype", "777", "zebra"]) expect(await ids("lot", hidden)).toEqual([]);
    for (const hidden of ["prototype", `#${prototype}`, "zebra"]) expect(await ids("item", hidden)).toEqual([]);
  });
});
