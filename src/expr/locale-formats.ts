import { isPercentage, type NumberDisplay, type NumberType } from "./type.ts";

// Apart from `locale-text.ts`, because the interface needs only these, and that file brings the message catalogues along.

/** The constants that decide how values are written for people. */
export interface LocaleSettings {
  readonly locale: string;
  readonly timeZone: string;
  readonly currency: string;
  /** The tag of the words around the value, where it stands in text for people. */
  readonly language?: string;
  /** `locale` is a reader's, and not `LOCALE`. */
  readonly isForeign?: boolean;
  translateChoice?(label: string): string;
  yesOrNo?(truth: boolean): string;
}

/** Intl's formats are slow to make. Their settings come from specifications, so there are few. */
function cached<Options, Format>(
  Formatter: new (locale: string, options: Options) => Format,
): (locale: string, options: Options) => Format {
  const formats = new Map<string, Format>();
  return (locale, options) => {
    const key = locale + JSON.stringify(options);
    const format = formats.get(key) ?? new Formatter(locale, options);
    formats.set(key, format);
    return format;
  };
}

const numbers = cached<Intl.NumberFormatOptions, Intl.NumberFormat>(Intl.NumberFormat);
const moments = cached<Intl.DateTimeFormatOptions, Intl.DateTimeFormat>(Intl.DateTimeFormat);

/** Give it a decimal as a string, whose digits it reads exactly. */
export const numberFormat = (
  { locale, currency }: LocaleSettings,
  { scale, style }: NumberType,
  display?: NumberDisplay,
): Intl.NumberFormat =>
  numbers(locale, {
    ...(style === "money" && { style: "currency", currency }),
    // The style `percent` would multiply by a hundred.
    ...(isPercentage(display) && { style: "unit", unit: "percent" }),
    ...(display === "plain" && { useGrouping: false }),
    minimumFractionDigits: isPercentage(display) ? 0 : scale,
    maximumFractionDigits: scale,
  });

/** A day is parsed as midnight in UTC, so only UTC shows it as that same day. */
export const dateText = (
  { locale }: LocaleSettings,
  day: string,
  options: Intl.DateTimeFormatOptions = { dateStyle: "medium" },
): string => moments(locale, { ...options, timeZone: "UTC" }).format(Date.parse(day));

/** Without its zone, which a screen names once. */
export const instantText = ({ locale, timeZone }: LocaleSettings, instant: number): string =>
  moments(locale, { dateStyle: "medium", timeStyle: "short", timeZone }).format(instant);

export const timeText = ({ locale }: LocaleSettings, minute: number): string =>
  moments(locale, { timeStyle: "short", timeZone: "UTC" }).format(Date.UTC(1970, 0, 1, 0, minute));

export const zoneName = ({ locale, timeZone }: LocaleSettings, instant: number): string | undefined =>
  moments(locale, { timeZone, timeZoneName: "short" })
    .formatToParts(instant)
    .find(({ type }) => type === "timeZoneName")?.value;

export const unitText = (locale: string, count: number, unit: string): string =>
  numbers(locale, { style: "unit", unit, unitDisplay: "long" }).format(count);
