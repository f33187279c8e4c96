import { beforeAll, describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { engines } from "../support/databases.ts";
import { openShop, type Shop } from "./shop.ts";

const LONG_WORD = "pneumono".repeat(20);
const MANY_WORDS = Array.from({ length: 9_000 }, (_, index) => `w${index}x`).join(" ");

describe.each(engines)("%s", (engine) => {
  let shop: Shop;

  beforeAll(async () => {
    shop = await openShop(engine);
    const owner = (await shop.person("zoe", [], { name: "Zoë Ünal-Öz 山田太郎" })).user;
    const orders = [
      { name: "Große Straße", notes: "Deliver NEAR the back-door, 50% off" },
      { name: "東京都庁のiPhone", notes: "ภาษาไทย ΟΔΟΣ हिन्दी" },
      { name: "京都と東京", notes: `${LONG_WORD} back` },
      { name: "Bulk", notes: MANY_WORDS, owner },
    ];
    for (const order of orders) await shop.create(APPLICATION, "Order", order);
  });

  test.each<[string, number[]]>([
    ["GROSS", [1]],
    ["straß deliver", [1]],
    ["asse", []],
    ["back", [1, 3]],
    ["door back", [1]],
    ["back bulk", []],
    ["50% off", [1]],
    // Inside `w50x` too.
    ["50", [1, 4]],
    ["οδός", [2]],
    ["οδος", [2]],
    ["हिन्", [2]],
    ["京都", [2, 3]],
    ["東京都", [2]],
    ["庁", [2]],
    ["のiph", [2]],
    ["ษาไท", [2]],
    [LONG_WORD, [3]],
    ["w0x w8999x", [4]],
    // `byline` is derived, so these go without the index.
    ["üna öz bulk", [4]],
    ["zoe\u0308", [4]],
    ["nal", []],
    ["田太", [4]],
    // No character is an operator.
    ['near "back* ^door:', [1]],
    ["back OR bulk", []],
    ["back' | 'bulk", []],
    ["back\0door", [1]],
    ["%", []],
    [" ", [1, 2, 3, 4]],
  ])("q=%j finds %j", async (q, expected) => {
    expect(await shop.ids(shop.boss, { q })).toEqual(expected);
  });

  test("the index follows updates and deletions", async () => {
    const { id } = await shop.create(APPLICATION, "Order", { name: "Walnut", notes: "oiled" });
    await shop.update(APPLICATION, "Order", id, { name: "Maple" });
    await shop.update(APPLICATION, "Order", id, { qty: 2 });
    expect(await shop.ids(shop.boss, { q: "walnut" })).toEqual([]);
    expect(await shop.ids(shop.boss, { q: "maple oiled" })).toEqual([id]);
    await shop.remove(APPLICATION, "Order", id);
    expect(await shop.ids(shop.boss, { q: "maple" })).toEqual([]);
  });

  test("each word must be in a field that is readable on that record", async () => {
    const mine = await shop.create(APPLICATION, "Order", { name: "Oak", notes: "varnish", owner: shop.clerk.user });
    await shop.create(APPLICATION, "Order", { name: "Oak", notes: "varnish", helpers: [shop.clerk.user] });
    expect(await shop.ids(shop.clerk, { q: "oak" })).toHaveLength(2);
    expect(await shop.ids(shop.clerk, { q: "oak varnish" })).toEqual([mine.id]);
  });
});
