import { CURRENCY } from "../cells/currencies.ts";
import { cellText, type Row } from "../formats/grid.ts";
import { columnShapes, filled, labelsIn, shapeOf } from "./shapes.ts";

// A line such as `Currency,EUR` says something about the whole table, and may stand at either end of it.

const CURRENCY_LABELS = "currency|währung|devise|moneda|moeda|valuta|amounts in";

const LABELS = [
  CURRENCY_LABELS,
  "units?|einheit|unité|unidad",
  "time ?zone|zeitzone|period|zeitraum|période|per[ií]odo|as (?:of|at)|(?:fiscal |base )?year",
  "(?:report|export|statement) date|date|datum|fecha|(?:created|prepared|updated)(?: on| at| by)?|erstellt(?: am| von)?",
  "account(?: number| no\\.?)?|konto(?:nummer)?|iban|source|quelle|author|version|filters?|(?:row|record) count|rows|records",
].join("|");

const LABEL = new RegExp(`^(?:${LABELS}|.{1,40}[:：])$`, "iu");
const CURRENCY_LABEL = new RegExp(`^(?:${CURRENCY_LABELS})$`, "iu");

/** So many records must show what a record looks like. */
const FEWEST_WITNESSES = 2;

/** Just its first two cells are filled, and the first has words. */
export const isPair = (row: Row): boolean =>
  filled(row) === 2 && shapeOf(row.cells[0]) === "words" && cellText(row.cells[1]) !== "";

const isLabelled = (row: Row): boolean => isPair(row) && LABEL.test(cellText(row.cells[0]));

/**
 * Whether a row is a label and its value, and unlike the records. A label alone proves nothing, since a table of
 * settings has such records, and neither does one word among figures, which may be a record's `unknown`.
 */
export function isFact(row: Row, others: readonly Row[]): boolean {
  const records = isPair(row) ? others.filter((other) => !isLabelled(other)) : [];
  if (records.length < FEWEST_WITNESSES) return false;
  const misfits = labelsIn(row, columnShapes(records));
  if (!isLabelled(row)) return misfits > 1;
  return misfits > 0 || records.every((record) => filled(record) > 2);
}

/** It could not be a header, as `Date,Amount` and `Currency,Rate` can. */
export function isPlainFact(row: Row): boolean {
  const [label = "", value = ""] = row.cells.map(cellText);
  const isCurrency = CURRENCY_LABEL.test(label) && CURRENCY.exec(value)?.[0] === value;
  return isPair(row) && (isCurrency || (label.endsWith(":") && !value.endsWith(":")));
}
