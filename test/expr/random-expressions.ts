import fc from "fast-check";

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

/** Well-formed, over the fields of the `Claim` in fixture.ts, and often well-typed. */
export const { expression } = fc.letrec<{ expression: string }>((tie) => ({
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

/** Runs of tokens, and of any characters. */
export const gibberish = fc.oneof(
  soup.map((pieces) => pieces.flat().join("")),
  fc.string({ unit: "binary" }),
);
