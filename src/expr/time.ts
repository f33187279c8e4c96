import { msg } from "../messages/message.ts";
import {
  addMonths,
  civilOf,
  dateOfDay,
  dayOfDate,
  FIRST_DAY,
  isDate,
  LAST_DAY,
  outsideCalendar,
  partsOfDate,
} from "./calendar.ts";
import { formatTime, twoDigits } from "./clock-text.ts";
import { type Duration, InvalidValue } from "./value.ts";
import { DAY_MS, HOUR_MS, instantOfWallClock, MINUTE_MS, wallClockOf } from "./zone.ts";

export { isDate } from "./calendar.ts";
export { isTimeZone, zoneTransitions } from "./zone.ts";

// Whatever gives a date or an instant throws `InvalidValue` outside the years 1 to 9999, which for an instant are UTC's.

/** The most days that `dates(a, b)` gives. */
export const MAX_DATES = 3660;

const dayOf = (milliseconds: number): number => Math.floor(milliseconds / DAY_MS);

const inCalendar = (milliseconds: number): boolean =>
  dayOf(milliseconds) >= FIRST_DAY && dayOf(milliseconds) <= LAST_DAY;

function checked(instant: number): number {
  if (!inCalendar(instant)) throw outsideCalendar();
  return instant;
}

export const dateOf = (instant: number, zone: string): string => dateOfDay(dayOf(wallClockOf(instant, zone)));

export const hasDateIn = (instant: number, zone: string): boolean => inCalendar(wallClockOf(instant, zone));

/** The local time, in minutes from midnight. */
export function minuteOfDay(instant: number, zone: string): number {
  const wallClock = wallClockOf(instant, zone);
  return Math.floor((wallClock - dayOf(wallClock) * DAY_MS) / MINUTE_MS);
}

export const instantAt = (date: string, minute: number, zone: string): number =>
  checked(instantOfWallClock(dayOfDate(date) * DAY_MS + minute * MINUTE_MS, zone));

/** Monday is 1, as the first day of the calendar was. */
export const weekdayOf = (date: string): number => ((dayOfDate(date) - FIRST_DAY) % 7) + 1;

/** The calendar's first week is cut short. */
export const startOfWeek = (date: string, firstWeekday: number): string =>
  dateOfDay(Math.max(FIRST_DAY, dayOfDate(date) - ((weekdayOf(date) - firstWeekday + 7) % 7)));

export function startOfQuarter(date: string): string {
  const { month } = partsOfDate(date);
  return `${date.slice(0, 5)}${twoDigits(month - ((month - 1) % 3))}-01`;
}

/** Of two wall clocks: the most months that can be added to the first, or taken from it, without passing the second. */
export function monthsBetween(from: number, to: number): number {
  const [start, end] = [civilOf(dayOf(from)), civilOf(dayOf(to))];
  const months = (end.year - start.year) * 12 + end.month - start.month;
  const reached = from + (addMonths(dayOf(from), months) - dayOf(from)) * DAY_MS;
  return Math.sign(reached - to) === Math.sign(months) ? months - Math.sign(months) : months;
}

/** By the duration's months and days. */
export const shiftDate = (date: string, { months, days }: Duration): string =>
  dateOfDay(addMonths(dayOfDate(date), months) + days);

export function shiftInstant(instant: number, { months, days, minutes }: Duration, zone: string): number {
  // Going through the wall clock for nothing would move the second 02:30 of a night to the first.
  if (months === 0 && days === 0) return checked(instant + minutes * MINUTE_MS);
  const wallClock = wallClockOf(instant, zone);
  const day = dayOf(wallClock);
  const shifted = wallClock + (addMonths(day, months) + days - day) * DAY_MS;
  return checked(instantOfWallClock(shifted, zone) + minutes * MINUTE_MS);
}

export const daysBetween = (from: string, to: string): number => dayOfDate(to) - dayOfDate(from);

export function datesBetween(first: string, last: string): string[] {
  const length = Math.max(0, daysBetween(first, last) + 1);
  if (length > MAX_DATES) throw new InvalidValue(msg("value.dates", { most: MAX_DATES }));
  const start = dayOfDate(first);
  return Array.from({ length }, (_, index) => dateOfDay(start + index));
}

/** `2027-03-01 09:30`, by the wall clock. */
export function formatLocal(instant: number, zone: string): string {
  return `${dateOf(instant, zone)} ${formatTime(minuteOfDay(instant, zone))}`;
}

let lastFormatted = { day: 0, date: "1970-01-01" };

/** RFC 3339 in UTC, with milliseconds. */
export function formatInstant(instant: number): string {
  // `toISOString` takes several times as long, and every record has two instants.
  if (!inCalendar(instant)) return new Date(instant).toISOString();
  const day = dayOf(instant);
  if (day !== lastFormatted.day) lastFormatted = { day, date: dateOfDay(day) };
  const time = instant - day * DAY_MS;
  const part = (unitMs: number): string => twoDigits(Math.floor(time / unitMs) % 60);
  return `${lastFormatted.date}T${part(HOUR_MS)}:${part(MINUTE_MS)}:${part(1000)}.${String(time % 1000).padStart(3, "0")}Z`;
}

const DATETIME = /^(.{10})[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?$/i;

/** RFC 3339, where the seconds are optional and no offset means the zone's. Digits beyond milliseconds are cut off. */
export function parseInstant(text: string, zone: string): number | undefined {
  const [, date = "", hour, minute, second = 0, fraction = "", offset] = DATETIME.exec(text) ?? [];
  if (!isDate(date)) return undefined;
  const time = Number(hour) * HOUR_MS + Number(minute) * MINUTE_MS + Number(second) * 1000;
  const wallClock = dayOfDate(date) * DAY_MS + time + Number(fraction.slice(0, 3).padEnd(3, "0"));
  const instant = offset === undefined ? instantOfWallClock(wallClock, zone) : wallClock - parseOffset(offset);
  return inCalendar(instant) && inCalendar(wallClockOf(instant, zone)) ? instant : undefined;
}

function parseOffset(offset: string): number {
  if (offset.toUpperCase() === "Z") return 0;
  const size = Number(offset.slice(1, 3)) * HOUR_MS + Number(offset.slice(4)) * MINUTE_MS;
  return offset.startsWith("-") ? -size : size;
}
