import { andThen } from "../../expr/answer.ts";
import type { Value } from "../../expr/value.ts";
import type { Field } from "../../model/field.ts";
import { append } from "../../model/lookup.ts";
import { type Formula, formulasReading, storedFormulas } from "../../plan/formulas.ts";
import { inTurnInSlices } from "../scheduling/time-slice.ts";
import { recordsAffected } from "./affected-records.ts";
import { type Change, disturbs } from "./change.ts";
import type { RecordSource } from "./record-source.ts";
import { differencesIn, movedTotal } from "./running-total.ts";

/**
 * Keeps the computed fields that have columns current. It waits until one is read, so that a loop over a thousand
 * lines adds up their total once.
 */
export class StoredComputed {
  readonly #workspace: RecordSource;
  readonly #formulas: ReadonlyMap<Field, Formula>;
  readonly #pending = new Map<Formula, Change[]>();

  constructor(workspace: RecordSource) {
    this.#workspace = workspace;
    this.#formulas = storedFormulas(workspace.model);
  }

  notice(change: Change): void {
    for (const formula of formulasReading(this.#workspace.model).get(change.entry.entity.name) ?? []) {
      const isNew = change.from === undefined && change.entry.entity === formula.entity;
      if (isNew || formula.reaches.some((reach) => disturbs(change, reach))) append(this.#pending, formula, change);
    }
  }

  get isSettled(): boolean {
    return this.#pending.size === 0;
  }

  mayBeStale(field: Field): boolean {
    return this.#pending.size > 0 && !!this.#formulas.get(field)?.chain.some((formula) => this.#pending.has(formula));
  }

  /** Brings one field up to date on every record, or without one, all fields. */
  async settle(field?: Field): Promise<void> {
    for (const formula of field ? (this.#formulas.get(field)?.chain ?? []) : this.#formulas.values()) {
      const changes = this.#pending.get(formula);
      if (changes === undefined) continue;
      this.#pending.delete(formula);
      await this.#recompute(formula, changes);
    }
  }

  async #recompute({ entity, field, expr, reaches, total }: Formula, changes: readonly Change[]): Promise<void> {
    const workspace = this.#workspace;
    const differences = total && (await differencesIn(workspace, total, changes));
    const ids = differences ? new Set(differences.keys()) : await recordsAffected(workspace, reaches, changes);
    if (ids === "all") throw new Error(`${entity.name}.${field.name} is stored, yet reads a whole entity`);
    for (const { entry, from } of changes) if (from === undefined && entry.entity === entity) ids.add(entry.id);
    await inTurnInSlices(await workspace.cache.load(entity, [...ids]), (entry) => {
      if (entry.phase !== "live") return;
      const stored = entry.values.get(field.name);
      const value =
        // A total of durations is a number of minutes.
        total && (typeof stored === "bigint" || typeof stored === "number")
          ? movedTotal(workspace, total, BigInt(stored), differences?.get(entry.id) ?? 0n)
          : workspace.valueFor(entry, expr);
      return andThen(value, (result) => workspace.assign(entry, new Map<string, Value>().set(field.name, result)));
    });
  }
}
