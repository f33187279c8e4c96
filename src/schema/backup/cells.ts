import type { SqlValue } from "../../engine/context/ports.ts";
import { MAX_INTEGER, magnitude } from "../../expr/decimal.ts";
import type { Json } from "../../expr/json.ts";
import type { Type } from "../../expr/type.ts";
import { InvalidValue, type Value } from "../../expr/value.ts";
import { valueFromJson } from "../../expr/value-types.ts";
import type { SystemTable } from "../../sql/system-table.ts";
import { BATCH } from "../setup/shaped-table.ts";
import { damaged } from "./archive.ts";

type ColumnKind = SystemTable["columns"][string];

export function valueFromCell(type: Type, cell: Json): Value {
  try {
    return valueFromJson(type, cell);
  } catch (error) {
    throw error instanceof InvalidValue ? damaged() : error;
  }
}

export function systemCell(value: SqlValue): Json {
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (typeof value !== "bigint") return value;
  return magnitude(value) <= MAX_INTEGER ? Number(value) : String(value);
}

export function systemValue(kind: ColumnKind, cell: Json): SqlValue {
  if (cell === null) return null;
  if (kind === "bytes") return Buffer.from(String(cell), "base64");
  if (kind === "text" || kind === "text?") return String(cell);
  return typeof cell === "number" && Number.isSafeInteger(cell) ? cell : BigInt(String(cell));
}

export const serialColumn = ({ columns }: SystemTable): string | undefined =>
  Object.keys(columns).find((name) => columns[name] === "serial");

/** How many of its rows to hold at once. A piece of an upload takes a megabyte. */
export const batchSize = ({ columns }: SystemTable): number => (Object.values(columns).includes("bytes") ? 4 : BATCH);
