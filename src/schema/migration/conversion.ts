import { storable } from "../../engine/storage/field-values.ts";
import { parseElapsed, parseTime } from "../../expr/clock-text.ts";
import { largestStored, MAX_DIGITS, magnitude, parseDecimal, rescale } from "../../expr/decimal.ts";
import { storedList } from "../../expr/order.ts";
import { fold } from "../../expr/text.ts";
import { textFormatOf } from "../../expr/text-format.ts";
import { dateOf, formatInstant, instantAt, isDate, minuteOfDay, parseInstant } from "../../expr/time.ts";
import { isLinkType, itemType, type NumberType, type Type } from "../../expr/type.ts";
import { InvalidValue, isEmpty, itemsOf, unlessInvalid, type Value } from "../../expr/value.ts";
import { valueText } from "../../expr/value-types.ts";
import type { ColumnReader } from "../../features/import/cells/column-reader.ts";
import type { Field } from "../../model/field.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Source } from "./moves.ts";

/** The nearest value that the new type holds. It is `exact` if it still says all that the old one did. */
export interface Converted {
  readonly value: Value;
  readonly exact: boolean;
}

const LOST: Converted = { value: null, exact: false };

const exactly = (value: Value): Converted => ({ value, exact: true });

const exactlyOrLost = (value: Value | undefined): Converted => (value === undefined ? LOST : exactly(value));

/** A stored value, as a value of the field that its source becomes. An empty one may come out as `null`. */
export function convert(source: Source, field: Field, value: Value, zone: string, reader?: ColumnReader): Converted {
  const from = source.stored.type;
  const to = itemType(field.type);
  // Nobody may choose a link, and its stored value is not the address.
  if (isLinkType(from) !== isLinkType(to) && !isEmpty(value)) return LOST;
  if (reader && typeof value === "string") return asWritten(reader, value.trim(), zone);
  if (from.kind === "number" && field.type.kind === "number" && typeof value === "bigint")
    return rescaled(field.type, value, from.scale);
  if (itemType(from).kind === "choice" && to.kind === "text") return toText(field, valueText(from, value, zone));

  const items = piecesOf(value, field.type).map((item) => convertItem(source, field, item, zone));
  const kept = storedList(
    to,
    items.flatMap((item) => (item.value === null ? [] : [item.value])),
  );
  const exact = items.every((item) => item.exact);
  return field.type.kind === "list"
    ? { value: kept, exact }
    : { value: kept[0] ?? null, exact: exact && kept.length <= 1 };
}

/** Text as people write it, read as an import reads it. Where that refuses, the nearest value may yet be found. */
function asWritten(reader: ColumnReader, text: string, zone: string): Converted {
  const { field } = reader;
  const value = text === "" ? undefined : unlessInvalid(() => reader.read(text, 0));
  if (field.type.kind !== "number") {
    const plain = fromText(field, text, zone);
    return value === undefined || plain !== LOST ? plain : exactly(value);
  }
  if (value !== undefined) return { value, exact: !SAYS_MORE.test(text) };
  return { ...toNumber(field.type, unlessInvalid(() => reader.numbers.read(text, 0)) ?? text), exact: false };
}

/** Text that becomes a set of choices may list several, as such a set does when it becomes text. */
function piecesOf(value: Value, to: Type): readonly Value[] {
  if (typeof value !== "string" || to.kind !== "list" || to.item.kind !== "choice") return itemsOf(value);
  const { options } = to.item;
  const pieces = value.split(",").map((piece) => piece.trim());
  return !options.includes(value) && pieces.every((piece) => options.includes(piece)) ? pieces : [value];
}

function convertItem(source: Source, field: Field, item: Value, zone: string): Converted {
  const [from, to] = [itemType(source.stored.type), itemType(field.type)];
  if (from.kind === "file") return to.kind === "file" ? exactly(item) : LOST;
  if (from.kind === "record") {
    if (to.kind === "record") return source.target === to.entity ? exactly(item) : LOST;
    return to.kind === "number" ? toNumber(to, String(item)) : LOST;
  }
  if (from.kind === "choice" && to.kind === "choice") {
    const name = source.choices.get(String(item)) ?? field.renamedChoices.get(String(item));
    return name === undefined ? toChoice(to.options, String(item)) : exactly(name);
  }
  if (from.kind === "boolean" && to.kind === "number") return toNumber(to, item ? "1" : "0");
  if (from.kind === "datetime" && to.kind === "time") return { value: minuteOfDay(Number(item), zone), exact: false };
  // Everything else goes by way of text that holds all of the value.
  const text = from.kind === "datetime" ? formatInstant(Number(item)) : valueText(from, item, zone);
  return fromText(field, text, zone);
}

function fromText(field: Field, text: string, zone: string): Converted {
  const to = itemType(field.type);
  switch (to.kind) {
    case "text":
      return toText(field, text);
    case "number":
      return toNumber(to, text);
    case "boolean":
      return toBoolean(text);
    case "date":
      return toDate(text.trim(), zone);
    case "datetime":
      return toDatetime(text.trim(), zone);
    case "time":
      return exactlyOrLost(parseTime(text.trim()));
    case "elapsed":
      return exactlyOrLost(parseElapsed(text));
    case "choice":
      return toChoice(to.options, to.options.includes(text) ? text : (field.renamedChoices.get(text) ?? text));
    case "record":
      return /^[1-9]\d{0,14}$/.test(text) ? exactly(Number(text)) : LOST;
    case "file":
    case "duration":
    case "list":
    case "row":
    case "empty":
    case "invalid":
      return LOST;
  }
}

function toText(field: Field, text: string): Converted {
  try {
    return exactly(text === "" ? null : storable(field, text));
  } catch (error) {
    if (!(error instanceof InvalidValue)) throw error;
    if (textFormatOf(field).syntax) return LOST;
    const start = [...text.slice(0, 2 * LIMITS.textCharacters)].slice(0, LIMITS.textCharacters);
    return { value: start.join(""), exact: false };
  }
}

const NUMERAL = /^[+-]?\d+(?:\.(\d+))?$/;

/** A postcode's zeros and a telephone number's plus are part of what it says. */
const SAYS_MORE = /^(\+|-?0\d)/;

function toNumber(type: NumberType, written: string): Converted {
  const text = written.trim();
  const match = NUMERAL.exec(text);
  const places = match?.[1]?.length ?? 0;
  const units = match && places <= MAX_DIGITS ? parseDecimal(text, places) : undefined;
  if (typeof units !== "bigint") return LOST;
  const converted = rescaled(type, units, places);
  return SAYS_MORE.test(text) ? { ...converted, exact: false } : converted;
}

function rescaled(type: NumberType, units: bigint, places: number): Converted {
  const value = rescale(units, places, type.scale);
  return magnitude(value) > largestStored(type) ? LOST : { value, exact: rescale(value, type.scale, places) === units };
}

function toBoolean(text: string): Converted {
  if (/^(true|yes|1(\.0+)?)$/i.test(text.trim())) return exactly(true);
  return /^(false|no|0(\.0+)?)$/i.test(text.trim()) ? exactly(false) : LOST;
}

function toDate(text: string, zone: string): Converted {
  if (isDate(text)) return exactly(text);
  const instant = parseInstant(text, zone);
  if (instant === undefined) return LOST;
  return withinCalendar(() => {
    const date = dateOf(instant, zone);
    return { value: date, exact: instantAt(date, 0, zone) === instant };
  });
}

const FINER_THAN_MILLISECONDS = /\.\d{3}0*[1-9]/;

function toDatetime(text: string, zone: string): Converted {
  if (isDate(text)) return withinCalendar(() => exactly(instantAt(text, 0, zone)));
  const instant = parseInstant(text, zone);
  return instant === undefined ? LOST : { value: instant, exact: !FINER_THAN_MILLISECONDS.test(text) };
}

/** At either end of the calendar, a time zone can push a value out of it. */
const withinCalendar = (attempt: () => Converted): Converted => unlessInvalid(attempt) ?? LOST;

function toChoice(options: readonly string[], text: string): Converted {
  if (options.includes(text)) return exactly(text);
  return { value: options.find((option) => fold(option) === fold(text.trim())) ?? null, exact: false };
}
