import { truthOf } from "../../../expr/cell-words.ts";
import { parseElapsed, parseTime } from "../../../expr/clock-text.ts";
import { fold } from "../../../expr/text.ts";
import { TEXT_FORMAT_NAMES, TEXT_FORMATS, type TextFormat } from "../../../expr/text-format.ts";
import type { NumberDisplay } from "../../../expr/type.ts";
import { unlessInvalid } from "../../../expr/value.ts";
import { currencyPlaces } from "../../../model/currency.ts";
import { LIMITS } from "../../../model/limits.ts";
import { CURRENCY, currencyOf } from "../cells/currencies.ts";
import { DateColumn } from "../cells/dates.ts";
import { type Cell, cellText, meansNoValue, SheetDate, SheetError } from "../formats/grid.ts";
import type { DecimalMark } from "../input/options.ts";
import { isId } from "../links.ts";
import { NumberProfile } from "./number-profile.ts";

const MOST_CHOICES = 12;
const MOST_DISTINCT = 20_000;
const ROWS_PER_CHOICE = 3;
const LONG_TEXT = 300;
/** A whole number of so many digits is more likely an account or a barcode than a count. */
const ID_DIGITS = 12;

const word = (alternatives: string): RegExp => new RegExp(`(?:^|_)(?:${alternatives})(?:_|\\d|$)`, "i");

/** Such digits name something, and nobody adds them up. */
const CODE =
  /zip|post(al)?_?code|postleitzahl|plz|phone|telefon|iban|isbn|code$|(?:^|_)(?:fax|mobile|ean|upc|gtin|sku|ssn|siret|siren|blz|version)(?:_|$)/i;
const LABEL = word("id|no|nr|number|numero|ref|center|centre|\\w*nummer");
const YEAR = word("year|yr|\\w*jahr|ann[eé]e|a[nñ]+o|jaar|rok");
const PRICE = word(
  "prices?|costs?|salary|wage|fees?|revenue|budget|\\w*(?:betrag|preis|kosten)|gehalt|prix|montant|precio|importe|prezzo|bedrag",
);
const NO_PRICE = word("count|index|level|rank|ratio|rate|percent|pct|type|class|qty");
/** Also said of kilograms and hours. */
const AMOUNT = /amount|total|balance|summe|saldo/i;
const FLAG = /^(?:is|has|can)_|(?:^|_)(?:active|enabled|flag|aktiv)$/i;

const DAY = /date|datum|fecha|day/i;
const COMPACT_DATE = /^(?:19|20)\d\d[01]\d[0-3]\d$/;

const PHONE = /phone|fax|mobile|telefon/i;

/** `1:30` may be a time of day, hours and minutes, or minutes and seconds, so it takes a name or a cell that tells. */
const TIME_OF_DAY =
  /(?:^|_)(?:starts?|ends?|begins?|opens|closes|from|until|arrival|departure|beginn|ende|uhrzeit)(?:_|$)/i;
const HOURS = /(?:^|_)(?:hours|stunden)(?:_|$)/i;

/** Either order will do, since only the kind of value is asked for. */
const DATE_READERS = (["dmy", "mdy"] as const).map((dateOrder) => new DateColumn({ dateOrder, yearsFrom: 2000 }, "en"));

const FORMATS = TEXT_FORMAT_NAMES.filter((name) => TEXT_FORMATS[name].syntax?.distinctive);

type Kind = "id" | "number" | "boolean" | "date" | "datetime" | "time" | "duration" | TextFormat;

/** The kinds in which a word such as `NA` can only stand for no value. */
const MEASURES: readonly Kind[] = ["number", "date", "datetime", "time", "duration"];

/** What the other columns and files have settled. */
export interface Surroundings {
  readonly decimal: DecimalMark;
  /** The application's. None where each row names its own. */
  readonly currency: string | undefined;
  /** A column that could be the title is never made a choice. */
  readonly mayBeChoice: boolean;
}

/** As a specification writes it. */
export interface DraftType {
  readonly type: string;
  readonly display?: NumberDisplay;
}

/** What one column's cells have in common. */
export class Profile {
  readonly numbers: NumberProfile;
  readonly #header: string;
  #filled = 0;
  #blanks = 0;
  #longest = 0;
  /** Such as `NA`, which is no reason for a column of numbers or dates to be text. */
  readonly #noValues = new Set<string>();
  #lastId = 0;
  #idsAscend = true;
  readonly #kinds = new Set<Kind>([
    "id",
    "number",
    "boolean",
    "date",
    "datetime",
    "time",
    "duration",
    "phone",
    ...FORMATS,
  ]);
  readonly #distinct = new Set<string>();

  constructor(header: string) {
    this.#header = header;
    this.numbers = new NumberProfile(header);
  }

  get isEmpty(): boolean {
    return this.#filled === 0;
  }

  get isAlwaysFilled(): boolean {
    return this.#filled > 0 && this.#blanks === 0;
  }

  get holdsIds(): boolean {
    return this.#kinds.has("id");
  }

  get holdsNumbers(): boolean {
    return this.#kinds.has("number") && this.#filled > 0;
  }

  /** Each row has an id of its own. */
  get isIdColumn(): boolean {
    return this.holdsIds && this.isAlwaysFilled && (this.#idsAscend || this.#distinct.size === this.#filled);
  }

  /** The one that all its amounts are in, where they say so. */
  get currency(): string | undefined {
    const { unit } = this.numbers;
    return this.#kinds.has("number") && unit !== undefined ? currencyOf(unit) : undefined;
  }

  /** Of a column that names each row's currency. */
  get currencyCodes(): string[] {
    const texts = [...this.#distinct];
    return texts.every((text) => currencyOf(text) === text) ? texts : [];
  }

  /** Whether it is known to have a value that the other column lacks. */
  strays(key: Profile): boolean {
    return key.#distinct.size < MOST_DISTINCT && [...this.#distinct].some((text) => !key.#distinct.has(text));
  }

  /** Whether each cell names one row of the other column, in which no two are alike in any letter case. */
  pointsInto(key: Profile): boolean {
    const isKey = key.isAlwaysFilled && new Set([...key.#distinct].map(fold)).size === key.#filled;
    const isKnown = this.#filled > 0 && this.#distinct.size < MOST_DISTINCT && this.#longest <= LONG_TEXT;
    return isKey && isKnown && [...this.#distinct].every((text) => key.#distinct.has(text));
  }

  see(cell: Cell | undefined): void {
    const text = cellText(cell);
    if (cell === undefined || text.trim() === "" || cell instanceof SheetError) {
      this.#blanks += 1;
      return;
    }
    this.#filled += 1;
    this.#longest = Math.max(this.#longest, /[\r\n]/.test(text) ? LIMITS.textCharacters : text.length);
    if (this.#distinct.size < MOST_DISTINCT && text.length <= LONG_TEXT) this.#distinct.add(text);
    const hasNoValue = meansNoValue(cell);
    if (hasNoValue && this.#noValues.size < 2) this.#noValues.add(text);
    for (const kind of this.#kinds) {
      if (hasNoValue ? !MEASURES.includes(kind) : !this.#fits(kind, cell, text)) this.#kinds.delete(kind);
    }
    this.#idsAscend &&= Number(text) > this.#lastId;
    this.#lastId = Number(text);
  }

  type(name: string, surroundings: Surroundings): DraftType {
    // Two ways to say that there is no value may mean two things, and a field has only one.
    const ways = this.#noValues.size + Math.min(this.#blanks, 1);
    const isMeasure = ways <= 1 && this.#distinct.size > this.#noValues.size && !CODE.test(name);
    const has = (kind: Kind): boolean => this.#kinds.has(kind) && (isMeasure || !MEASURES.includes(kind));
    if (this.#filled === 0) return { type: "text" };
    if (has("boolean") && this.#isBoolean(name)) return { type: "boolean" };
    if (has("number") && DAY.test(name) && this.#values().every((text) => COMPACT_DATE.test(text))) {
      return { type: "date" };
    }
    const number = has("number") ? this.#numberType(name, surroundings) : undefined;
    if (number) return number;
    const kind = (["date", "datetime", ...FORMATS] as const).find(has);
    if (kind !== undefined) return { type: kind };
    const isWritten = (sign: RegExp): boolean => this.#values().some((text) => sign.test(text));
    if (has("time") && (TIME_OF_DAY.test(name) || isWritten(/[ap]/i))) return { type: "time" };
    if (has("duration") && (HOURS.test(name) || isWritten(/^-?PT|min|hour|h ?\d/i))) return { type: "duration" };
    if (has("phone") && PHONE.test(name)) return { type: "phone" };
    return { type: (surroundings.mayBeChoice && !CODE.test(name) && this.#choiceType()) || this.textType };
  }

  /** The type that holds any of its cells as it is written. */
  get textType(): string {
    return this.#longest > LONG_TEXT ? "long text" : "text";
  }

  #values(): string[] {
    return [...this.#distinct].filter((text) => !this.#noValues.has(text));
  }

  #fits(kind: Kind, cell: Cell, text: string): boolean {
    switch (kind) {
      case "id":
        return isId(text);
      case "number":
        return !(cell instanceof SheetDate) && this.numbers.see(cell, text);
      case "boolean":
        return truthOf(text) !== undefined;
      case "date":
        return /^(?:[0:.]+(?:$|[Z+-]))/.test(timeIn(text) ?? "none");
      case "datetime":
        // A field keeps milliseconds.
        return timeIn(text) !== undefined && !/:\d\d[.,]\d{3}0*[1-9]/.test(text);
      case "time":
        return parseTime(text.trim()) !== undefined;
      case "duration":
        return parseElapsed(text) !== undefined;
      default:
        return text.length <= LIMITS.textCharacters && TEXT_FORMATS[kind].syntax?.parse(text) !== undefined;
    }
  }

  /** 1.1 and 1.10 are one number, but two versions or sections. */
  #holdsVersions(): boolean {
    return [...this.#distinct].some((text) => /^\d+[.,]\d$/.test(text) && this.#distinct.has(`${text}0`));
  }

  /** A boolean has two values: so one word for each, and a blank cell, which becomes `false`, counts as a word. */
  #isBoolean(name: string): boolean {
    const words = [...this.#distinct].map(fold);
    const [yes = [], no = []] = [true, false].map((truth) => words.filter((word) => truthOf(word) === truth));
    const areOne = ([first = "", ...others]: string[]) =>
      others.every((word) => word === first || word === first[0] || first === word[0]);
    if (words.some((word) => /^\d$/.test(word)) && !FLAG.test(name)) return false;
    // By itself, `F` may be a sex, `N` a direction and `NO` a country.
    const isPlain = words.length > 1 || ![...this.#distinct].some((text) => /^(?:[TFJNtfjn]|ON|SI|NO)$/.test(text));
    return isPlain && areOne(yes) && areOne(no) && (no.length === 0 || this.#blanks === 0);
  }

  /** Money is in the application's one currency, so amounts in another are plain numbers. */
  #numberType(name: string, { decimal, currency }: Surroundings): DraftType | undefined {
    const { unit, isPercent } = this.numbers;
    const size = this.numbers.size(decimal);
    if (size === undefined) return undefined;
    const { places, wholeDigits } = size;
    const type = places === 0 ? "integer" : `decimal(${places})`;
    if (isPercent || (unit === undefined && /[ (]%\)?$/.test(this.#header))) return { type, display: "percent" };

    const isPrice = PRICE.test(name) && ![NO_PRICE, LABEL, YEAR].some((other) => other.test(name));
    const isAmount = unit === undefined ? isPrice || (AMOUNT.test(name) && places === 2) : CURRENCY.test(unit);
    const isOwn = currency !== undefined && (unit === undefined || this.currency === currency);
    if (isAmount) return { type: isOwn && places <= currencyPlaces(currency) ? "money" : type };
    if (this.#holdsVersions()) return undefined;

    const values = this.#values();
    if (unit !== undefined || !values.every((text) => /^\d+$/.test(text))) return { type };
    const areAlike = values.every(({ length }) => length === wholeDigits);
    if (LABEL.test(name) ? wholeDigits > 9 : areAlike && wholeDigits >= ID_DIGITS) return undefined;
    const areYears = YEAR.test(name) ? wholeDigits <= 4 : values.every((text) => /^(?:19\d|20[0-5])\d$/.test(text));
    return { type, display: areYears || LABEL.test(name) ? "plain" : undefined };
  }

  #choiceType(): string | undefined {
    const choices = [...this.#distinct];
    const repeats =
      choices.length >= 2 && choices.length <= MOST_CHOICES && this.#filled >= ROWS_PER_CHOICE * choices.length;
    const areWords = choices.every((choice) => /^\p{L}(?:[\p{L}\p{N} &/-]{0,38}[\p{L}\p{N}])?$/u.test(choice));
    const differ = new Set(choices.map((choice) => choice.toLowerCase().replace(/[ -]/g, ""))).size === choices.length;
    if (!repeats || !areWords || !differ) return undefined;
    return `one of ${choices.map((choice) => (/^\p{Lu}[\p{L}\p{N}]*$/u.test(choice) ? choice : `"${choice}"`)).join(", ")}`;
  }
}

/** `00:00` for a date alone, and nothing for what is no date. */
function timeIn(text: string): string | undefined {
  // Digits alone are a number, and 1.2.10 is a version.
  if (/^(?:\d+|(?:\d\.\d\d?|\d\d\.\d)\.\d\d)$/.test(text)) return undefined;
  for (const reader of DATE_READERS) {
    const moment = unlessInvalid(() => reader.read(text, 0));
    if (moment) return moment.time ?? "00:00";
  }
  return undefined;
}
