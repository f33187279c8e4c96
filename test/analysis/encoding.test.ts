import fc from "fast-check";
import { expect, test } from "vitest";
import { MONTH_DAYS } from "../../src/analysis/encoding/codes.ts";
import { Context } from "../../src/analysis/encoding/context.ts";
import { constantOf } from "../../src/analysis/encoding/expression.ts";
import { same } from "../../src/analysis/encoding/symbolic.ts";
import { World } from "../../src/analysis/encoding/world.ts";
import { satisfiable } from "../../src/analysis/logic/satisfy.ts";
import { and, integer, not, or } from "../../src/analysis/logic/term.ts";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { contextFor } from "../../src/engine/context/context.ts";
import { Workspace } from "../../src/engine/workspace/workspace.ts";
import { addMonths } from "../../src/expr/calendar.ts";
import { matchesPattern } from "../../src/expr/pattern.ts";
import { textMatching } from "../../src/expr/pattern-sample.ts";
import type { Value } from "../../src/expr/value.ts";
import { table, under } from "../compiler/specification.ts";
import { startApplication } from "../support/application.ts";
import { office } from "./support/office.ts";
import { install } from "./support/runtime.ts";

/** Whatever is encoded exactly. The totals are exact only in a bounded context. */
const FORMULAS = [
  "level - price * 1.5",
  "round(price, 1) + round(price * 0.5, 2)",
  "floor(price) * 100 + ceil(price) + abs(-level)",
  "least(level, price)",
  "greatest(level, price, 0)",
  "coalesce(price, level)",
  "if level > price then day + 2 weeks else day - 1 day",
  "days_between(day, 2027-03-01) + days_between(at, 2027-01-02T06:00)",
  "hours_between(at, day) * 1000 + minutes_between(day, at + 90 minutes)",
  "date(at + 1 day)",
  "price / 3 + level / -0.7 + mod(price, 0.4) + mod(level, -2)",
  "coalesce(price / 0, mod(level, 0))",
  "weekday(day) * 100 + hour(at)",
  "at + level * 1 day",
  "at - (if level > 0 then 2 hours else 45 minutes)",
  "at + 100 days",
  "day + level * 2 weeks",
  "count(d in dates(day, day + 2 days) where d > 2027-01-02)",
  "sum(notes.cost) + count(n in notes where n.cost is empty)",
  "avg(notes.cost)",
  "min(notes.cost) - max(n.cost * 2 for n in notes)",
  "first(n for n in notes order by n.cost desc)",
  "first(n.cost for n in notes where n.cost != price order by n.cost)",
  "price in notes.cost or all(n.cost < level for n in notes)",
];

const orEmpty = <Item>(value: fc.Arbitrary<Item>) => fc.option(value, { freq: 6 });
const cents = orEmpty(fc.oneof(fc.bigInt(-400n, 400n), fc.constantFrom(-150n, -5n, 5n, 100n, 150n)));
const docs = fc.record({
  level: orEmpty(fc.bigInt(-3n, 3n)),
  price: cents,
  day: orEmpty(fc.constantFrom("2026-12-31", "2027-01-01", "2027-01-09")),
  at: orEmpty(fc.integer({ min: -5000, max: 5000 }).map((minutes) => Date.UTC(2027, 0, 2) + minutes * 60_000)),
  costs: fc.array(cents, { maxLength: 3 }),
});

test.each(["UTC", "America/New_York"])("in %s, a formula can have no other value than the runtime's", async (zone) => {
  const more = under("## Constants", table("Name | Value", `TIME_ZONE | "${zone}"`));
  const fields = [
    "price | money | | ",
    "day | date | | ",
    "at | datetime | | ",
    ...FORMULAS.map((formula, n) => `f${n} | = ${formula} | | `),
  ];
  for (const { costs, ...stored } of fc.sample(docs, { seed: zone.length, numRuns: 8 })) {
    const { app, model, entity } = await startApplication(office({ fields, more }), "sqlite");
    const records = [
      { entity: entity("Doc"), id: 1, values: new Map<string, Value>(Object.entries(stored)) },
      ...costs.map((cost, n) => ({
        entity: entity("Note"),
        id: n + 1,
        values: new Map<string, Value>([
          ["doc", 1],
          ["cost", cost],
        ]),
      })),
    ];
    await install(app, records);

    const context = new Context(model, { size: 3, days: 4, of: new Context(model) });
    const world = new World(context);
    const has = (name: string, id: number, field: string, value: Value) => {
      const type = entity(name).fields.get(field)?.type ?? { kind: "empty" };
      return same(context.binders, world.field(entity(name), integer(id), field), constantOf(context, type, value));
    };
    const data = and(
      ...records.flatMap(({ entity: own, id, values }) => [
        world.exists(own, integer(id)),
        ...[...values].map(([field, value]) => has(own.name, id, field, value)),
      ]),
      not(world.exists(entity("Note"), integer(costs.length + 1))),
    );
    const workspace = new Workspace(contextFor(app, APPLICATION));
    const agreements = [];
    for (const n of FORMULAS.keys()) agreements.push(has("Doc", 1, `f${n}`, await workspace.field("Doc", 1, `f${n}`)));
    const verdicts = [
      await satisfiable([data, ...context.limits], "unsat"),
      await satisfiable([data, or(...agreements.map(not))], "unsat"),
    ];
    expect(verdicts, fc.stringify({ costs, stored })).toEqual(["sat", "unsat"]);
  }
});

test("months are never further from their average length than proofs assume", () => {
  const shifts = fc.tuple(fc.integer({ min: -100_000, max: 100_000 }), fc.integer({ min: -4800, max: 4800 }));
  const errors = fc
    .sample(shifts, { seed: 1, numRuns: 20_000 })
    .map(([day, months]) => Math.abs(addMonths(day, months) - day - Math.round(months * MONTH_DAYS.average)));
  expect(Math.max(...errors)).toBeLessThanOrEqual(MONTH_DAYS.spread);
});

test.each(["^[a-z0-9.-]+$", "[A-Z]{2}-\\d{3,5}", "(?i)(?:de|at)\\d+(-[^\\s]+)?", "\\+?\\p{Lu}.\\.(x|y){2}"])(
  "a sample is found for %s",
  (pattern) => {
    expect(matchesPattern(textMatching(pattern), pattern)).toBe(true);
  },
);
