import { literal, node } from "../../expr/build.ts";
import { checkExpression } from "../../expr/check/index.ts";
import type { Scope } from "../../expr/check/scope.ts";
import { parseExpression } from "../../expr/syntax/parser.ts";
import type { Name, Syntax } from "../../expr/syntax/syntax.ts";
import type { TokenStream } from "../../expr/syntax/tokens.ts";
import type { Expr, Span } from "../../expr/tree.ts";
import { booleanType, listType, recordType, type Type, textType } from "../../expr/type.ts";
import type { Call } from "../../model/call.ts";
import type { Sending } from "../../model/examples.ts";
import { LIMITS } from "../../model/limits.ts";
import { type EntityOutline, findField } from "../checking/context.ts";
import { checkGivenOnce, parseDottedName } from "../checking/names.ts";
import { isBroken } from "../checking/scopes.ts";
import type { EffectContext } from "../checking/signatures.ts";
import { skipSemicolons } from "../reading/reader.ts";
import { quoted } from "../reading/wording.ts";

export interface ExampleContext extends EffectContext {
  /** Without those that have a mistake. */
  readonly compiledCalls: ReadonlyMap<string, Call>;
}

/** What the names under `With` stand for. */
export interface Receiver {
  readonly fields: ReadonlyMap<string, { readonly type: Type }>;
  /** By the field that lists them, what its nested parts take. Absent where a step cannot have any. */
  parts?(name: string): Receiver | undefined;
  reportUnknown(name: Name): void;
}

export const fieldsOf = (context: ExampleContext, entity: EntityOutline): Receiver => ({
  fields: entity.fields,
  reportUnknown: (name) => findField(context, entity, name),
});

export const fieldsAndPartsOf = (context: ExampleContext, entity: EntityOutline): Receiver => ({
  ...fieldsOf(context, entity),
  parts(name) {
    const origin = entity.fields.get(name)?.origin;
    const part = origin?.kind === "via" ? context.entities.get(origin.entity) : undefined;
    if (origin?.kind !== "via" || !part?.fields.get(origin.field)?.parent) return undefined;
    const fields = new Map<string, { readonly type: Type }>(part.fields)
      .set("id", { type: recordType(part.name) })
      .set("_delete", { type: booleanType });
    return { ...fieldsAndPartsOf(context, part), fields };
  },
});

type Entry = { readonly name: Name } & ({ readonly value: Syntax } | { readonly parts: readonly Entry[][] });

interface Reading {
  readonly context: ExampleContext;
  readonly scope: Scope;
  readonly expectsRefusal: boolean;
}

const PARTS_FORM = "The form is `lines = [(product = widget; quantity = 2), (product = gadget; quantity = 1)]`.";

/**
 * A `With` cell. Where the step expects a refusal, its values may be as wrong as a caller's.
 * Without a receiver, which follows from a mistake, the cell is only parsed.
 */
export function compileValues(
  context: ExampleContext,
  cell: Span | undefined,
  receiver: Receiver | undefined,
  scope: Scope,
  expectsRefusal: boolean,
): Sending[] {
  const entries = context.items(cell, (stream) => parseEntry(stream, 0));
  return receiver ? checkEntries({ context, scope, expectsRefusal }, entries, receiver) : [];
}

function parseEntry(stream: TokenStream, depth: number): Entry {
  const name = parseDottedName(stream);
  stream.expect("=", depth === 0 ? 'The form is `title = "Berlin"; amount = 80`.' : PARTS_FORM);
  const { span } = stream.peek();
  if (!stream.accept("[")) return { name, value: parseExpression(stream) };
  if (depth >= LIMITS.effectDepth) {
    stream.fail({ code: "too-deep", message: `Parts cannot nest more than ${LIMITS.effectDepth} deep`, span });
  }
  return { name, parts: parseUntil(stream, "]", () => parsePart(stream, depth + 1)) };
}

function parsePart(stream: TokenStream, depth: number): Entry[] {
  stream.expect("(", `${PARTS_FORM} A list of values is written \`tags = (red, blue)\`.`);
  return parseUntil(stream, ")", () => parseEntry(stream, depth));
}

/** Items between commas, semicolons or line breaks, and the bracket that closes them. */
function parseUntil<Item>(stream: TokenStream, closing: string, parse: () => Item): Item[] {
  const items: Item[] = [];
  do {
    skipSemicolons(stream);
    if (!stream.at(closing) && !stream.atEnd) items.push(parse());
  } while (stream.accept(",") || stream.at(";"));
  stream.expect(closing, PARTS_FORM);
  return items;
}

function checkEntries(reading: Reading, entries: readonly Entry[], receiver: Receiver): Sending[] {
  const { context, scope, expectsRefusal } = reading;
  const seen = new Set<string>();
  return entries.flatMap((entry): Sending | [] => {
    const { name } = entry;
    checkGivenOnce(context, seen, name);
    const type = receiver.fields.get(name.text)?.type;
    const isUnknown = type === undefined && (!expectsRefusal || "parts" in entry);
    if (isUnknown) receiver.reportUnknown(name);
    if (isUnknown || type?.kind === "invalid") return [];

    const ofParts = receiver.parts?.(name.text);
    if ("parts" in entry) {
      if (ofParts) return { name: name.text, parts: entry.parts.map((part) => checkEntries(reading, part, ofParts)) };
      const message = `${quoted(name.text)} takes no parts here`;
      const hint =
        "Parts are those of an entity with a `parent`, or of a call's `list of (…)`. A list of values is `(a, b)`.";
      context.report({ code: "bad-step", message, hint, span: name.span });
      return [];
    }
    const check = expectsRefusal ? anyValue : givenValue;
    return { name: name.text, value: check(context, entry.value, type, scope) };
  });
}

function givenValue(
  { report }: Pick<ExampleContext, "report">,
  syntax: Syntax,
  type: Type | undefined,
  scope: Scope,
): Expr {
  // A file is given by its name, which must not be read as an upload's id.
  const value = checkExpression(syntax, scope, report, type?.kind === "file" ? textType : type);
  const isLoneItem = type?.kind === "list" && value.type.kind === type.item.kind;
  return isLoneItem ? node(listType(value.type), { kind: "list", items: [value] }) : value;
}

/** A word that is no valid choice gets through as text. */
function anyValue(context: ExampleContext, syntax: Syntax, type: Type | undefined, scope: Scope): Expr {
  const attempt = givenValue({ report: () => {} }, syntax, type, scope);
  if (!isBroken(attempt)) return attempt;
  const takesWords = type === undefined || (type.kind === "list" ? type.item : type).kind === "choice";
  const spelt = (word: Syntax): Syntax =>
    takesWords && word.kind === "name" ? { kind: "text", parts: [word.name], span: word.span } : word;
  if (syntax.kind === "date" || syntax.kind === "datetime" || syntax.kind === "time")
    return { ...literal(textType, syntax.text), span: syntax.span };
  const plain = syntax.kind === "tuple" ? { ...syntax, items: syntax.items.map(spelt) } : spelt(syntax);
  return checkExpression(plain, scope, context.report);
}

/** In `order = order` the left side is the field, even though a name from `as` would otherwise win. */
export function withFieldOnLeft(syntax: Syntax, fields: ReadonlyMap<string, unknown> | undefined): Syntax {
  if (syntax.kind === "and")
    return { ...syntax, operands: syntax.operands.map((each) => withFieldOnLeft(each, fields)) };
  if (syntax.kind !== "compare" || syntax.left.kind !== "name" || !fields?.has(syntax.left.name)) return syntax;
  const { name, span } = syntax.left;
  return {
    ...syntax,
    left: { kind: "path", root: { kind: "word", word: "this", span }, steps: [{ text: name, span }], span },
  };
}
