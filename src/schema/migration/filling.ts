import { Refused } from "../../engine/context/refusal.ts";
import { AnswerMemo } from "../../engine/workspace/answer-memo.ts";
import { preload } from "../../engine/workspace/preload.ts";
import type { Entry } from "../../engine/workspace/record-cache.ts";
import { storeCounters } from "../../engine/write/serials.ts";
import { FunctionFailed } from "../../expr/invocation.ts";
import { THIS } from "../../expr/tree.ts";
import { InvalidValue, isEmpty, sameValue, type Value } from "../../expr/value.ts";
import { type Field, serialOf } from "../../model/field.ts";
import { type Reach, reachOf } from "../../model/reach.ts";
import { type Fill, formulasOf, startingValuesOf } from "./fills.ts";
import type { Migration } from "./migration.ts";
import { isRedefined } from "./moves.ts";
import { Tallies } from "./plan.ts";
import { Recomputation } from "./recomputed.ts";
import { fieldName } from "./steps.ts";
import { dropInvalidTargets } from "./targets.ts";

/** Gives existing records their defaults, serials, first states and computed values. */
export const fillValues = (migration: Migration): Promise<void> => new Filling(migration).complete();

/**
 * Runs each fill after those that it reads. A default may read a formula that reads it in turn: that formula is
 * then worked out before it, and again after.
 */
class Filling {
  readonly #migration: Migration;
  readonly #pending: Set<Fill>;
  readonly #formulas: ReadonlySet<Fill>;
  readonly #stale: Set<Fill>;
  /** The formulas whose inputs have been seen to since the last starting value was given. */
  readonly #settled = new Set<Fill>();
  readonly #inputs = new Map<Fill, readonly Field[]>();
  readonly #byField = new Map<Field, Fill>();
  readonly #recomputations = new Map<Fill, Recomputation>();

  constructor(migration: Migration) {
    this.#migration = migration;
    this.#pending = new Set(startingValuesOf(migration));
    this.#formulas = new Set(formulasOf(migration));
    this.#stale = new Set([...this.#formulas].filter((formula) => isOutOfDate(migration, formula)));
    for (const fill of [...this.#pending, ...this.#formulas]) {
      this.#inputs.set(fill, migration.inputsOf(fill.reads));
      for (const { field } of fill.moves) this.#byField.set(field, fill);
    }
    for (const formula of this.#formulas) {
      for (const { field } of formula.moves.filter(({ reuses }) => reuses)) {
        this.#recomputations.set(formula, new Recomputation(migration, formula.owner, field, this.#pending.size > 0));
      }
    }
  }

  async complete(): Promise<void> {
    for (const fill of [...this.#pending, ...this.#formulas]) await this.#ensure(fill);
    for (const recomputation of this.#recomputations.values()) recomputation.report();
  }

  async #ensure(fill: Fill): Promise<void> {
    const isFormula = this.#formulas.has(fill);
    if (isFormula ? this.#settled.has(fill) : !this.#pending.delete(fill)) return;
    const inputs = this.#inputs.get(fill) ?? [];
    for (const input of inputs.flatMap((field) => this.#byField.get(field) ?? [])) await this.#ensure(input);
    if (isFormula) this.#settled.add(fill);
    else this.#settled.clear();
    if (isFormula && !this.#stale.delete(fill)) return;
    await run(this.#migration, fill, inputs, this.#recomputations.get(fill));
    this.#noteWritten(fill);
  }

  #noteWritten({ owner, moves }: Fill): void {
    const { changed, plan } = this.#migration;
    for (const { field, shape, sources } of moves) {
      changed.add(field);
      for (const formula of this.#formulas) if (this.#inputs.get(formula)?.includes(field)) this.#stale.add(formula);
      const step = `Compute ${fieldName(owner, field)} again.`;
      const isAgain = shape.origin === "computed" && sources[0]?.stored.origin === "computed";
      if (isAgain && !plan.steps.includes(step)) plan.steps.push(step);
    }
  }
}

function isOutOfDate(migration: Migration, { moves, reads }: Fill): boolean {
  // A field that is new and stays empty may have taken the name of one that had values.
  const added = migration.moves.entities.flatMap(({ fields }) => fields.filter(({ sources }) => sources.length === 0));
  const inputs = migration.inputsOf(reads);
  return (
    moves.some((move) => !move.reuses || isRedefined(move)) ||
    migration.readsChanged(reads) ||
    added.some(({ field }) => inputs.includes(field))
  );
}

async function run(
  migration: Migration,
  fill: Fill,
  inputs: readonly Field[],
  recomputation?: Recomputation,
): Promise<void> {
  recomputation?.beginPass();
  const { owner, moves } = fill;
  const table = migration.table(owner.entity.name);
  const failures = new Tallies();
  const unset = migration.unsetSetting(fill.reads);
  // A default such as "one more than the highest so far" has to see each value before it.
  const size = moves.some(({ field }) => inputs.includes(field)) ? 1 : undefined;
  const answers = size === undefined ? new AnswerMemo() : undefined;
  const reaches = reachOf(migration.model, fill.reads);
  // A serial that callers may give is looked for before it is given.
  const searches = moves.some(({ field }) => serialOf(field)) || !reaches.every(followsReferences);
  if (searches) await migration.indexes.complete();
  const shapes = moves.map(({ shape }) => shape);
  const rewriting = searches ? undefined : migration.rewriting(owner, shapes);
  for await (const { workspace, entries } of migration.records(owner, size)) {
    workspace.answers = answers;
    await preload(
      workspace,
      owner.entity,
      entries.map(({ values }) => values),
      reaches,
    );
    const results = new Map<Entry, Value[]>();
    for (const entry of entries) {
      const result = unset ?? (await fill.values(workspace, entry).catch(reasonOf));
      if (typeof result === "string") failures.add(result, entry.id);
      else results.set(entry, result);
    }
    await storeCounters(workspace);
    for (const [index, { field, shape, reuses }] of moves.entries()) {
      const values = new Map<number, Value>();
      for (const [entry, all] of results) {
        const value = all[index] ?? null;
        const stored = entry.values.get(field.name) ?? null;
        recomputation?.compare(entry.id, stored, value);
        const isDue = shape.origin === "computed" ? !reuses || !sameValue(stored, value) : !isEmpty(value);
        if (isDue) values.set(entry.id, value);
      }
      const invalid = shape.origin === "input" ? await dropInvalidTargets(migration.connection, field, values) : [];
      for (const id of invalid) failures.add("Its default points to something that it cannot hold.", id);
      await rewriting?.(entries.length, values.size);
      await table.write(shape, values);
    }
  }
  const names = moves.map(({ field }) => fieldName(owner, field)).join(" and ");
  for (const [hint, tally] of failures) {
    const about = { entity: owner.entity.name, field: moves[0]?.field.name };
    tally.report(migration.plan.obstacles, { ...about, message: `${names} cannot be worked out`, hint });
  }
}

const followsReferences = ({ anchor, steps }: Reach): boolean =>
  anchor === THIS && steps.every(({ kind }) => kind === "forward");

function reasonOf(error: unknown): string {
  if (error instanceof FunctionFailed) return `The function ${error.detail}`;
  if (error instanceof InvalidValue || error instanceof Refused) return error.message;
  throw error;
}
