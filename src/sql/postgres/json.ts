import { MAX_INTEGER } from "../../expr/decimal.ts";
import { fitsInt64 } from "../bounds.ts";
import type { JsonBuilder, Operand } from "../dialect.ts";
import { joined, keyword, type Sql, sql } from "../fragment.ts";

// A member is its JSON as text. `json_build_object` would pad it with spaces, and looks each type up anew for each row.

function unlessEmpty({ type, bound, sql: column }: Operand): Sql | undefined {
  const inQuotes = (text: Sql): Sql => sql`'"' || ${text} || '"'`;
  switch (type.kind) {
    case "text":
    case "choice":
      return sql`to_json(${column})::text`;
    case "record":
    case "boolean":
      return sql`${column}::text`;
    case "date":
      return inQuotes(sql`${column}::text`);
    case "datetime":
      return inQuotes(sql`to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`);
    case "number":
      if (type.style === "integer") return bound <= MAX_INTEGER ? sql`${column}::text` : undefined;
      return fitsInt64(bound) ? inQuotes(sql`${column}::text`) : undefined;
    default:
      return undefined;
  }
}

export const json: JsonBuilder = {
  member(column) {
    const text = unlessEmpty(column);
    return text && sql`coalesce(${text}, 'null')`;
  },
  // A field's name holds no quote.
  object(members) {
    const pieces = members.map(([name, value], index) => sql`'${keyword(`${index ? "," : "{"}"${name}":`)}', ${value}`);
    return sql`concat(${joined(pieces)}, '}')`;
  },
  joined: (column) => sql`string_agg(${column}, ',')`,
};
