import { useMemo } from "react";
import { parseElapsed } from "../../../expr/clock-text.ts";
import type { Json } from "../../../expr/json.ts";
import { itemType } from "../../../expr/type.ts";
import type { EntityView, Period } from "../../../protocol/app.ts";
import { withEveryPeriod } from "../../../protocol/every-period.ts";
import { type FigureShows, groupKeysOf, totalsParameters } from "../../../protocol/figures.ts";
import { lastDayOf, periodStart } from "../../../protocol/periods.ts";
import type { Total } from "../../../protocol/wire.ts";
import { useIsPublic } from "../../data/app-context.ts";
import { betweenDays, type Filter } from "../../data/filters.ts";
import { listPath } from "../../data/paths.ts";
import type { PlacedPanel } from "../../data/placed-panel.ts";
import type { TotalsQuery } from "../../data/records.ts";
import { averageOf } from "../../fields/format/formats.ts";
import { isCalendarDay } from "../../fields/format/wall-clock.ts";
import { type Column, columnAt } from "../../fields/values/column.ts";
import { type Display, useDisplay } from "../../fields/values/display.ts";
import { type Tone, toneOfValue } from "../../kit/tone.ts";
import { useWords, type Words } from "../../words/use-words.ts";

export interface Figure {
  readonly display: Display;
  readonly words: Words["figure"];
  readonly entity: EntityView;
  readonly panel: PlacedPanel;
  readonly shows: FigureShows;
  /** What is added up. Absent for a count. */
  readonly measured?: Column;
  /** One for a chart, and two for a pivot. */
  readonly axes: readonly Axis[];
  /** The public have no plain lists to be led to. */
  readonly opensLists: boolean;
}

/** What the records are grouped by. */
export interface Axis {
  readonly by: Column;
  readonly period?: Period;
}

/** An entry of a legend. */
export interface Series {
  /** Its place there, which gives it a colour if it has no `tone`. */
  readonly series: number;
  readonly label: string;
  readonly tone?: Tone;
}

/** A piece of a stacked bar. */
export interface Part extends Series {
  readonly size: number;
}

/** One bar of a chart. */
export interface Bar {
  readonly key: string;
  readonly label: string;
  /** Only for the bar's length. It is 0 where the value is no number. */
  readonly size: number;
  /** The exact value. */
  readonly text: string;
  /** Of the list of its records. */
  readonly path: string | undefined;
  readonly tone?: Tone;
  readonly parts?: readonly Part[];
}

export function useFigure(entity: EntityView, panel: PlacedPanel, shows: FigureShows): Figure {
  const [display, words, isPublic] = [useDisplay(), useWords().figure, useIsPublic()];
  return useMemo(() => {
    const measured = shows.field ? columnAt(display.app, entity, shows.field) : undefined;
    const axes = groupKeysOf(shows).flatMap(({ by: path, period }) => {
      const by = columnAt(display.app, entity, path);
      return by ? { by, period } : [];
    });
    return { display, words, entity, panel, shows, measured, axes, opensLists: !isPublic };
  }, [display, words, entity, panel, shows, isPublic]);
}

export const totalsQuery = ({ panel, shows }: Figure): TotalsQuery => ({
  panel: panel.scope,
  ...totalsParameters(shows),
});

export const emptyTitle = ({ panel, display, words }: Figure): string =>
  panel.filters.length > 0 ? display.words.common.noMatches : words.nothing;

/** A page that is narrowed to a quarter shows all three of its months. */
export function alongWholeAxis(
  { panel, display }: Figure,
  { by, period }: Axis,
  totals: readonly Total[],
): readonly Total[] {
  if (period === undefined) return totals;
  const bounds = panel.filters
    .filter(({ path, operator }) => path === by.path && (operator === "from" || operator === "until"))
    .flatMap(({ values }) => values.map((value) => value.slice(0, 10)).filter(isCalendarDay))
    .map((day) => periodStart(day, period, display.app.weekStarts));
  return withEveryPeriod(totals, period, bounds);
}

/** A count or a sum of nothing is 0. An average or an extreme of nothing has no value. */
export function valueText({ display, shows, measured }: Figure, value: Json): string {
  if (measured === undefined) return display.formats.count(Number(value));
  const amount = value ?? (shows.aggregate === "sum" ? 0 : null);
  if (amount === null) return "–";
  const type = itemType(measured.field.type);
  if (type.kind !== "number") return display.itemText(measured.field, amount);
  return display.formats.number(
    String(amount),
    shows.aggregate === "avg" ? averageOf(type) : type,
    measured.field.display,
  );
}

/** A duration is measured in hours. */
export function sizeOf({ measured }: Figure, value: Json): number {
  const kind = measured ? itemType(measured.field.type).kind : "number";
  if (kind === "elapsed") return (parseElapsed(String(value)) ?? 0) / 60;
  return kind === "number" ? Number(value) : 0;
}

/** The list of the figure's records that have these keys. */
export function pathTo(figure: Figure, ...keys: readonly (readonly [Axis, Json])[]): string | undefined {
  const filters = keys.flatMap(([axis, key]) => filtersFor(axis, key));
  return figure.opensLists ? listPath(figure.entity, { within: figure.panel, filters }) : undefined;
}

function filtersFor({ by: { path }, period }: Axis, key: Json): Filter[] {
  if (key === null) return [{ path, operator: "empty", values: [] }];
  if (period === undefined) return [{ path, operator: "is", values: [String(key)] }];
  return betweenDays(path, String(key), lastDayOf(String(key), period));
}

export const barOf = (figure: Figure, axis: Axis, total: Total): Bar => ({
  key: JSON.stringify(total.key),
  label: keyLabel(figure, axis, total),
  size: sizeOf(figure, total.value),
  text: valueText(figure, total.value),
  path: pathTo(figure, [axis, total.key]),
  tone: toneOfKey(axis, total.key),
});

export const toneOfKey = ({ by }: Axis, key: Json): Tone | undefined =>
  toneOfValue(by.owner, by.field, String(key ?? ""));

/** Names come with the largest first. Choices, numbers and dates keep their own order. Empties come last. */
export function inChartOrder(figure: Figure, { by }: Axis, totals: readonly Total[]): Total[] {
  const { kind } = itemType(by.field.type);
  const keyed = totals.filter(({ key }) => key !== null);
  if (kind === "record" || kind === "text")
    keyed.sort((left, right) => sizeOf(figure, right.value) - sizeOf(figure, left.value));
  return [...keyed, ...totals.filter(({ key }) => key === null)];
}

export function keyLabel(figure: Figure, { by: { field }, period }: Axis, { key, title }: Total): string {
  const { display } = figure;
  if (key === null) return display.words.common.notSet;
  if (period !== undefined) return periodLabel(figure, period, String(key), "full");
  if (itemType(field.type).kind === "datetime") return instantLabel(display, String(key));
  return display.itemText(field, key, {
    _titles: { [field.name]: title === undefined ? {} : { [String(key)]: title } },
  });
}

const DAY_AND_MONTH = { month: "short", day: "numeric" } as const;

const PERIOD_NAMES = {
  full: { day: { dateStyle: "medium" }, week: { dateStyle: "medium" }, month: { month: "long", year: "numeric" } },
  heading: {
    day: { weekday: "short", ...DAY_AND_MONTH },
    week: DAY_AND_MONTH,
    month: { month: "short", year: "numeric" },
  },
  tick: { day: DAY_AND_MONTH, week: DAY_AND_MONTH, month: { month: "short" } },
} as const satisfies Record<string, Partial<Record<Period, Intl.DateTimeFormatOptions>>>;

export function periodLabel(
  { display: { formats }, words }: Pick<Figure, "display" | "words">,
  period: Period,
  firstDay: string,
  length: keyof typeof PERIOD_NAMES,
): string {
  const year = (): string => formats.date(firstDay, { year: "numeric" });
  if (period === "year") return year();
  if (period === "quarter") return words.quarter({ number: Math.ceil(Number(firstDay.slice(5, 7)) / 3), year: year() });
  const name = formats.date(firstDay, PERIOD_NAMES[length][period]);
  return period === "week" && length !== "tick" ? words.weekOf({ day: name }) : name;
}

/** With its seconds, where it has any, since several bars may fall into one minute. */
function instantLabel({ app: { locale, timeZone }, formats }: Display, instant: string): string {
  if (instant.endsWith(":00.000Z")) return formats.datetime(instant);
  return new Date(instant).toLocaleString(locale, { dateStyle: "medium", timeStyle: "medium", timeZone });
}
