import { formatDecimal } from "../../expr/decimal.ts";
import { WHITESPACE } from "../../expr/text.ts";
import { scaleOf, type Type } from "../../expr/type.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../expr/zone.ts";
import { fieldBound, LARGEST } from "../bounds.ts";
import type { Computation, Operand, Shape } from "../dialect.ts";
import { joined, keyword, parameter, type Sql, sql } from "../fragment.ts";
import { arrayText } from "./values.ts";

export const boundText = (text: string): Sql => sql`${parameter(() => text)}::text`;

const numeral = (units: bigint, type: Type): Sql => keyword(formatDecimal(units, scaleOf(type)));

/** Text goes by code point, whatever the cluster's locale. */
export const ordered = ({ sql: value, type: { kind } }: Operand): Sql =>
  kind === "text" || kind === "choice" || kind === "file" ? sql`(${value} COLLATE "C")` : value;

/** `numeric` never overflows, so the limit of 38 digits takes a check wherever it can be passed. */
export const checked = (value: Sql, { type, bound }: Shape): Sql =>
  bound > LARGEST ? sql`nf_checked(${value}, ${numeral(LARGEST, type)})` : value;

export function compute(computation: Computation, args: readonly Operand[], result: Shape): Sql {
  const [first, second = first] = args;
  if (!first || !second) throw new Error(`${computation} needs an argument`);
  const [a, b] = [first.sql, second.sql];
  const rounded = (value: Sql, places: number): Sql =>
    checked(places > scaleOf(result.type) ? sql`round(${value}, ${scaleOf(result.type)})` : value, result);
  const mostPlaces = Math.max(scaleOf(first.type), scaleOf(second.type));

  switch (computation) {
    case "add":
      return rounded(sql`(${a}::numeric + ${b})`, mostPlaces);
    case "subtract":
      return rounded(sql`(${a}::numeric - ${b})`, mostPlaces);
    case "multiply":
      return rounded(sql`(${a}::numeric * ${b})`, scaleOf(first.type) + scaleOf(second.type));
    case "divide":
      return checked(sql`nf_divide(${a}, ${b}, ${numeral(1n, result.type)})`, result);
    case "mod":
      return rounded(sql`nf_mod(${a}, ${b})`, mostPlaces);
    case "negate":
      return sql`(- ${a})`;
    case "abs":
      return sql`abs(${a})`;
    case "floor":
    case "ceil":
      return checked(sql`${keyword(computation)}(${a}::numeric)`, result);
    case "rescale":
      return rounded(sql`${a}::numeric`, mostPlaces);
    case "fit":
      return sql`nf_fit(${a}, ${numeral(fieldBound(result.type), result.type)})`;

    case "least":
    case "greatest":
      return sql`${keyword(computation)}(${joined(args.map(ordered))})`;
    case "concat":
      return sql`nullif(array_to_string(ARRAY[${joined(args.map((one) => one.sql))}], ''), '')`;
    case "length":
      return sql`length(${a})`;
    case "lower":
    case "upper":
    case "fold":
      return sql`nf_${keyword(computation)}(${a})`;
    case "trim":
      return sql`nullif(btrim(${a}, ${boundText(WHITESPACE)}), '')`;
    case "contains":
      return sql`(strpos(${a}, ${b}) > 0)`;
    case "startsWith":
      return sql`starts_with(${a}, ${b})`;
    case "endsWith":
      return sql`starts_with(reverse(${a}), reverse(${b}))`;
    case "toText":
      return textOf(a, first.type);

    case "shift":
      return sql`nf_shift(${a}, ${b})`;
    case "scaleDuration":
      return sql`nf_scale_duration(${a}, ${b})`;
    case "addDurations":
      return sql`nf_add_durations(${a}, ${b})`;
    case "startOfDay":
      return sql`nf_start_of_day(${a})`;
    case "dateOf":
      return sql`nf_date_of(${a})`;
    case "year":
    case "month":
    case "day":
      return sql`extract(${keyword(computation)} FROM ${a})::bigint`;
    case "weekday":
      return sql`extract(isodow FROM ${a})::bigint`;
    case "startOfWeek":
      return sql`date_trunc('week', ${a}::timestamp)::date`;
    case "startOfMonth":
      return sql`date_trunc('month', ${a}::timestamp)::date`;
    case "startOfYear":
      return sql`date_trunc('year', ${a}::timestamp)::date`;
    case "hour":
      return sql`(nf_minute_of_day(${a}) / 60)`;
    case "daysBetween":
      return first.type.kind === "date"
        ? sql`(${b} - ${a})`
        : sql`((nf_wall_clock(${b}) - nf_wall_clock(${a})) / ${DAY_MS})`;
    case "hoursBetween":
      return sql`((nf_ms(${b}) - nf_ms(${a})) / ${HOUR_MS})`;
    case "minutesBetween":
      return sql`((nf_ms(${b}) - nf_ms(${a})) / ${MINUTE_MS})`;
    case "dates":
      return sql`nf_dates(${a}, ${b})`;
  }
}

function textOf(value: Sql, type: Type): Sql {
  switch (type.kind) {
    case "number":
      return sql`round(${value}::numeric, ${type.scale})::text`;
    case "datetime":
      return sql`nf_local_text(${value})`;
    case "duration":
      return sql`nf_duration_text(${value}, ${boundText(type.unit)})`;
    case "list": {
      const { item } = type;
      const order =
        item.kind === "choice" ? sql`array_position(${boundText(arrayText(item.options))}::text[], v)` : keyword("n");
      const shown = textOf(keyword("v"), item);
      return sql`(SELECT string_agg(${shown}, ', ' ORDER BY ${order}) FROM unnest(${value}) WITH ORDINALITY AS items (v, n))`;
    }
    default:
      return sql`${value}::text`;
  }
}
