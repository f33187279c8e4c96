import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { unprovenInvariants } from "../../src/analysis/invariants/proofs.ts";
import { ScenarioSearch } from "../../src/analysis/scenarios/search.ts";
import { REPLAYER } from "../../src/cli/shared/replayer.ts";
import { exploreModel } from "../../src/host/scenarios.ts";
import { startFunctions } from "../../src/model/own-functions.ts";
import { examples } from "../compiler/specification.ts";
import { compiled } from "../support/application.ts";
import { ninefold, specificationFile } from "../support/command-line.ts";

const RUNS = Number(process.env.NINEFOLD_CHECKER_RUNS ?? 1);
const SLOW = { timeout: 600_000 };

const sourceOf = (file: string): string =>
  readFileSync(join(import.meta.dirname, "../../examples", file), "utf8").replace(/ +\|/g, " |");

test.each(examples)("the `be` rows of $file are proven", SLOW, async ({ file }) => {
  const model = compiled(sourceOf(file));
  await startFunctions(model);
  expect(model.invariants.length).toBeGreaterThan(2);
  expect([...(await unprovenInvariants(model))].map(([{ text }, step]) => `${text}: ${step}`)).toEqual([]);
});

/** The file, a part of the `be` row that becomes false, and what is replaced by what. */
const MUTATIONS: readonly (readonly [string, string, string, string])[] = [
  ["rooms.md", "rate < 0", "hourly_rate >= 0", "hourly_rate >= -1"],
  [
    "helpdesk.md",
    "escalated and",
    "| set response_due = empty; set escalated = false |",
    "| set response_due = empty |",
  ],
  ["expenses.md", "approved_by = owner", "owner.manager = me and owner != me | total", "owner.manager = me | total"],
  ["expenses.md", "approved_total", "Line | | can(update, claim)", "Line | | can(read, claim)"],
  [
    "expenses.md",
    "approved_by is empty",
    "| withdraw | Returned, Submitted | Withdrawn (final)",
    "| withdraw | Withdrawn | Withdrawn | system | | | |\n| resume | Returned | Approved",
  ],
  ["expenses.md", "total <= 0", "| amount > 0 |", "| amount >= 0 |"],
  [
    "rooms.md",
    "b.room = room",
    "state in (Requested, Confirmed, Held) | starts",
    "state in (Requested, Held) | starts",
  ],
  ["rooms.md", "reason is empty", "| reason | call", "| reason? | call"],
  ["helpdesk.md", "merged_into = this", "target != t and ", ""],
  ["helpdesk.md", "exists(messages)", "ticket.team.agents and is_live(ticket)", "ticket.team.agents"],
  ["helpdesk.md", "internal and not", "Message | ticket, body, attachment | can(", "Message | | can("],
  ["timesheets.md", "due_on is empty", "set due_on = today + PAYMENT_TERM; ", ""],
  [
    "timesheets.md",
    "invoice.state = Cancelled",
    "for e in entries: set e.invoice",
    "for e in entries where not e.billable: set e.invoice",
  ],
  ["timesheets.md", "week.state != Approved", "e.week.state = Approved and ", ""],
  ["orders.md", "shipment.state != Sent", "shipment.state = Sent else NOT_SHIPPED", ""],
  [
    "orders.md",
    "state = Cancelled and",
    "| cancel | Draft, Confirmed |",
    "| cancel | Draft, Confirmed, PartlyShipped |",
  ],
  ["orders.md", "shipped < 0", "| shipped <= quantity |", "| shipped <= quantity + 1 |"],
  [
    "orders.md",
    "state = Void and",
    "| void | Issued | Void (final) | Accounts | not exists(p in Payment where p.invoice = this and p.state != Failed) else PAYMENT_IN_PROGRESS",
    "| void | Issued, Paid | Void (final) | Accounts |",
  ],
  ["events.md", "count(scans)", "| unique(ticket) |", "| unique(gate, ticket) |"],
  ["events.md", "ticket.order.state not", "ticket.order.state = Paid else NOT_PAID; ", ""],
  [
    "timesheets.md",
    "week.state != Approved",
    "| Submitted | Approved (final, green) | Lead where is_led(user) and user != me; Office where user != me | | | |",
    "| Submitted | Approved (green) | Lead where is_led(user) and user != me; Office where user != me | | | |\n| reopen | Approved | Open | Office | | | |",
  ],
  [
    "expenses.md",
    "approved_total",
    "| pay_again | PaymentFailed | Approved | Finance | | | call pay |",
    "| correct | PaymentFailed | Returned | Finance | | | |\n| pay_again | PaymentFailed, Returned | Approved | Finance | approved_by is not empty | | call pay |",
  ],
  [
    "rooms.md",
    "b.room = room",
    "state in (Requested, Confirmed, Held) | starts",
    "state in (Requested, Confirmed, Held) and changed(starts) | starts",
  ],
  [
    "helpdesk.md",
    "escalated and",
    "| PendingClose (orange) | Agent | | | do stop_clock |",
    "| PendingClose (orange) | Agent | | | |",
  ],
];

// Each takes some seconds, so the suite has only the first few.
test("no mutation that makes a row false is proven, and nine in ten get a scenario", {
  timeout: RUNS * SLOW.timeout,
}, async () => {
  const mutations = MUTATIONS.slice(0, 2 * RUNS);
  const missed: string[] = [];
  for (const [file, row, from, to] of mutations) {
    const source = sourceOf(file).replace("Paid (final, green) | system | | | |", "Paid (green) | system | | | |");
    expect(source).toContain(from);
    const whole = compiled(source.replace(from, to));
    const model = { ...whole, invariants: whole.invariants.filter(({ text }) => text.includes(row)).slice(0, 1) };
    await startFunctions(model);
    const [invariant] = (await unprovenInvariants(model)).keys();
    if (invariant === undefined) throw new Error(`\`${row}\` is proven in ${file} with \`${to}\``);
    const explored = async () => (await exploreModel(model, { lines: [invariant.line] })).counterexamples[0];
    const solved = await new ScenarioSearch(model, invariant, REPLAYER).shortest();
    const found = solved ?? (await explored());
    if (RUNS > 1)
      console.info(file, row, solved ? "check" : found ? "explore" : "missed", found?.scenario.steps.length);
    if (found === undefined) missed.push(`${file}: ${row}`);
  }
  expect(missed.length, missed.join("\n")).toBeLessThanOrEqual(mutations.length / 10);
});

test("`check` tells a broken row as a story, and its scenario passes as an example", SLOW, async () => {
  const source = sourceOf("rooms.md").replace("hourly_rate >= 0", "hourly_rate >= -1");
  const file = await specificationFile(source);
  const [told, json] = await Promise.all([ninefold(["check", file]), ninefold(["check", file, "--json"])]);
  expect(told).toMatchObject({ status: 1, stdout: expect.stringMatching(/is broken\.\n.*\n +1\. \w+ creates room_1/) });
  const { scenario } = JSON.parse(json.stdout).promises.find(({ result }: { result: string }) => result === "broken");
  const pasted = await specificationFile(source.replace(/^## Examples[\s\S]*/m, () => scenario));
  expect(await ninefold(["test", pasted])).toMatchObject({ status: 0 });
});
