import { suggest } from "../../expr/suggest.ts";
import { parseExpression } from "../../expr/syntax/parser.ts";
import type { Name, Syntax } from "../../expr/syntax/syntax.ts";
import type { Token, TokenStream } from "../../expr/syntax/tokens.ts";
import { TEXT_FORMAT_NAMES } from "../../expr/text-format.ts";
import {
  booleanType,
  dateType,
  datetimeType,
  elapsedType,
  fileType,
  integerType,
  invalidType,
  type Kind,
  listType,
  recordType,
  type Type,
  textType,
  timeType,
} from "../../expr/type.ts";
import type { Colour } from "../../model/colour.ts";
import type { Field } from "../../model/field.ts";
import { agreedColour, parseRemarks } from "../checking/colours.ts";
import { checkRenames, quotedText } from "../checking/names.ts";
import type { Reader } from "../reading/reader.ts";
import { quoted } from "../reading/wording.ts";

/** A type that says what a value is, whatever its origin. */
export interface ValueType {
  readonly type: Type;
  readonly format?: Field["format"];
  readonly renamedChoices?: ReadonlyMap<string, string>;
  readonly colours?: Field["colours"];
  readonly limit?: Syntax;
}

/** What a `Type` cell says. */
export type FieldType =
  | ({ readonly kind: "input" } & ValueType)
  | { readonly kind: "computed"; readonly formula: Syntax; readonly named?: ValueType }
  | { readonly kind: "link"; readonly lasts?: Syntax }
  | { readonly kind: "via"; readonly type: Type; readonly field: Name }
  | { readonly kind: "serial"; readonly pattern: Token & { readonly kind: "string" }; readonly on?: Name };

export interface TypeNames {
  readonly entities: ReadonlyMap<string, unknown>;
  readonly roles?: ReadonlyMap<string, unknown>;
  readonly moneyScale: number;
  /** The fields that may follow in the same cell. */
  readonly askable?: ReadonlyMap<string, unknown>;
}

export const BROKEN_TYPE: FieldType = { kind: "input", type: invalidType };

const MAX_PLACES = 6;

type Parse = (stream: TokenStream, names: TypeNames, reader: Reader) => ValueType;

/** The words that declare a field of each kind, and how to read what follows them. A reference is its entity's name. */
const DECLARATIONS: Readonly<Record<Kind, Readonly<Record<string, ValueType | Parse>>>> = {
  text: Object.fromEntries(TEXT_FORMAT_NAMES.map((format) => [format, { type: textType, format }])),
  number: {
    integer: { type: integerType },
    money: (_, names) => ({ type: { kind: "number", scale: names.moneyScale, style: "money" } }),
  },
  boolean: { boolean: { type: booleanType } },
  date: { date: { type: dateType } },
  datetime: { datetime: { type: datetimeType } },
  time: { time: { type: timeType } },
  elapsed: { duration: { type: elapsedType } },
  choice: { "one of": (stream, names, reader) => parseChoices(reader, stream, names) },
  list: {
    "some of": (stream, names, reader) => several(parseChoices(reader, stream, names)),
    many: (stream, names) => several(parseReference(stream, names, "an entity")),
  },
  file: {
    file: { type: fileType, format: "file" },
    image: { type: fileType, format: "image" },
    signature: { type: fileType, format: "signature" },
  },
  record: {},
  duration: {},
  row: {},
  empty: {},
  invalid: {},
};

const DECLARED = Object.values(DECLARATIONS).flatMap((named) => Object.entries(named));

/** All that a `Type` cell can start with, besides an entity and `=`. */
export const TYPE_NAMES: readonly string[] = [...DECLARED.map(([name]) => name), "decimal", "serial", "link"];

/** Names from other languages, with what Ninefold calls them. */
const FOREIGN = new Map(
  Object.entries({
    "`text`": ["string", "varchar", "char", "str"],
    "`integer`": ["int", "bigint"],
    "`integer`, `decimal(2)` or `money`": ["number", "float", "double", "numeric", "currency"],
    "`decimal(1)`, with the option `percent`": ["percent", "percentage"],
    "`phone`": ["tel", "telephone"],
    "`boolean`": ["bool", "checkbox", "flag"],
    "`datetime`": ["timestamp"],
    "`duration`": ["interval", "timespan"],
    "`one of A, B`": ["enum", "choice", "select", "one"],
    "`many Tag` or `Line via claim`": ["list", "array"],
  }).flatMap(([ours, theirs]) => theirs.map((name) => [name, ours] as const)),
);

export function parseFieldType(reader: Reader, stream: TokenStream, names: TypeNames): FieldType {
  if (stream.accept("=")) return { kind: "computed", formula: parseExpression(stream) };
  if (stream.accept("serial")) return parseSerial(stream);
  if (!names.entities.has("link") && stream.accept("link"))
    return { kind: "link", lasts: stream.accept("for") ? parseExpression(stream) : undefined };
  const named = parseValueType(reader, stream, names);
  if (stream.accept("=")) return { kind: "computed", formula: parseExpression(stream), named };
  if (named.type.kind !== "record" || named.limit || !stream.accept("via")) return { kind: "input", ...named };
  const field = stream.expectName("the field that points here");
  return field === undefined ? BROKEN_TYPE : { kind: "via", type: listType(named.type), field };
}

function parseSerial(stream: TokenStream): FieldType {
  const pattern = stream.peek();
  if (pattern.kind !== "string") {
    stream.unexpected("a pattern in quotes", 'The form is `serial "INV-{year}-{0000}"`.');
    return BROKEN_TYPE;
  }
  stream.next();
  return { kind: "serial", pattern, on: stream.accept("on") ? stream.expectName("an action") : undefined };
}

export function parseValueType(reader: Reader, stream: TokenStream, names: TypeNames): ValueType {
  if (stream.at("decimal")) return { type: parseDecimal(stream) };
  for (const [name, declared] of DECLARED) {
    if (stream.accept(...name.split(" "))) return "type" in declared ? declared : declared(stream, names, reader);
  }
  return parseReference(stream, names, "a type");
}

const several = (one: ValueType): ValueType =>
  one.type.kind === "invalid" ? one : { ...one, type: listType(one.type) };

function parseDecimal(stream: TokenStream): Type {
  const start = stream.next().span;
  const places = stream.accept("(") ? stream.next().text : "";
  const closed = stream.accept(")");
  if (closed && /^\d$/.test(places) && Number(places) <= MAX_PLACES) {
    return { kind: "number", scale: Number(places), style: "decimal" };
  }
  const message = `\`decimal\` takes its number of places, from 0 to ${MAX_PLACES}`;
  stream.fail({ code: "bad-type", message, hint: "Write `decimal(2)`, say.", span: stream.spanFrom(start) });
  return invalidType;
}

function parseReference(stream: TokenStream, names: TypeNames, wanted: string): ValueType {
  const name = stream.expectName(wanted);
  if (name === undefined) return { type: invalidType };
  if (names.entities.has(name.text)) {
    return { type: recordType(name.text), limit: stream.accept("where") ? parseExpression(stream) : undefined };
  }
  if (name.text === "link") {
    const message = "Only a field of an entity can be a `link`, which is a record's secret address";
    stream.fail({ code: "bad-type", message, hint: "For a web address, write `url`.", span: name.span });
    return { type: invalidType };
  }
  const ours = FOREIGN.get(name.text.toLowerCase());
  const known = wanted === "a type" ? TYPE_NAMES.filter((known) => !/ of$|^many$/.test(known)) : [];
  const fallback = /^\p{Ll}/u.test(name.text)
    ? "Some types are `text`, `integer`, `money`, `boolean`, `date`, `one of A, B` and an entity's name."
    : `Declare the entity under ${quoted(`### ${name.text}`)}, with a table of its fields.`;
  const asRole = names.roles?.has(name.text)
    ? "It is a role. A field that holds a person is of the type `User`."
    : undefined;
  stream.fail({
    code: "unknown-type",
    message: `${quoted(name.text)} is not ${wanted === "a type" ? "a type or an entity" : wanted}`,
    hint: ours ? `Write ${ours}.` : (asRole ?? suggest(name.text, [...known, ...names.entities.keys()]) ?? fallback),
    span: name.span,
  });
  return { type: invalidType };
}

function parseChoices(reader: Reader, stream: TokenStream, names: TypeNames): ValueType {
  const options = new Set<string>();
  const former: [Name, string][] = [];
  const colours = new Map<string, Colour>();
  do {
    const choice = parseChoice(stream);
    if (choice === undefined) break;
    if (options.has(choice.text)) {
      const message = `The choice ${quoted(choice.text)} is listed twice`;
      reader.report({ code: "duplicate-name", message, span: choice.span });
    }
    options.add(choice.text);
    const remarks = parseRemarks(stream, "choice", () => parseChoice(stream));
    for (const old of remarks.was) former.push([old, choice.text]);
    const colour = agreedColour(reader, choice.text, remarks.colours);
    if (colour !== undefined) colours.set(choice.text, colour);
  } while (!startsNextEntry(stream, names) && acceptComma(stream));

  if (stream.peek().kind === "name") stream.expectEnd('A choice of several words goes in quotes: `"Office supplies"`.');
  const formerNames = (option: string) => former.filter(([, current]) => current === option).map(([old]) => old);
  checkRenames(reader, new Map([...options].map((option) => [option, formerNames(option)])));
  const renamedChoices = new Map(former.map(([old, current]) => [old.text, current]));
  return { type: { kind: "choice", options: [...options] }, renamedChoices, colours };
}

/** In `Asks` and `Reply`, a comma may also end the choices: `size: one of S, M, note: text`. */
function startsNextEntry(stream: TokenStream, { askable }: TypeNames): boolean {
  const [first, second, third] = [stream.peek(1).text, stream.peek(2).text, stream.peek(3).text];
  const isTyped = second === ":" || second === "." || (second === "?" && third === ":");
  return stream.at(",") && (isTyped || askable?.has(first) === true);
}

function acceptComma(stream: TokenStream): boolean {
  if (!stream.accept(",")) return false;
  stream.accept(";");
  return true;
}

function parseChoice(stream: TokenStream): Name | undefined {
  const text = quotedText(stream);
  const choice = text === undefined ? stream.acceptName() : { text, span: stream.next().span };
  if (choice === undefined)
    stream.unexpected("a choice", 'A choice that is not a plain name goes in quotes: `"10 kg"`.');
  return choice;
}
