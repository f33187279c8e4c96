import { describe, expect, test } from "vitest";
import { modelOf, SHOP, table, under } from "./specification.ts";

const STEPS = "As | Do | With | Expect";
const ACTIONS = ["ship | Member | fee: money", "receive | Member | ", "reply | Member | ", "wait | Member | "];

function examplesWith(...rows: string[]) {
  const settings = (name: string, ...entries: string[]) => under(`### ${name}`, table("Setting | Value", ...entries));
  return modelOf(
    under(
      "## Examples",
      under("### Case", table(STEPS, ...rows)),
      under("### People", table("Person | Roles | With", 'eve | Admin, Member | name = "Eve"', "tom | | ")),
      under("### Given", table(STEPS, 'eve | create Order as order | title = "A" | ')),
    ),
    SHOP,
    under("## States", under("### Order", table("Action | Who | Asks", ...ACTIONS))),
    under(
      "## Calls",
      settings(
        "pay",
        "For | Order",
        "Request | POST https://a.example",
        "Sends | sum = total; to.id = id; title = title",
        "Reply | a.b: text",
      ),
      settings("tell", "Notify | Admin", "Subject | Look"),
      settings("paid", "Receives | id: text", "Verified with | nothing"),
    ),
  ).examples;
}

const step = (row: string) => examplesWith(row).cases[0]?.steps[0];
const named = (...names: string[]) => names.map((name) => ({ name }));

test("people and Given are set apart from the examples, wherever they stand", () => {
  expect(examplesWith("tom | read order | | ", "anyone | list Line | | ", " | delete order | | ")).toMatchObject({
    people: [{ name: "eve", roles: ["Admin"], values: named("name") }, { name: "tom" }],
    given: [{ text: "create Order as order", does: { kind: "create", entity: "Order", as: "order" } }],
    cases: [
      { name: "Case", steps: [{ as: { name: "tom" } }, { as: { kind: "anyone" } }, { as: { kind: "application" } }] },
    ],
  });
});

test.each([
  [
    'update order | kind = Trade; scan = "a.pdf"',
    { kind: "update", values: [{ value: { value: "Trade" } }, { value: { type: { kind: "text" } } }] },
  ],
  ["update tom | roles = Admin", { values: [{ value: { type: { kind: "list" } } }] }],
  ["read order.owner | ", { kind: "read", record: { kind: "field" } }],
  ["ship order | fee = 2", { kind: "act", action: "ship", values: named("fee") }],
  ["list Line | price > 1", { kind: "list", where: { kind: "compare" } }],
  [
    "find Line as l | order = order",
    { kind: "find", as: "l", where: { left: { kind: "field" }, right: { kind: "variable" } } },
  ],
  ["wait 2 * 3 days | ", { kind: "wait", duration: { days: 6 } }],
  ["wait until 2027-03-01T09:00 | ", { kind: "waitUntil", moment: { value: Date.parse("2027-03-01T09:00Z") } }],
  ['reply to pay | a.b = "x"', { kind: "reply", call: "pay", values: named("a.b") }],
  ["fail pay | ", { kind: "fail", call: "pay" }],
  ['receive paid | id = "x"', { kind: "receive", call: "paid" }],
  ["receive order | ", { kind: "act", action: "receive" }],
  ["reply order | ", { kind: "act", action: "reply" }],
  ["wait order | ", { kind: "act", action: "wait" }],
])("%s", (cells, does) => expect(step(`eve | ${cells} | `)?.does).toMatchObject(does));

describe("a step that expects a refusal may send anything", () => {
  test.each([
    ["kind = Wholesale", "Wholesale"],
    ['kind = "Wholesale"', "Wholesale"],
    ['placed_on = "soon"', "soon"],
    ["placed_on = 2027-02-30", "2027-02-30"],
    ["colour = Red", "Red"],
    ["total = 1.005", 1005n],
  ])("%s", (given, value) => {
    expect(step(`eve | update order | ${given} | INVALID_VALUE`)?.does).toMatchObject({
      values: [{ value: { value } }],
    });
  });
});

test.each([
  ["REQUIRED, INVALID_VALUE; STALE", [{ code: "REQUIRED" }, { code: "INVALID_VALUE" }, { code: "STALE" }]],
  ["total = 0; owner = eve", [{ kind: "condition", text: "total = 0" }, { text: "owner = eve" }]],
  [
    "not called pay; called tell",
    [
      { call: "pay", negated: true },
      { call: "tell", negated: false },
    ],
  ],
  ["called pay with sum = 1; to.id = 2", [{ values: named("sum", "to.id") }]],
  ['called pay with sum = 1, title = "A" and to.id = 2', [{ values: named("sum", "title", "to.id") }]],
  ['called pay with sum = 1; title = "A"', [{ values: named("sum") }, { kind: "condition", text: 'title = "A"' }]],
  [
    'called tell to eve, "a@b.example" with subject = "Look"',
    [{ to: [{ name: "eve" }, { value: "a@b.example" }], values: named("subject") }],
  ],
])("Expect: %s", (cell, expected) => expect(step(`eve | ship order | | ${cell}`)?.expect).toMatchObject(expected));

test("after list there is a count, and after a wait there are only names", () => {
  expect(step("eve | list Line | | count = 2")?.expect).toMatchObject([{ condition: { left: { name: "count" } } }]);
  expect(step(" | wait 1 day | | order.total = 0")?.expect).toMatchObject([
    { condition: { left: { of: { name: "order" } } } },
  ]);
});
