import { describe, expect, test } from "vitest";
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

### Pick

| Field | Type |
| ----- | ---- |
| item  | Item |
| lot   | Lot  |
| bin   | Bin  |

## Permissions

| Role   |
| ------ |
| Boss   |
| Picker |

| Role   | May    | Entity | Fields         | Where      |
| ------ | ------ | ------ | -------------- | ---------- |
| Boss   | all    | Item, Lot |             |            |
| Picker | read   | Item   | name, sku      | not secret |
| Picker | read   | Lot    | item, quantity |            |
| Member | all    | Bin    |                |            |
| Picker | create | Pick   |                |            |
`;

describe.each(engines)("a picker's choices on %s", (engine) => {
  async function openStore() {
    const { app, person, create, entity } = await startApplication(STORE, engine);
    const [boss, picker] = [await person("boss", ["Boss"]), await person("pia", ["Picker"])];
    const ask = (field: string, q?: string, after?: string): Promise<Choices> =>
      listChoices(app, picker, entity("Pick"), { values: {}, field, q, after });
    return {
      ask,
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
