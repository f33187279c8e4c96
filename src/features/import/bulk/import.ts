import type { Application } from "../../../engine/context/application.ts";
import { APPLICATION } from "../../../engine/context/caller.ts";
import { asRefusal, fault, Refused } from "../../../engine/context/refusal.ts";
import { TOPICS } from "../../../engine/context/topics.ts";
import { NO_VARIABLES } from "../../../engine/storage/plans.ts";
import { type Change, netChange } from "../../../engine/workspace/change.ts";
import type { Entry } from "../../../engine/workspace/record-cache.ts";
import { accountFaults } from "../../../engine/write/accounts.ts";
import { announceChanges, ChangeLog } from "../../../engine/write/changes.ts";
import { storeChanges } from "../../../engine/write/conclusion.ts";
import { transact } from "../../../engine/write/transact.ts";
import type { WriteTransaction } from "../../../engine/write/write-transaction.ts";
import { allOf } from "../../../expr/build.ts";
import { NO_STEP_LIMIT } from "../../../expr/invocation.ts";
import { InvalidValue } from "../../../expr/value.ts";
import { type Message, msg } from "../../../messages/message.ts";
import { fieldNamed } from "../../../model/lookup.ts";
import { anyRecordWhere } from "../../../plan/finders.ts";
import { quote, tableName } from "../../../sql/names.ts";
import { findByKey } from "../finder.ts";
import { isId, type LinkColumn, linkColumns } from "../links.ts";
import { MissingRecords } from "../missing-records.ts";
import { promiseNotes } from "../promises.ts";
import type { ImportSummary, RowReader, Submission } from "../row-reader.ts";
import { changesIn, recordsToUpdate } from "../updates.ts";
import { Counters } from "./counters.ts";
import { Job } from "./job.ts";
import { LaterLinks } from "./later-links.ts";
import { lookAhead } from "./look-ahead.ts";
import { changeRecord, createAlone, createRecord } from "./records.ts";
import { RuleCheck } from "./rule-check.ts";

const MANY_ROWS = 5_000;

/** SQLite sorts all the entries of a new index in memory. */
const MOST_UNINDEXED = 100_000;

export type Progress = (rows: number, share: number) => void;

/**
 * Imports as the application itself, all rows or none: rules hold, permissions do not apply, and no effects run.
 * It is one transaction that has the database to itself, and it holds one batch of rows at a time.
 */
export async function importInBulk(
  app: Application,
  rowReader: RowReader,
  progress?: Progress,
): Promise<ImportSummary> {
  rowReader.requireMatchedColumns();
  const { dryRun } = rowReader.options;
  const own = { ...app, importing: rowReader.entity.name };
  const { outcome, lastTouched } = await transact(own, APPLICATION, { locks: "everything", dryRun }, async (tx) => {
    // The operator has the database to themselves, for as long as the file takes.
    tx.functionSteps.left = NO_STEP_LIMIT;
    const hadRecords = await tx.workspace.lookUp(anyRecordWhere(rowReader.entity.name, allOf([])), NO_VARIABLES);
    const job = new Job(tx, rowReader, !hadRecords);
    const counters = await Counters.open(job);
    if (job.beganEmpty) await job.postponedIndexes.postpone();
    const loader = new Loader(job, counters);
    let rows = 0;
    for await (const { submissions, share } of rowReader.batches()) {
      await loader.load(submissions);
      rows += submissions.length;
      progress?.(rows, share);
    }
    await loader.check();
    const broken = await promiseNotes(job.context, rowReader.entity, job.affected);
    if (!dryRun) {
      await job.keyIndexes.drop();
      await counters.finish();
    }
    return {
      outcome: { ...loader.outcome, notes: [...loader.outcome.notes, ...broken] },
      lastTouched: loader.lastTouched,
    };
  });
  if (dryRun) return outcome;
  // One batch is enough to make open lists load again. Who may read the rest is then found out afresh.
  const log = new ChangeLog();
  for (const change of lastTouched) log.add(change);
  announceChanges(app, log.values());
  app.database.announce(TOPICS.imported);
  return outcome;
}

class Loader {
  lastTouched: readonly Change[] = [];
  readonly #job: Job;
  readonly #counters: Counters;
  readonly #rules: RuleCheck;
  readonly #links: readonly LinkColumn[];
  readonly #laterLinks: LaterLinks;
  readonly #missing: MissingRecords;
  #updated = 0;
  #createdAtStatistics = 0;

  constructor(job: Job, counters: Counters) {
    const links = linkColumns(job.context.app.model, job.rowReader);
    this.#job = job;
    this.#counters = counters;
    this.#missing = new MissingRecords(job.rowReader, (...record) => createAlone(job.beginBatch(), ...record));
    this.#rules = new RuleCheck(job);
    this.#links = links.filter(({ isOwnKind }) => !isOwnKind);
    const own = links.filter(({ isOwnKind }) => isOwnKind);
    this.#laterLinks = new LaterLinks(job, own);
  }

  get outcome(): ImportSummary {
    const { created, matched, rowReader } = this.#job;
    return {
      created: created.size,
      updated: this.#updated,
      unchanged: matched.size - this.#updated,
      notes: [...rowReader.notes, ...this.#missing.notes],
    };
  }

  async load(submissions: readonly Submission[]): Promise<void> {
    const job = this.#job;
    const { context, rowReader } = job;
    for (const column of this.#links) {
      await column.link(context, submissions);
      await this.#missing.link(column, submissions);
    }
    await this.#laterLinks.lookUp(submissions);
    const existing = await recordsToUpdate(context, rowReader, submissions, (id) => job.rowOf(id));
    await this.#requireFreeIds(submissions.filter((submission) => !existing.has(submission)));
    await this.#counters.prepareFor(submissions);

    const tx = job.beginBatch();
    await tx.workspace.cache.load(rowReader.entity, [...existing.values()]);
    await lookAhead(
      tx,
      rowReader.entity,
      submissions.filter((one) => !existing.has(one)).map(({ values }) => values),
    );
    const fresh: Entry[] = [];
    for (const submission of submissions) {
      try {
        const created = await this.#write(tx, submission, existing.get(submission));
        if (created) fresh.push(created);
      } catch (error) {
        const refusal = error instanceof Refused || error instanceof InvalidValue ? asRefusal(error) : undefined;
        if (refusal === undefined) throw error;
        submission.faults.push(...refusal.faults.map((one) => rowReader.locate(one, submission)));
      }
      if (submission.faults.length > 0) this.#laterLinks.noteRefused(submission);
      for (const found of submission.faults) job.faults.add(found);
    }
    await this.#conclude(tx, fresh);
    if (job.created.size >= MOST_UNINDEXED) await job.postponedIndexes.build();
    if (job.created.size >= 4 * this.#createdAtStatistics) await this.#refreshStatistics();
  }

  /** All that had to wait for the last row. Throws if any row was at fault. */
  async check(): Promise<void> {
    await this.#job.postponedIndexes.build();
    await this.#refreshStatistics();
    await this.#laterLinks.settle((tx) => this.#conclude(tx, []));
    await this.#job.refreshKept();
    await this.#rules.atEnd();
    await this.#counters.reportRepeatedSerials();
    this.#job.faults.refuseAny();
  }

  /** PostgreSQL plans by the table as it last saw it, and would scan all of it for each slice of rows or of checks. */
  async #refreshStatistics(): Promise<void> {
    const { context, rowReader, created } = this.#job;
    if (context.app.database.dialect.name !== "postgres" || created.size < MANY_ROWS) return;
    this.#createdAtStatistics = created.size;
    // A tenth of the usual sample. The server takes a full one by itself after so many changes.
    await context.connection.query("SET LOCAL default_statistics_target = 10");
    await context.connection.query(`ANALYZE ${quote(tableName(rowReader.entity))}`);
  }

  /** Gives the record if it is a new one. */
  async #write(tx: WriteTransaction, submission: Submission, existing: number | undefined): Promise<Entry | undefined> {
    const { workspace } = tx;
    const { rowReader, created, matched } = this.#job;
    const open = this.#laterLinks.areNeeded ? await this.#laterLinks.link(workspace, submission) : undefined;
    if (submission.faults.length > 0) return undefined;
    const openFields = this.#laterLinks.fieldsOf(open);

    const entry = existing === undefined ? undefined : await workspace.cache.find(rowReader.entity, existing);
    if (entry) {
      matched.add(entry.id, submission.number);
      if (await changeRecord(tx, entry, changesIn(rowReader, submission), openFields)) this.#updated += 1;
      if (open) this.#laterLinks.postpone(entry.id, open);
      return undefined;
    }

    const given = submission.values.has("id") ? new Map(submission.values) : submission.values;
    const id = Number(given.get("id") ?? this.#counters.nextId());
    given.delete("id");
    const record = await createRecord(tx, rowReader.entity, id, given, openFields);
    if (open) {
      tx.journal.withdraw(record);
      this.#laterLinks.postpone(id, open);
    }
    created.add(id, submission.number);
    return record;
  }

  async #requireFreeIds(submissions: readonly Submission[]): Promise<void> {
    const { context, rowReader } = this.#job;
    if (rowReader.columnOf("id") === undefined) return;
    const given = this.#job.beganEmpty ? [] : submissions.flatMap(({ values }) => values.get("id") ?? []);
    const matchesOf = await findByKey(context, rowReader.entity, fieldNamed(rowReader.entity, "id"), given);
    const rowsById = new Map<number, number>();
    for (const submission of submissions) {
      const value = submission.values.get("id");
      if (typeof value !== "bigint") continue;
      const id = Number(value);
      const earlier = rowsById.get(id) ?? this.#job.rowOf(id);
      const refuse = (code: "INVALID_VALUE" | "NOT_UNIQUE", message: Message) =>
        rowReader.locate(fault(code, message, "id"), submission);
      if (!isId(String(id))) submission.faults.push(refuse("INVALID_VALUE", msg("import.idRange")));
      else if (earlier !== undefined)
        submission.faults.push(refuse("NOT_UNIQUE", msg("import.sameId", { row: earlier })));
      else if (matchesOf(value).length > 0) {
        const taken = refuse("NOT_UNIQUE", msg("import.exists", { entity: rowReader.entity, id }));
        submission.faults.push({ ...taken, remedy: { option: "updateBy", values: ["id"] } });
      } else rowsById.set(id, submission.number);
    }
  }

  async #conclude(tx: WriteTransaction, fresh: readonly Entry[]): Promise<void> {
    const { workspace } = tx;
    await workspace.computed.settle();
    const changes = [...workspace.cache.touched].map(netChange);
    await this.#rules.afterBatch(workspace, changes, fresh);
    for (const found of await accountFaults(workspace, changes)) this.#job.faults.add(found);
    await storeChanges(tx, changes, this.#job.affected);
    if (changes.length > 0) this.lastTouched = changes;
  }
}
