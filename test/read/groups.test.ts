import { describe, expect, test } from "vitest";
import { contextFor } from "../../src/engine/context/context.ts";
import { listRecords } from "../../src/engine/read/records.ts";
import { editableFields } from "../../src/engine/write/why.ts";
import { MARKET } from "../browser/support/market.ts";
import { startApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";

describe.each(engines)("%s", (engine) => {
  test("pages keep each group together, and the sort within it", async () => {
    const { app, entity, person, create } = await startApplication(MARKET, engine);
    const cal = await person("cal", ["Clerk"]);
    const products = [
      { name: "fig", best_by: "2027-01-05", picked_at: "2027-01-31T23:30:00Z" },
      { name: "Fig", best_by: "2027-02-01", picked_at: "2027-01-31T22:30:00Z" },
      { name: "fig", best_by: null, picked_at: null },
      { name: "Fig", best_by: "2027-01-01", picked_at: "2027-02-10T12:00:00Z" },
      { name: "date", best_by: "2027-01-31", picked_at: null },
    ];
    for (const [index, values] of products.entries()) await create(cal, "Product", { ...values, price: index + 1 });

    async function idsBy(group: string, sort: string[]): Promise<unknown[]> {
      const ids = [];
      for (let after: string | undefined; ; ) {
        const page = await listRecords(contextFor(app, cal), entity("Product"), {
          group: [group],
          sort,
          limit: 1,
          after,
        });
        ids.push(...page.items.map(({ id }) => id));
        if (page.next === null) return ids;
        after = page.next;
      }
    }
    expect(await idsBy("name", ["price"])).toEqual([5, 1, 3, 2, 4]);
    expect(await idsBy("-name", [])).toEqual([4, 2, 3, 1, 5]);
    expect(await idsBy("month of best_by", ["price"])).toEqual([1, 4, 5, 2, 3]);
    expect(await idsBy("-month of picked_at", ["-price"])).toEqual([4, 1, 2, 5, 3]);
  });

  test("each record says which of its fields the caller may change now", async () => {
    const { app, entity, person, create, act } = await startApplication(MARKET, engine);
    const [cal, guest] = [await person("cal", ["Clerk"]), await person("gus")];
    for (const name of ["Apple", "Damson"]) await create(cal, "Product", { name, price: 1 });
    for (const id of [1, 2]) await act(cal, "Product", id, "publish");
    await act(cal, "Product", 2, "retire", { reason: "Sour" });

    const [listed, retired] = await editableFields(contextFor(app, cal), entity("Product"), [1, 2]);
    expect(["price", "worth", "likes", "state"].filter((name) => listed?.includes(name))).toEqual(["price"]);
    expect(retired).toEqual([]);
    expect(await editableFields(contextFor(app, guest), entity("Product"), [1])).toEqual([[]]);
  });
});
