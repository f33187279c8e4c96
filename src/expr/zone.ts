// The one source of time zone rules is the runtime's `Intl`. It answers only "what is the offset at this instant",
// and slowly, so each year is searched once for its transitions and then looked up.
//
// A database gets the same offsets from `zoneTransitions`:
//   1. An instant from `CYCLE_START` on becomes `CYCLE_START + (instant - CYCLE_START) % CYCLE_MS`. The calendar
//      repeats every 400 years, weekdays included, and by then every zone follows a yearly rule.
//   2. Its offset is that of the last transition at or before it, or `initialOffset` if there is none.
// `instantOfWallClock` needs nothing but three such look-ups.

export const MINUTE_MS = 60_000;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 86_400_000;

export const CYCLE_START = Date.UTC(2100, 0, 1);
export const CYCLE_MS = 146_097 * DAY_MS;

/** The first transition anywhere was in 1844. */
const TABLE_START = Date.UTC(1840, 0, 1);
const STRETCH_MS = 360 * DAY_MS;

/** No two transitions of a zone were ever under three days apart, and yearly rules keep them months apart. */
const probeStep = (instant: number): number => (instant < CYCLE_START ? 3 : 60) * DAY_MS;

/** From the instant `at` on, the wall clock is `offset` ahead of UTC. Both are whole seconds, in milliseconds. */
export interface Transition {
  readonly at: number;
  readonly offset: number;
}

export interface ZoneTable {
  readonly initialOffset: number;
  /** In order of time. */
  readonly transitions: readonly Transition[];
}

interface Zone {
  readonly format: Intl.DateTimeFormat;
  readonly stretches: Map<number, ZoneTable>;
}

const zones = new Map<string, Zone>();

export function isTimeZone(name: string): boolean {
  try {
    zoneNamed(name);
    return true;
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

/** Every transition before `CYCLE_START + CYCLE_MS`. */
export function zoneTransitions(zone: string): ZoneTable {
  if (zone === "UTC") return { initialOffset: 0, transitions: [] };
  const end = CYCLE_START + CYCLE_MS;
  const stretches = Array.from({ length: stretchIndex(end) + 1 }, (_, index) => stretchOf(zone, index));
  const transitions = stretches.flatMap((stretch) => stretch.transitions).filter(({ at }) => at < end);
  return { initialOffset: stretchOf(zone, 0).initialOffset, transitions };
}

/** How far the wall clock is ahead of UTC, in milliseconds. */
export function offsetAt(instant: number, zone: string): number {
  if (zone === "UTC") return 0;
  const inTable =
    instant < CYCLE_START ? Math.max(instant, TABLE_START) : CYCLE_START + ((instant - CYCLE_START) % CYCLE_MS);
  const { initialOffset, transitions } = stretchOf(zone, stretchIndex(inTable));
  return transitions.findLast(({ at }) => at <= inTable)?.offset ?? initialOffset;
}

/** The local date and time, as the instant at which a clock in UTC shows the same. */
export const wallClockOf = (instant: number, zone: string): number => instant + offsetAt(instant, zone);

/** The reverse of `wallClockOf`. A skipped time moves forward by the gap, and a repeated one takes the first. */
export function instantOfWallClock(wallClock: number, zone: string): number {
  const before = offsetAt(wallClock - DAY_MS, zone);
  if (offsetAt(wallClock - before, zone) === before) return wallClock - before;
  const after = offsetAt(wallClock + DAY_MS, zone);
  return wallClock - (offsetAt(wallClock - after, zone) === after ? after : before);
}

const stretchIndex = (instant: number): number => Math.floor((instant - TABLE_START) / STRETCH_MS);

function zoneNamed(timeZone: string): Zone {
  let zone = zones.get(timeZone);
  if (zone === undefined) {
    const format = new Intl.DateTimeFormat("en-US", { timeZone, year: "numeric", timeZoneName: "longOffset" });
    zone = { format, stretches: new Map() };
    zones.set(timeZone, zone);
  }
  return zone;
}

function stretchOf(name: string, index: number): ZoneTable {
  const { format, stretches } = zoneNamed(name);
  let stretch = stretches.get(index);
  if (stretch === undefined) {
    stretch = searchStretch(format, TABLE_START + index * STRETCH_MS);
    stretches.set(index, stretch);
  }
  return stretch;
}

function searchStretch(format: Intl.DateTimeFormat, start: number): ZoneTable {
  const step = probeStep(start);
  const initialOffset = askOffset(format, start);
  const transitions: Transition[] = [];
  for (let at = start + step; at <= start + STRETCH_MS; at += step) {
    const offset = askOffset(format, at);
    if (offset === (transitions.at(-1)?.offset ?? initialOffset)) continue;
    transitions.push({ at: firstSecondWith(format, offset, at - step, at), offset });
  }
  return { initialOffset, transitions };
}

function firstSecondWith(format: Intl.DateTimeFormat, offset: number, after: number, until: number): number {
  let [low, high] = [after / 1000, until / 1000];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (askOffset(format, middle * 1000) === offset) high = middle;
    else low = middle;
  }
  return high * 1000;
}

/** Reads `GMT+00:53:28`, `GMT-05:00` or plain `GMT`. */
function askOffset(format: Intl.DateTimeFormat, instant: number): number {
  const written = /GMT([+\u2212-])(\d+):(\d+)(?::(\d+))?/.exec(format.format(instant));
  if (written === null) return 0;
  const [, sign, hours, minutes, seconds = 0] = written;
  const size = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds) * 1000;
  return sign === "+" ? size : 0 - size;
}
