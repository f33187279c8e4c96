import { isIn, variable } from "../../expr/build.ts";
import { THIS } from "../../expr/tree.ts";
import { listType, recordType, textType } from "../../expr/type.ts";
import { InvalidValue, sameValue, type Value } from "../../expr/value.ts";
import type { Answer } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import type { Kept, KeptAggregate } from "../../model/kept.ts";
import { fieldNamed, memoize } from "../../model/lookup.ts";
import { ITEM } from "../../model/shares.ts";
import { WANTED } from "../../plan/finders.ts";
import { anyShape } from "../../sql/bounds.ts";
import type { Dialect } from "../../sql/dialect.ts";
import { keptCells, keptValue, readField } from "../../sql/emit/fields.ts";
import { Frame, type Row } from "../../sql/emit/frame.ts";
import type { Scope } from "../../sql/emit/scope.ts";
import { recordAt, settled, type Term } from "../../sql/emit/term.ts";
import { scopeFor, truthOf } from "../../sql/emit/values.ts";
import { sql } from "../../sql/fragment.ts";
import { failureColumnName, keptColumnName, keptShape } from "../../sql/kept-column.ts";
import { quote, tableName } from "../../sql/names.ts";
import type { Context } from "../context/context.ts";
import { READ_ONLY } from "../context/ports.ts";
import { yieldIfDue } from "../scheduling/time-slice.ts";
import type { RowStatement } from "./insert-many.ts";
import { type Prepared, prepare, run } from "./plans.ts";
import { updating } from "./update-many.ts";

// The statements that read and write kept columns. Each takes a slice of ids, so that none holds up the server.

const IDS_PER_SLICE = 512;

/** The ids a few at a time, or those of all the entity's records. */
export async function* slicesOf(
  { connection }: Context,
  entity: Entity,
  ids: Iterable<number> | "all",
): AsyncGenerator<number[]> {
  const given = ids === "all" ? undefined : [...ids];
  const page = `SELECT id FROM ${quote(tableName(entity))} WHERE id > $1 ORDER BY id LIMIT ${IDS_PER_SLICE}`;
  for (let [start, last] = [0, 0]; ; start += IDS_PER_SLICE) {
    const slice =
      given?.slice(start, start + IDS_PER_SLICE) ??
      (await connection.query(page, [last], READ_ONLY)).map(([id]) => Number(id));
    if (slice.length === 0) return;
    yield slice;
    last = slice.at(-1) ?? last;
    await yieldIfDue();
  }
}

/** A value, or why its formula gives none. */
export type KeptContent = Value | InvalidValue;

/** For each of these items that counts: its owner's id, and its share. */
export function readShares(
  context: Context,
  aggregate: KeptAggregate,
  ids: readonly number[],
): Promise<KeptContent[][]> {
  const ownerIn = (scope: Scope): Term =>
    readField(scope, scope.value(aggregate.owner), fieldNamed(aggregate.entity, "id"));
  const shares = (some: readonly number[]): Promise<Value[][]> =>
    select(context, aggregate, "shares", some, (scope, row) => {
      row.frame.require(scope.condition(aggregate.where));
      return [ownerIn(scope), scope.value(aggregate.share)];
    });
  return isolatingFailures<KeptContent[]>(ids, shares, async (id, failure) => {
    const [[owner = null] = []] = await select(context, aggregate, "owners", [id], (scope) => [ownerIn(scope)]);
    return [[owner, failure]];
  });
}

/** For each record: its id, what its column holds, and whether it has a failure instead. */
export const readStored = (context: Context, kept: Kept, ids: readonly number[]): Promise<Value[][]> =>
  select(context, kept, "stored", ids, (scope, row) => storedTerms(scope, row, kept));

/** Writes what the formula gives, where the column holds anything else. */
export async function recompute(context: Context, kept: Kept, ids: readonly number[]): Promise<void> {
  const read = (some: readonly number[]): Promise<Value[][]> =>
    select(context, kept, "formula", some, (scope, row) => {
      const aggregates = kept.kind === "field" ? kept.aggregates : [];
      const inside = aggregates.reduce(
        (inner, aggregate) => inner.with(`$${aggregate.name}`, keptValue(scope, row, aggregate)),
        scope,
      );
      return [...storedTerms(scope, row, kept), inside.value(kept.formula)];
    });
  const changed: [number, KeptContent][] = [];
  const rows = await isolatingFailures(ids, read, (id, failure) => {
    changed.push([id, failure]);
    return [];
  });
  for (const [id, stored = null, hasFailed, value = null] of rows) {
    if (hasFailed || !sameValue(stored, value)) changed.push([Number(id), value]);
  }
  await writeKept(context, kept, changed);
}

function storedTerms({ statement: { model } }: Scope, row: Row, kept: Kept): Term[] {
  const [column, failure] = keptCells(model, row, kept);
  return [recordAt(row), { ...keptShape(model, kept), sql: column }, truthOf(sql`(${failure} IS NOT NULL)`)];
}

/** One record that fails takes its whole statement with it, so the ids are halved until it stands alone. */
async function isolatingFailures<Row>(
  ids: readonly number[],
  read: (ids: readonly number[]) => Promise<Row[]>,
  insteadOf: (id: number, failure: InvalidValue) => Answer<Row[]>,
): Promise<Row[]> {
  try {
    return await read(ids);
  } catch (error) {
    if (!(error instanceof InvalidValue)) throw error;
    if (ids.length === 1) return insteadOf(Number(ids[0]), error);
    const half = ids.length >> 1;
    const first = await isolatingFailures(ids.slice(0, half), read, insteadOf);
    return [...first, ...(await isolatingFailures(ids.slice(half), read, insteadOf))];
  }
}

export async function writeKept(context: Context, kept: Kept, values: readonly [number, KeptContent][]): Promise<void> {
  const { model, database } = context.app;
  const shape = keptShape(model, kept);
  const known = updates(database.dialect);
  const statement =
    known.get(kept) ??
    updating(database.dialect, quote(tableName(kept.entity)), [
      { name: keptColumnName(model, kept), shape },
      { name: failureColumnName(kept), shape: anyShape(textType) },
    ]);
  known.set(kept, statement);
  const encode = database.dialect.encoder(shape);
  await statement.run(
    context.connection,
    values.map(([id, value]) =>
      value instanceof InvalidValue ? [id, null, JSON.stringify(value.reason)] : [id, encode(value), null],
    ),
  );
}

const updates = memoize((_: Dialect) => new WeakMap<Kept, RowStatement>());

/** The first two go over an aggregate's items, and the others over the records that have the column. */
type Purpose = "shares" | "owners" | "stored" | "formula";

/** No permissions enter into them, so all callers share them. */
const selects = memoize((_: Dialect) =>
  memoize((_: Kept) => new Map<Purpose, Prepared & { readonly terms: readonly Term[] }>()),
);

async function select(
  context: Context,
  kept: Kept,
  purpose: Purpose,
  ids: readonly number[],
  termsOf: (scope: Scope, row: Row) => Term[],
): Promise<Value[][]> {
  const { dialect } = context.app.database;
  const known = selects(dialect)(kept);
  const plan =
    known.get(purpose) ??
    prepare(context, (statement) => {
      // They are brought up to date last.
      statement.ignoresSubtotals = true;
      const isOfItems = kept.kind === "aggregate" && (purpose === "shares" || purpose === "owners");
      const [entity, name] = isOfItems ? [kept.items, ITEM] : [kept.entity, THIS];
      const row = new Frame(statement).addRecords(entity);
      const scope = scopeFor(statement, "all", [[name, recordAt(row)]]);
      const type = recordType(entity.name);
      // As an admission, so that nothing that can raise meets another record.
      row.frame.admit(scope.condition(isIn(variable(type, name), variable(listType(type), WANTED))));
      const terms = termsOf(scope, row).map(settled);
      return { terms, sql: row.frame.select(terms.map((term) => term.sql)) };
    });
  known.set(purpose, plan);
  const decoders = plan.terms.map(({ type }) => dialect.decoder(type));
  const rows = await run(context, plan, new Map([[WANTED, ids]]));
  return rows.map((cells) => decoders.map((decode, index) => decode(cells[index] ?? null)));
}
