import { MAX_INTEGER, powerOfTen } from "../../expr/decimal.ts";
import type { NumberType } from "../../expr/type.ts";
import { fitsInt64 } from "../bounds.ts";
import type { JsonBuilder, Operand } from "../dialect.ts";
import { joined, keyword, type Sql, sql } from "../fragment.ts";

function decimal({ scale }: NumberType, units: Sql): Sql {
  if (scale === 0) return sql`CAST(${units} AS TEXT)`;
  const one = powerOfTen(scale);
  const form = (sign: string, size: Sql): Sql =>
    sql`format('${keyword(sign)}%d.%0${scale}d', ${size} / ${one}, ${size} % ${one})`;
  return sql`CASE WHEN ${units} >= 0 THEN ${form("", units)} WHEN ${units} < 0 THEN ${form("-", sql`-${units}`)} END`;
}

function member({ type, bound, sql: column }: Operand): Sql | undefined {
  switch (type.kind) {
    case "text":
    case "choice":
    case "date":
    case "record":
      return column;
    case "boolean":
      return sql`json(CASE ${column} WHEN 0 THEN 'false' WHEN 1 THEN 'true' END)`;
    case "datetime":
      return sql`(replace(datetime(${column} / 1000.0, 'unixepoch', 'subsec'), ' ', 'T') || 'Z')`;
    case "number":
      if (type.style === "integer") return bound <= MAX_INTEGER ? column : undefined;
      return fitsInt64(bound) ? decimal(type, column) : undefined;
    default:
      return undefined;
  }
}

export const json: JsonBuilder = {
  member,
  // A field's name holds no quote.
  object: (members) => sql`json_object(${joined(members.map(([name, value]) => sql`'${keyword(name)}', ${value}`))})`,
  joined: (column) => sql`group_concat(${column})`,
};
