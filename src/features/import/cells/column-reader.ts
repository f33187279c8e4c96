import { storable } from "../../../engine/storage/field-values.ts";
import { itemsIn, truthOf } from "../../../expr/cell-words.ts";
import { parseDecimal } from "../../../expr/decimal.ts";
import { type Input, isInputList, NumberText } from "../../../expr/json.ts";
import { fold } from "../../../expr/text.ts";
import { instantAt, isDate, minuteOfDay } from "../../../expr/time.ts";
import { isPercentage, type NumberType, type Type } from "../../../expr/type.ts";
import { emptyValue, InvalidValue, type Value } from "../../../expr/value.ts";
import { valueFromInput } from "../../../expr/value-types.ts";
import { type Message, msg } from "../../../messages/message.ts";
import type { Entity } from "../../../model/entity.ts";
import type { Field } from "../../../model/field.ts";
import type { Model } from "../../../model/model.ts";
import { choiceFinderFor } from "../../../model/translated-labels.ts";
import { type Cell, cellText, meansNoValue, SheetDate, SheetError, SheetNumber } from "../formats/grid.ts";
import { sheetDateText } from "../formats/sheet-days.ts";
import { Ambiguous } from "../input/faults.ts";
import type { FileOptions } from "../input/options.ts";
import { currencyInHeader } from "./currencies.ts";
import { DateColumn } from "./dates.ts";
import { NumberColumn, withoutNoise } from "./numbers.ts";

/** The day counts of 1927 to 2173. Another number in a column of dates is more likely a year, or a mistake. */
const LIKELY_DAYS = /^\d{5}(?:[.,]\d+)?$/;

const VERBAL = new Set<Type["kind"]>(["text", "boolean", "choice", "list", "file"]);

const MOST_KNOWN = 4_000;
const LONGEST_KNOWN = 40;

/** Turns cells as people write them into what the API takes, and leaves the checks to the write path's own. */
export class ColumnReader {
  readonly field: Field;
  readonly numbers: NumberColumn;
  readonly dates: DateColumn;
  readonly #timeZone: string;
  readonly #empty: readonly string[];
  readonly #headerCurrency: string | undefined;
  readonly #choice: (text: string) => string | undefined;
  /** The single letter or sign with which the column says yes, and no. */
  readonly #marks = new Map<boolean, { mark: string; text: string; row: number }>();
  /** Dates, amounts and choices repeat. A cell that could be read once reads the same for the rest of the file. */
  readonly #known = new Map<string, Value>();

  constructor(model: Model, entity: Entity, field: Field, header: string, options: FileOptions) {
    const { locale, timeZone, currency } = model.options;
    this.field = field;
    this.numbers = new NumberColumn(options.decimal, isMoney(field) ? currency : undefined);
    this.#headerCurrency = isMoney(field) && header !== field.label ? currencyInHeader(header) : undefined;
    this.dates = new DateColumn(options, locale);
    this.#timeZone = timeZone;
    this.#empty = options.empty ?? [];
    this.#choice = choiceFinderFor(model, entity, field);
  }

  /** A cell has been met that only other rows can explain. */
  get isInDoubt(): boolean {
    return this.numbers.convention.isInDoubt || this.dates.convention.isInDoubt;
  }

  /** Throws `InvalidValue`, with the end of a sentence that starts with the field's label. */
  read(cell: Cell, row: number): Value {
    if (this.field.type.kind === "text") return this.#value(cell, row);
    const key = cell instanceof SheetDate && this.field.type.kind !== "number" ? cell.text : cell;
    if (typeof key !== "string") return this.#value(cell, row);
    const known = this.#known.get(key);
    if (known !== undefined) return known;
    const value = this.#value(cell, row);
    if (this.#known.size < MOST_KNOWN && key.length <= LONGEST_KNOWN) this.#known.set(key, value);
    return value;
  }

  #value(cell: Cell, row: number): Value {
    const { field } = this;
    if (this.#empty.length > 0 && this.#mayLackValue(cell) && this.#empty.includes(cellText(cell))) {
      return field.type.kind === "boolean" ? false : emptyValue(field.type);
    }
    try {
      const input = cell === "" || cell === null ? null : this.#input(field.type, cell, row);
      return storable(field, valueFromInput(field.type, input, this.#timeZone));
    } catch (error) {
      if (!(error instanceof InvalidValue && this.#mayLackValue(cell) && meansNoValue(cell))) throw error;
      throw new Ambiguous(error.reason, { option: "empty", values: [cellText(cell)] });
    }
  }

  /** In a text or a choice `NA` may be a value like any other, and beside yes and no it is a third answer. */
  #mayLackValue(cell: Cell): boolean {
    return cell instanceof SheetError || (typeof cell === "string" && !VERBAL.has(this.field.type.kind));
  }

  #input(type: Type, cell: Cell, row: number): Input {
    if (cell instanceof SheetError) refuse(cell.reason);
    const text = cellText(cell);
    switch (type.kind) {
      case "number":
        // A spreadsheet holds 15% as 0.15, so it is read as it is shown.
        if (isPercentage(this.field.display) && text.endsWith("%")) return this.#percentage(type, cell, text, row);
        this.numbers.requireUnit(this.#headerCurrency, row);
        if (cell instanceof SheetNumber) this.numbers.requireUnit(cell.unit, row);
        return cell instanceof NumberText ? exactDigits(type, cell) : this.#number(cell, text, row);
      case "boolean":
        return this.#truth(text, row);
      case "date":
      case "datetime":
        return this.#moment(type.kind, cell, text.trim(), row);
      case "choice":
        return this.#choice(text) ?? text;
      case "list":
        return this.#list(cell, text).map((item) => this.#choice(item) ?? item);
      case "file":
        return /\/api\/files\/([\w-]+)\)?$/.exec(text)?.[1] ?? text;
      case "time":
      case "elapsed":
        return text.trim();
      case "text":
      case "record":
      case "duration":
      case "row":
      case "empty":
      case "invalid":
        // A list or an object is left for the field to refuse.
        return typeof cell === "object" && !(cell instanceof NumberText || cell instanceof SheetDate) ? cell : text;
    }
  }

  /** X and Y may each stand for yes, but a column that has both means two things by them. */
  #truth(text: string, row: number): boolean {
    const truth = truthOf(text) ?? refuse(msg("cell.flag"));
    const mark = fold(text.trim());
    if (!/^\D$/u.test(mark)) return truth;
    const first = this.#marks.get(truth) ?? { mark, text, row };
    this.#marks.set(truth, first);
    if (first.mark === mark) return truth;
    return refuse(msg("cell.flagTwice", { truth, text: first.text, row: first.row }));
  }

  #number(cell: Cell, text: string, row: number): string {
    if (cell instanceof SheetDate) refuse(msg("cell.dateForNumber"));
    if (text.endsWith("%")) refuse(msg("cell.percent"));
    return typeof cell === "string" ? this.numbers.read(text, row) : text;
  }

  #percentage(type: NumberType, cell: Cell, text: string, row: number): Input {
    const digits = text.slice(0, -1).trim() || text;
    if (!(cell instanceof SheetNumber)) return this.numbers.read(digits, row);
    return exactDigits(type, new SheetNumber(digits, digits, cell.from1904));
  }

  #moment(kind: "date" | "datetime", cell: Cell, text: string, row: number): string {
    const isDayCount = LIKELY_DAYS.test(text);
    if (isDayCount && !(cell instanceof SheetNumber)) {
      refuse(msg("cell.dayCount"));
    }
    const written = isDayCount && cell instanceof SheetNumber ? sheetDateText(Number(text), cell.from1904) : text;
    const { date, time = "00:00" } = this.dates.read(written ?? text, row) ?? {};
    if (date === undefined) return text;
    if (kind === "datetime" && isSkipped(date, time, this.#timeZone))
      refuse(msg("cell.skippedTime", { zone: this.#timeZone }));
    if (kind === "datetime") return `${date}T${time}`;
    return /^[0:.]+(?:$|[Z+-])/.test(time) ? date : refuse(msg("cell.timeOfDay"));
  }

  #list(cell: Cell, text: string): string[] {
    if (!(cell instanceof SheetDate || cell instanceof SheetError) && isInputList(cell)) return cell.map(cellText);
    return this.#choice(text) === undefined ? itemsIn(text) : [text];
  }
}

/** A local time that the clocks leave out would become the same as the one an hour later. Midnight stands for a day. */
function isSkipped(date: string, time: string, zone: string): boolean {
  const [, hours = 0, minutes = 0] = /^([01]\d|2[0-3]):([0-5]\d)[\d:.]*$/.exec(time) ?? [];
  const minute = Number(hours) * 60 + Number(minutes);
  return minute > 0 && isDate(date) && minuteOfDay(instantAt(date, minute, zone), zone) !== minute;
}

function exactDigits({ scale }: NumberType, cell: NumberText): NumberText {
  const hasNoise = cell instanceof SheetNumber && parseDecimal(cell.digits, scale) === "rounding";
  return hasNoise ? new NumberText(withoutNoise(cell.digits)) : cell;
}

const isMoney = ({ type }: Field): boolean => type.kind === "number" && type.style === "money";

function refuse(reason: Message): never {
  throw new InvalidValue(reason);
}
