import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import type { EntityView } from "../../src/protocol/app.ts";
import { engines } from "../support/databases.ts";
import { example } from "../support/examples.ts";
import { serveApplication } from "../support/server.ts";

const BOX_OFFICE = readFileSync("test/browser/specs/box-office.md", "utf8").replace(
  "| PROVIDER | env |",
  '| PROVIDER | "http://127.0.0.1" |',
);

describe.each(engines)("on %s", (engine) => {
  test("the answer says what a row opens, also when it is repeated, and not in a dry run", async () => {
    const { anyone, signedIn, update } = await serveApplication(BOX_OFFICE, engine);
    const staff = await signedIn("sam", ["Staff"]);
    await staff.ok("POST /api/records/order", { email: "a@example.com" });
    const key = { "idempotency-key": "one" };
    for (const _ of [1, 2]) {
      const answer = await staff.ok("POST /api/records/order/1/actions/bill", {}, key);
      expect(answer._opens).toEqual({ entity: "invoice", id: 1 });
    }
    expect(await staff.ok("POST /api/records/order/1/actions/bill?dry_run=true")).not.toHaveProperty("_opens");

    const { _opens } = await staff.ok("POST /api/records/order/1/actions/print");
    expect(_opens).toEqual({ entity: "invoice", id: 2, document: "invoice_pdf" });

    const awaited = { entity: "order", id: 1, field: "pay_url", pending: true };
    expect((await staff.ok("POST /api/records/order/1/actions/pay"))._opens).toEqual({ ...awaited, url: null });
    const url = "https://pay.example/old";
    await update(APPLICATION, "Order", 1, { pay_url: url });
    expect((await staff.ok("POST /api/records/order/1/actions/pay"))._opens).toEqual({ ...awaited, url });

    const gift = await anyone.ok("POST /api/records/gift", { amount: 5 });
    expect(gift._opens).toEqual({ ...awaited, entity: "gift", url: null });
  });

  test("whoever may read an address can ask how far its call has got", async () => {
    const { anyone, signedIn } = await serveApplication(BOX_OFFICE, engine);
    const staff = await signedIn("sam", ["Staff"]);
    await staff.ok("POST /api/records/order", { email: "a@example.com" });
    const path = "GET /api/records/order/1/address";
    expect(await staff.ok(`${path}/pay_url`)).toEqual({ url: null, call: null });
    await staff.ok("POST /api/records/order/1/actions/pay");
    expect(await staff.ok(`${path}/pay_url`)).toEqual({ url: null, call: "waiting" });
    expect(await staff.outcome(`${path}/email`)).toBe("404 NOT_FOUND");
    await anyone.ok("POST /api/records/gift", { amount: 5 });
    expect(await staff.outcome("GET /api/records/gift/1/address/pay_url")).toBe("404 NOT_FOUND");
  });

  test("also where the action deletes its own record", async () => {
    const source = BOX_OFFICE.replace(
      "| bill |",
      "| swap | | | Staff | create Scan(gate = North, code = email) as s; delete this | s |\n| bill |",
    );
    const staff = await (await serveApplication(source, engine)).signedIn("sam", ["Staff"]);
    await staff.ok("POST /api/records/order", { email: "a@example.com" });
    expect(await staff.ok("POST /api/records/order/1/actions/swap")).toEqual({
      id: 1,
      _opens: { entity: "scan", id: 1 },
    });
  });

  test("it says nothing of what the caller may not read, or could not have worked out", async () => {
    const rows = `| dearest | Anyone | let pick = first(s for s in Show order by s.cost) | pick |
| voucher | Anyone | create Voucher(code = "A", off = 1) as v | v |
| surprise_me |`;
    const source = BOX_OFFICE.replace("| surprise_me |", rows).replace("| call confirm | |", "| | pay_url |");
    const { anyone, create } = await serveApplication(source, engine);
    await create(APPLICATION, "Show", { name: "Hamlet", price: 20, cost: 7 });
    expect(await anyone.ok("POST /api/actions/surprise_me")).toEqual({ _opens: { entity: "show", id: 1 } });
    expect(await anyone.ok("POST /api/actions/dearest")).toEqual({});
    expect(await anyone.ok("POST /api/actions/voucher")).toEqual({});
    expect(await anyone.ok("POST /api/records/order", { email: "a@example.com" })).toEqual({ id: 1 });
  });

  test("a visitor's form has its total, and nothing that rests on hidden data or on a rate, a default or a code", async () => {
    const { anyone, create } = await serveApplication(BOX_OFFICE, engine);
    await create(APPLICATION, "Show", { name: "Hamlet", price: 20, cost: 7 });
    await create(APPLICATION, "Voucher", { code: "HALF", off: 10 });
    const preview = (...tickets: object[]) =>
      anyone.ok("POST /api/forms/order", { values: { email: "a@example.com", tickets } });

    const { values, parts } = await preview({ show: 1, guests: [{ name: "Ann" }] }, { show: 1 });
    expect(values).toMatchObject({ total: "40.00", profit: null });
    for (const name of ["commission", "net", "for_friends"]) expect(values).not.toHaveProperty(name);
    expect(parts["tickets.0.guests"]).toMatchObject([{ values: { name: "Ann" } }]);
    for (const voucher of ["HALF", "NONE"]) expect((await preview({ show: 1, voucher })).values.total).toBeNull();
  });

  test("a submitted claim waits for the manager, and never for its owner", async () => {
    const { signedIn } = await serveApplication(example("expenses"), engine);
    const boss = await signedIn("mia", ["Manager"]);
    const [owner, other] = [
      await signedIn("ann", ["Finance"], { manager: boss.id }),
      await signedIn("fin", ["Finance"]),
    ];
    const waiting = () =>
      Promise.all(
        [owner, boss, other].map(async (one) => (await one.ok("GET /api/totals/claim?waiting=true")).items[0].value),
      );
    const receipt = (await owner.upload("receipt.pdf", "%PDF-")).body.id;
    const line = { description: "Train", category: "Travel", spent_on: "2027-01-03", amount: 900, receipt };
    await owner.ok("POST /api/records/claim", { title: "Fair", lines: [line] });
    expect(await waiting()).toEqual([1, 0, 0]);
    await owner.ok("POST /api/records/claim/1/actions/submit");
    expect(await waiting()).toEqual([0, 1, 0]);
    await boss.ok("POST /api/records/claim/1/actions/approve");
    expect(await waiting()).toEqual([0, 0, 1]);
  });
});

test("a visitor is shown no total that saving would change", async () => {
  const source = BOX_OFFICE.replace("| call confirm |", "| for t in tickets: set t.price = t.price + 2 |");
  const { anyone } = await serveApplication(source, "sqlite");
  expect((await anyone.ok("POST /api/forms/order", { values: {} })).values).not.toHaveProperty("total");
});

test.each([
  ["as it is", ["", ""], { state: "Reserved", mailTo: ["email"], timer: { state: "Lapsed", after: { minutes: 30 } } }],
  ["if the mail has a condition", ["| call confirm |", "| if by_post: call confirm |"], { mailTo: [] }],
])("a visitor is told what follows a form %s", async (_, [from = "", to = ""], expected) => {
  expect(await afterOrder(BOX_OFFICE.replace(from, to))).toMatchObject(expected);
});

test("and of no state or timer, if an effect may move the record on at once", async () => {
  const source = BOX_OFFICE.replace("| call confirm |", "| call confirm; if by_post: do fail |");
  expect(await afterOrder(source)).toEqual({ mailTo: ["email"] });
});

async function afterOrder(source: string): Promise<EntityView["afterCreation"]> {
  const { entities } = await (await serveApplication(source, "sqlite")).anyone.ok("GET /api/app");
  return entities.find(({ name }: EntityView) => name === "Order").afterCreation;
}
