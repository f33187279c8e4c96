import { asRefusal, Refused } from "../../engine/context/refusal.ts";
import { AnswerMemo } from "../../engine/workspace/answer-memo.ts";
import { MaskedWorld } from "../../engine/workspace/masked-world.ts";
import type { Command } from "../../engine/write/command.ts";
import { perform } from "../../engine/write/perform.ts";
import type { WriteTransaction } from "../../engine/write/write-transaction.ts";
import type { InputObject } from "../../expr/json.ts";
import { InvalidValue, sameValue, type Value } from "../../expr/value.ts";
import { valueToJson } from "../../expr/value-types.ts";
import { fieldNamed } from "../../model/lookup.ts";
import { cellText, isBlank } from "./formats/grid.ts";
import { endsImport, FaultList } from "./input/faults.ts";
import { type LinkColumn, linkColumns } from "./links.ts";
import { MissingRecords } from "./missing-records.ts";
import type { ImportSummary, RowReader, Submission } from "./row-reader.ts";
import { changesIn, recordsToUpdate } from "./updates.ts";
import { fetchAhead, ROWS_AHEAD } from "./upload-ahead.ts";

interface RowHandling {
  /** Lets other requests in, and throws if the import is to stop. */
  pause(): Promise<void>;
  /** Goes on after a refused row, to find the other faults. That takes a savepoint for each, which halves the speed. */
  readonly undoesRows: boolean;
}

/** Ends an attempt that cannot undo the row. */
export class RowRefused extends Error {}

/**
 * Writes a person's rows one by one. Until the commit it may yet be a dry run or a refusal, so whatever decides its
 * messages and counts is read before the first write, or else only as far as the caller could know it.
 */
export class Uploader {
  readonly #tx: WriteTransaction;
  readonly #rowReader: RowReader;
  readonly #submissions: readonly Submission[];
  readonly #handling: RowHandling;
  readonly #links: readonly LinkColumn[];
  /** The record of each row that has been dealt with. */
  readonly #ids = new Map<Submission, number>();
  /** For the rows that stand for a stored record: those of its values that the caller could read before the import. */
  readonly #seen = new Map<Submission, ReadonlyMap<string, Value>>();
  readonly #updated = new Set<Submission>();
  /** The ids in a file are not kept, so a reference to one of them means that row, whichever id it gets. */
  readonly #rowsByOwnId = new Map<string, Submission>();

  constructor(tx: WriteTransaction, rowReader: RowReader, submissions: readonly Submission[], handling: RowHandling) {
    this.#tx = tx;
    this.#rowReader = rowReader;
    this.#submissions = submissions;
    this.#handling = handling;
    this.#links = linkColumns(tx.workspace.model, rowReader);
    const idAt = rowReader.table.headers.findIndex((header) => rowReader.targets.find(header)?.path === "id");
    for (const submission of submissions) {
      if (!isBlank(submission.cells[idAt])) this.#rowsByOwnId.set(cellText(submission.cells[idAt]), submission);
    }
  }

  async run(onProgress: (done: number) => void): Promise<ImportSummary> {
    const { context, workspace } = this.#tx;
    const submissions = this.#submissions;
    workspace.answers = new AnswerMemo();
    // Without it, two uploads could each find no record for a key, and each create one.
    if (this.#rowReader.key || this.#links.some(({ createsMissing }) => createsMissing))
      await workspace.lock("everything");
    for (const column of this.#links) {
      if (column.isOwnKind) await column.lookUp(context, column.namesInAll(submissions));
      else await column.link(context, submissions);
    }
    const existing = await recordsToUpdate(context, this.#rowReader, submissions, () => undefined);
    await this.#noteSeen(existing);
    const missing = new MissingRecords(this.#rowReader, async (entity, key, value) => {
      await this.#handling.pause();
      return this.#performOrUndo({ kind: "create", entity, values: { [key.name]: valueToJson(key.type, value) } });
    });
    for (const column of this.#links) await missing.link(column, submissions);

    // What waits could not be undone with a row.
    const { kept } = this.#tx.workspace.cache;
    if (kept) kept.waits = !this.#handling.undoesRows;
    const faults = new FaultList();
    for (const [index, submission] of submissions.entries()) {
      onProgress(index);
      await this.#handling.pause();
      // An attempt that undoes rows is about to be refused.
      if (index % ROWS_AHEAD === 0 && !this.#handling.undoesRows) {
        const fresh = submissions.slice(index, index + ROWS_AHEAD).filter((row) => !existing.has(row));
        await fetchAhead(this.#tx, this.#rowReader.entity, fresh);
      }
      await this.#write(submission, existing.get(submission));
      for (const found of submission.faults.splice(0)) faults.add(found);
    }
    if (faults.isEmpty) await this.#linkLaterRows();
    for (const found of submissions.flatMap((submission) => submission.faults)) faults.add(found);
    faults.refuseAny();
    await this.#tx.workspace.cache.flush();
    const updated = this.#updated.size;
    return {
      created: submissions.length - existing.size,
      updated,
      unchanged: existing.size - updated,
      notes: missing.notes,
    };
  }

  async #noteSeen(existing: ReadonlyMap<Submission, number>): Promise<void> {
    const { workspace } = this.#tx;
    const { entity, matched } = this.#rowReader;
    await workspace.cache.load(entity, [...existing.values()]);
    for (const [submission, id] of existing) {
      await this.#handling.pause();
      const seen = new Map<string, Value>();
      for (const name of matched.map(({ target }) => target.field.name)) {
        if (await workspace.can("read", entity.name, id, name))
          seen.set(name, await workspace.field(entity.name, id, name));
      }
      this.#seen.set(submission, seen);
    }
  }

  async #write(submission: Submission, existing: number | undefined): Promise<void> {
    const { entity } = this.#rowReader;
    for (const column of this.#links.filter(({ isOwnKind }) => isOwnKind)) {
      const names = column.namesIn(submission);
      const others = names.filter((name) => !this.#rowNamed(column, name));
      if (!column.knows(others)) await this.#lookUp(column, others);
      const isFound = (name: string): boolean =>
        others.includes(name) ? column.knows([name]) : this.#idOfRow(column, name) !== undefined;
      if (names.length > 0 && names.every(isFound)) this.#link(submission, column, names);
    }
    if (submission.faults.length > 0) return;
    if (existing !== undefined) return this.#update(submission, existing, changesIn(this.#rowReader, submission));
    submission.values.delete("id");
    await this.#perform(submission, { kind: "create", entity, values: this.#asInput(submission.values) });
  }

  /** Looks up each reference to the entity's own records once more, now that every row is one of them. */
  async #linkLaterRows(): Promise<void> {
    for (const column of this.#links.filter(({ isOwnKind }) => isOwnKind)) {
      const { name } = column.field;
      column.forget();
      await this.#lookUp(column, column.namesInAll(this.#submissions));
      for (const [submission, id] of this.#ids) {
        await this.#handling.pause();
        const [names, wasLinked] = [column.namesIn(submission), submission.values.has(name)];
        if (names.length === 0) continue;
        this.#link(submission, column, names);
        if (wasLinked || submission.faults.length > 0) continue;
        await this.#update(submission, id, new Map([[name, submission.values.get(name) ?? null]]));
      }
    }
  }

  #rowNamed({ column }: LinkColumn, name: string): Submission | undefined {
    return (column.target.key?.name ?? "id") === "id" ? this.#rowsByOwnId.get(name) : undefined;
  }

  #idOfRow(column: LinkColumn, name: string): number | undefined {
    const row = this.#rowNamed(column, name);
    return row && this.#ids.get(row);
  }

  #link(submission: Submission, column: LinkColumn, names: readonly string[]): void {
    this.#rowReader.attempt(submission, column.field, () =>
      column.valueOf(names, (name) => this.#idOfRow(column, name)),
    );
  }

  /** Earlier rows may have lent the caller the right to a record, which must then not be found. */
  async #lookUp(column: LinkColumn, names: readonly string[]): Promise<void> {
    const { workspace, context } = this.#tx;
    await workspace.cache.flush();
    const masked = new MaskedWorld(workspace);
    return column.lookUp(context, names, (id, key) => masked.mayRead(this.#rowReader.entity.name, id, key.name));
  }

  /**
   * Writes only what differs from what the caller can see, so that a file may hold fields that are not theirs to
   * change. A blank cell for a field that they cannot see says nothing, since that is how an export shows it. Any
   * other counts as a change, or the counts would tell whether it was the hidden value.
   */
  async #update(submission: Submission, id: number, values: Map<string, Value>): Promise<void> {
    const { entity } = this.#rowReader;
    const seen = this.#seen.get(submission);
    const entry = await this.#tx.workspace.cache.find(entity, id);
    for (const [name, value] of seen ? values : []) {
      const isBlankCell = isBlank(submission.cells[this.#rowReader.columnOf(name)?.index ?? -1]);
      const before = seen?.get(name);
      if (before === undefined ? !isBlankCell : !sameValue(before, value)) this.#updated.add(submission);
      // The effects of an earlier row may have changed it since.
      else if (before === undefined || sameValue(entry?.values.get(name) ?? null, value)) values.delete(name);
    }
    if (entry && values.size === 0) this.#ids.set(submission, id);
    else await this.#perform(submission, { kind: "update", entity, id, values: this.#asInput(values) });
  }

  async #perform(submission: Submission, command: Command): Promise<void> {
    try {
      this.#ids.set(submission, await this.#performOrUndo(command));
    } catch (error) {
      if (!(error instanceof Refused) || endsImport(error)) throw error;
      submission.faults.push(...error.faults.map((one) => this.#rowReader.locate(one, submission)));
    }
  }

  /** A refused write is undone, so that the rows after it are not judged by a state that breaks a rule. */
  async #performOrUndo(command: Command): Promise<number> {
    await this.#savepoint("SAVEPOINT imported_row");
    try {
      const { id } = await perform(this.#tx, command, undefined);
      await this.#savepoint("RELEASE imported_row");
      return id;
    } catch (error) {
      const refusal = error instanceof Refused || error instanceof InvalidValue ? asRefusal(error) : undefined;
      if (refusal === undefined || endsImport(refusal)) throw error;
      if (!this.#handling.undoesRows) throw new RowRefused();
      await this.#tx.transaction.query("ROLLBACK TO imported_row");
      this.#tx.workspace.answers?.clear();
      this.#tx.begin();
      await this.#savepoint("RELEASE imported_row");
      throw refusal;
    }
  }

  async #savepoint(statement: string): Promise<void> {
    const { transaction } = this.#tx;
    if (this.#handling.undoesRows) await (transaction.send?.(statement, []) ?? transaction.query(statement));
  }

  #asInput(values: ReadonlyMap<string, Value>): InputObject {
    const { entity } = this.#rowReader;
    return Object.fromEntries(
      [...values].map(([name, value]) => [name, valueToJson(fieldNamed(entity, name).type, value)]),
    );
  }
}
