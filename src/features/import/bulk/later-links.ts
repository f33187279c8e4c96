import type { Fault } from "../../../engine/context/refusal.ts";
import { invalidValue } from "../../../engine/storage/field-values.ts";
import type { Entry } from "../../../engine/workspace/record-cache.ts";
import type { Workspace } from "../../../engine/workspace/workspace.ts";
import { targetFault } from "../../../engine/write/references.ts";
import type { WriteTransaction } from "../../../engine/write/write-transaction.ts";
import { InvalidValue, idsOf } from "../../../expr/value.ts";
import type { Entity } from "../../../model/entity.ts";
import type { Field } from "../../../model/field.ts";
import type { Model } from "../../../model/model.ts";
import { reachOf } from "../../../model/reach.ts";
import { conditionsIn } from "../../../plan/transitions.ts";
import { planOf } from "../../../plan/write-plan.ts";
import { shownText } from "../formats/grid.ts";
import { Ambiguous } from "../input/faults.ts";
import { isId, type LinkColumn } from "../links.ts";
import type { Submission } from "../row-reader.ts";
import type { Job } from "./job.ts";
import { inSlices } from "./source-rows.ts";

interface OpenRow {
  readonly id: number;
  /** By column. Nothing where there is nothing left to do. */
  readonly names: readonly (readonly string[] | undefined)[];
}

/** References to the entity that is being imported. A later row may be their target, or have the same title. */
export class LaterLinks {
  readonly #job: Job;
  readonly #columns: readonly LinkColumn[];
  /** Those that a default or a `create` row reads, so that it matters whether the row just above is found. */
  readonly #urgent: readonly LinkColumn[];
  readonly #open: OpenRow[] = [];
  readonly #refusedIds = new Set<string>();

  constructor(job: Job, columns: readonly LinkColumn[]) {
    this.#job = job;
    this.#columns = columns;
    this.#urgent = columns.filter(({ field }) => isReadAtCreation(job.context.app.model, job.rowReader.entity, field));
  }

  get areNeeded(): boolean {
    return this.#columns.length > 0;
  }

  async lookUp(submissions: readonly Submission[]): Promise<void> {
    for (const column of this.#columns) await column.lookUp(this.#job.context, column.namesInAll(submissions));
  }

  /** Gives the row the references that can be found so far. The result says what is left for the end, if anything. */
  async link(workspace: Workspace, submission: Submission): Promise<OpenRow["names"] | undefined> {
    const open: (readonly string[] | undefined)[] = [];
    for (const column of this.#columns) {
      const names = column.namesIn(submission);
      const areIds = column.takesNumbersForIds && names.every(isId);
      if (!areIds && !column.knows(names) && this.#urgent.includes(column)) {
        await workspace.computed.settle();
        await workspace.cache.flush();
        await column.lookUp(this.#job.context, names);
      }
      const value = () => column.valueOf(names, areIds ? Number : undefined);
      if (names.length > 0 && (areIds || column.knows(names)))
        this.#job.rowReader.attempt(submission, column.field, value);
      const exists = (name: string): boolean => this.#job.created.has(Number(name)) || column.knows([name]);
      open.push(names.length === 0 || (areIds && !column.field.limit && names.every(exists)) ? undefined : names);
    }
    return open.some((names) => names !== undefined) ? open : undefined;
  }

  /** The fields that have yet to be settled for a row with these open names. */
  fieldsOf(names: OpenRow["names"] | undefined): string[] {
    return this.#columns.filter((_, at) => names?.[at] !== undefined).map(({ field }) => field.name);
  }

  /** The history of a record that was created waits as well, so that it shows the reference. */
  postpone(id: number, names: OpenRow["names"]): void {
    this.#open.push({ id, names });
  }

  /** Rows that point to a refused one are not at fault themselves. */
  noteRefused({ values }: Submission): void {
    if (this.#columns.length > 0 && values.has("id")) this.#refusedIds.add(String(values.get("id")));
  }

  async settle(conclude: (tx: WriteTransaction) => Promise<void>): Promise<void> {
    const job = this.#job;
    for (const column of this.#columns) column.forget();
    for (const rows of inSlices(this.#open)) {
      const tx = job.beginBatch();
      const { workspace, journal } = tx;
      const ids = rows.map(({ id }) => id);
      await job.recall(workspace, ids, (draft) => journal.begin(draft, "create"));
      const entries = await workspace.cache.load(job.rowReader.entity, ids);
      for (const [at, column] of this.#columns.entries()) {
        await column.lookUp(
          job.context,
          rows.flatMap(({ names }) => names[at] ?? []),
        );
        for (const [index, entry] of entries.entries()) {
          const names = rows[index]?.names[at];
          if (names === undefined || names.some((name) => this.#refusedIds.has(name))) continue;
          journal.continue(entry);
          const found = await this.#assign(workspace, entry, column, names);
          if (found)
            job.faults.add({
              ...found,
              row: job.rowOf(entry.id),
              column: column.column.header,
              value: shownText(names),
            });
        }
      }
      await conclude(tx);
    }
  }

  async #assign(
    workspace: Workspace,
    entry: Entry,
    column: LinkColumn,
    names: readonly string[],
  ): Promise<Fault | undefined> {
    const { field } = column;
    try {
      const value = column.valueOf(names);
      await workspace.assign(entry, new Map([[field.name, value]]));
      return field.limit && (await targetFault(workspace, entry, field, idsOf(value)));
    } catch (error) {
      if (!(error instanceof InvalidValue)) throw error;
      return { ...invalidValue(field, error.reason), ...(error instanceof Ambiguous && { remedy: error.remedy }) };
    }
  }
}

function isReadAtCreation(model: Model, entity: Entity, field: Field): boolean {
  const { steps, rows } = planOf(model, entity, "create");
  const inputs = [...steps.flatMap((step) => (step.kind === "default" ? step.value : [])), ...conditionsIn(rows)];
  return reachOf(model, inputs).some((reach) => reach.entity === entity.name && reach.fields.has(field.name));
}
