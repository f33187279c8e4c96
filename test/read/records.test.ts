import { beforeAll, describe, expect, test } from "vitest";
import { APPLICATION, SIGNED_OUT } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import { type ListQuery, readableFields, readTitles } from "../../src/engine/read/records.ts";
import type { TotalsQuery } from "../../src/engine/read/totals.ts";
import { engines } from "../support/databases.ts";
import { openShop, refusalOf, type Shop } from "./shop.ts";

describe.each(engines)("%s", (engine) => {
  let shop: Shop;

  // The clerk owns order 1, helps with 2 and 3, and cannot see 4.
  beforeAll(async () => {
    shop = await openShop(engine);
    const [bea, cal] = [shop.boss.user, shop.clerk.user];
    const orders = [
      { name: "Desk", cost: "10.00", qty: 1, size: "Large", owner: cal, seen: "2027-01-31T23:30:00Z" },
      {
        name: "Lamp",
        notes: "zebra",
        cost: "5.50",
        qty: 2,
        size: "Small",
        owner: bea,
        helpers: [bea, cal],
        due: "9999-12-31",
      },
      { name: "Sofa", cost: "1.00", owner: bea, helpers: [cal], seen: "2027-01-31T22:30:00Z" },
      { name: "Safe", cost: "9999999999999999.99", qty: 9007199254740991, size: "Small", owner: bea },
    ];
    for (const order of orders) await shop.create(APPLICATION, "Order", order);
    await shop.create(APPLICATION, "Comment", { order: 1, text: "Open", flagged: true });
    await shop.create(APPLICATION, "Comment", { order: 2, text: "Hush", flagged: true, internal: true });
    await shop.create(APPLICATION, "Comment", { order: 2, text: "Hello", stars: 2 });
    await shop.create(APPLICATION, "Comment", { order: 4, stars: 9007199254740991 });
  });

  describe("a record", () => {
    test("lacks its unreadable fields, and has null for empty ones", async () => {
      const { items } = await shop.page(shop.clerk, {
        fields: ["notes", "cost", "due", "helpers", "memo", "constructor"],
      });
      expect(items).toEqual([
        { id: 3, version: 1, due: null, helpers: [2], constructor: null },
        { id: 2, version: 1, due: "9999-12-31", helpers: [1, 2], constructor: null },
        { id: 1, version: 1, notes: null, cost: "10.00", due: null, helpers: [], constructor: null },
      ]);
    });

    test("never has hidden fields, nor a via that is not expanded", async () => {
      const keys = Object.keys((await shop.read(APPLICATION, "Order", 1)) ?? {});
      expect(keys).toContain("gross");
      expect(keys.filter((key) => key === "memo" || key === "comments")).toEqual([]);
    });

    test("keeps every digit of a computed number beyond 64 bits", async () => {
      expect(await shop.read(shop.boss, "Order", 4)).toMatchObject({ gross: "90071992547409909909928007452590.09" });
    });

    test("that is unreadable looks like one that is missing", async () => {
      for (const id of [4, 5, 1e30]) expect(await shop.read(shop.clerk, "Order", id)).toBeUndefined();
      expect(await shop.read(SIGNED_OUT, "Order", 1)).toBeUndefined();
    });

    test("tells which of its fields are readable", async () => {
      const fieldsOf = (id: number) => readableFields(contextFor(shop.app, shop.clerk), shop.entity("Order"), id);
      const [own, helped] = [await fieldsOf(1), await fieldsOf(2)];
      expect([...(own ?? [])].filter((name) => !helped?.has(name))).toEqual(["notes", "cost", "gross", "byline"]);
      expect(await fieldsOf(4)).toBeUndefined();
    });
  });

  describe("expand", () => {
    test("follows the target's permissions, and leaves the id of an unreadable one", async () => {
      const query = {
        where: "id = 2",
        fields: ["owner", "helpers.name", "comments.text", "comments.order.name"],
        expand: ["owner"],
      };
      expect((await shop.page(shop.clerk, query)).items).toEqual([
        {
          id: 2,
          version: 1,
          owner: 1,
          helpers: [1, { id: 2, version: 1, name: "cal" }],
          comments: [{ id: 3, version: 1, text: "Hello", order: { id: 2, version: 1, name: "Lamp" } }],
        },
      ]);
    });

    test("titles are those of readable records only", async () => {
      const { items } = await shop.page(shop.clerk, { where: "id = 2", fields: ["owner", "helpers"], titles: true });
      expect(items).toEqual([
        { id: 2, version: 1, owner: 1, helpers: [1, 2], _title: "Lamp", _titles: { owner: {}, helpers: { 2: "cal" } } },
      ]);
      expect(await readTitles(contextFor(shop.app, shop.clerk), shop.entity("Order"), [3, 4])).toEqual(
        new Map([[3, "Sofa"]]),
      );
    });
  });

  describe("hidden data", () => {
    test.each<[string, ListQuery, number[], number[]]>([
      ["a search", { q: "zebra" }, [], [2]],
      ["a search of derived text", { q: "bea" }, [], [2, 3, 4]],
      ["a filter on children", { where: "exists(c in comments where c.flagged)" }, [1], [1, 2]],
      ["a filter on a whole entity", { where: "count(Order) = 3" }, [1, 2, 3], []],
      ["a filter on a field", { where: "cost < 6" }, [], [2, 3]],
      ["its negation", { where: "not (cost < 6)" }, [1, 2, 3], [1, 4]],
      ["a filter through a reference", { where: 'owner.name = "bea"' }, [], [2, 3, 4]],
      ["a test of roles", { where: "owner is Boss" }, [], [2, 3, 4]],
      ["a sort", { sort: ["cost"] }, [1, 2, 3], [3, 2, 1, 4]],
    ])("is not seen by %s", async (_, query, forClerk, forBoss) => {
      expect(await shop.ids(shop.clerk, query)).toEqual(forClerk);
      expect(await shop.ids(shop.boss, query)).toEqual(forBoss);
    });

    test("raises no error, where readable data does", async () => {
      const where = "qty * qty * qty > 1";
      expect(await shop.ids(shop.clerk, { where })).toEqual([2]);
      expect(await refusalOf(shop.ids(shop.boss, { where }))).toBe("INVALID_VALUE: A number has more than 38 digits.");
    });

    test("raises no error where only a join tells that it is hidden", async () => {
      const query = { where: "stars * stars * stars > 1", fields: ["id"] };
      expect((await shop.page(shop.clerk, query, "Comment")).items).toEqual([{ id: 3, version: 1 }]);
      expect(
        await shop.ids(shop.clerk, { where: "count(c in Comment where c.stars * c.stars * c.stars > 1) = id" }),
      ).toEqual([1]);
      expect(await refusalOf(shop.page(shop.boss, query, "Comment"))).toMatch(/^INVALID_VALUE/);
    });

    test("is not counted", async () => {
      expect(await shop.page(shop.clerk, { limit: 1, count: true })).toMatchObject({ count: 3 });
      expect(await shop.page(shop.clerk, { count: true })).toMatchObject({ count: 3 });
      expect(await shop.totals(shop.clerk)).toEqual([{ key: null, value: 3 }]);
      expect(await shop.totals(shop.clerk, { value: "count(id)" })).toEqual([{ key: null, value: 3 }]);
      expect(await shop.totals(shop.clerk, { by: "cost" })).toEqual([
        { key: "10.00", value: 1 },
        { key: null, value: 2 },
      ]);
    });
  });

  test.each<[TotalsQuery, unknown[][]]>([
    [{ value: "sum(cost)" }, [[null, "10000000000000016.49"]]],
    [{ value: "sum(cost)", where: "id > 9" }, [[null, "0.00"]]],
    [{ value: "avg(cost)", where: "id < 4" }, [[null, "5.500000"]]],
    [{ value: "avg(cost)", where: "id > 9" }, [[null, null]]],
    [{ value: "max(comments.text)" }, [[null, "Open"]]],
    [
      { value: "min(cost)", by: "size" },
      [
        ["Small", "5.50"],
        ["Large", "10.00"],
        [null, "1.00"],
      ],
    ],
    [{ by: "owner.name", q: "s" }, [["bea", 3]]],
    [
      { by: "month of seen" },
      [
        ["2027-01-01", 1],
        ["2027-02-01", 1],
        [null, 2],
      ],
    ],
    [
      { by: "week of seen" },
      [
        ["2027-01-31", 2],
        [null, 2],
      ],
    ],
    [
      { by: "year of due" },
      [
        ["9999-01-01", 1],
        [null, 3],
      ],
    ],
    [
      { by: "owner", titles: true },
      [
        [1, 3, "bea"],
        [2, 1, "cal"],
      ],
    ],
  ])("totals of %j", async (query, expected) => {
    expect((await shop.totals(shop.boss, query)).map(Object.values)).toEqual(expected);
  });

  describe("a refusal names its cause", () => {
    test.each<[ListQuery, RegExp]>([
      [{ where: "qty > 1 and nmae = 1" }, /^BAD_REQUEST: In `where`, at character 13: .*`nmae`.*`name`/],
      [{ where: "qty +" }, /^BAD_REQUEST: In `where`, at character \d+/],
      [{ where: "qty" }, /^BAD_REQUEST: In `where`.*condition/],
      [{ where: "old.qty = 1" }, /^BAD_REQUEST: .*`old`/],
      [{ where: 'name matches "a"' }, /^BAD_REQUEST: .*`matches`/],
      [{ where: `name = "${"a".repeat(4000)}"` }, /^TOO_LARGE: `where` may have 4000 characters/],
      [{ sort: ["colour"] }, /^BAD_REQUEST: In `sort`: Order has no field called `colour`/],
      [{ sort: ["comments.text"] }, /^BAD_REQUEST: In `sort`: `comments` holds several/],
      [{ sort: ["name.length"] }, /^BAD_REQUEST: In `sort`: `name` is not a reference/],
      [{ fields: ["__proto__"] }, /^BAD_REQUEST: In `fields`: Order has no field called `__proto__`/],
      [{ expand: ["name"] }, /^BAD_REQUEST: In `expand`: `name` is not a reference/],
      [{ expand: ["comments.order.comments.order"] }, /^TOO_LARGE: `expand` goes 3 deep/],
      [{ limit: 301 }, /^BAD_REQUEST: `limit` must be a whole number from 1 to 300/],
      [{ limit: 0 }, /^BAD_REQUEST: `limit`/],
      [{ limit: 1.5 }, /^BAD_REQUEST: `limit`/],
      [{ after: "nonsense" }, /^BAD_REQUEST: `after`/],
      [{ q: Array.from({ length: 33 }, (_, index) => `w${index}`).join(" ") }, /^TOO_LARGE: `q` may have 32 words/],
    ])("in a list %#", async (query, expected) => {
      expect(await refusalOf(shop.page(shop.clerk, query))).toMatch(expected);
    });

    test.each<[TotalsQuery, RegExp]>([
      [{ value: "median(cost)" }, /^BAD_REQUEST: `value` must be/],
      [{ value: "sum(name)" }, /^BAD_REQUEST: In `value`: `sum` cannot take text/],
      [{ value: "sum(cost) + sum(qty)" }, /^BAD_REQUEST: In `value`, at character 9/],
      [{ by: "month of name" }, /^BAD_REQUEST: In `by`: `month of` needs a date/],
    ])("in totals of %j", async (query, expected) => {
      expect(await refusalOf(shop.totals(shop.clerk, query))).toMatch(expected);
    });

    test("where there is no grant at all", async () => {
      expect(await refusalOf(shop.page(SIGNED_OUT))).toMatch(/^NOT_SIGNED_IN/);
      expect(await refusalOf(shop.page(shop.boss, {}, "Vault"))).toMatch(/^FORBIDDEN/);
    });
  });
});
