import type { Context } from "../../engine/context/context.ts";
import { keptTotalsOf } from "../../engine/read/declared-totals.ts";
import { fillTotals } from "../../engine/summaries/folding.ts";
import { summaryWords } from "../../sql/summary/dialects.ts";
import type { KeptTotals } from "../../sql/summary/kept-totals.ts";
import { TotalsSql } from "../../sql/summary/statements.ts";
import { indexStatements, tableStatements, triggersOf } from "../../sql/summary/tables.ts";
import { type Shape, shapeOf } from "../setup/shape.ts";
import type { Migration } from "./migration.ts";

const partsOf = (totals: KeptTotals): string[] => [
  totals.changes,
  ...[totals.counted, ...totals.summaries].map(({ table }) => table),
  ...triggersOf(totals).map(({ name }) => name),
];

/** Comes first, since a column cannot be altered under a trigger. Totals that stay follow the rest by their triggers. */
export async function dropOutdatedTotals({ context, model, plan }: Migration, before: Shape): Promise<void> {
  const tablesStay = plan.steps.length === 0 && JSON.stringify(before) === JSON.stringify(shapeOf(model));
  const existing = await existingIn(context);
  const wanted = (tablesStay ? [...keptTotalsOf(model).values()] : [])
    .filter((totals) => partsOf(totals).every((name) => existing.has(name)))
    .flatMap((totals) => [totals.corrections, ...partsOf(totals)]);
  await alter(
    context,
    [...existing].flatMap(([name, drop]) => (wanted.includes(name) ? [] : drop)),
  );
}

/** Comes last, once all values are in place. */
export async function addMissingTotals(context: Context): Promise<void> {
  const { model, database } = context.app;
  const { dialect } = database;
  if (keptTotalsOf(model).size === 0) return;
  const existing = await existingIn(context);
  for (const totals of keptTotalsOf(model).values()) {
    if (existing.has(totals.changes)) continue;
    await alter(context, [
      ...tableStatements(dialect, totals),
      ...new TotalsSql({ model, dialect }, totals).definitions(),
      ...triggersOf(totals).flatMap(summaryWords(dialect).trigger),
    ]);
    await fillTotals(context, totals);
    await alter(context, indexStatements(totals));
  }
}

/** The statement that drops each, by name. */
async function existingIn({ app, connection }: Context): Promise<Map<string, string>> {
  const rows = await connection.query(summaryWords(app.database.dialect).existing);
  return new Map(rows.map(([name, drop]) => [String(name), String(drop)]));
}

async function alter({ app, connection }: Context, statements: readonly string[]): Promise<void> {
  // Waits for any backup that is being taken, as a migration with steps does.
  if (statements.length > 0 && app.database.dialect.name === "postgres") await connection.query("LOCK TABLE _meta");
  for (const statement of statements) await connection.query(statement);
}
