import type { Transaction } from "../../../engine/context/ports.ts";
import { loadRows } from "../../../engine/storage/rows.ts";
import { AnswerMemo } from "../../../engine/workspace/answer-memo.ts";
import type { Entry, RecordCache } from "../../../engine/workspace/record-cache.ts";
import type { Workspace } from "../../../engine/workspace/workspace.ts";
import { runEffects } from "../../../engine/write/effects.ts";
import { WriteTransaction } from "../../../engine/write/write-transaction.ts";
import { fieldOf, thisRecord } from "../../../expr/build.ts";
import { entityOf } from "../../../expr/type.ts";
import { readsKept } from "../../../model/kept.ts";
import { entityNamed } from "../../../model/lookup.ts";
import type { Model } from "../../../model/model.ts";
import { type Affected, affectedByAll, planOf } from "../../../plan/write-plan.ts";
import { namingFields } from "../columns.ts";
import type { FinderContext } from "../finder.ts";
import { FaultList } from "../input/faults.ts";
import type { RowReader } from "../row-reader.ts";
import { KeyIndexes } from "./key-indexes.ts";
import { PostponedIndexes } from "./postponed-indexes.ts";
import { SourceRows } from "./source-rows.ts";

/** All that an import remembers from one batch of rows to the next. It holds every lock, and so needs no others. */
export class Job {
  readonly context: FinderContext;
  readonly keyIndexes: KeyIndexes;
  readonly postponedIndexes: PostponedIndexes;
  /** The entity had no records. */
  readonly beganEmpty: boolean;
  readonly rowReader: RowReader;
  readonly faults = new FaultList();
  readonly created = new SourceRows();
  /** The records that existed and that a row stands for, whether or not it changes them. */
  readonly matched = new SourceRows();
  /** By creating and by updating the entity's records. */
  readonly affected: Affected;
  readonly #transaction: Transaction;
  readonly #answers = new AnswerMemo();
  readonly #keptWait: boolean;
  /** That of the latest batch. */
  #cache: RecordCache | undefined;

  constructor({ context, transaction }: WriteTransaction, rowReader: RowReader, beganEmpty: boolean) {
    this.#keptWait = !findsByKeptValue(context.app.model, rowReader);
    this.keyIndexes = new KeyIndexes(context);
    this.postponedIndexes = new PostponedIndexes(context, rowReader.entity);
    const { connection } = this.postponedIndexes;
    this.context = { ...context, connection, indexFor: (entity, key) => this.keyIndexes.serve(entity, key) };
    this.beganEmpty = beganEmpty;
    this.rowReader = rowReader;
    this.affected = affectedByAll(
      ["create", "update"].map((action) => planOf(context.app.model, rowReader.entity, action)),
    );
    this.#transaction = { query: transaction.query.bind(transaction), nextId: transaction.nextId.bind(transaction) };
  }

  /** A Workspace keeps every record that it has met, so each batch has one of its own. The last one ends here. */
  beginBatch(): WriteTransaction {
    const tx = new WriteTransaction(this.context, this.#transaction, runEffects, this.rowReader.options.dryRun);
    const { cache } = tx.workspace;
    cache.mostTouched = Number.POSITIVE_INFINITY;
    if (this.#cache) cache.follow(this.#cache);
    if (cache.kept) cache.kept.waits = this.#keptWait;
    this.#cache = cache;
    tx.workspace.answers = this.#answers;
    return tx;
  }

  /** Call it once all rows are in, before anything reads the database but a batch. */
  async refreshKept(): Promise<void> {
    await this.#cache?.kept?.refresh();
  }

  rowOf(id: number): number | undefined {
    return this.created.rowOf(id) ?? this.matched.rowOf(id);
  }

  /**
   * Brings records that earlier batches created into a fresh Workspace as what they are: new, with no `old`.
   * `beforeAdmitting` sees each while it is still a draft.
   */
  async recall(workspace: Workspace, ids: readonly number[], beforeAdmitting?: (draft: Entry) => void): Promise<void> {
    const { entity } = this.rowReader;
    const created = ids.filter((id) => this.created.has(id));
    for (const { id, values } of await loadRows(this.context, entity, created)) {
      const entry = workspace.cache.addDraft(entity, id, values);
      beforeAdmitting?.(entry);
      entry.phase = "live";
    }
  }
}

/** References are looked up in the database as it is, so a title such as a running total must not be stale there. */
const findsByKeptValue = (model: Model, { matched }: RowReader): boolean =>
  matched.some(({ target }) => {
    const name = entityOf(target.field.type);
    if (name === undefined) return false;
    return namingFields(entityNamed(model, name)).some((key) => readsKept(model)(fieldOf(thisRecord(name), key)));
  });
