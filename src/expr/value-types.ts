import { msg } from "../messages/message.ts";
import { formatElapsed, formatIsoElapsed, formatTime, parseElapsed, parseTime } from "./clock-text.ts";
import { formatDecimal, MAX_INTEGER, magnitude, parseDecimal } from "./decimal.ts";
import { formatDuration } from "./duration.ts";
import { type Input, isInputList, isInputObject, type Json } from "./json.ts";
import { inShownOrder, storedList } from "./order.ts";
import { formatInstant, formatLocal, hasDateIn, isDate, parseInstant } from "./time.ts";
import type { Kind, Type, TypeOf } from "./type.ts";
import { emptyValue, type Row, type Value, type ValueOf } from "./value.ts";
import { readChoice, readFileId, readNumber, readRecordId, readText, refuse } from "./value-input.ts";

/** What may be done with a type's values. Ask `hasTrait` rather than list kinds. */
export type Trait =
  /** Records can be sorted and told apart by it, and so it can be unique, a title, or a computed field's column. */
  | "key"
  /** It takes `<`, `min` and `max`. */
  | "ordered"
  /** It lies on a line: two of them bound a period or range, and a chart can show one. */
  | "continuous"
  | "summable"
  /** It is found by typing its text. */
  | "searchable"
  /** An imported file can name a record by it. */
  | "identifying"
  /** It has a date. */
  | "moment"
  /** It is the id of something that is stored elsewhere. */
  | "pointer";

/** All that the language knows of one kind of type. No value here is empty. */
interface ValueType<T = Type, V = Value> {
  /** For diagnostics. */
  readonly noun: string;
  readonly traits: readonly Trait[];
  text(value: V, type: T, zone: string): string;
  toJson(value: V, type: T): Json;
  /** The reverse of `toJson`. It takes whatever a column can hold, and alters nothing. */
  fromJson(json: Json, type: T): V;
  fromInput(input: Input, type: T, zone: string): V;
}

const same = <V>(value: V): V => value;

const STRING = { text: String, toJson: same, fromJson: String };
const NO_INPUT = { fromInput: () => refuse(msg("value.none")) };

const readTime = (input: Input): number =>
  (typeof input === "string" ? parseTime(input) : undefined) ?? refuse(msg("value.time"));

const readElapsed = (input: Input): number =>
  (typeof input === "string" ? parseElapsed(input) : undefined) ?? refuse(msg("value.elapsed"));

const VALUE_TYPES: { readonly [K in Kind]: ValueType<TypeOf<K>, ValueOf<K>> } = {
  text: { noun: "text", traits: ["key", "ordered", "searchable", "identifying"], ...STRING, fromInput: readText },
  number: {
    noun: "a number",
    traits: ["key", "ordered", "continuous", "summable", "searchable", "identifying"],
    text: (units, { scale }) => formatDecimal(units, scale),
    toJson: (units, { style, scale }) =>
      style === "integer" && magnitude(units) <= MAX_INTEGER ? Number(units) : formatDecimal(units, scale),
    fromJson(json, { scale }) {
      const units = parseDecimal(String(json), scale);
      return typeof units === "bigint" ? units : refuse(msg("value.anyNumber"));
    },
    fromInput: readNumber,
  },
  boolean: {
    noun: "true or false",
    traits: ["key"],
    ...STRING,
    fromJson: (json) => json === true,
    fromInput: (input) => (typeof input === "boolean" ? input : refuse(msg("value.boolean"))),
  },
  date: {
    noun: "a date",
    traits: ["key", "ordered", "continuous", "searchable", "identifying", "moment"],
    ...STRING,
    fromInput: (input) => (typeof input === "string" && isDate(input) ? input : refuse(msg("value.date"))),
  },
  datetime: {
    noun: "a datetime",
    traits: ["key", "ordered", "continuous", "searchable", "moment"],
    text: (instant, _, zone) => formatLocal(instant, zone),
    toJson: formatInstant,
    fromJson: (json) => Date.parse(String(json)),
    fromInput: (input, _, zone) =>
      (typeof input === "string" ? parseInstant(input, zone) : undefined) ?? refuse(msg("value.datetime")),
  },
  time: {
    noun: "a time of day",
    traits: ["key", "ordered", "continuous", "searchable"],
    text: formatTime,
    toJson: formatTime,
    fromJson: readTime,
    fromInput: readTime,
  },
  elapsed: {
    noun: "a duration",
    traits: ["key", "ordered", "continuous", "summable"],
    text: formatElapsed,
    toJson: formatIsoElapsed,
    fromJson: readElapsed,
    fromInput: readElapsed,
  },
  duration: {
    noun: "a duration",
    traits: [],
    text: (duration, { unit }) => formatDuration(duration, unit),
    toJson: (duration, { unit }) => formatDuration(duration, unit),
    fromJson: NO_INPUT.fromInput,
    ...NO_INPUT,
  },
  choice: {
    noun: "a choice",
    traits: ["key", "ordered", "searchable", "identifying"],
    ...STRING,
    fromInput: readChoice,
  },
  record: { noun: "a record", traits: ["key", "pointer"], ...STRING, fromJson: Number, fromInput: readRecordId },
  file: { noun: "a file", traits: ["pointer"], ...STRING, fromInput: readFileId },
  list: {
    noun: "a list",
    traits: [],
    text: (items, type, zone) =>
      inShownOrder(type, items)
        .map((item) => valueText(type.item, item, zone))
        .join(", "),
    toJson: (items, type) => inShownOrder(type, items).map(jsonWriter(type.item)),
    fromJson(json, { item, ordered }) {
      const items = [json].flat().map((each) => valueFromJson(item, each));
      return ordered ? items : storedList(item, items);
    },
    fromInput(input, { item, ordered }, zone) {
      if (!isInputList(input)) return refuse(msg("value.list"));
      const items = input.map((each) => valueFromInput(item, each, zone) ?? refuse(msg("value.emptyItem")));
      return ordered ? items : storedList(item, items);
    },
  },
  row: {
    noun: "a row of values",
    traits: [],
    text: ({ members }, type, zone) =>
      type.members.map((member, at) => valueText(member.type, members[at] ?? null, zone)).join(" "),
    toJson: ({ members }, type) =>
      Object.fromEntries(
        type.members.map((member, at) => [member.name, valueToJson(member.type, members[at] ?? null)]),
      ),
    fromJson: (json, type) => rowFrom(json, type, (member, part) => valueFromJson(member, part as Json)),
    fromInput: (input, type, zone) => rowFrom(input, type, (member, part) => valueFromInput(member, part, zone)),
  },
  empty: { noun: "an empty value", traits: [], ...STRING, ...NO_INPUT },
  // A key, so that a mistake which has been reported causes no second message.
  invalid: { noun: "an empty value", traits: ["key"], ...STRING, ...NO_INPUT },
};

/** A member that is left out is empty, and any that the type does not name is passed over. */
function rowFrom(input: Input, { members }: TypeOf<"row">, read: (type: Type, part: Input) => Value): Row {
  if (!isInputObject(input)) return refuse(msg("value.row"));
  return {
    members: members.map(({ name, type }) => read(type, Object.hasOwn(input, name) ? (input[name] ?? null) : null)),
  };
}

const entryOf = (type: Type): ValueType => VALUE_TYPES[type.kind];

export const hasTrait = (type: Type, trait: Trait): boolean => entryOf(type).traits.includes(trait);

export const nounOf = (type: Type): string => entryOf(type).noun;

/** A value as it appears inside text. Empty gives `""`, and a record or file its id. */
export const valueText = (type: Type, value: Value, zone: string): string =>
  value === null ? "" : entryOf(type).text(value, type, zone);

/** Like `valueText`, but it never fails: a moment that has no date in the zone, at the calendar's ends, is given in UTC. */
export const valueInMessage = (type: Type, value: Value, zone: string): string =>
  type.kind === "datetime" && typeof value === "number" && !hasDateIn(value, zone)
    ? formatInstant(value)
    : valueText(type, value, zone);

/** `valueToJson` for all the values of one column. */
export function jsonWriter(type: Type): (value: Value) => Json {
  const { toJson } = entryOf(type);
  return (value) => (value !== null ? toJson(value, type) : type.kind === "list" ? [] : null);
}

/** As the API gives it, except that a file is just its id. */
export const valueToJson = (type: Type, value: Value): Json => jsonWriter(type)(value);

/** Throws `InvalidValue` for what no column of the type can have held. */
export const valueFromJson = (type: Type, json: Json): Value =>
  json === null ? emptyValue(type) : entryOf(type).fromJson(json, type);

/**
 * Throws `InvalidValue` with a sentence that follows the field's label: "must be a date such as 2027-03-01."
 * `null` and `""` are empty, which for a boolean is false. The length and format of text are the field's concern.
 */
export function valueFromInput(type: Type, input: Input, zone: string): Value {
  if (input === null || input === "") return type.kind === "boolean" ? false : emptyValue(type);
  return entryOf(type).fromInput(input, type, zone);
}
