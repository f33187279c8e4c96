import { patternFault } from "../pattern.ts";
import { suggest } from "../suggest.ts";
import type { Syntax, SyntaxOf } from "../syntax/syntax.ts";
import { type Comparison, type Expr, type Span, USER } from "../tree.ts";
import { booleanType, integerType, itemType, listType, type Type, textType } from "../type.ts";
import { hasTrait } from "../value-types.ts";
import { type Context, invalid, isInvalid } from "./context.ts";
import { asElapsed, NO_FIXED_LENGTH } from "./elapsed.ts";
import { isPresent, itemOf, makeQuery } from "./lists.ts";
import { pastField } from "./names.ts";
import { checkPair, listIfBracketed } from "./together.ts";
import { adapt, commonType, mapItems, widen } from "./unify.ts";
import { describeType, listed } from "./wording.ts";

export function checkComparison(syntax: SyntaxOf<"compare">, context: Context): Expr {
  const { operator, span } = syntax;
  const [left, right] = checkPair(syntax.left, syntax.right, context);
  if (isInvalid(left) || isInvalid(right)) return invalid(span);
  if (spellsEmpty(syntax.left) || spellsEmpty(syntax.right)) {
    return comparedWithEmpty(span, context, `Write \`is ${operator === "!=" ? "not " : ""}empty\`.`);
  }
  const positive = operator === "!=" ? "=" : operator;
  const result =
    left.type.kind === "list" || right.type.kind === "list"
      ? sameSet(
          listIfBracketed(context, syntax.left, left),
          positive,
          listIfBracketed(context, syntax.right, right),
          span,
          context,
        )
      : compareSingles(left, positive, right, span, context);
  return operator === "!=" ? context.test(span, { kind: "not", operand: result }) : result;
}

const spellsEmpty = (syntax: Syntax): boolean =>
  (syntax.kind === "word" && syntax.word === "empty") ||
  (syntax.kind === "text" && syntax.parts.length === 0) ||
  (syntax.kind === "tuple" && syntax.items.length === 0);

const comparedWithEmpty = (span: Span, context: Context, hint: string): Expr =>
  context.fail(span, "compared-with-empty", "Nothing is equal to an empty value, not even another", hint);

/** Two sides that can be compared, and the type of an item that holds the values of both. */
interface Sides {
  readonly left: Expr;
  readonly right: Expr;
  readonly type: Type;
}

/** Either side may be a list. There are no sides after a mistake. */
function comparable(first: Expr, second: Expr, span: Span, context: Context): Sides | undefined {
  const left = idsBeside(adapt(context, asElapsed(context, first), second.type, true), second, context);
  const right = idsBeside(adapt(context, asElapsed(context, second), left.type, true), left, context);
  if (isInvalid(left) || isInvalid(right)) return undefined;
  const [ours, theirs] = [itemType(left.type), itemType(right.type)];
  const type = commonType(ours, theirs);
  if (type === undefined || type.kind === "duration" || shareNoOption(ours, theirs)) {
    const message = `Cannot compare ${describeType(ours)} with ${describeType(theirs)}`;
    context.fail(span, "type-mismatch", message, mismatchHint(ours, theirs));
    return undefined;
  }
  return { left, right, type };
}

/** A reference beside a whole number that cannot be read as an id is its own id. */
function idsBeside(expr: Expr, other: Expr, context: Context): Expr {
  if (itemType(expr.type).kind !== "record") return expr;
  const beside = itemType(adapt(context, other, expr.type, false).type);
  if (beside.kind !== "number" || beside.style !== "integer") return expr;
  return expr.type.kind === "list"
    ? mapItems(context, expr, listType(integerType), (item) => idOf(item, context))
    : idOf(expr, context);
}

const idOf = (record: Expr, context: Context): Expr => context.call(record.span, integerType, "idOf", record);

function shareNoOption(left: Type, right: Type): boolean {
  if (left.kind !== "choice" || right.kind !== "choice") return false;
  return !left.options.some((option) => right.options.includes(option));
}

function mismatchHint(left: Type, right: Type): string | undefined {
  const has = (kind: Type["kind"]): boolean => left.kind === kind || right.kind === kind;
  if (has("number") && (has("elapsed") || has("duration"))) return "Give the number a unit, as in `90 minutes`.";
  if (has("duration")) return NO_FIXED_LENGTH;
  if (has("time") && has("datetime"))
    return "`time(…)` gives a datetime's time of day, and `at(date, time)` a datetime.";
  if (has("time") && has("number")) return "A time is written `09:30`; `hour(…)` gives its hour.";
  if (has("record") && has("text")) return "Compare one of the record's fields, such as its name.";
  if (has("number") && (hasTrait(left, "moment") || hasTrait(right, "moment")))
    return "A date is written `2027-03-01`; `year(…)` gives its year.";
  if (has("text") && (has("number") || has("boolean"))) return "Only text goes in quotes.";
  return undefined;
}

function compareSingles(first: Expr, operator: Comparison, second: Expr, span: Span, context: Context): Expr {
  const sides = comparable(first, second, span, context);
  if (sides === undefined) return invalid(span);
  const { type } = sides;
  if (type.kind === "empty") return { kind: "literal", value: false, type: booleanType, span };
  const byId = first.type.kind === "number" || second.type.kind === "number";
  const fault = operator === "=" ? undefined : orderFault(sides, byId);
  if (fault !== undefined) return context.fail(span, "type-mismatch", `Cannot use \`${operator}\` on ${fault}`);

  const prepared = (side: Expr): Expr => {
    const widened = side.type.kind === "number" ? side : widen(context, side, type);
    if (operator === "=") return widened;
    if (type.kind === "choice") return context.call(side.span, integerType, "rank", widened);
    return type.kind === "record" ? idOf(widened, context) : widened;
  };
  return context.test(span, { kind: "compare", operator, left: prepared(sides.left), right: prepared(sides.right) });
}

/** Why these have no order between them. */
function orderFault({ left, right, type }: Sides, byId: boolean): string | undefined {
  if (type.kind === "record" ? !byId : !hasTrait(type, "ordered")) {
    return `${describeType(type)}, which has no order`;
  }
  const optionsOf = (side: Expr): string | undefined =>
    side.type.kind === "choice" ? side.type.options.join("\0") : undefined;
  return optionsOf(left) === optionsOf(right) ? undefined : "values that are not from the same choices";
}

function sameSet(first: Expr, operator: Comparison, second: Expr, span: Span, context: Context): Expr {
  if (first.type.kind !== "list" || second.type.kind !== "list" || operator !== "=") {
    const message = `Cannot use \`${operator}\` on ${describeType(first.type)} and ${describeType(second.type)}`;
    const hint =
      operator === "="
        ? "To look for one item, write `item in list`."
        : "Use `count`, `sum`, `min` or `max` to get one value.";
    return context.fail(span, "type-mismatch", message, hint);
  }
  const sides = comparable(first, second, span, context);
  if (sides === undefined) return invalid(span);
  const type = listType(sides.type);
  const [left, right] = [widen(context, sides.left, type), widen(context, sides.right, type)];
  const within = (source: Expr, list: Expr): Expr => {
    const value = context.test(span, { kind: "in", item: itemOf(source), list });
    return makeQuery(context, span, booleanType, { aggregate: "all", source, value });
  };
  return context.test(span, {
    kind: "and",
    operands: [isPresent(context, left), within(left, right), within(right, left)],
  });
}

export function checkIn(syntax: SyntaxOf<"in">, context: Context): Expr {
  const [item, list] = checkPair(syntax.item, syntax.list, context);
  if (isInvalid(item) || isInvalid(list)) return invalid(syntax.span);
  const written = syntax.list.kind === "tuple" ? syntax.list.items : [syntax.list];
  const empty = [syntax.item, ...written].find(spellsEmpty);
  if (empty !== undefined) return comparedWithEmpty(empty.span, context, "Test for it apart, with `is empty`.");
  return membership(item, listIfBracketed(context, syntax.list, list), syntax.span, context);
}

function membership(item: Expr, list: Expr, span: Span, context: Context): Expr {
  if (isInvalid(item) || isInvalid(list)) return invalid(span);
  if (list.type.kind !== "list") {
    const hint =
      list.type.kind === "text" ? "To look inside text, write `text contains part`." : "For one value, write `=`.";
    return context.fail(
      list.span,
      "type-mismatch",
      `Expected a list after \`in\`, but this is ${describeType(list.type)}`,
      hint,
    );
  }
  if (item.type.kind === "list") {
    const message = `Expected one value to look for, but this is ${describeType(item.type)}`;
    return context.fail(
      item.span,
      "type-mismatch",
      message,
      "To see whether two lists meet, write `exists(x in first where x in second)`.",
    );
  }
  const sides = comparable(item, list, span, context);
  if (sides === undefined) return invalid(span);
  const { left, right, type } = sides;
  if (itemType(right.type).kind === "empty") return { kind: "literal", value: false, type: booleanType, span };
  return context.test(span, {
    kind: "in",
    item: widen(context, left, type),
    list: widen(context, right, listType(type)),
  });
}

const TEXT_TESTS = { contains: "contains", "starts with": "startsWith", "ends with": "endsWith" } as const;

export function checkTextTest(syntax: SyntaxOf<"textTest">, context: Context): Expr {
  const { operator, span } = syntax;
  const left = context.check(syntax.left);
  const isMembership = operator === "contains" && left.type.kind === "list";
  const right = context.check(syntax.right, isMembership || isInvalid(left) ? left.type : undefined);
  if (isMembership) return membership(right, left, span, context);
  const folded = (side: Expr): Expr => context.call(side.span, textType, "fold", textOperand(side, operator, context));
  const whole = folded(left);
  return isInvalid(whole) ? whole : context.call(span, booleanType, TEXT_TESTS[operator], whole, folded(right));
}

/** A choice counts as its name. */
export function textOperand(expr: Expr, user: string, context: Context): Expr {
  if (commonType(expr.type, textType) !== undefined) return widen(context, expr, textType);
  const message = `\`${user}\` needs text, but this is ${describeType(expr.type)}`;
  const hints = new Map([
    ["record", "Name one of its fields."],
    ["list", user === "length" ? "Use `count` for a list." : undefined],
  ]);
  return context.fail(expr.span, "type-mismatch", message, hints.get(expr.type.kind));
}

export function checkMatches({ text, pattern, span }: SyntaxOf<"matches">, context: Context): Expr {
  const refusal = context.refusal("matches", "matches", span);
  if (refusal !== undefined) return refusal;
  const operand = textOperand(context.check(text), "matches", context);
  const fault = patternFault(pattern.text);
  if (fault === undefined) return context.test(span, { kind: "matches", text: operand, pattern: pattern.text });
  const hint = "Patterns are in RE2 syntax, which has no look-around and no back-references.";
  return context.fail(pattern.span, "bad-pattern", `This pattern is not valid: ${fault}`, hint);
}

export function checkRoleTest({ user, role, span }: SyntaxOf<"hasRole">, context: Context): Expr {
  const expr = context.check(user);
  if (isInvalid(expr)) return expr;
  if (/^(?:null|nil|none|empty|blank)$/i.test(role.text) && !context.scope.schema.roles.includes(role.text)) {
    return context.fail(role.span, "unknown-role", `There is no role called \`${role.text}\``, "Write `is empty`.");
  }
  if (expr.type.kind !== "record" || expr.type.entity !== USER) {
    const message = `\`is\` asks whether a User has a role, but this is ${describeType(expr.type)}`;
    return context.fail(span, "type-mismatch", message, `To compare two values, write \`= ${role.text}\`.`);
  }
  const { roles } = context.scope.schema;
  if (roles.includes(role.text)) return context.test(span, { kind: "hasRole", user: expr, role: role.text });
  const advice = /^\p{Lu}/u.test(role.text) ? "A new one goes in section 6." : "To compare two users, write `=`.";
  const hint = suggest(role.text, roles) ?? `The roles are ${listed(roles)}. ${advice}`;
  return context.fail(role.span, "unknown-role", `There is no role called \`${role.text}\``, hint);
}

export function checkIsEmpty({ operand, span }: SyntaxOf<"isEmpty">, context: Context): Expr {
  // Only a record that is being created has no old id.
  const isOld = operand.kind === "word" && operand.word === "old";
  const expr = isOld ? pastField("old", { text: "id", span }, operand.span, context) : context.check(operand);
  return context.test(span, { kind: "isEmpty", operand: expr });
}
