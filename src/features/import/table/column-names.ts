import { skeletonOf } from "../../../expr/cell-words.ts";
import { shownText } from "../formats/grid.ts";

// Options name a column by its header, or by its position where that is blank or repeated: `#3`, `Amount #4`.

/** From 0. */
export function positionIn(name: string): number | undefined {
  const [, digits] = /(?:^|\s)#([1-9]\d{0,3})$/.exec(name) ?? [];
  return digits === undefined ? undefined : Number(digits) - 1;
}

/** The name by which messages, and then options, mean this column and no other. */
export function columnName(headers: readonly string[], index: number): string {
  const shown = shownText(headers[index]).trim();
  return columnNamed(headers, shown) === index ? shown : `${shown} #${index + 1}`.trim();
}

/** A header may be spelt loosely, in any letter case and without its signs. */
export function columnNamed(headers: readonly string[], name: string): number | undefined {
  if (name !== "" && headers.includes(name)) return headers.indexOf(name);
  const skeleton = skeletonOf(name);
  const index = positionIn(name) ?? headers.findIndex((header) => skeleton !== "" && skeletonOf(header) === skeleton);
  return index >= 0 && index < headers.length ? index : undefined;
}
