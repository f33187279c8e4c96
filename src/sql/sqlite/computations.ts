import { powerOfTen } from "../../expr/decimal.ts";
import { scaleOf } from "../../expr/type.ts";
import { boundAt, fitsInt64 } from "../bounds.ts";
import type { Computation, Operand, Shape } from "../dialect.ts";
import { joined, parameter, type Sql, sql } from "../fragment.ts";
import type { Signature } from "./functions.ts";

/** SQLite's own operators where they are sure to be exact, and otherwise the evaluator's code as a function. */
export function compute(computation: Computation, args: readonly Operand[], result: Shape, timeZone: string): Sql {
  const native =
    result.type.kind === "number" ? nativeNumber(computation, args, result) : nativeText(computation, args);
  if (native !== undefined) return native;
  const signature: Signature = {
    primitive: computation,
    argTypes: args.map(({ type }) => type),
    type: result.type,
    timeZone,
    wide: computation !== "fit" && !fitsInt64(result.bound),
  };
  const text = JSON.stringify(signature);
  return sql`nf_apply(${joined([parameter(() => text), ...args.map((argument) => argument.sql)])})`;
}

/** Whether the number is a 64-bit integer, and still is one with this many places. */
export const staysNarrow = (number: Shape, scale: number): boolean =>
  scale >= scaleOf(number.type) &&
  fitsInt64(powerOfTen(scale - scaleOf(number.type))) &&
  fitsInt64(boundAt(number, scale));

export function scaledUp(number: Operand, scale: number): Sql {
  const places = scale - scaleOf(number.type);
  return places === 0 ? number.sql : sql`(${number.sql} * ${powerOfTen(places)})`;
}

function nativeNumber(computation: Computation, args: readonly Operand[], result: Shape): Sql | undefined {
  const [left, right = left] = args;
  const scale = scaleOf(result.type);
  // SQLite turns an overflow into a float without a word.
  if (!left || !right || !fitsInt64(result.bound) || !args.every((one) => staysNarrow(one, scale))) return undefined;
  switch (computation) {
    case "add":
      return sql`(${scaledUp(left, scale)} + ${scaledUp(right, scale)})`;
    case "subtract":
      return sql`(${scaledUp(left, scale)} - ${scaledUp(right, scale)})`;
    case "multiply":
      return scaleOf(left.type) + scaleOf(right.type) === scale ? sql`(${left.sql} * ${right.sql})` : undefined;
    case "negate":
      return sql`(- ${left.sql})`;
    case "abs":
      return sql`abs(${left.sql})`;
    case "rescale":
      return scaledUp(left, scale);
    case "length":
      return sql`length(${left.sql})`;
    case "year":
      return sql`CAST(substr(${left.sql}, 1, 4) AS INTEGER)`;
    case "month":
      return sql`CAST(substr(${left.sql}, 6, 2) AS INTEGER)`;
    case "day":
      return sql`CAST(substr(${left.sql}, 9, 2) AS INTEGER)`;
    default:
      return undefined;
  }
}

function nativeText(computation: Computation, args: readonly Operand[]): Sql | undefined {
  const [left, right = left] = args;
  if (!left || !right) return undefined;
  switch (computation) {
    case "fold":
      return sql`nf_fold(${left.sql})`;
    case "contains":
      return sql`(instr(${left.sql}, ${right.sql}) > 0)`;
    case "startsWith":
      return sql`(instr(${left.sql}, ${right.sql}) = 1)`;
    case "concat":
      return sql`nullif(concat(${joined(args.map((one) => one.sql))}), '')`;
    case "toText":
      return left.type.kind === "choice" || left.type.kind === "date" ? left.sql : undefined;
    case "startOfMonth":
      return sql`(substr(${left.sql}, 1, 8) || '01')`;
    case "startOfYear":
      return sql`(substr(${left.sql}, 1, 5) || '01-01')`;
    default:
      return undefined;
  }
}
