import type { JsonObject } from "../../../expr/json.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { refreshData } from "../../data/queries.ts";
import { isReadable, valueAt } from "../../data/record-json.ts";
import { type RecordUpdate, readRecord, updateRecord, updateRecords } from "../../data/records.ts";
import { randomKey } from "../../data/request.ts";
import { refreshApp } from "../../data/session.ts";
import { sentValue } from "../../fields/controls/held-value.ts";
import { fieldText } from "../../fields/values/value-text.ts";
import { errorsOf, hasCode, isOffline, messageOf } from "../../kit/failure.ts";
import { type Cell, type CellEdit, cellKey, comparable, storedIn, versionOf } from "./cell.ts";
import { changeNotice } from "./change-notice.ts";
import { type EditingContext, resolveText } from "./resolve-text.ts";

type Row = readonly CellEdit[];

/** The edits of one row, as one update. */
interface Write extends RecordUpdate {
  readonly edits: Row;
  /** The record whose version it names. */
  readonly base: RecordJson;
}

interface SaveRequest {
  readonly writes: readonly Write[];
  readonly idempotencyKey: string;
}

const ROWS_AT_A_TIME = 50;
const RETRY_MS = 3000;
/** Drawing the table takes several times as long as saving a row, so a long paste shows its progress only this often. */
const PROGRESS_MS = 400;

/**
 * A list's unsaved cells. They belong to records and not to rows on the screen, and each stays until it is stored or
 * discarded. One request is out at a time, so that each can name the version that the last one left.
 */
export class EditQueue {
  /** The last request got no answer. It is tried again by itself. */
  offline = false;
  /** How many writes have been stored. */
  writes = 0;

  readonly #context: () => EditingContext;
  readonly #onChange: () => void;
  readonly #edits = new Map<string, CellEdit>();
  /** By id, records as the server last gave them to this queue, which may be newer than the list's. */
  readonly #stored = new Map<number, RecordJson>();
  /** By cell, the answer to the person's own last write that changed it. What that left is nobody else's change. */
  readonly #own = new Map<string, RecordJson>();
  /** The records of a batch that was refused. Each now goes by itself, so that one refusal holds up no other. */
  readonly #apart = new Set<number>();
  #unanswered: SaveRequest | undefined;
  #saving: Promise<void> | undefined;
  #retry: number | undefined;

  constructor(context: () => EditingContext, onChange: () => void) {
    this.#context = context;
    this.#onChange = onChange;
  }

  get unsaved(): CellEdit[] {
    return [...this.#edits.values()];
  }

  editAt(cell: Cell): CellEdit | undefined {
    return this.#edits.get(cellKey(cell));
  }

  newest(record: RecordJson): RecordJson {
    const stored = this.#stored.get(record.id);
    return stored && versionOf(stored) > versionOf(record) ? stored : record;
  }

  add(edits: readonly CellEdit[]): void {
    for (const edit of edits) this.#edits.set(cellKey(edit), edit);
    this.#onChange();
    void this.save();
  }

  /** Those of one row go together, so that values which only make sense as a pair get through. */
  tryAgain(edits: readonly CellEdit[]): void {
    this.add(edits.map((edit) => ({ ...edit, refusal: undefined })));
  }

  discard(edits: readonly CellEdit[] = this.unsaved): void {
    for (const edit of edits) this.#edits.delete(cellKey(edit));
    if (this.#edits.size === 0) {
      this.#unanswered = undefined;
      this.offline = false;
    }
    this.#onChange();
  }

  /** Ends once every edit is stored or refused, or the server is found to be away. */
  save(): Promise<void> {
    this.#saving ??= Promise.resolve().then(() => this.#drain());
    return this.#saving;
  }

  async #drain(): Promise<void> {
    clearTimeout(this.#retry);
    const writesBefore = this.writes;
    let progress: number | undefined;
    for (let rows = this.#nextRows(); rows.length > 0; rows = this.#nextRows()) {
      try {
        await this.#saveRows(rows);
        this.offline = false;
      } catch (error) {
        this.offline = isOffline(error);
        if (!this.offline) this.#refuseAll(rows.flat(), error);
      }
      if (this.offline) break;
      progress ??= window.setTimeout(() => {
        progress = undefined;
        this.#onChange();
      }, PROGRESS_MS);
    }
    clearTimeout(progress);
    this.#apart.clear();
    this.#onChange();
    this.#saving = undefined;
    if (this.offline) this.#retry = window.setTimeout(() => void this.save(), RETRY_MS);
    else if (this.writes > writesBefore) void refreshData();
  }

  /** A row with a text to look up goes alone, since what it finds may depend on the rows before it. */
  #nextRows(): Row[] {
    if (this.#unanswered) return this.#unanswered.writes.map(({ edits }) => edits);
    const byRecord = new Map<number, CellEdit[]>();
    for (const edit of this.unsaved.filter(({ refusal }) => refusal === undefined))
      byRecord.set(edit.record.id, [...(byRecord.get(edit.record.id) ?? []), edit]);
    const rows = [...byRecord.values()].slice(0, ROWS_AT_A_TIME);
    const alone = rows.findIndex((row) =>
      row.some(({ record, value }) => value === undefined || this.#apart.has(record.id)),
    );
    return alone === -1 ? rows : rows.slice(0, Math.max(alone, 1));
  }

  async #saveRows(rows: readonly Row[]): Promise<void> {
    const { entity } = this.#context();
    // A request without an answer may have been stored. Only the same one, with the same key, can find out.
    const { writes, idempotencyKey } = this.#unanswered ?? {
      writes: (await Promise.all(rows.map((row) => this.#prepare(row)))).filter((write) => write !== undefined),
      idempotencyKey: randomKey(),
    };
    const [first, second] = writes;
    if (first === undefined) return;
    const { id, version, values, edits } = first;
    this.#unanswered = { writes, idempotencyKey };
    try {
      const answers = second
        ? await updateRecords(entity, writes, idempotencyKey)
        : [await updateRecord(entity, id, values, { version, idempotencyKey })];
      this.#unanswered = undefined;
      for (const [at, write] of writes.entries()) this.#accept(write, answers[at]);
    } catch (error) {
      if (isOffline(error)) throw error;
      this.#unanswered = undefined;
      if (second) for (const write of writes) this.#apart.add(write.id);
      else if (!hasCode(error, "STALE")) this.#refuseAll(edits, error);
      else {
        const current = await readRecord(entity, id);
        if (versionOf(current) === version) throw error;
        this.#stored.set(id, current);
      }
    }
  }

  /** Refuses what cannot be read or would replace someone else's change, and makes a write of the rest. */
  async #prepare(row: Row): Promise<Write | undefined> {
    const context = this.#context();
    const records = row.map(({ record }) => this.newest(record));
    const base = records.reduce((newest, record) => (versionOf(record) > versionOf(newest) ? record : newest));
    const edits: CellEdit[] = [];
    let values: JsonObject = {};
    for (const edit of row) {
      const { field, value, text = "" } = edit;
      const resolved = value === undefined ? await resolveText(context, edit, text, values) : { value };
      const own = this.#own.get(cellKey(edit));
      const known = own && versionOf(own) > versionOf(edit.record) ? own : edit.record;
      const now = storedIn(base, field);
      if ("refusal" in resolved) this.#refuse(edit, resolved.refusal);
      else if (now !== storedIn(known, field) && now !== comparable(field, resolved.value))
        this.#refuse(edit, changeNotice(context.words, fieldText(context.display, field, base)), base);
      else {
        edits.push(edit);
        values = { ...values, [field.name]: sentValue(resolved.value) };
      }
    }
    // While records were looked up, the person may have typed on, or left.
    const isCurrent = edits.length > 0 && edits.every((edit) => this.editAt(edit) === edit);
    return isCurrent ? { id: base.id, version: versionOf(base), values, edits, base } : undefined;
  }

  #accept({ edits, base }: Write, answer: RecordJson | undefined): void {
    this.writes += 1;
    for (const edit of edits) if (this.editAt(edit) === edit) this.#edits.delete(cellKey(edit));
    if (answer === undefined || !isReadable(answer)) return;
    this.#stored.set(answer.id, answer);
    for (const field of this.#context().entity.fields) {
      if (valueAt(base, field.name) !== undefined && storedIn(base, field) !== storedIn(answer, field))
        this.#own.set(cellKey({ record: answer, field }), answer);
    }
  }

  /** Where the refusal names some of the cells, the others are sent again without them. */
  #refuseAll(edits: readonly CellEdit[], error: unknown): void {
    const { words } = this.#context().display;
    if (hasCode(error, "NOT_SIGNED_IN")) void refreshApp();
    const errors = errorsOf(error, words);
    const about = (edit: CellEdit): string[] =>
      errors.filter(({ field }) => field === edit.field.name).map(({ message }) => message);
    const blamed = edits.filter((edit) => about(edit).length > 0);
    for (const edit of blamed.length > 0 ? blamed : edits)
      this.#refuse(edit, about(edit).join(" ") || messageOf(error, words));
  }

  /** `record` is what the person has now been told of, so that trying again replaces it. */
  #refuse(edit: CellEdit, refusal: string, record = edit.record): void {
    if (this.editAt(edit) === edit) this.#edits.set(cellKey(edit), { ...edit, record, refusal });
  }
}
