import { listType, type Type } from "../expr/type.ts";
import { anyShape } from "./bounds.ts";
import type { Dialect } from "./dialect.ts";
import { keyword, render } from "./fragment.ts";

/** A condition for a statement that is written as text: the column is one of the items in that parameter. */
export function amongText(dialect: Dialect, item: Type, column: string, parameter: string): string {
  const items = anyShape(listType(item));
  const list = { ...items, sql: dialect.typed(keyword(parameter), items) };
  return render(dialect.among({ ...anyShape(item), sql: keyword(column) }, list)).text;
}
