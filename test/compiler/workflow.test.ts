import { describe, expect, test } from "vitest";
import { entityNamed } from "../../src/model/lookup.ts";
import { modelOf, SHOP, sketch, table, under, written } from "./specification.ts";

const REST = [
  SHOP,
  under("## Permissions", table("Role", "Clerk", "Boss")),
  under("## Constants", table("Name | Value", "TERM | 2 hours")),
  under("## Errors", table("Code | Status | Message", "TOO_MUCH | 409 | {title} costs {total}.")),
  under(
    "## Calls",
    under("### warn", table("Setting | Value", "For | Order", "Notify | owner", "Subject | Look")),
    under("### ping", table("Setting | Value", "Notify | Boss", "Subject | Look")),
  ),
];

function workflow(header: string, ...rows: string[]) {
  const line = under("### Line", table("Action | Who | Asks", "reprice | system | by: money"));
  const model = modelOf(under("## States", under("### Order", table(header, ...rows)), line), ...REST);
  const { states, transitions } = entityNamed(model, "Order");
  return { model, states, transitions, row: transitions.at(-1) };
}

test("states come in order of first mention, and `any` leaves out the final ones", () => {
  const { states, transitions } = workflow(
    "Action | From | To | Who",
    "create | | Draft | ",
    "cancel | any | Void (final) | Clerk",
    "pay | Sent, Draft | Paid (was Settled, Closed) (final) | Clerk",
    "send | Draft | Sent | Clerk",
    "print | | | Clerk",
  );
  expect(states.map(({ name, final, was }) => [name, final, was])).toEqual([
    ["Draft", false, []],
    ["Void", true, []],
    ["Sent", false, []],
    ["Paid", true, ["Settled", "Closed"]],
  ]);
  const from = transitions.map((row) => row.from && [...row.from].join());
  expect(from).toEqual([undefined, "Draft,Sent", "Sent,Draft", "Draft", undefined]);
  expect(transitions[0]?.who).toEqual({ kind: "write" });
});

test.each([
  ["system", { kind: "system" }],
  ["Clerk, Boss", { takers: [{ role: "Clerk" }, { role: "Boss" }] }],
  ["Clerk where can(read, this); Boss", { takers: [{ where: { kind: "can" } }, { role: "Boss", where: undefined }] }],
  ["after 3 days", { key: "go after 3 days", timer: { kind: "after", expr: { type: { kind: "duration" } } } }],
  ["at due_at - 1 hour", { timer: { kind: "at", expr: { type: { kind: "datetime" } } } }],
  ["at placed_on", { timer: { kind: "at", expr: { primitive: "startOfDay" } } }],
  ["every 15 minutes", { timer: { kind: "every", period: { minutes: 15 } } }],
  ["every TERM", { timer: { kind: "every", period: { minutes: 120 } } }],
  ["every hour", { timer: { kind: "every", period: { minutes: 60 } } }],
  ["every day at 06:05", { timer: { kind: "calendar", hour: 6, minute: 5 } }],
  ["every Sunday at 9:30", { timer: { kind: "calendar", weekday: 7, hour: 9, minute: 30 } }],
  ["every month on 31 at 00:00", { timer: { kind: "calendar", monthDay: 31, hour: 0, minute: 0 } }],
])("Who: %s", (who, expected) => {
  expect(workflow("Action | Who", `go | ${who}`).row?.who).toMatchObject(expected);
});

test("each condition may name its error, whose message is typed for this entity", () => {
  const when =
    'if kind = Trade then true else total < 9 else TOO_MUCH; title matches "\\w+"; changed(title) else STALE';
  const { model, row } = workflow("Action | Who | When", `go | Clerk | ${when}`);
  expect(row?.when.map(({ text, refusal }) => [text, refusal?.status, sketch(model, refusal?.message)])).toEqual([
    ["if kind = Trade then true else total < 9", 409, "<title> costs <total>."],
    ['title matches "\\w+"', undefined, ""],
    ["changed(title)", 412, ""],
  ]);
});

test("Asks names fields and values that are not stored", () => {
  const asks = "paid, size: one of S, M, kind?, note?: text, tip: money?, line: Line where order = this";
  const { row } = workflow("Action | Who | Asks | When | Then", `go | Clerk | ${asks} | size = M | set paid = tip`);
  expect(row?.asks.map(({ field, stored, required }) => [field.name, stored, required])).toEqual([
    ["paid", true, true],
    ["size", false, true],
    ["kind", true, false],
    ["note", false, false],
    ["tip", false, false],
    ["line", false, true],
  ]);
  expect(row?.asks[1]?.field.type).toEqual({ kind: "choice", options: ["S", "M"] });
  expect(row?.asks[5]?.field.limit?.kind).toBe("compare");
});

test("Label and Confirm shape the button", () => {
  const { transitions } = workflow(
    "Action | Who | Label | Confirm",
    "a | Clerk | Go on | Sure?",
    "send_back | Clerk | | yes",
  );
  expect(transitions).toMatchObject([
    { label: "Go on", confirm: "Sure?" },
    { label: "Send back", confirm: "Send back?" },
  ]);
});

describe("effects", () => {
  const self = { kind: "variable", name: "this" };

  test.each([
    ["set paid = 1", [{ kind: "set", record: self, field: "paid", value: { type: { scale: 2 } } }]],
    ["set kind = Trade<br>set owner = me", [{ value: { value: "Trade" } }, { field: "owner" }]],
    ['set owner.name = "A"', [{ record: { kind: "field", name: "owner" }, field: "name" }]],
    ["let due = now + TERM; set due_at = due", [{ kind: "let", name: "due" }, { value: { name: "due" } }]],
    [
      'create Line(order = this, sku = "A", price = total) as l; delete l',
      [
        { entity: "Line", as: "l", values: [{ field: "order" }, { field: "sku" }, { field: "price" }] },
        { kind: "delete" },
      ],
    ],
    ["do go", [{ kind: "do", action: "go", record: self, values: [] }]],
    ["do reprice(by = 2) on first(l for l in lines)", [{ action: "reprice", values: [{ field: "by" }] }]],
    ["call warn; call ping", [{ record: self }, { call: "ping", record: undefined }]],
    [
      "for l in lines where l.price > 0 order by l.sku desc: set l.price = 0; call warn",
      [
        {
          kind: "for",
          variable: "l",
          items: { order: ["collate", "fold"].map((primitive) => ({ key: { primitive }, descending: true })) },
          body: [{ kind: "set" }],
        },
        { kind: "call" },
      ],
    ],
    [
      "for l in lines: (let o = l.order; call warn on o<br>for m in o.lines: delete m)",
      [{ body: [{ kind: "let" }, { record: { name: "o" } }, { body: [{ kind: "delete" }] }] }],
    ],
  ])("%s", (then, expected) => {
    expect(workflow("Action | Who | Then", `go | Clerk | ${then}`).row?.effects).toMatchObject(expected);
  });
});

describe("rules", () => {
  function rules(...rows: string[]) {
    const model = modelOf(under("## Rules", table("Entity | Rule | When | Field | Error", ...rows)), ...REST);
    return { model, rules: entityNamed(model, "Order").rules };
  }

  test("a condition keeps its When, field and error", () => {
    const found = rules("Order | paid <= total | paid is not empty | paid | TOO_MUCH");
    expect(found.rules).toMatchObject([{ text: "paid <= total", field: "paid", refusal: { code: "TOO_MUCH" } }]);
    expect(written(found.model, found.rules[0]?.when)).toBe("paid is not empty");
  });

  test.each([
    ["unique(lower(title), owner.email)", { kind: "unique", keys: [{ primitive: "lower" }, { primitive: "fold" }] }],
    ["no_overlap(created_at, due_at)", { kind: "noOverlap", keys: [] }],
    ["no_overlap(placed_on, due_at, owner)", { starts: { primitive: "startOfDay" }, keys: [{ name: "owner" }] }],
  ])("%s", (rule, check) => {
    expect(rules(`Order | ${rule} | | | `).rules).toMatchObject([{ check, refusal: undefined }]);
  });

  test("a row may hold several rules, for several entities", () => {
    const { model } = rules("Order, Line | id > 0; version > 0 | | | ");
    expect(["Order", "Line"].map((name) => entityNamed(model, name).rules.length)).toEqual([2, 2]);
  });

  test.each(["paid is empty or paid > 0", "coalesce(paid, 0) < 9", "paid != 0", "paid is not empty and paid > 0"])(
    "%s has thought of the empty value, and gets no warning",
    (rule) => expect(rules(`Order | ${rule} | | | `).rules).toHaveLength(1),
  );
});
