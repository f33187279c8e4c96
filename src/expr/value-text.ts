import { formatDecimal } from "./decimal.ts";
import { formatDuration } from "./duration.ts";
import { formatLocal } from "./time.ts";
import { itemType, type Type } from "./type.ts";
import { isList, type Value } from "./value.ts";

/** A value as it appears inside text. Empty gives `""`, and a record or file its id. */
export function valueText(type: Type, value: Value, zone: string): string {
  if (value === null) return "";
  if (isList(value)) {
    return inShownOrder(type, value)
      .map((item) => valueText(itemType(type), item, zone))
      .join(", ");
  }
  if (typeof value === "object") return formatDuration(value, type.kind === "duration" ? type.unit : "minutes");
  if (type.kind === "number" && typeof value === "bigint") return formatDecimal(value, type.scale);
  if (type.kind === "datetime" && typeof value === "number") return formatLocal(value, zone);
  return String(value);
}

/** A set of choices is shown in the order in which they were declared, and any other list as it is. */
export function inShownOrder(type: Type, items: readonly Value[]): readonly Value[] {
  const item = itemType(type);
  if (item.kind !== "choice") return items;
  return items.toSorted((left, right) => item.options.indexOf(String(left)) - item.options.indexOf(String(right)));
}
