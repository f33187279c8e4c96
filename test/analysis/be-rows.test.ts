import { describe, expect, test, vi } from "vitest";
import { analyse } from "../../src/analysis/analyse.ts";
import { diff } from "../../src/analysis/diff/diff.ts";
import { unprovenInvariants } from "../../src/analysis/invariants/proofs.ts";
import { standingsOf } from "../../src/analysis/promises/be-rows.ts";
import type { Replayer } from "../../src/analysis/scenarios/search.ts";
import { REPLAYER } from "../../src/cli/shared/replayer.ts";
import { compiled } from "../support/application.ts";
import { call, neverBeing, type Parts } from "./support/office.ts";

// The solver is limited in steps, so a busy machine only takes longer.
vi.setConfig({ testTimeout: 600_000 });

const modelOf = (never: string, parts: Parts) => compiled(neverBeing(never, parts));

/** So that it is the solver whose scenario is the shortest. */
const UNSHRUNK: Replayer = {
  ...REPLAYER,
  confirm: (model, scenario, line) => REPLAYER.confirm(model, scenario, line, { shrinks: false }),
};

interface Case {
  readonly name: string;
  readonly never: string;
  /** With `safe` the promise holds, and with `faulty` it takes this many steps to break. */
  readonly parts: (varying: string) => Parts;
  readonly safe: string;
  readonly faulty: string;
  readonly steps: number;
}

const CASES: readonly Case[] = [
  {
    name: "approve, reopen, raise the amount, resume, pay",
    never: "Doc: state = Paid and level != approved",
    parts: (to) => ({
      fields: ["approved | integer | | system"],
      rows: [
        "approve | Open | Approved | Manager | level is not empty | | set approved = level",
        "reopen | Approved | Reopened | Clerk | | | ",
        `resume | Reopened | ${to} | Clerk | | | `,
        "pay | Approved | Paid | Auditor | | | ",
      ],
      grants: ["Clerk | create, update | Doc | level | state in (Open, Reopened)"],
    }),
    safe: "Open",
    faulty: "Approved",
    steps: 6,
  },
  {
    name: "three people",
    never: "Doc: state = Paid and (first = second or first = created_by)",
    parts: (who) => ({
      fields: ["first | User | | system", "second | User | | system"],
      rows: [
        "sign | Open | Signed | Manager where created_by != me | | | set first = me",
        `sign | Signed | Approved | ${who} | | | set second = me`,
        "pay | Approved | Paid | Auditor | | | ",
      ],
    }),
    safe: "Manager where first != me",
    faulty: "Manager where created_by != me",
    steps: 4,
  },
  {
    name: "a part that changes its parent's total",
    never: "Doc: state = Approved and approved != sum(notes.cost)",
    parts: (where) => ({
      fields: ["approved | money | | system"],
      rows: ["approve | Open | Approved | Manager | | | set approved = sum(notes.cost)"],
      grants: [`Clerk | create, update, delete | Note | | ${where}`],
    }),
    safe: "doc.state = Open",
    faulty: "",
    steps: 3,
  },
  {
    name: "a count that a condition keeps down",
    never: "Doc: count(notes) > 1",
    parts: (most) => ({ noteRows: [`create | count(doc.notes) < ${most} | `], grants: ["Clerk | create | Note | | "] }),
    safe: "1",
    faulty: "2",
    steps: 2,
  },
  {
    name: "a counter that effects keep",
    never: "Doc: tally != count(notes)",
    parts: (effect) => ({
      fields: ["tally | integer | 0 | system"],
      noteRows: ["create | | set doc.tally = doc.tally + 1", `delete | | ${effect}`],
      grants: ["Clerk | create, delete | Note | | "],
    }),
    safe: "set doc.tally = doc.tally - 1",
    faulty: "set doc.flag = true",
    steps: 2,
  },
  {
    name: "a limit that a running total keeps",
    never: "Doc: sum(notes.cost) > 10",
    parts: (most) => ({
      fields: ["left | money | 10 | system"],
      noteRows: [`create | cost > 0; cost <= ${most} | set doc.left = doc.left - cost`],
      grants: ["Clerk | create | Note | | "],
    }),
    safe: "doc.left",
    faulty: "doc.left + 1",
    steps: 1,
  },
  {
    name: "a loop that has to reach every record",
    never: "Note: doc.state = Anonymous and author is not empty",
    parts: (filter) => ({
      rows: [`hide | Open | Anonymous | Clerk | | | for n in notes ${filter}: set n.author = empty`],
      grants: ["Clerk | create | Note | | doc.state = Open"],
    }),
    safe: "",
    faulty: "where n.cost > 0",
    steps: 2,
  },
  {
    name: "records that a loop creates",
    never: "Note: cost <= 0",
    parts: (from) => ({
      rows: [`split | Open | | Clerk | | | for n in range(${from}, 1): create Note(doc = this, cost = n)`],
    }),
    safe: "1",
    faulty: "0",
    steps: 2,
  },
  {
    name: "a loop whose turns all write one record",
    never: "Doc: level > 1",
    parts: (guard) => ({
      rows: [`tally | Open | | Clerk | | | for n in range(1, 2): ${guard} set level = coalesce(level, 0) + 1`],
    }),
    safe: "if not (level >= 1):",
    faulty: "",
    steps: 2,
  },
  {
    name: "a deletion that clears a reference",
    never: "Doc: state = Assigned and helper is empty",
    parts: (option) => ({
      fields: [`helper | Team | | system${option}`],
      rows: ["assign | Open | Assigned | Clerk | | helper | "],
      grants: ["Clerk | create, delete | Team | | "],
    }),
    safe: "",
    faulty: ", clear on delete",
    steps: 4,
  },
  {
    name: "a change to a record that the row only reads",
    never: "Doc: state = Assigned and not helper.open",
    parts: (where) => ({
      fields: ["helper | Team | | system"],
      rows: ["assign | Open | Assigned | Clerk | helper.open | helper | "],
      grants: ["Clerk | create | Team | | ", `Clerk | update | Team | ${where} | `],
    }),
    safe: "members",
    faulty: "open",
    steps: 4,
  },
  {
    name: "a change of roles",
    never: "Doc: owner is not empty and not (owner is Manager)",
    parts: (owner) => ({ rows: [`take | Open | | Manager | | | set owner = ${owner}`] }),
    safe: "empty",
    faulty: "me",
    steps: 3,
  },
  {
    name: "a timer",
    never: "Doc: state = Approved and not flag",
    parts: (when) => ({
      rows: ["vet | Open | | Manager | | | set flag = true", `lapse | Open | Approved | after 3 days | ${when} | | `],
    }),
    safe: "flag",
    faulty: "",
    steps: 2,
  },
  {
    name: "a timer that never fires early",
    never: "Doc: state = Lapsed and due >= today",
    parts: (moment) => ({
      fields: ["due | date | today + 2 days | system"],
      rows: [`lapse | Open | Lapsed | at ${moment} | | | `],
    }),
    safe: "due + 1 day",
    faulty: "due",
    steps: 2,
  },
  {
    name: "the clock",
    never: "Doc: seen_at > now",
    parts: (value) => ({
      fields: ["seen_at | datetime | | system"],
      rows: [`see | Open | | Clerk | | | set seen_at = ${value}`],
    }),
    safe: "now",
    faulty: "now + 1 hour",
    steps: 2,
  },
  {
    name: "a reply that comes late",
    never: "Doc: flag and state != Sent",
    parts: (from) => ({
      rows: ["send | Open | Sent | Clerk | | | call pay", `drop | ${from} | Dropped | Clerk | | | `],
      more: call("pay", "For | Doc", "Request | POST https://bank.example/pay", "On success | set flag = true"),
    }),
    safe: "Open",
    faulty: "Open, Sent",
    steps: 4,
  },
  {
    name: "an inbound call",
    never: "Doc: state = Closed and level > 5",
    parts: (finds) => ({
      more: call(
        "report",
        "For | Doc",
        "Receives | level: integer",
        "Verified with | nothing",
        `Finds | state = Open${finds}`,
        "Then | set level = request.level; do close",
      ),
    }),
    safe: " and request.level <= 5",
    faulty: "",
    steps: 2,
  },
  {
    name: "forgetting a required field",
    never: "Doc: code is empty",
    parts: (field) => ({
      fields: ['code | text | "x" | required'],
      rows: [`erase | Open | | Clerk | | | forget ${field}`],
    }),
    safe: "title",
    faulty: "code",
    steps: 2,
  },
  {
    name: "a rule about a change",
    never: "Doc: state = Approved and level > 5",
    parts: (when) => ({
      rows: ["approve | Open | Approved | Manager | level <= 5 | | "],
      rules: [`Doc | state = Open | ${when}`],
      grants: ["Clerk | create, update | Doc | level | "],
    }),
    safe: "changed(level)",
    faulty: "changed(title)",
    steps: 3,
  },
];

describe.each(CASES)("$name", ({ never, parts, safe, faulty, steps }) => {
  test("is proven where it holds", async () => {
    expect([...(await unprovenInvariants(modelOf(never, parts(safe)))).values()]).toEqual([]);
  });

  test(`is broken in ${steps} steps where it does not`, async () => {
    const [standing] = (await standingsOf(modelOf(never, parts(faulty)), UNSHRUNK)).values();
    expect(standing?.result === "broken" ? standing.counterexample.scenario.steps.length : standing).toBe(steps);
  });
});

const [REOPENING] = CASES;
const reopening = (to: string, never = REOPENING?.never ?? "") => modelOf(never, REOPENING?.parts(to) ?? {});

test("without the engine, a row that is not proven names the step in doubt", async () => {
  const { diagnostics, promises } = await analyse(reopening("Approved"));
  expect(promises.map(({ result }) => result)).toEqual(["unknown"]);
  expect(diagnostics.find(({ code }) => code === "unproven-promise")?.message).toContain("`pay` on a Doc");
});

test("a scenario that the engine does not confirm is not shown", async () => {
  const { promises } = await analyse(reopening("Approved"), [], { ...REPLAYER, confirm: async () => undefined });
  expect(promises.map(({ result }) => result)).toEqual(["unknown"]);
});

test("where the solver runs out of time, exploring finds a scenario that is longer than any that it tries", async () => {
  const rows = [5, 6, 7].map((by, at) => `raise${at} | | | Clerk | | | set rank = rank + ${by}`);
  const model = modelOf("Doc: sum(d.rank for d in Doc) > 70", { fields: ["rank | integer | 0 | system"], rows });
  const [standing] = (await standingsOf(model, REPLAYER)).values();
  expect(standing?.result === "broken" ? standing.counterexample.scenario.steps.length : 0).toBeGreaterThan(10);
});

describe("diff", () => {
  const promisesOf = async (...models: Parameters<typeof diff>) =>
    (await diff(models[0], models[1], undefined, UNSHRUNK)).access.filter(({ operation }) => operation === "promise");

  test("reports a row that held and no longer does, with its story", async () => {
    const [change, ...others] = await promisesOf(reopening("Open"), reopening("Approved"));
    expect(others).toEqual([]);
    expect(change).toMatchObject({ change: "gains", certain: true });
    expect(change?.summary).toMatch(/^Doc: The promise on line \d+ held, and no longer does$/);
    expect(change?.example).toContain("takes `resume`");
  });

  test("reports a row that covers less, and neither one that still holds nor one that is mended", async () => {
    const narrower = reopening("Open", "Doc: state = Paid and level > approved");
    expect((await promisesOf(reopening("Open"), narrower)).map(({ summary }) => summary)).toEqual([
      expect.stringContaining("is dropped, or covers less"),
    ]);
    expect(await promisesOf(narrower, reopening("Open"))).toEqual([]);
    expect(await promisesOf(reopening("Approved"), reopening("Open"))).toEqual([]);
  });
});
