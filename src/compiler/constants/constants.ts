import { call, literal } from "../../expr/build.ts";
import { checkExpression } from "../../expr/check/index.ts";
import type { Schema } from "../../expr/check/scope.ts";
import { parseExpression } from "../../expr/syntax/parser.ts";
import type { Name, Syntax } from "../../expr/syntax/syntax.ts";
import type { TokenStream } from "../../expr/syntax/tokens.ts";
import type { Expr, Span } from "../../expr/tree.ts";
import { invalidType, textType } from "../../expr/type.ts";
import { isList, type Value } from "../../expr/value.ts";
import { currencyPlaces, DEFAULT_CURRENCY } from "../../model/currency.ts";
import { LANGUAGES } from "../../model/language.ts";
import { LIMITS } from "../../model/limits.ts";
import { LOOK_CONSTANTS } from "../../model/look.ts";
import type { Constant, Options } from "../../model/model.ts";
import type { Role } from "../../model/permissions.ts";
import { declaredName, isFirst, quotedText } from "../checking/names.ts";
import { fixedValue, followsEnvironment, isBroken, scopeFor } from "../checking/scopes.ts";
import { CONSTANTS } from "../markdown/layouts.ts";
import type { Section } from "../markdown/section.ts";
import { rowsOf } from "../markdown/tables.ts";
import type { Reader } from "../reading/reader.ts";
import { Resolver } from "../reading/resolver.ts";
import { quoted } from "../reading/wording.ts";
import { type BuiltInConstant, builtInConstants, fallbackOf, optionsFrom, weekStartsIn } from "./built-in.ts";
import { FunctionTable } from "./functions.ts";
import { isBareLookValue, type LookRow } from "./look-rows.ts";

interface Declaration {
  readonly name: Name;
  readonly cell?: Span;
  readonly line: number;
}

type Definition = Pick<Constant, "value" | "fallback">;

const BROKEN: Definition = { value: literal(invalidType, null) };

export interface Constants {
  readonly constants: Map<string, Constant>;
  readonly options: Options;
  readonly functions: FunctionTable;
  readonly lookRows: ReadonlyMap<string, LookRow>;
  /** It has no entities. */
  readonly schema: Schema;
}

/** What section 9 may name. */
interface Surroundings {
  readonly roles: ReadonlyMap<string, Role>;
  readonly entities: ReadonlyMap<string, unknown>;
}

/** Section 9. */
export function compileConstants(reader: Reader, section: Section, { roles, entities }: Surroundings): Constants {
  const builtIns = builtInConstants(roles);
  const functions = new FunctionTable(reader, {
    entities,
    get moneyScale() {
      return currencyPlaces(String(settingOf("CURRENCY") ?? DEFAULT_CURRENCY));
    },
  });
  const declared = declareConstants(reader, section, builtIns, functions);
  // A specification may have this name for a value of its own, such as a number.
  const weekStarts = declared.get("WEEK_STARTS")?.cell;
  if (weekStarts && !/^"?\p{Lu}\p{L}*"?$/u.test(reader.code(weekStarts))) builtIns.delete("WEEK_STARTS");
  const resolver = new Resolver<Definition>(reader, "constants");

  const definitionOf = (name: string): Definition | undefined => {
    const [declaration, builtIn] = [declared.get(name), builtIns.get(name)];
    if (declaration === undefined) return builtIn && { value: fallbackOf(builtIn, settingOf) };
    const define = (): Definition =>
      builtIn
        ? { value: builtInValue(reader, declaration, builtIn, schema) ?? fallbackOf(builtIn, settingOf) }
        : ownValue(reader, declaration, schema);
    return resolver.resolve(declaration.name, define) ?? BROKEN;
  };
  const settingOf = (name: string): Value => {
    const value = definitionOf(name)?.value;
    return value?.kind === "literal" ? value.value : null;
  };
  const used = new Set<string>();
  const schema = {
    entityNames: [],
    entity: () => undefined,
    roles: [...roles.keys()],
    constantNames: [...new Set([...builtIns.keys(), ...declared.keys()])],
    constant(name: string) {
      used.add(name);
      return definitionOf(name)?.value;
    },
    functions,
    timeZone: "UTC",
    weekStarts: 1,
  };
  // Settled first, since a datetime in any other constant is read in this zone.
  schema.timeZone = String(settingOf("TIME_ZONE"));
  schema.weekStarts = weekStartsIn(settingOf);

  const constants = new Map<string, Constant>();
  for (const name of schema.constantNames) {
    const line = declared.get(name)?.line ?? 0;
    constants.set(name, { name, ...(definitionOf(name) ?? BROKEN), builtIn: builtIns.has(name), line });
  }
  const lookRows = new Map<string, LookRow>();
  for (const name of [...LOOK_CONSTANTS, LANGUAGES]) {
    const [span, value] = [declared.get(name)?.cell, settingOf(name)];
    if (span === undefined || definitionOf(name)?.value.type.kind === "invalid") continue;
    const text = (name === "FONTS" || name === LANGUAGES) && isList(value) ? value.join() : value;
    lookRows.set(name, { text: typeof text === "string" ? text : undefined, span, isUsed: () => used.has(name) });
  }
  return { constants, options: optionsFrom(settingOf), lookRows, functions, schema };
}

function declareConstants(
  reader: Reader,
  section: Section,
  builtIns: Map<string, unknown>,
  functions: FunctionTable,
): Map<string, Declaration> {
  const declared = new Map<string, Declaration>();
  for (const row of rowsOf(section.tables, CONSTANTS)) {
    const nameCell = row.need("Name");
    if (nameCell === undefined) continue;
    if (reader.source.slice(nameCell).includes("(")) {
      functions.declare(nameCell, row.need("Value"), row.line);
      continue;
    }
    const name = declaredName(reader, nameCell, "constant");
    if (!isFirst(reader, name, "The constant", declared.get(name.text))) continue;
    const cell = name.text === "SIGN_UP_ROLE" ? row.cell("Value") : row.need("Value");
    declared.set(name.text, { name, cell, line: row.line });
    warnOfLookalike(reader, name, builtIns.keys());
  }
  return declared;
}

function warnOfLookalike(reader: Reader, name: Name, builtIns: Iterable<string>): void {
  const letters = (text: string): string => text.replaceAll("_", "");
  const meant = [...builtIns].find((builtIn) => builtIn !== name.text && letters(builtIn) === letters(name.text));
  if (meant === undefined) return;
  const message = `${quoted(name.text)} is not the built-in constant, so it sets nothing`;
  const hint = `Did you mean ${quoted(meant)}?`;
  reader.diagnostics.warning({ code: "lookalike-constant", message, hint, span: name.span });
}

function ownValue(reader: Reader, { name, cell }: Declaration, schema: Schema): Definition {
  if (cell && isBareLookValue(name.text, reader.code(cell))) return { value: literal(textType, reader.code(cell)) };
  const parsed = reader.whole(cell, (stream) => parseSetting(reader, stream, name.text) ?? parseExpression(stream));
  if (parsed === undefined) return BROKEN;
  if (!("kind" in parsed)) return parsed;
  if (parsed.kind === "name" && schema.constant(parsed.name) === undefined && /\p{Ll}/u.test(parsed.name)) {
    const message = `${quoted(parsed.name)} is not a value`;
    const hint = `Put text in quotes, as in ${quoted(`"${parsed.name}"`)}, or write \`env\` or \`secret\`.`;
    reader.report({ code: "bad-constant", message, hint, span: parsed.span });
    return BROKEN;
  }
  return { value: evaluated(reader, parsed, schema) };
}

function parseSetting(reader: Reader, stream: TokenStream, name: string): Definition | undefined {
  if (!stream.at("env") && !stream.at("secret")) return undefined;
  const { text, span } = stream.next();
  const value: Expr = { kind: "setting", name, secret: text === "secret", type: textType, span };
  if (!stream.accept("or")) return { value };
  const fallback = stream.peek().text === '""' ? "" : quotedText(stream);
  if (fallback === undefined) stream.unexpected("a default in quotes", `The form is \`${text} or "default"\`.`);
  else if (value.secret) {
    const message = "Anyone who sees the specification can read this secret's default";
    const hint = "Write only `secret`, so that `run` insists on a real one.";
    reader.diagnostics.warning({ code: "secret-default", message, hint, span: stream.peek().span });
  }
  stream.next();
  return { value, fallback };
}

function evaluated(reader: Reader, syntax: Syntax, schema: Schema, builtIn?: BuiltInConstant): Expr {
  const scope = scopeFor(schema, builtIn ? "a built-in constant" : "a constant");
  const expr = checkExpression(syntax, scope, reader.report, builtIn?.type);
  if (followsEnvironment(expr) && !isBroken(expr)) {
    // A bare `setting` would pass for a variable of its own.
    return expr.kind === "setting" ? { ...call(textType, "concat", expr), span: expr.span } : expr;
  }
  const value = fixedValue(reader, expr, schema.timeZone);
  if (value === undefined) return BROKEN.value;
  const size = typeof value === "string" || isList(value) ? value.length : 0;
  reader.diagnostics.spend(size, syntax.span);
  if (size <= LIMITS.longTextCharacters) return { kind: "literal", value, type: expr.type, span: syntax.span };
  reader.report({ code: "bad-constant", message: "This value is longer than any field can hold", span: syntax.span });
  return BROKEN.value;
}

/** Nothing after a mistake: the default then stands in, so that everything else is checked as usual. */
function builtInValue(
  reader: Reader,
  { name, cell }: Declaration,
  builtIn: BuiltInConstant,
  schema: Schema,
): Expr | undefined {
  if (cell === undefined) return undefined;
  const refuse = (): undefined => {
    reader.report({ code: "bad-constant", message: `${name.text} must be ${builtIn.wanted}`, span: cell });
  };
  const written = reader.code(cell);
  const isUnquoted = builtIn.type.kind === "text" && !written.includes('"') && !schema.constantNames.includes(written);
  if (isUnquoted || /^(?:env|secret)\b/.test(written)) return refuse();

  const syntax = reader.whole(cell, parseExpression);
  const expr = syntax === undefined ? BROKEN.value : evaluated(reader, syntax, schema, builtIn);
  if (expr.kind !== "literal" || expr.type.kind === "invalid") return undefined;
  const ofItsKind = expr.type.kind === builtIn.type.kind && (expr.type.kind !== "number" || expr.type.scale === 0);
  return (ofItsKind || expr.value === null) && builtIn.accepts(expr.value) ? expr : refuse();
}
