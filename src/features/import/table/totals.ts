import { parseNumeral } from "../cells/numbers.ts";
import { type Cell, cellText, isBlank, type Row } from "../formats/grid.ts";
import { firstText, shapeOf } from "./shapes.ts";

// A row of totals may well pass for a record, and would then double every sum.

const TOTAL = [
  "(?:grand )?totals?|total (?:général|general|geral)|totale|totaal",
  "sum|summe?a?|(?:ins)?gesamt(?:summe|ergebnis|betrag)?|ergebnis",
  "razem|celkem|итого|合計|合计|总计",
].join("|");

const TOTAL_ALONE = new RegExp(`^(?:${TOTAL}):?$`, "i");
const TOTAL_WITHIN = new RegExp(String.raw`(?<!\p{L})(?:${TOTAL})(?!\p{L})`, "iu");

/** As a spreadsheet labels the totals of a group: `North Total`. */
const TOTAL_AT_END = /(?:^| )(?:total|summe|ergebnis):?$/i;

const SUBTOTAL = /^(?:sub[- ]?tota(?:ls?|le|al)|sous-total|zwischensumme|小計|小计):?$/i;

/** Statistics round their figures after adding them up. */
const TOLERANCE = 0.001;

function hasFiguresUnder(label: RegExp, row: Row): boolean {
  if (!label.test(firstText(row))) return false;
  const [, ...others] = row.cells.filter((cell) => !isBlank(cell)).map(cellText);
  return others.length > 0 && others.every((text) => /^\D{0,4}\d[\d.,'\s]*\D{0,4}$/.test(text));
}

/** Its label says so, and says nothing else. */
export const isTotals = (row: Row): boolean => hasFiguresUnder(TOTAL_ALONE, row);

export const isSubtotal = (row: Row): boolean => hasFiguresUnder(SUBTOTAL, row);

/** Among records it may be one of them, as `Total` is beside `Men` and `Women`. */
export const mayBeGroupTotals = (row: Row): boolean => hasFiguresUnder(TOTAL_AT_END, row);

const BALANCES = [
  "(?:opening|closing|beginning|starting|ending|final|previous|old|new|account) balance",
  "balance(?: (?:brought|carried) (?:forward|down)| forward| [bc]/[fd]|(?=:| on | at | as of ))",
  "(?:anfangs|end|schluss|eröffnungs)?saldo|(?:alter |neuer |letzter )?kontostand|(?:anfangs|end)bestand",
  "saldo (?:inicial|iniziale|finale?|anterior)|(?:begin|eind)saldo",
  "(?:ancien |nouveau )?solde(?: initial| final)?",
];

/** A date may follow, behind a short word or two. */
const BALANCE = new RegExp(String.raw`^(?:${BALANCES.join("|")})(?:(?: \p{L}{1,3}){0,2} \d.*)? ?:?$`, "iu");

/** A bank's statement may have one at either end, which is no payment. */
export const isBalance = ({ cells }: Row): boolean =>
  cells.some((cell) => BALANCE.test(cellText(cell))) && cells.some((cell) => shapeOf(cell) === "number");

const isLabel = (cell: Cell): boolean => (shapeOf(cell) ?? "number") !== "number";

/** It mentions a total, or has only figures, and a blank under the label of the record before it. Then `addsUp` tells. */
export const mayBeTotals = ({ cells }: Row, before: Row): boolean =>
  cells.some((cell) => TOTAL_WITHIN.test(cellText(cell))) ||
  (!cells.some(isLabel) && before.cells.some((cell, at) => isLabel(cell) && isBlank(cells[at])));

/** Whether one of its figures is the sum of several in the records above it, with either decimal mark. */
export async function addsUp(totals: Row, records: AsyncIterable<{ readonly rows: readonly Row[] }>): Promise<boolean> {
  const readingsIn = ({ cells }: Row, at: number) => parseNumeral(cellText(cells[at])).readings;
  const columns = totals.cells.flatMap((_, at) =>
    [...readingsIn(totals, at)].map(([mark, digits]) => ({ at, mark, total: Number(digits), sum: 0, terms: 0 })),
  );
  if (columns.length === 0) return false;
  for await (const { rows } of records) {
    for (const row of rows.filter(({ number }) => number < totals.number)) {
      for (const column of columns) {
        const term = Number(readingsIn(row, column.at).get(column.mark) ?? 0);
        column.sum += term;
        column.terms += Number(term !== 0);
      }
    }
  }
  // Row numbers add up too, as far as 1, 2, 3.
  const telling = columns.filter(({ total, terms }) => terms > 2 || (terms === 2 && total !== 3));
  return telling.some(({ total, sum }) => Math.abs(sum - total) < TOLERANCE * Math.abs(total));
}
