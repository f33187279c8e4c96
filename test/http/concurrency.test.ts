import { describe, expect, test } from "vitest";
import { engines } from "../support/databases.ts";
import { type Answer, tally } from "../support/http-client.ts";
import { serveApplication } from "../support/server.ts";

const DEPOT = `# Depot

## Entities

### Booking

| Field | Type |
|---|---|
| number | serial "B-{000}" |
| room | text |
| starts | datetime |
| ends | datetime |

### Item

| Field | Type |
|---|---|
| stock | integer |

### Issue

| Field | Type |
|---|---|
| item | Item |

## States

### Issue

| Action | Then |
|---|---|
| create | set item.stock = item.stock - 1 |

## Rules

| Entity | Rule | When |
|---|---|---|
| Booking | no_overlap(starts, ends, room) | |
| Item | stock >= 0 | stock is not empty |
`;

const atOnce = (count: number, send: (index: number) => Promise<Answer>): Promise<Answer[]> =>
  Promise.all(Array.from({ length: count }, (_, index) => send(index)));

const slot = { starts: "2027-03-01T09:00:00Z", ends: "2027-03-01T10:00:00Z" };

describe.each(engines)("%s", (engine) => {
  const openDepot = async () => (await serveApplication(DEPOT, engine)).signedIn("ada", ["Admin"]);

  test("of 100 simultaneous requests for one slot, exactly one succeeds", async () => {
    const ada = await openDepot();
    const answers = await atOnce(100, () => ada.send("POST /api/records/booking", { room: "Blue", ...slot }));
    expect(tally(answers)).toEqual({ 201: 1, "422 RULE_BROKEN": 99 });
    expect((await ada.ok("GET /api/records/booking")).items).toMatchObject([{ number: "B-001" }]);
  });

  test("serials have no gaps or repeats, though half of the simultaneous requests fail", async () => {
    const ada = await openDepot();
    const answers = await atOnce(100, (index) =>
      ada.send("POST /api/records/booking", { room: `R${index % 50}`, ...slot }),
    );
    expect(tally(answers)).toEqual({ 201: 50, "422 RULE_BROKEN": 50 });
    const { items } = await ada.ok("GET /api/records/booking?sort=number&limit=100");
    const expected = Array.from({ length: 50 }, (_, index) => ({ number: `B-${String(index + 1).padStart(3, "0")}` }));
    expect(items).toMatchObject(expected);
  });

  test("of 20 simultaneous issues from a stock of 5, exactly 5 succeed", async () => {
    const ada = await openDepot();
    await ada.ok("POST /api/records/item", { stock: 5 });
    expect(tally(await atOnce(20, () => ada.send("POST /api/records/issue", { item: 1 })))).toEqual({
      201: 5,
      "422 RULE_BROKEN": 15,
    });
    expect((await ada.ok("GET /api/records/item/1")).stock).toBe(0);
    expect((await ada.ok("GET /api/records/issue?count=true")).count).toBe(5);
  });
});
