import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import { type ListQuery, listRecords, type RecordPage } from "../../src/engine/read/records.ts";
import { evaluateNow } from "../../src/expr/evaluate.ts";
import { compareValues } from "../../src/expr/order.ts";
import type { Expr } from "../../src/expr/tree.ts";
import type { World } from "../../src/expr/world.ts";
import { entityNamed } from "../../src/model/lookup.ts";
import { callersIn, MemoryWorld, store } from "../sql/memory-world.ts";
import { expression, openPlayground, PLAYGROUND, ROUNDS, SEED } from "../sql/playground.ts";
import { oneOf, randomData, seededDice } from "../sql/random-data.ts";
import { engines } from "../support/databases.ts";
import { idsOf, openShop, refusalOf } from "./shop.ts";

async function allPages(read: (after: string | undefined) => Promise<RecordPage>): Promise<number[]> {
  const ids: number[] = [];
  for (let after: string | undefined; ids.length < 1000; ) {
    const { items, next } = await read(after);
    ids.push(...idsOf(items));
    if (next === null) break;
    expect(next.length).toBeLessThan(1500);
    after = next;
  }
  return ids;
}

const PATHS = [
  "name",
  "notes",
  "code",
  "qty",
  "price",
  "open",
  "due",
  "seen",
  "size",
  "gross",
  "caption",
  "signed",
  "owner",
  "owner.name",
  "next.size",
  "id",
];

/** Screens have these, and so each has an index that is read option by option. */
const BY_CHOICE = ["name", "qty", "due", "seen", "gross"].map((next) => ["size", next]);

const WITH_SCREENS = PLAYGROUND.replace(
  "## 3.",
  `## 2. Screens and routes

| Route | Title | Shows | Sort |
|---|---|---|---|
${BY_CHOICE.map((sort) => `| /${sort[1]} | By ${sort[1]} | list of Item | ${sort} |`).join("\n")}

## 3.`,
);

const collator = new Intl.Collator("en-US");

function compareByKey(world: World, key: Expr, descending: boolean, ids: readonly number[]): number {
  const [left = null, right = null] = ids.map((id) => {
    const value = evaluateNow(key, world, new Map([["this", id]]));
    if (typeof value !== "string") return value;
    return key.type.kind === "choice" ? key.type.options.indexOf(value) : value;
  });
  if (left === null || right === null) return Number(left === null) - Number(right === null);
  const isText = key.type.kind === "text";
  const sign = isText ? collator.compare(String(left), String(right)) : compareValues(left, key.type, right, key.type);
  return sign * (descending ? -1 : 1);
}

describe.each(engines)("%s", (engine) => {
  test("pages give each readable record once, in order, for random sorts", { timeout: 60_000 * ROUNDS }, async () => {
    const app = await openPlayground(engine, WITH_SCREENS);
    for (let seed = SEED; seed < SEED + 6 * ROUNDS; seed++) {
      const dice = seededDice(seed);
      const data = randomData(dice, app.model);
      await store(app, data);
      for (let round = 0; round < 18; round++) {
        const caller = round % 2 === 0 ? APPLICATION : oneOf(dice, callersIn(app, data));
        const world = new MemoryWorld(app, data, caller, caller.trusted ? "all" : "caller");
        const any = (length: number): string[] => Array.from({ length }, () => oneOf(dice, PATHS));
        const paths = round < 12 ? any(1 + dice(3)) : [...oneOf(dice, BY_CHOICE), ...any(dice(2))];
        const sort = paths.map((path) => oneOf(dice, ["", "-"]) + path);
        const keys = sort.map((path) => ({
          key: expression(app.model, "Item", path.replace("-", "")),
          descending: path.startsWith("-"),
        }));
        const expected = world
          .records("Item")
          .sort(
            (a, b) =>
              keys.map(({ key, descending }) => compareByKey(world, key, descending, [a, b])).find(Boolean) ?? a - b,
          );
        const query = { sort, limit: 1 + dice(3), fields: ["id"] };
        const ids = await allPages((after) =>
          listRecords(contextFor(app, caller), entityNamed(app.model, "Item"), { ...query, after }),
        );
        expect(ids, `seed ${seed}, ${sort}`).toEqual(expected);
      }
    }
  });

  test("pages over a tied field repeat and drop nothing while others write", async () => {
    const shop = await openShop(engine);
    for (let index = 0; index < 20; index++)
      await shop.create(APPLICATION, "Order", { qty: [1, 2, null][index % 3] ?? null });
    let last: number | undefined;
    const ids = await allPages(async (after) => {
      if (last !== undefined) await shop.remove(APPLICATION, "Order", last);
      await shop.create(APPLICATION, "Order", { qty: 3 });
      const page = await shop.page(shop.boss, { sort: ["-qty"], limit: 3, after });
      last = idsOf(page.items).at(-1);
      return page;
    });
    expect(ids).toEqual([21, 2, 5, 8, 11, 14, 17, 20, 1, 4, 7, 10, 13, 16, 19, 3, 6, 9, 12, 15, 18]);
  });

  test.each(["notes", "-notes", "name", "-name"])(
    "a cursor for a long text stays short and exact: %s",
    async (sort) => {
      const shop = await openShop(engine);
      for (const ending of ["c", "A", "d", "b"]) {
        await shop.create(APPLICATION, "Order", { name: "é".repeat(1000) + ending, notes: "é".repeat(3_000) + ending });
      }
      const read = (after: string | undefined) =>
        shop.page(shop.boss, { sort: [sort], limit: 1, fields: ["id"], after });
      const expected = sort.startsWith("-") ? [3, 1, 4, 2] : [2, 4, 1, 3];
      expect(await allPages(read)).toEqual(expected);

      const { next } = await read(undefined);
      await shop.remove(APPLICATION, "Order", expected[0] ?? 0);
      expect(await allPages((after) => read(after ?? next ?? undefined))).toEqual(expected.slice(1));
    },
  );

  test("a cursor shows no value, and serves only its own order", async () => {
    const shop = await openShop(engine);
    for (const name of ["aardvark", "badger"]) await shop.create(APPLICATION, "Order", { name });
    const query: ListQuery = { sort: ["name"], limit: 1 };
    const after = (await shop.page(shop.boss, query)).next ?? "";
    expect(Buffer.from(after, "base64url").toString("latin1")).not.toContain("aardvark");
    expect(await shop.ids(shop.boss, { ...query, after })).toEqual([2]);

    const forged = (after.startsWith("A") ? "B" : "A") + after.slice(1);
    expect(await refusalOf(shop.page(shop.boss, { ...query, after: forged }))).toMatch(/^BAD_REQUEST/);
    expect(await refusalOf(shop.page(shop.boss, { sort: ["-name"], after }))).toMatch(/^BAD_REQUEST/);
    expect(await refusalOf(shop.page(shop.boss, { ...query, after }, "User"))).toMatch(/^BAD_REQUEST/);
  });
});
