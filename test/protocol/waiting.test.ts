import { expect, test } from "vitest";
import { diff } from "../../src/analysis/diff/diff.ts";
import type { Model } from "../../src/model/model.ts";
import { workFor } from "../../src/model/waiting.ts";
import { compiled } from "../support/application.ts";
import { example } from "../support/examples.ts";

/** `Claim Draft: Employee`, for each state in which some role has work. */
function workIn(model: Model): string[] {
  const everyone = new Set([...model.roles.keys(), "Member", "Anyone"]);
  return [...model.entities.values()].flatMap((entity) => {
    const work = workFor(model, entity, everyone);
    return (entity.states.length > 0 ? entity.states : [{ name: "-" }]).flatMap(({ name }) => {
      const roles = new Set(work.filter(({ from }) => from?.has(name) !== false).map(({ taker }) => taker.role));
      return roles.size > 0 ? `${entity.name} ${name}: ${[...roles].sort().join(", ")}` : [];
    });
  });
}

/** Without its `Waits` cells and its colours, so that only the shape is left. */
const shapeOf = (name: string): Model =>
  compiled(
    example(name)
      .replaceAll("| Waits |", "| Notes |")
      .replace(/\(final, \w+\)/g, "(final)"),
  );

test.each([
  [
    "expenses",
    [
      "Claim Draft: Employee",
      "Claim Returned: Employee",
      "Claim Submitted: Manager",
      "Claim AwaitingFinance: Finance",
      "Claim PaymentFailed: Finance",
    ],
  ],
  ["helpdesk", ["Ticket New: Agent", "Ticket Open: Agent"]],
  ["orders", ["Order Draft: Sales", "Shipment Packing: Warehouse", "Payment Mismatch: Accounts"]],
  ["rooms", ["Booking Requested: Facilities"]],
  [
    "timesheets",
    ["Week Open: Consultant", "Week Submitted: Lead, Office", "Invoice Draft: Office", "Invoice Sent: Office"],
  ],
])("in %s, the shape alone says whose work each state is", (name, expected) => {
  expect(workIn(shapeOf(name)).toSorted()).toEqual(expected.toSorted());
});

/** The names say nothing, since nothing may follow from them. A record starts in `A`. */
const workflow = (...rows: string[]): Model =>
  compiled(`# Shapes

## Entities

### X

| Field | Type | Default |
|---|---|---|
| owner | User | me |
| size | integer | |

## States

### X

| Action | From | To | Who | When | Waits | Confirm |
|---|---|---|---|---|---|---|
| create | | A | | | | |
${rows.map((row) => `| ${row} ${"|".repeat(8 - row.split("|").length)}`).join("\n")}

## Permissions

| Role | Includes |
|---|---|
| P | |
| Q | |
`);

const OWNER = "Q where owner = me";

test.each<[string, string[], string[]]>([
  ["the only way on", ["a | A | B (final) | P"], ["A: P"]],
  ["a lone way beside a timer", ["a | A | B (final) | P", "b | A | C (final) | after 1 day"], []],
  ["a lone way beside the system", ["a | A | B (final) | P", "b | A | C (final) | system"], []],
  [
    "a choice beside a timer",
    ["a | A | B (final) | P", "b | A | C (final) | P", "c | A | D (final) | after 1 day"],
    ["A: P"],
  ],
  ["an answer, and its asker's withdrawal", ["a | A | B (final) | P", `b | A | C (final) | ${OWNER}`], ["A: P"]],
  [
    "a decision that a timer escalates",
    ["a | A, B | C (final) | P", "b | A, B | D (final) | P", "c | A | B | after 1 day"],
    ["A: P", "B: P"],
  ],
  [
    "one step, split by size",
    ["a | A | B (final) | P | size < 9", "a | A | B | Q | size >= 9", "b | A | C (final) | P"],
    ["A: P, Q"],
  ],
  ["a state at rest that can be called off", ["a | A | B | P", `b | A, B | C (final) | ${OWNER}`], ["A: P"]],
  ["starting and finishing", ["a | A | B | P", "b | A, B | C (final) | P"], ["A: P", "B: P"]],
  ["the same, where the end is red", ["a | A | B | P", "b | A, B | C (final, red) | P"], ["A: P"]],
  ["closing and reopening", ["a | A | B | P", `b | B | A | P; ${OWNER}`], ["A: P"]],
  ["lending and taking back", ["a | A | B | P", "b | B | A | P", "c | A, B | C (final) | P"], []],
  ["the same, towards a green state", ["a | A | B (green) | P", "b | B | A | P", "c | A, B | C (final) | P"], ["A: P"]],
  ["switching off and on", ["a | A | B | P", "b | B | A (green) | P"], []],
  ["doing and undoing", ["a | A | B | P", "b | B | A | P"], ["A: P"]],
  ["finishing one's own", [`a | A | B (final) | ${OWNER}`], ["A: Q"]],
  ["withdrawing one's own, to a red end", [`a | A | B (final, red) | ${OWNER}`], []],
  ["withdrawing one's own, from a green state", ["a | A | B (green) | P", `b | B | C (final) | ${OWNER}`], ["A: P"]],
  ["withdrawing one's own, when asked to confirm", [`a | A | B (final) | ${OWNER} | | | Sure?`], []],
  ["a record handed back", ["a | A | B (final) | P", "b | A | C | P", `c | C | A | ${OWNER}`], ["A: P", "C: Q"]],
  ["a record put off", ["a | A, B | C | P", "b | A | B | P", "c | B | A | after 1 day"], ["A: P"]],
  ["what Waits adds", ["a | A | B (final) | P | | yes", "b | A | C (final) | after 1 day"], ["A: P"]],
  ["what Waits takes away", ["a | A | B (final) | P | | no"], []],
])("%s", (_, rows, expected) => {
  expect(workIn(workflow(...rows))).toEqual(expected.map((line) => `X ${line}`));
});

test("a step that an inbound call takes too is no work for whoever could take it by hand", () => {
  const rows = ["a | A | B | P", "b | A, B | C (final) | P", "c | A | D (final) | after 1 day"];
  const call = `## Calls

### paid

| Setting | Value |
|---|---|
| For | X |
| Receives | id: integer |
| Verified with | nothing |
| Finds | id = request.id |
| Then | do a |
`;
  expect(workIn(workflow(...rows))).toEqual(["X A: P"]);
  expect(workIn(compiled(`${workflow(...rows).source}\n${call}`))).toEqual([]);
});

test("diff tells of a change to Waits", async () => {
  const { workflow: changes } = await diff(workflow("a | A | B | P"), workflow("a | A | B | P | | no"));
  expect(changes).toEqual(["X: `a` now has `no` under `Waits`."]);
});
