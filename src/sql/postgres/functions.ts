import { FIRST_DAY, LAST_DAY } from "../../expr/calendar.ts";
import { MAX_DIGITS } from "../../expr/decimal.ts";
import { LONGEST_DURATION } from "../../expr/duration.ts";
import {
  BUILT_TEXT_TOO_LONG,
  LIST_TOO_LONG,
  MAX_BUILT_TEXT,
  MAX_LIST,
  MAX_RANGE,
  RANGE_TOO_LONG,
} from "../../expr/sequences.ts";
import { simplifications, TRUNK_PREFIX, VOICING_MARKS } from "../../expr/simplified.ts";
import { caseTable, FINAL_SIGMA } from "../../expr/text.ts";
import { MAX_DATES } from "../../expr/time.ts";
import { CYCLE_MS, CYCLE_START, DAY_MS, HOUR_MS, MINUTE_MS, zoneTransitions } from "../../expr/zone.ts";
import { type Message, msg } from "../../messages/message.ts";
import { INT64 } from "../bounds.ts";
import { define, PURE, text } from "./definitions.ts";

// PostgreSQL's copy of `expr/primitives.ts`. Letter case and time zones come as tables from there, so nothing here
// depends on the cluster's locale or zone data. Instants and wall clocks are milliseconds since 1970, and days count
// from then too.

/** Each may be run again, as when the time zone changes. */
export function functionStatements(timeZone: string): string[] {
  caseFunctions ??= [caseFunction("lower"), caseFunction("upper"), caseFunction("fold"), simplifyingFunction()];
  return [FAIL, ...NUMBERS, ...caseFunctions, offsetFunction(timeZone), ...CALENDAR, ...DURATIONS, ...SEQUENCES];
}

const formula = (signature: string, expression: string): string => define(signature, `BEGIN RETURN ${expression}; END`);

/** The adapter turns this code into `InvalidValue`. Each `%` in the message stands for one of the values. */
const refuseIf = (condition: string, message: Message, ...values: string[]): string =>
  `IF ${condition} THEN RAISE EXCEPTION ${[text(JSON.stringify(message)), ...values]} USING ERRCODE = 'NF001'; END IF;`;

/** Takes a message as JSON. */
const FAIL = define(
  "nf_fail(reason text) RETURNS text",
  "BEGIN RAISE EXCEPTION '%', reason USING ERRCODE = 'NF001'; END",
);

const NUMBERS = [
  define(
    "nf_checked(x numeric, largest numeric) RETURNS numeric",
    `BEGIN ${refuseIf("abs(x) > largest", msg("value.digits", { most: MAX_DIGITS }))} RETURN x; END`,
  ),
  define(
    "nf_fit(x numeric, largest numeric) RETURNS numeric",
    `BEGIN
      ${refuseIf("abs(x) > largest", msg("value.fieldOverflow", { largest: "%" }), "largest")}
      RETURN x;
    END`,
  ),
  // `/` picks its own scale, and rounding that again would round twice.
  formula(
    "nf_divide(a numeric, b numeric, unit numeric) RETURNS numeric",
    "div(2 * abs(a) + abs(b) * unit, 2 * abs(nullif(b, 0)) * unit) * unit * sign(a) * sign(b)",
  ),
  formula("nf_mod(a numeric, b numeric) RETURNS numeric", "mod(mod(a, nullif(b, 0)) + b, nullif(b, 0))"),
  define("nf_narrow(x numeric) RETURNS bigint", `BEGIN RETURN greatest(-${INT64}, least(${INT64}, x)); END`, PURE),
];

let caseFunctions: string[] | undefined;

function caseFunction(mapping: "lower" | "upper" | "fold"): string {
  const table = text(JSON.stringify(Object.fromEntries(caseTable(mapping))));
  const sigmas = `IF strpos(t, 'Σ') > 0 THEN t := regexp_replace(t COLLATE "C", ${text(FINAL_SIGMA)}, 'ς', 'g'); END IF;`;
  return define(
    `nf_${mapping}(t text) RETURNS text`,
    `BEGIN
      IF octet_length(t) = length(t) THEN RETURN ${mapping === "upper" ? "upper" : "lower"}(t COLLATE "C"); END IF;
      ${mapping === "lower" ? sigmas : ""}
      RETURN array_to_string(ARRAY(SELECT coalesce(${table}::jsonb ->> c, c) FROM unnest(string_to_array(t, NULL)) AS c), '');
    END`,
    PURE,
  );
}

/** `simplified`, for text that is composed already. */
function simplifyingFunction(): string {
  const table = simplifications();
  const kana = Array.from({ length: 0x30ff - 0x3041 }, (_, offset) => String.fromCharCode(0x3041 + offset));
  const voiced = kana
    .flatMap((letter) => [...VOICING_MARKS].map((mark) => [letter + mark, (letter + mark).normalize("NFC")]))
    .filter(([apart, composed]) => apart !== composed);
  return define(
    "nf_simplified(t text) RETURNS text",
    `DECLARE pair text[];
    BEGIN
      t := lower(t COLLATE "C");
      IF octet_length(t) > length(t) AND t COLLATE "C" ~ ${text(`[${[...table.keys()].join("")}]`)} THEN
        t := array_to_string(ARRAY(
          SELECT coalesce(${text(JSON.stringify(Object.fromEntries(table)))}::jsonb ->> c, c)
          FROM unnest(string_to_array(t, NULL)) AS c), '');
      END IF;
      IF ${[...VOICING_MARKS].map((mark) => `strpos(t, ${text(mark)}) > 0`).join(" OR ")} THEN
        FOREACH pair SLICE 1 IN ARRAY ${text(`{${voiced.map((pair) => `{${pair}}`)}}`)}::text[] LOOP
          t := replace(t, pair[1], pair[2]);
        END LOOP;
      END IF;
      RETURN replace(t, ${text(TRUNK_PREFIX)}, ' ');
    END`,
    PURE,
  );
}

function offsetFunction(timeZone: string): string {
  const { initialOffset, transitions } = zoneTransitions(timeZone);
  const moments = transitions.map(({ at }) => at);
  const offsets = [initialOffset, ...transitions.map(({ offset }) => offset)];
  const inTable = `CASE WHEN ms < ${CYCLE_START} THEN ms ELSE ${CYCLE_START} + (ms - ${CYCLE_START}) % ${CYCLE_MS} END`;
  return formula(
    "nf_offset(ms bigint) RETURNS bigint",
    `('{${offsets}}'::bigint[])[width_bucket(${inTable}, '{${moments}}'::bigint[]) + 1]`,
  );
}

const EPOCH = "date '1970-01-01'";
const OUTSIDE_CALENDAR = msg("value.calendar");

/** Adding these first makes a division round down before 1970 too. */
const SPARE_DAYS = 100_000_000;

const CALENDAR = [
  formula("nf_ms(t timestamptz) RETURNS bigint", "extract(epoch FROM t) * 1000"),
  formula("nf_day(ms bigint) RETURNS bigint", `(ms + ${SPARE_DAYS * DAY_MS}) / ${DAY_MS} - ${SPARE_DAYS}`),
  formula("nf_wall_clock(t timestamptz) RETURNS bigint", "nf_ms(t) + nf_offset(nf_ms(t))"),
  formula(
    "nf_minute_of_day(t timestamptz) RETURNS bigint",
    `(nf_wall_clock(t) + ${SPARE_DAYS * DAY_MS}) % ${DAY_MS} / ${MINUTE_MS}`,
  ),
  define(
    "nf_date(n bigint) RETURNS date",
    `BEGIN ${refuseIf(`n NOT BETWEEN ${FIRST_DAY} AND ${LAST_DAY}`, OUTSIDE_CALENDAR)} RETURN ${EPOCH} + n::int; END`,
  ),
  define(
    "nf_instant(ms bigint) RETURNS timestamptz",
    `BEGIN
      ${refuseIf(`nf_day(ms) NOT BETWEEN ${FIRST_DAY} AND ${LAST_DAY}`, OUTSIDE_CALENDAR)}
      RETURN timestamptz 'epoch' + make_interval(hours => (ms / ${HOUR_MS})::int, secs => ms % ${HOUR_MS} / 1000.0);
    END`,
  ),
  define(
    "nf_of_wall_clock(wall bigint) RETURNS bigint",
    `DECLARE earlier bigint := nf_offset(wall - ${DAY_MS}); later bigint;
    BEGIN
      IF nf_offset(wall - earlier) = earlier THEN RETURN wall - earlier; END IF;
      later := nf_offset(wall + ${DAY_MS});
      RETURN wall - CASE WHEN nf_offset(wall - later) = later THEN later ELSE earlier END;
    END`,
  ),
  formula("nf_date_of(t timestamptz) RETURNS date", "nf_date(nf_day(nf_wall_clock(t)))"),
  formula(
    "nf_start_of_day(d date) RETURNS timestamptz",
    `nf_instant(nf_of_wall_clock((d - ${EPOCH})::bigint * ${DAY_MS}))`,
  ),
  formula(
    "nf_instant_at(d date, minutes bigint) RETURNS timestamptz",
    `nf_instant(nf_of_wall_clock((d - ${EPOCH})::bigint * ${DAY_MS} + minutes * ${MINUTE_MS}))`,
  ),
  formula(
    "nf_local_text(t timestamptz) RETURNS text",
    "nf_date_of(t) || ' ' || to_char(make_interval(mins => nf_minute_of_day(t)::int), 'HH24:MI')",
  ),
  formula(
    "nf_start_of_week(d date, first_day numeric) RETURNS date",
    `greatest(${EPOCH} + ${FIRST_DAY}, d - ((extract(isodow FROM d) - first_day + 7) % 7)::int)`,
  ),
  // A wall clock can lie in 1 BC, which PostgreSQL counts as the year -1.
  formula("nf_month_number(t timestamp) RETURNS int", "greatest(extract(year FROM t), 0) * 12 + extract(month FROM t)"),
  define(
    "nf_whole_months(a timestamp, b timestamp) RETURNS bigint",
    `DECLARE n int := nf_month_number(b) - nf_month_number(a); reached timestamp := a + make_interval(months => n);
    BEGIN RETURN n - (n > 0 AND reached > b)::int + (n < 0 AND reached < b)::int; END`,
  ),
  formula(
    "nf_local(t timestamptz) RETURNS timestamp",
    "(t AT TIME ZONE 'UTC') + nf_offset(nf_ms(t)) * interval '1 ms'",
  ),
  formula("nf_months_between(a date, b date) RETURNS bigint", "nf_whole_months(a, b)"),
  formula(
    "nf_months_between(a timestamptz, b timestamptz) RETURNS bigint",
    "nf_whole_months(nf_local(a), nf_local(b))",
  ),
  define(
    "nf_dates(a date, b date) RETURNS date[]",
    `BEGIN
      ${refuseIf(`b - a >= ${MAX_DATES}`, msg("value.dates", { most: MAX_DATES }))}
      RETURN ARRAY(SELECT a + n FROM generate_series(0, b - a) AS n);
    END`,
  ),
];

const SEQUENCES = [
  define(
    "nf_range(a numeric, b numeric) RETURNS numeric[]",
    `BEGIN ${refuseIf(`b - a >= ${MAX_RANGE}`, RANGE_TOO_LONG)} RETURN ARRAY(SELECT generate_series(a, b)); END`,
  ),
  define(
    "nf_list_fits(items numeric, characters numeric) RETURNS boolean",
    `BEGIN
      ${refuseIf(`items > ${MAX_LIST.items} OR characters > ${MAX_LIST.characters}`, LIST_TOO_LONG)}
      RETURN true;
    END`,
  ),
  formula(
    "nf_distinct(list anyarray) RETURNS anyarray",
    "ARRAY(SELECT v FROM unnest(list) WITH ORDINALITY AS items (v, n) GROUP BY v ORDER BY min(n))",
  ),
  define(
    "nf_join(texts text[], separator text) RETURNS text",
    `DECLARE size bigint := length(array_to_string(texts, '')) + (cardinality(texts) - 1)::bigint * length(separator);
    BEGIN
      ${refuseIf(`size > ${MAX_BUILT_TEXT}`, BUILT_TEXT_TOO_LONG)}
      RETURN nullif(array_to_string(texts, separator), '');
    END`,
  ),
  define(
    "nf_replace(t text, a text, b text) RETURNS text",
    `DECLARE growth bigint := (length(t) - length(replace(t, a, '')))::bigint / nullif(length(a), 0) * (length(b) - length(a));
    BEGIN
      ${refuseIf(`growth > 0 AND length(t) + growth > ${MAX_BUILT_TEXT}`, BUILT_TEXT_TOO_LONG)}
      RETURN nullif(replace(t, a, b), '');
    END`,
  ),
  define(
    "nf_substring(t text, start numeric, size numeric) RETURNS text",
    `DECLARE a int := greatest(1, least(start, length(t) + 1)); b int := greatest(a, least(start + size, length(t) + 1));
    BEGIN RETURN nullif(substr(t, a, b - a), ''); END`,
    PURE,
  ),
];

const partsOf = (duration: string): string => `string_to_array(${duration}, ',')::bigint[]`;

/** The calendar repeats after this many months. Whole cycles are added as days, which cannot leave PostgreSQL's range. */
const CYCLE_MONTHS = 400 * 12;

const DURATIONS = [
  formula(
    "nf_shift_day(n bigint, parts bigint[]) RETURNS bigint",
    `(${EPOCH} + n::int + make_interval(months => (parts[1] % ${CYCLE_MONTHS})::int))::date - ${EPOCH}
      + parts[1] / ${CYCLE_MONTHS} * ${CYCLE_MS / DAY_MS} + parts[2]`,
  ),
  formula(
    "nf_shift(d date, duration text) RETURNS date",
    `nf_date(nf_shift_day(d - ${EPOCH}, ${partsOf("duration")}))`,
  ),
  define(
    "nf_shift(t timestamptz, duration text) RETURNS timestamptz",
    `DECLARE parts bigint[] := ${partsOf("duration")}; wall bigint;
    BEGIN
      IF parts[1] = 0 AND parts[2] = 0 THEN RETURN nf_instant(nf_ms(t) + parts[3] * ${MINUTE_MS}); END IF;
      wall := nf_wall_clock(t);
      wall := wall + (nf_shift_day(nf_day(wall), parts) - nf_day(wall)) * ${DAY_MS};
      RETURN nf_instant(nf_of_wall_clock(wall) + parts[3] * ${MINUTE_MS});
    END`,
  ),
  define(
    "nf_duration(months numeric, days numeric, minutes numeric) RETURNS text",
    `BEGIN
      ${refuseIf(
        Object.entries(LONGEST_DURATION)
          .map(([part, longest]) => `abs(${part}) > ${longest}`)
          .join(" OR "),
        msg("value.duration"),
      )}
      RETURN concat_ws(',', months::bigint, days::bigint, minutes::bigint);
    END`,
  ),
  define(
    "nf_scale_duration(duration text, factor numeric) RETURNS text",
    `DECLARE p bigint[] := ${partsOf("duration")};
    BEGIN RETURN nf_duration(p[1] * factor, p[2] * factor, p[3] * factor); END`,
  ),
  define(
    "nf_add_durations(a text, b text) RETURNS text",
    `DECLARE p bigint[] := ${partsOf("a")}; q bigint[] := ${partsOf("b")};
    BEGIN RETURN nf_duration(p[1] + q[1], p[2] + q[2], p[3] + q[3]); END`,
  ),
  define(
    "nf_from_minutes(n numeric) RETURNS bigint",
    `BEGIN ${refuseIf(`abs(n) > ${LONGEST_DURATION.minutes}`, msg("value.duration"))} RETURN n; END`,
  ),
  formula(
    "nf_elapsed_text(n bigint) RETURNS text",
    "CASE WHEN n < 0 THEN '-' ELSE '' END || abs(n) / 60 || ':' || lpad((abs(n) % 60)::text, 2, '0')",
  ),
  formula(
    "nf_counted(amount bigint, unit text) RETURNS text",
    "amount || ' ' || CASE WHEN abs(amount) = 1 THEN left(unit, -1) ELSE unit END",
  ),
  define(
    "nf_duration_text(duration text, unit text) RETURNS text",
    `DECLARE p bigint[] := ${partsOf("duration")};
    BEGIN
      RETURN coalesce(nullif(concat_ws(' ',
        CASE unit WHEN 'years' THEN nf_counted(nullif(p[1], 0) / 12, unit) ELSE nf_counted(nullif(p[1], 0), 'months') END,
        CASE unit WHEN 'weeks' THEN nf_counted(nullif(p[2], 0) / 7, unit) ELSE nf_counted(nullif(p[2], 0), 'days') END,
        CASE unit WHEN 'hours' THEN nf_counted(nullif(p[3], 0) / 60, unit) ELSE nf_counted(nullif(p[3], 0), 'minutes') END
      ), ''), nf_counted(0, unit));
    END`,
  ),
];
