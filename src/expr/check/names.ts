import { isInCapitals } from "../label.ts";
import { closest, suggest } from "../suggest.ts";
import { type Name, type SyntaxOf, VALUE_WORDS } from "../syntax/syntax.ts";
import { type Expr, type Span, THIS, USER } from "../tree.ts";
import {
  booleanType,
  dateType,
  datetimeType,
  emptyType,
  entityOf,
  itemType,
  listType,
  recordType,
  type Type,
  type TypeOf,
} from "../type.ts";
import { someNode } from "../walk.ts";
import { type Context, invalid, isInvalid } from "./context.ts";
import { mapList } from "./lists.ts";
import { choiceHint, describeType, listed } from "./wording.ts";

export function checkWord({ word, span }: SyntaxOf<"word">, context: Context): Expr {
  const now: Expr = { kind: "now", type: datetimeType, span };
  switch (word) {
    case "true":
    case "false":
      return { kind: "literal", value: word === "true", type: booleanType, span };
    case "empty":
      return { kind: "literal", value: null, type: emptyType, span };
    case "this":
      return thisRecord(word, span, context);
    case "me":
      return context.refusal("me", word, span) ?? { kind: "me", type: recordType(USER), span };
    case "now":
      return context.refusal("clock", word, span) ?? now;
    case "today":
      return context.refusal("clock", word, span) ?? context.call(span, dateType, "dateOf", now);
    case "old":
      return (
        context.refusal("old", word, span) ??
        context.fail(span, "bare-old", "`old` needs a field", "Write `old.state`, or `old is empty` for a new record.")
      );
  }
}

function thisRecord(written: string, span: Span, context: Context): Expr {
  const message = `\`${written}\` needs a record, and there is none in ${context.scope.place}`;
  return context.variable(THIS, span) ?? context.fail(span, "not-allowed-here", message);
}

/** Variables come first, then fields, constants and entities. An expected choice beats whatever is no choice itself. */
export function checkName(name: string, span: Span, context: Context, expected: Type | undefined): Expr {
  const wanted = expected && itemType(expected);
  const isOption = wanted?.kind === "choice" && wanted.options.includes(name);
  const own = context.variable(name, span) ?? subjectField(name, span, context);
  if (isOption && (own === undefined || itemType(own.type).kind !== "choice")) {
    return { kind: "literal", value: name, type: wanted, span };
  }
  if (own !== undefined) return own;

  const { schema } = context.scope;
  const constant = schema.constant(name);
  if (constant !== undefined) return allowedConstant(name, { ...constant, span }, context);
  if (schema.entity(name)) return { kind: "records", entity: name, type: listType(recordType(name)), span };
  return unknownName(name, span, context, wanted);
}

function subjectField(name: string, span: Span, context: Context): Expr | undefined {
  const subject = context.subject(span);
  const type = context.shapeOf(subject?.type)?.fieldType(name);
  return subject && type && context.make(span, type, { kind: "field", of: subject, name });
}

function allowedConstant(name: string, constant: Expr, context: Context): Expr {
  const { allows, place } = context.scope;
  for (const feature of ["secret", "env"] as const) {
    const isOfKind = (node: Expr): boolean => node.kind === "setting" && node.secret === (feature === "secret");
    if (allows.has(feature) || !someNode(constant, isOfKind)) continue;
    const nature = feature === "secret" ? "is a secret" : "comes from the environment";
    return context.fail(constant.span, "not-allowed-here", `\`${name}\` ${nature}, and cannot be used in ${place}`);
  }
  return constant;
}

function unknownName(name: string, span: Span, context: Context, wanted: Type | undefined): Expr {
  const subject = context.subject(span);
  if (wanted?.kind === "invalid" || (subject && isInvalid(subject))) return invalid(span);
  const isNull = /^(?:null|nil|none|undefined)$/i.test(name);
  if (
    wanted?.kind === "choice" &&
    !isNull &&
    (closest(name, wanted.options) || !closest(name, knownNames(span, context)))
  ) {
    return context.fail(
      span,
      "unknown-choice",
      `\`${name}\` is not one of the choices`,
      choiceHint(name, wanted.options),
    );
  }
  const shape = context.shapeOf(subject?.type);
  const message =
    shape && /^\p{Ll}/u.test(name) && !isNull
      ? `${shape.name} has no field called \`${name}\``
      : `Nothing here is called \`${name}\``;
  const hint = isNull
    ? "Write `is empty` to test for no value, or `empty` to give none."
    : nameHint(name, span, context);
  return context.fail(span, "unknown-name", message, hint);
}

function nameHint(name: string, span: Span, context: Context): string | undefined {
  const { schema } = context.scope;
  for (const [local, { type }] of [...context.locals].reverse()) {
    if (!context.shapeOf(type)?.fieldNames.includes(name)) continue;
    return `Write \`${local}.${name}\`: a bare name belongs to the outer record.`;
  }
  if (schema.functions?.names.includes(name)) return `It is a function. Write \`${name}(…)\`.`;
  if (context.expansion && /^\p{Ll}/u.test(name) && !closest(name, [...context.locals.keys()])) {
    return "A named expression sees no fields or variables of the place that uses it. Make this a parameter.";
  }
  if (schema.roles.includes(name)) return `${name} is a role. Write \`me is ${name}\`.`;
  const known = knownNames(span, context);
  if (isInCapitals(name)) {
    const close = suggest(name, known.filter(isInCapitals));
    return close
      ? `${close} A new constant goes in section 9.`
      : "Declare it as a constant, in section 9. Text goes in quotes.";
  }

  const shape = context.shapeOf(context.subject(span)?.type);
  const fields = shape?.fieldNames ?? [];
  const fieldsWhere = (test: (type: Type) => boolean | undefined): string[] =>
    fields.filter((field) => test(shape?.fieldType(field) ?? emptyType));
  const [owner] = fieldsWhere((type) => type.kind === "choice" && type.options.includes(name));
  if (owner !== undefined) return `It is a value of \`${owner}\`. Write \`${owner} = ${name}\`.`;

  // `owner` is a field that is missing, however like the entity `Order` it looks.
  const isSmall = (word: string): boolean => /^\p{Ll}/u.test(word);
  const stemOf = (word: string): string => word.toLowerCase().replace(/_|s$/g, "");
  const mayBeMeant = (other: string): boolean => !isSmall(name) || isSmall(other) || stemOf(other) === stemOf(name);
  const close = suggest(name, known.filter(mayBeMeant));
  if (close !== undefined) return close;
  if (/^\p{Lu}.*\p{Ll}/u.test(name)) {
    const entities = schema.entityNames.length > 0 ? ` The entities are ${listed(schema.entityNames)}.` : "";
    return `Text goes in quotes: \`"${name}"\`.${entities}`;
  }
  // Every record has a `created_by`, so that would claim each unknown `name` or `email`.
  const ways = fieldsWhere((type) => type.kind === "record" && context.shapeOf(type)?.fieldNames.includes(name));
  const [way, ...others] = ways.filter((field) => field !== "created_by");
  if (way !== undefined && others.length === 0) return `Did you mean \`${way}.${name}\`?`;
  return isSmall(name) && fields.length > 0 ? `Its fields are ${listed(fields)}.` : undefined;
}

function knownNames(span: Span, context: Context): string[] {
  const { schema, variables } = context.scope;
  const fields = context.shapeOf(context.subject(span)?.type)?.fieldNames ?? [];
  const written = [...context.locals.keys(), ...variables.keys()].filter((name) => !name.startsWith("$"));
  return [...written, ...fields, ...schema.constantNames, ...schema.entityNames, ...VALUE_WORDS];
}

export function checkPath(path: SyntaxOf<"path">, context: Context): Expr {
  const { start, rest } = pathStart(path.root, path.steps, context);
  let [of, steps] = [start, rest];
  for (let step = nextStep(of, steps); step !== undefined; step = nextStep(of, steps)) {
    [of, steps] = [follow(of, step, context), steps.slice(step.text.split(".").length)];
  }
  return of;
}

/** In an item of a call's list, `price.id` is one member. */
function nextStep(of: Expr, steps: readonly Name[]): Name | undefined {
  const [first] = steps;
  const item = itemType(of.type);
  if (first === undefined || item.kind !== "row") return first;
  const isMember = ({ text }: Name): boolean => item.members.some(({ name }) => name === text);
  const paths = prefixesOf(first, steps.slice(1));
  return isMember(first) ? first : (paths.find(isMember) ?? paths.at(-1) ?? first);
}

/** `a.b` and `a.b.c`, for `a` and the steps `b` and `c`. */
const prefixesOf = (root: Name, steps: readonly Name[]): Name[] =>
  steps.map((step, index) => ({
    text: [root, ...steps.slice(0, index + 1)].map(({ text }) => text).join("."),
    span: { start: root.span.start, end: step.span.end },
  }));

interface PathStart {
  readonly start: Expr;
  readonly rest: readonly Name[];
}

function pathStart(root: SyntaxOf<"path">["root"], steps: readonly Name[], context: Context): PathStart {
  const [first, ...rest] = steps;
  if (root.kind === "word" && root.word === "old" && first !== undefined) {
    return { start: pastField("old", first, { start: root.span.start, end: first.span.end }, context), rest };
  }
  const dotted = root.kind === "name" && dottedVariable({ text: root.name, span: root.span }, steps, context);
  return dotted || { start: context.check(root), rest: steps };
}

/** `reply.amount.value` is one variable, and not a path from `reply`. */
function dottedVariable(root: Name, steps: readonly Name[], context: Context): PathStart | undefined {
  if (context.locals.has(root.text)) return undefined;
  const family = [...context.scope.variables.keys()].filter((name) => name.startsWith(`${root.text}.`));
  if (family.length === 0) return undefined;

  const prefixes = prefixesOf(root, steps);
  for (const [index, { text, span }] of [...prefixes.entries()].reverse()) {
    const start = context.variable(text, span);
    if (start !== undefined) return { start, rest: steps.slice(index + 1) };
  }
  const whole = prefixes.at(-1);
  if (!whole || context.variable(root.text, root.span) || subjectField(root.text, root.span, context)) return undefined;
  const hint = suggest(whole.text, family) ?? `There is ${listed(family)}.`;
  return {
    start: context.fail(whole.span, "unknown-name", `Nothing here is called \`${whole.text}\``, hint),
    rest: [],
  };
}

/** `old.field` or `changed(field)`. */
export function pastField(kind: "old" | "changed", field: Name, span: Span, context: Context): Expr {
  const record = context.refusal("old", kind, span) ?? thisRecord(kind, span, context);
  const { type } = follow(record, field, context);
  const entity = entityOf(record.type);
  if (entity === undefined || type.kind === "invalid") return invalid(span);
  return { kind, entity, name: field.text, type: kind === "old" ? type : booleanType, span };
}

function follow(of: Expr, step: Name, context: Context): Expr {
  const span = { start: of.span.start, end: step.span.end };
  if (isInvalid(of)) return invalid(span);
  if (of.type.kind === "list" && /^\d/.test(step.text)) {
    const hint = "Take an item with `first(…)`. For a call, declare the whole path under `Reply` or `Receives`.";
    return context.fail(step.span, "unknown-field", "The items of a list cannot be read by position", hint);
  }
  const item = itemType(of.type);
  if (item.kind === "row") return followMember(of, item, step, context);
  const shape = context.shapeOf(of.type);
  const type = shape?.fieldType(step.text);
  if (type === undefined) {
    const message = shape
      ? `${shape.name} has no field called \`${step.text}\``
      : `\`${step.text}\` cannot be read from ${describeType(of.type)}, which has no fields`;
    return context.fail(step.span, "unknown-field", message, stepHint(of.type, step.text, shape?.fieldNames));
  }
  if (type.kind === "invalid") return invalid(span);
  const read = (record: Expr): Expr => context.make(span, type, { kind: "field", of: record, name: step.text });
  return of.type.kind === "list" ? mapList(context, of, span, read) : read(of);
}

function followMember(of: Expr, { members }: TypeOf<"row">, step: Name, context: Context): Expr {
  const span = { start: of.span.start, end: step.span.end };
  const names = members.map(({ name }) => name);
  const position = names.indexOf(step.text);
  const type = members[position]?.type;
  if (type === undefined) {
    const hint = suggest(step.text, names) ?? `It has ${listed(names)}.`;
    return context.fail(step.span, "unknown-field", `This item has nothing called \`${step.text}\``, hint);
  }
  const read = (row: Expr): Expr => context.make(span, type, { kind: "member", of: row, position });
  return of.type.kind === "list" ? mapList(context, of, span, read) : read(of);
}

function stepHint(of: Type, step: string, fields: readonly string[] | undefined): string | undefined {
  if (of.kind === "list" && ["count", "length", "size"].includes(step)) return "Write `count(…)` around the list.";
  if (fields !== undefined) return suggest(step, fields) ?? `Its fields are ${listed(fields)}.`;
  const functions = ["year", "month", "day", "weekday", "hour", "date", "length", "lower", "upper", "trim"];
  const meant = functions.includes(step) ? step : closest(step, functions);
  return meant && `Write \`${meant}(…)\` around the value.`;
}
