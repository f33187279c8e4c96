import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { rolesHeld } from "../../src/model/lookup.ts";
import type { AppView } from "../../src/protocol/app.ts";
import { appViewFor, type Viewer } from "../../src/protocol/app-view.ts";
import { compiled } from "../support/application.ts";

const PAYROLL = `# Payroll

## Screens

| Route       | Title    | Shows                   | Where           | Fields                      | Sort    | For   |
| ----------- | -------- | ----------------------- | --------------- | --------------------------- | ------- | ----- |
| /people     | People   | list of Worker          | grade > 7001    | name, salary, desk.location | -salary |       |
| /pay-report | Salaries | sum(salary) of Worker   |                 |                             |         |       |
| /pay-report | Audits   | list of Audit           |                 |                             |         |       |
| /boss       | Overview | list of Worker          |                 |                             |         | Boss  |
| /boss/:id   | Worker   | record of Worker        |                 |                             |         | Boss  |
| /tip        | Tip off  | form for Tip            |                 |                             |         |       |

## Entities

### Desk

| Field    | Type |
| -------- | ---- |
| location | text |

### Worker

| Field  | Type             | Default | Options |
| ------ | ---------------- | ------- | ------- |
| name   | text             |         |         |
| grade  | integer          | 7002    |         |
| salary | money            |         |         |
| desk   | Desk             |         |         |
| margin | = grade * SPREAD |         | hidden  |
| audits | Audit via worker |         |         |

### Audit

| Field  | Type   |
| ------ | ------ |
| worker | Worker |

### Tip

| Field   | Type | Options |
| ------- | ---- | ------- |
| body    | text |         |
| verdict | text | system  |

## States

### Worker

| Action  | From   | To     | Who                      | When         | Asks          |
| ------- | ------ | ------ | ------------------------ | ------------ | ------------- |
| create  |        | Hired  |                          |              |               |
| greet   | Hired  |        | Clerk where grade < 7003 | grade < 7004 |               |
| dismiss | Hired  | Gone   | Boss                     |              | pretext: text |

## Rules

| Entity | Rule         | When               |
| ------ | ------------ | ------------------ |
| Worker | grade < 7005 | grade is not empty |

## Permissions

| Role  | Includes |
| ----- | -------- |
| Clerk |          |
| Boss  | Clerk    |

| Role   | May    | Entity              | Fields         | Where        |
| ------ | ------ | ------------------- | -------------- | ------------ |
| Anyone | create | Tip                 |                |              |
| Clerk  | read   | Worker              | all but salary | grade < 7006 |
| Boss   | all    | Worker, Audit, Desk |                |              |

## Constants

| Name   | Value |
| ------ | ----- |
| SPREAD | 7007  |
`;

const ACCOUNT = { id: 1, name: "Ann", email: "ann@example.com", roles: [] };

function viewOf(source: string, roles: string[] | undefined, rest: Partial<Viewer> = {}): AppView {
  const model = compiled(source);
  const viewer = roles
    ? { roles: rolesHeld(model, roles), account: ACCOUNT }
    : { roles: new Set(["Anyone"]), account: null };
  return appViewFor(model, { ...viewer, ...rest });
}

const entityIn = (view: AppView, name: string) => view.entities.find((entity) => entity.name === name);

test("a visitor is told only of the public form and the fields that they may fill in", () => {
  const view = viewOf(PAYROLL, undefined);
  expect(view.entities.map(({ name, fields }) => [name, fields.map((field) => field.name)])).toEqual([
    ["Tip", ["body"]],
  ]);
  expect(view.pages.map(({ route }) => route)).toEqual(["/tip"]);
  expect(view).toMatchObject({ live: false, open: [], demoPeople: null });
});

test("a clerk is told nothing of the fields, entities, questions and pages that are the boss's", () => {
  const view = viewOf(PAYROLL, ["Clerk"]);
  expect(JSON.stringify(view)).not.toMatch(/salar|audit|location|pretext|Overview|verdict/i);
  expect(view.pages.map(({ route }) => route)).toEqual(["/people", "/tip"]);
  expect(view.pages[0]?.panels).toMatchObject([{ fields: ["name"], sort: [] }]);
  expect(entityIn(view, "Worker")?.actions.map(({ name }) => name)).toEqual(["greet"]);
  expect(entityIn(view, "User")?.browsable).toBe(false);
});

test("the boss is told of them, and a page of several panels is named after its route", () => {
  const view = viewOf(PAYROLL, ["Boss"]);
  expect(view.pages.map(({ title }) => title)).toEqual(["People", "Pay report", "Overview", "Worker", "Tip off"]);
  expect(view.pages[0]?.panels).toMatchObject([{ fields: ["name", "salary", "desk.location"], sort: ["-salary"] }]);
  expect(entityIn(view, "Worker")?.actions[1]?.steps).toMatchObject([
    { from: ["Hired"], to: "Gone", asks: [{ name: "pretext", required: true }] },
  ]);
});

test("nobody is told of expressions, rules, grants, constants or hidden fields", () => {
  expect(JSON.stringify(viewOf(PAYROLL, ["Boss", "Admin"]))).not.toMatch(/700\d|SPREAD|margin|"span"|"line"/);
});

test("open sections are for Admins, for the demo, and for anyone while there are no entities", () => {
  expect(viewOf(PAYROLL, ["Boss"]).open).toEqual([]);
  expect(viewOf(PAYROLL, ["Admin"]).open).toEqual([1, 7, 8]);
  expect(viewOf(PAYROLL, undefined, { demoPeople: [] }).open).toEqual([1, 7, 8]);
  expect(viewOf("# Blank\n", undefined).open).toHaveLength(9);
});

test("a customer of the help desk is told none of the fields kept from customers", () => {
  const source = readFileSync(new URL("../../examples/helpdesk.md", import.meta.url), "utf8");
  expect(JSON.stringify(viewOf(source, ["Customer"]))).not.toMatch(
    /escalated|response_due|remind_at|takes_new|Premium/,
  );
});
