import { describe, expect, test } from "vitest";
import { confirmScenario, replayScenario } from "../../src/host/scenarios.ts";
import type { Actor, Scenario, ScenarioStep } from "../../src/model/scenario.ts";
import { compiled } from "../support/application.ts";
import { CLAIMS, claimsPromising, failuresWhenPasted, onlyPromise } from "./support.ts";

const person = (id: number): Actor => ({ kind: "person", id });
const [auditor, admin, employee, manager, finance] = [person(1), person(2), person(3), person(4), person(5)];
const people = [[], ["Admin"], ["Employee"], ["Manager", "Finance"], ["Finance"]].map((roles) => ({ roles }));

const claim = (id: number) => ({ entity: "Claim", id });
const take = (as: Actor, action: string, id = 2): ScenarioStep => ({
  kind: "act",
  as,
  action,
  record: claim(id),
  values: {},
});
const claimOf = (amount: bigint): ScenarioStep => ({
  kind: "create",
  as: employee,
  entity: "Claim",
  values: { title: 'A "trip" | {Berlin}', lines: { parts: [{ amount }] } },
});
const setManager: ScenarioStep = {
  kind: "update",
  as: admin,
  record: { entity: "User", id: 3 },
  values: { manager: 4 },
};

/** With a claim, an account number and two people that play no part. */
const RAISED: Scenario = {
  people,
  steps: [
    claimOf(100n),
    setManager,
    { kind: "update", as: employee, record: { entity: "User", id: 3 }, values: { iban: "DE02" } },
    claimOf(8000n),
    take(employee, "submit", 1),
    take(employee, "submit"),
    take(manager, "approve"),
    take(employee, "reopen"),
    { kind: "update", as: employee, record: { entity: "Line", id: 2 }, values: { amount: 50000n } },
    { kind: "wait", until: { record: claim(2) } },
    take(finance, "pay"),
    {
      kind: "receive",
      call: "paid",
      values: { "data.reference": { copy: { entity: "Payment", id: 1, field: "reference" } } },
    },
    claimOf(1n),
  ],
};

async function confirmed(source: string, scenario: Scenario) {
  const model = compiled(source);
  const found = await confirmScenario(model, scenario, onlyPromise(model));
  if (found) expect(await failuresWhenPasted(source, found.markdown)).toEqual([]);
  return found;
}

describe("a scenario that breaks a `be` row", () => {
  test("creates a record with the values that a later update gave it", async () => {
    const renaming: ScenarioStep = { kind: "update", as: employee, record: claim(1), values: { title: "Yacht" } };
    const found = await confirmed(claimsPromising('| be | Claim | | title = "Yacht" |'), {
      people,
      steps: [claimOf(100n), renaming],
    });
    expect(found?.scenario.steps).toMatchObject([{ kind: "create", values: { title: "Yacht" } }]);
  });

  test("is shrunk, told, and written as an example that passes", async () => {
    const found = await confirmed(CLAIMS, RAISED);
    expect(found?.story.join("\n")).toMatchInlineSnapshot(`
      "ann is Admin, bob is Employee, cleo is Manager, dan is Finance.
      1. ann updates bob with manager = cleo.
      2. bob creates claim_1 with title = "A \\"trip\\" \\| \\{Berlin\\}"; lines = [(amount = 80.00)]. Now claim_1 is Draft and line_1 is created.
      3. bob takes \`submit\` on claim_1. Now claim_1 is Submitted.
      4. cleo takes \`approve\` on claim_1. Now claim_1 is Approved.
      5. bob takes \`reopen\` on claim_1. Now claim_1 is Reopened.
      6. bob updates line_1 with amount = 500.00.
      7. Everyone waits for 3 days. Now claim_1 is Approved.
      8. dan takes \`pay\` on claim_1. Now claim_1 is Paying and payment_1 is created.
      9. The call \`paid\` arrives for payment_1 with data.reference = payment_1.reference. Now claim_1 is Paid.
      So \`state = Paid; total != approved\` holds for claim_1."
    `);
    expect(found?.markdown).toMatchInlineSnapshot(`
      "## Examples

      ### People

      | Person | Roles | With |
      |---|---|---|
      | ann | Admin | |
      | bob | Employee | |
      | cleo | Manager | |
      | dan | Finance | |

      ### The promise on line 76 is broken

      | As | Do | With | Expect |
      |---|---|---|---|
      | ann | update bob | manager = cleo | |
      | bob | create Claim as claim_1 | title = "A \\"trip\\" \\| \\{Berlin\\}"; lines = [(amount = 80.00)] | |
      | bob | submit claim_1 | | |
      | cleo | approve claim_1 | | |
      | bob | reopen claim_1 | | |
      | | find Line as line_1 | id = 1 | |
      | bob | update line_1 | amount = 500.00 | |
      | | wait 3 days | | |
      | dan | pay claim_1 | | |
      | | find Payment as payment_1 | id = 1 | |
      | | receive paid | data.reference = payment_1.reference | |
      | | read claim_1 | | state = Paid; total != approved |
      "
    `);
  });

  test("fails as an example once the specification is mended", async () => {
    const found = await confirmed(CLAIMS, RAISED);
    const mended = CLAIMS.replace("| after 3 days | | |", "| after 3 days | | set approved = total |");
    expect(await failuresWhenPasted(mended, found?.markdown ?? "")).toMatchObject([{ step: "read claim_1" }]);
    expect(await confirmed(mended, RAISED)).toBeUndefined();
  });

  test("ends its wait at the timer that breaks it", async () => {
    const source = claimsPromising("| be | Claim | | state = Approved and total != approved |");
    const steps = RAISED.steps.with(9, { kind: "wait", until: Date.parse("2027-06-01") });
    expect((await confirmed(source, { people, steps }))?.story.at(-2)).toContain("waits for 3 days");
  });

  test("says so where a timer of the same moment puts the record right", async () => {
    const source = claimsPromising("| be | Claim | | state = Approved and total != approved |").replace(
      "| pay |",
      "| check | Approved | Draft | at state_since | total != approved | |\n| pay |",
    );
    expect((await confirmed(source, RAISED))?.story.at(-1)).toMatch(/^Between two timers/);
  });

  test("has no steps where a `once` row breaks it", async () => {
    const source = claimsPromising("| be | Payment, Tag | | id = 1 |")
      .replace("## States", "### Tag\n\n| Field | Type |\n|---|---|\n| name | text |\n\n## States")
      .replace(
        "## Rules",
        "### The application\n\n| Action | Who | Then |\n|---|---|---|\n| seed | once | create Tag |\n\n## Rules",
      );
    expect((await confirmed(source, RAISED))?.scenario).toEqual({ people: [], steps: [] });
  });
});

describe("a replay", () => {
  test("passes over what people may not do, and says why", async () => {
    const steps = [claimOf(100n), take(employee, "submit", 1), take(manager, "approve", 1), take(auditor, "settle", 1)];
    const { played, refused, breach } = await replayScenario(compiled(CLAIMS), { people, steps });
    expect(played).toHaveLength(2);
    expect(refused.map(({ position, faults }) => [position, faults[0]?.code])).toEqual([
      [2, "FORBIDDEN"],
      [3, "NOT_FOUND"],
    ]);
    expect(breach).toBeUndefined();
  });

  test("gives an account no value that nobody is asked for", async () => {
    const scenario = { people: [{ roles: [], values: { manager: 1 } }], steps: [] };
    await expect(replayScenario(compiled(CLAIMS), scenario)).rejects.toThrow("nothing receives");
  });
});

describe("the other kinds of promise", () => {
  test.each([
    ["| approve | Claim | | total > 50 |", "That was `approve` on claim_1"],
    ["| update | Line | amount | claim.state != Draft |", "That was `update` on the amount of line_1"],
    ["| create | Line | | claim.state = Draft and amount > 50 |", "That was `create` on line_1"],
    ["| read | Claim | title | owner != me and state = Approved |", "can now read the title of claim_1"],
  ])("%s is seen to break", async (row, ending) => {
    expect((await confirmed(claimsPromising(row), RAISED))?.story.at(-1)).toContain(ending);
  });

  test.each([
    "| approve | Claim | | owner = me or state = Approved |",
    "| update | Line | | amount > 100 |",
    "| update | User | name | |",
    "| settle | Claim | | |",
    "| read | User | iban | this != me |",
  ])("%s is not", async (row) => {
    expect(await confirmed(claimsPromising(row), RAISED)).toBeUndefined();
  });
});
