import fc from "fast-check";
import { expect, test } from "vitest";
import { evaluateNow } from "../../src/expr/evaluate.ts";
import type { Expr } from "../../src/expr/tree.ts";
import { itemType, scaleOf, type Type } from "../../src/expr/type.ts";
import { InvalidValue, isList, type Value } from "../../src/expr/value.ts";
import { childrenOf, someNode } from "../../src/expr/walk.ts";
import { check, variables, world } from "./fixture.ts";

const LEAVES = [
  ...`total discount order 2 0 1.50 title note state outcome Paid Urgent tags owner me approver watchers urgent
    approver.active due now lines lines.amount lines.spent_on lines.category lines.quantity lines.payer x x.amount
    empty TERM receipt old.state () "Paid" "2027-01-31" "" 2027-03-28T02:30`.split(/\s+/),
  "2 hours",
];

const FORMS = [
  ...["+", "-", "*", "/", "=", "!=", "<", "in", "and", "contains"].map((operator) => `(#) ${operator} (#)`),
  ...["count", "exists", "sum", "avg", "min", "first", "all", "abs", "round", "lower", "year", "date"].map(
    (name) => `${name}(#)`,
  ),
  ...["coalesce", "least", "mod", "days_between", "hours_between", "dates", "can"].map((name) => `${name}(#, #)`),
  ...[
    "(#, #)",
    "-(#)",
    "not (#)",
    "(#) is empty",
    '"a{#}"',
    "(#).id",
    "if urgent then # else #",
    "if false then # else #",
  ],
  ...["count(x in (#))", "max(# for x in (#))", "first(x for x in (#) order by #)", "exists(x in (#) where x = (#))"],
];

const { expression } = fc.letrec<{ expression: string }>((tie) => ({
  expression: fc.oneof(
    { maxDepth: 2 },
    { weight: 1, arbitrary: fc.noBias(fc.constantFrom(...LEAVES)) },
    {
      weight: 2,
      arbitrary: fc
        .tuple(fc.noBias(fc.constantFrom(...FORMS)), tie("expression"), tie("expression"))
        .map(([form, first, second]) => form.replace("#", first).replace("#", second)),
    },
  ),
}));

const PIECES = [
  ...LEAVES,
  ...`( ) , . " { } \\ - not if then else for in is where order by matches count days ; <br> ' 😀 \0`.split(" "),
];
const soup = fc.array(fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom("", " ")), { maxLength: 12 });

const JAVASCRIPT_TYPES = {
  number: "bigint",
  boolean: "boolean",
  datetime: "number",
  record: "number",
  duration: "object",
};

function fits(value: Value, type: Type): boolean {
  if (type.kind === "list") return isList(value) && value.every((item) => item !== null && fits(item, type.item));
  if (value === null) return true;
  if (type.kind === "choice") return typeof value === "string" && type.options.includes(value);
  return value !== "" && typeof value === (new Map(Object.entries(JAVASCRIPT_TYPES)).get(type.kind) ?? "string");
}

/** What `tree.ts` promises to those who translate a tree: values that meet are written alike. */
function breaksPromise(expr: Expr): boolean {
  const form = ({ type }: Expr): string => `${itemType(type).kind} ${scaleOf(itemType(type))}`;
  const differ = (parts: readonly Expr[]): boolean => new Set(parts.map(form)).size > 1;
  if (expr.kind === "compare") return expr.left.type.kind !== expr.right.type.kind;
  if (expr.kind === "in") return differ(childrenOf(expr));
  if (expr.kind === "if") return differ([expr, expr.whenTrue, expr.whenFalse]);
  const picks = expr.kind === "list" || (expr.kind === "call" && ["coalesce", "least"].includes(expr.primitive));
  return picks ? differ([expr, ...childrenOf(expr)]) : itemType(expr.type).kind === "invalid";
}

/** Whether it was accepted. If so it evaluates to a value of its type, and if not its mistakes lie within it. */
function survives(source: string): boolean {
  const { expr, problems } = check(source);
  for (const { span } of problems)
    expect(0 <= span.start && span.start <= span.end && span.end <= source.length).toBe(true);
  expect(expr.type.kind === "invalid").toBe(problems.length > 0);
  if (problems.length > 0) return false;
  expect(someNode(expr, breaksPromise)).toBe(false);
  try {
    expect(fits(evaluateNow(expr, world, variables), expr.type)).toBe(true);
  } catch (error) {
    if (!(error instanceof InvalidValue)) throw error;
  }
  return true;
}

test("an expression that checks gives a value of its type, and any other a message", () => {
  let accepted = 0;
  const property = fc.property(expression, (source) => {
    accepted += Number(survives(source));
  });
  fc.assert(property, { seed: 9, numRuns: 10_000 });
  expect(accepted).toBeGreaterThan(2000);
});

test("no run of tokens or characters makes the parser throw", () => {
  const sources = fc.oneof(
    soup.map((pieces) => pieces.flat().join("")),
    fc.string({ unit: "binary" }),
  );
  fc.assert(
    fc.property(sources, (source) => void survives(source)),
    { seed: 9, numRuns: 4000 },
  );
});
