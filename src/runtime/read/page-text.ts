import { storageOf } from "../../model/storage.ts";
import { readOwnField } from "../../sql/emit/fields.ts";
import { isFieldVisible } from "../../sql/emit/visibility.ts";
import { FALSE, type Sql, sql, TRUE } from "../../sql/fragment.ts";
import type { Records } from "./criteria.ts";
import type { Cells } from "./projection.ts";
import type { Outline } from "./selection.ts";

// Fetching a page cell by cell and writing its JSON takes three times as long as having the database write it. The
// database can where each field is a plain column that the caller may read on all of the page's records, or on none.

/** Both databases limit a function's arguments. */
const MOST_FIELDS = 48;

/** Inside a string the quotes would be escaped, and these records hold no others, so only a record starts so. */
const RECORD_START = '{"id":';

/** Selects the records' JSON, joined by commas, and their number. Nothing if the database cannot write it. */
export function selectPageText({ frame, row, scope }: Records, outline: Outline, ending: Sql): Sql | undefined {
  const { dialect, model } = scope.statement;
  if (outline.titles || outline.expanded.size > 0 || outline.fields.length > MOST_FIELDS) return undefined;
  const members: [string, Sql][] = [["id", row.id]];
  for (const field of outline.fields) {
    const visible = isFieldVisible(scope, row, field);
    if (visible === FALSE) continue;
    if (visible !== TRUE || storageOf(model, field) !== "column") return undefined;
    const member = dialect.json.member(readOwnField(scope, row, field));
    if (member === undefined) return undefined;
    members.push([field.name, member]);
  }
  const page = frame.select([sql`${dialect.json.object(members)} AS record`], ending);
  return sql`SELECT ${dialect.json.joined(sql`record`)}, count(*) FROM (${page}) AS page`;
}

/** Keeps `limit` records, of at most one more. `lastId` is set if there was one more. */
export function readPageText([joined, count]: Cells, limit: number): { items: string; lastId?: number } {
  const all = String(joined ?? "");
  if (Number(count) <= limit) return { items: all };
  const items = all.slice(0, all.lastIndexOf(RECORD_START) - 1);
  return { items, lastId: Number.parseInt(items.slice(items.lastIndexOf(RECORD_START) + RECORD_START.length), 10) };
}
