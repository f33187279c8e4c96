import { expect, test, vi } from "vitest";
import { unprovenInvariants } from "../../src/analysis/invariants/proofs.ts";
import { table, under } from "../compiler/specification.ts";
import { failuresWhenPasted } from "../scenarios/support.ts";
import { compiled } from "../support/application.ts";
import { call, neverBeing, type Parts } from "./support/office.ts";

// The solver is limited in steps, so a busy machine only takes longer.
vi.setConfig({ testTimeout: 600_000 });

/** A row that the engine breaks in a way that a proof could overlook. */
interface Case extends Parts {
  readonly never: string;
  /** `As | Do | With`, after the Clerk `ann` has created `doc`. */
  readonly steps: readonly string[];
  /** One request breaks it from any data, so the costly guesses are not made, as in `check` once it has a scenario. */
  readonly isDirect?: boolean;
}

const GO = "ann | go doc | ";
const going = (effects: string): string[] => [`go | Open | Done | Clerk | | | ${effects}`];
const note = (values: string): string => `ann | create Note | doc = doc; ${values}`;
const NOTES = ["Clerk | create | Note | | doc.state = Open"];
const IN_ORDER = 'coalesce("{distinct(x.cost for x in notes order by x.author)}", "-")';

const CASES: Record<string, Case> = {
  "a nested part may find a rule broken": {
    never: "Doc: flag",
    noteRows: ["create | | if doc.level = 1: set doc.flag = true; set doc.level = 2"],
    rules: ["Doc | not (level = 1) | "],
    grants: ["Clerk | create | Doc | level | ", "Clerk | create | Note | | "],
    steps: ["ann | create Doc | level = 1; notes = [(cost = 1)]"],
  },
  "a reply may find its record deleted": {
    never: "Team: open",
    rows: going("call pay"),
    grants: ["Clerk | delete | Doc | | "],
    more: call(
      "pay",
      "For | Doc",
      "Request | POST https://bank.example/pay",
      "On success | if state is empty: create Team(open = true)",
    ),
    steps: [GO, "ann | delete doc | ", " | reply to pay | "],
  },
  "an inbound call may name a record that there is not": {
    isDirect: true,
    never: "Doc: flag",
    more: call(
      "report",
      "For | Doc",
      "Receives | team: Team",
      "Verified with | nothing",
      "Finds | state = Open",
      "Then | set flag = request.team is not empty and request.team.created_at is empty",
    ),
    steps: [" | receive report | team = 99"],
  },
  "a timer can do everything": {
    never: "Doc: flag",
    rows: ["tick | Open | | after 1 day | can(delete, this) | | set flag = true"],
    steps: [" | wait 1 day | "],
  },
  "time passes": { never: "Doc: created_at < now - 1 hour", steps: [" | wait 2 hours | "] },
  "a state is a change of version": { never: "Doc: version > 1", rows: going(""), steps: [GO] },
  "effects may call each other in a circle": {
    never: "Doc: level = 3",
    rows: [
      ...going("set level = 0; do again"),
      "again | Done | | system | | | set level = level + 1; if level < 3: do again",
    ],
    steps: [GO],
  },
  "a list may hold a value twice": {
    never: "Doc: level = 2",
    rows: going("set level = 0; for c in notes.cost: if c = 1: set level = level + 1"),
    grants: NOTES,
    steps: [note("cost = 1"), note("cost = 1"), GO],
  },
  "a stored list holds a value once": {
    isDirect: true,
    never: "Doc: state = Done and count(marks) < 2",
    fields: ["mark | one of X, Y | X | required, system", "marks | some of X, Y | | system"],
    rows: going("set marks = (mark, X)"),
    steps: [GO],
  },
  "a default and an answer do so too": {
    isDirect: true,
    never: "Doc: state = Done and count(marks) < 2 and level < 2",
    fields: ["mark | one of X, Y | X | required, system", "marks | some of X, Y | (mark, X) | system"],
    rows: [
      ...going("do tally(given = (mark, X))"),
      "tally | | | system | | given: some of X, Y | set level = count(given)",
    ],
    steps: [GO],
  },
  "stored text is in NFC": {
    isDirect: true,
    never: 'Doc: state = Done and label != "e{title}"',
    fields: ["label | text | | system"],
    rows: going('set label = "e{title}"'),
    grants: ["Clerk | update | Doc | title | state = Open"],
    steps: ['ann | update doc | title = "\u0301"', GO],
  },
  "a deleted record's total still counts its parts": {
    isDirect: true,
    never: "Team: open",
    fields: ["total | = sum(notes.cost) | | "],
    rows: going("delete this; if total > 0: create Team(open = true)"),
    grants: NOTES,
    steps: [note("cost = 1"), GO],
  },
  "a query finds nothing in a record that was made and deleted": {
    isDirect: true,
    never: "Doc: flag",
    rows: going(
      "create Team(open = true) as t; set team = t; delete t; set flag = not exists(d in Doc where d.team.open); set team = empty",
    ),
    steps: [GO],
  },
  "a text depends on the order of its list": {
    isDirect: true,
    never: "Doc: flag",
    rows: going(
      `let before = ${IN_ORDER}; let n = first(notes); set n.author = empty; set flag = before != ${IN_ORDER}`,
    ),
    grants: NOTES,
    steps: [note("cost = 1; author = ann"), note("cost = 2; author = ann"), GO],
  },
  "a name may hide that order": {
    isDirect: true,
    never: "Doc: flag",
    rows: going(
      "let up = distinct(n.cost for n in notes order by n.cost); let down = distinct(n.cost for n in notes order by n.cost desc); " +
        'set flag = coalesce("{up}", "-") != coalesce("{down}", "-")',
    ),
    grants: NOTES,
    steps: [note("cost = 1"), note("cost = 2"), GO],
  },
  "each turn draws its own random text": {
    never: "Doc: flag",
    rows: going(
      "set title = empty; for n in range(1, 2): (let r = random(8); if title is not empty and title != r: set flag = true; set title = r)",
    ),
    steps: [GO],
  },
};

test.each(Object.entries(CASES))("a proof heeds that %s", async (_, { never, steps, isDirect = false, ...parts }) => {
  const source = neverBeing(never, parts);
  const played = ["ann | create Doc as doc | ", ...steps].map((step) => `${step} | `);
  const example = under(
    "## Examples",
    under("### People", table("Person | Roles", "ann | Clerk")),
    under("### Broken", table("As | Do | With | Expect", ...played, ` | list ${never.replace(":", " |")} | count = 1`)),
  );
  expect(await failuresWhenPasted(source, example)).toEqual([]);
  expect((await unprovenInvariants(compiled(source), async () => isDirect)).size).toBe(1);
});
