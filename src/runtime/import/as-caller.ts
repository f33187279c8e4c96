import { setImmediate as nextTurn } from "node:timers/promises";
import type { InputObject, JsonObject } from "../../expr/json.ts";
import { InvalidValue, sameValue, type Value } from "../../expr/value.ts";
import { valueToJson } from "../../expr/value-json.ts";
import { fieldNamed } from "../../model/lookup.ts";
import type { Application } from "../application.ts";
import type { Caller } from "../caller.ts";
import { asRefusal, Refused } from "../refusal.ts";
import type { Entry } from "../workspace/record-cache.ts";
import type { Command } from "../write/command.ts";
import { earlierResults, type Idempotency, idempotencyLock, rememberResults } from "../write/idempotency.ts";
import { perform } from "../write/perform.ts";
import { transact } from "../write/transaction.ts";
import type { Writing } from "../write/writing.ts";
import { FaultList, tooLarge } from "./faults.ts";
import { cellText, isBlank } from "./formats/grid.ts";
import type { Intake, Submission } from "./intake.ts";
import { type LinkColumn, linkColumns } from "./links.ts";
import type { Outcome } from "./outcome.ts";
import { changesIn, recordsToUpdate } from "./updates.ts";

export const MOST_UPLOADED_ROWS = 10_000;

/** SQLite answers without waiting, so other requests get their turn only where the import makes way. */
const ROWS_PER_TURN = 50;

/** Imports as a person does, all rows or none: each is an ordinary write, with their permissions and its effects. */
export async function importAsCaller(
  app: Application,
  caller: Caller,
  intake: Intake,
  idempotency?: Idempotency,
): Promise<Outcome> {
  const { dryRun } = intake.options;
  const read = await readAll(intake);
  const locks = idempotency && [idempotencyLock(caller, idempotency)];
  return transact(app, caller, { locks, dryRun }, async (writing, conclude) => {
    const [earlier] = (idempotency && (await earlierResults(writing.context, idempotency))) ?? [];
    if (earlier) return { ...countsIn(earlier), notes: intake.notes };
    // The work may be run again, and must then find the rows as they were read.
    const submissions = read.map((one) => ({ ...one, values: new Map(one.values), faults: [...one.faults] }));
    const counts = await new Uploader(writing, intake, submissions).run(conclude);
    if (idempotency) await rememberResults(writing.context, idempotency, [counts]);
    return { ...counts, notes: intake.notes };
  });
}

type Counts = Pick<Outcome, "created" | "updated" | "unchanged">;

const countsIn = ({ created, updated, unchanged }: JsonObject): Counts => ({
  created: Number(created),
  updated: Number(updated),
  unchanged: Number(unchanged),
});

async function readAll(intake: Intake): Promise<Submission[]> {
  const all: Submission[] = [];
  for await (const { submissions } of intake.batches()) {
    if (all.push(...submissions) > MOST_UPLOADED_ROWS) {
      const most = MOST_UPLOADED_ROWS.toLocaleString("en");
      throw tooLarge(`An upload may have ${most} rows at most. Split the file, or import it on the command line.`);
    }
    await nextTurn();
  }
  return all;
}

class Uploader {
  readonly #writing: Writing;
  readonly #intake: Intake;
  readonly #submissions: readonly Submission[];
  readonly #links: readonly LinkColumn[];
  readonly #entries = new Map<Submission, Entry>();
  /** The ids in a file are not kept, so a reference to one of them means that row, whichever id it gets. */
  readonly #rowsByOwnId = new Map<string, Submission>();

  constructor(writing: Writing, intake: Intake, submissions: readonly Submission[]) {
    this.#writing = writing;
    this.#intake = intake;
    this.#submissions = submissions;
    this.#links = linkColumns(writing.workspace.model, intake);
    const idAt = intake.table.headers.findIndex((header) => intake.targets.find(header)?.path === "id");
    for (const submission of submissions) {
      if (!isBlank(submission.cells[idAt])) this.#rowsByOwnId.set(cellText(submission.cells[idAt]), submission);
    }
  }

  async run(conclude: () => Promise<void>): Promise<Counts> {
    const { context, workspace } = this.#writing;
    const submissions = this.#submissions;
    const faults = new FaultList();
    for (const column of this.#links) if (!column.isOwnKind) await column.link(context, submissions);
    // Without it, two uploads could each find no record for a key, and each create one.
    if (this.#intake.key) await workspace.lock("everything");
    const existing = await recordsToUpdate(context, this.#intake, submissions, () => undefined);

    for (const [index, submission] of submissions.entries()) {
      if (index % ROWS_PER_TURN === 0) await nextTurn();
      await this.#write(index, submission, existing.get(submission));
      for (const found of submission.faults.splice(0)) faults.add(found);
    }
    if (faults.isEmpty) await this.#linkLaterRows();
    for (const found of submissions.flatMap((submission) => submission.faults)) faults.add(found);
    await this.#conclude(conclude, faults);

    const entries = [...this.#entries.values()];
    const updated = entries.filter(({ before, values }) => before && before.get("version") !== values.get("version"));
    return {
      created: entries.length - existing.size,
      updated: updated.length,
      unchanged: existing.size - updated.length,
    };
  }

  /** Where rows have been refused, other records would be blamed for their absence. */
  async #conclude(conclude: () => Promise<void>, faults: FaultList): Promise<void> {
    const rowsAreMissing = !faults.isEmpty;
    try {
      await conclude();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      for (const found of error.faults) {
        const submission = this.#submissions[found.request ?? -1];
        if (submission) faults.add(this.#intake.locate({ ...found, request: undefined }, submission));
        else if (!rowsAreMissing) faults.add(found);
      }
    }
    faults.refuseAny();
  }

  async #write(index: number, submission: Submission, existing: number | undefined): Promise<void> {
    const { entity } = this.#intake;
    for (const column of this.#links.filter(({ isOwnKind }) => isOwnKind)) {
      const names = column.namesIn(submission);
      const others = names.filter((name) => !this.#rowNamed(column, name));
      if (!column.knows(others)) await this.#lookUp(column, others);
      const isWritten = (name: string): boolean => this.#idOfRow(column, name) !== undefined;
      if (
        names.length > 0 &&
        names.every((name) => isWritten(name) || (others.includes(name) && column.knows([name])))
      ) {
        this.#link(submission, column, names);
      }
    }
    if (submission.faults.length > 0) return;
    if (existing !== undefined) return this.#update(index, submission, existing, changesIn(this.#intake, submission));
    submission.values.delete("id");
    await this.#perform(index, submission, { kind: "create", entity, values: this.#asInput(submission.values) });
  }

  /** Looks up each reference to the entity's own records once more, now that every row is one of them. */
  async #linkLaterRows(): Promise<void> {
    for (const column of this.#links.filter(({ isOwnKind }) => isOwnKind)) {
      const { name } = column.field;
      column.forget();
      await this.#lookUp(
        column,
        this.#submissions.flatMap((submission) => column.namesIn(submission)),
      );
      for (const [index, submission] of this.#submissions.entries()) {
        const [names, entry, wasLinked] = [
          column.namesIn(submission),
          this.#entries.get(submission),
          submission.values.has(name),
        ];
        if (names.length === 0 || entry === undefined) continue;
        this.#link(submission, column, names);
        if (wasLinked || submission.faults.length > 0) continue;
        await this.#update(index, submission, entry.id, new Map([[name, submission.values.get(name) ?? null]]));
      }
    }
  }

  #rowNamed({ column }: LinkColumn, name: string): Submission | undefined {
    return (column.target.key?.name ?? "id") === "id" ? this.#rowsByOwnId.get(name) : undefined;
  }

  #idOfRow(column: LinkColumn, name: string): number | undefined {
    const row = this.#rowNamed(column, name);
    return row && this.#entries.get(row)?.id;
  }

  #link(submission: Submission, column: LinkColumn, names: readonly string[]): void {
    this.#intake.attempt(submission, column.field, () => column.valueOf(names, (name) => this.#idOfRow(column, name)));
  }

  async #lookUp(column: LinkColumn, names: readonly string[]): Promise<void> {
    const { workspace, context } = this.#writing;
    await workspace.computed.settle();
    await workspace.cache.flush();
    await column.lookUp(context, names);
  }

  /**
   * Writes only what differs from what the caller can see, so that a file may hold fields that are not theirs to
   * change. A blank cell for a field that they cannot see says nothing, since that is how an export shows it.
   */
  async #update(index: number, submission: Submission, id: number, values: Map<string, Value>): Promise<void> {
    const { workspace } = this.#writing;
    const { entity } = this.#intake;
    const entry = await workspace.cache.find(entity, id);
    for (const [name, value] of values) {
      const isSeen = await workspace.can("read", entity.name, id, name);
      const isBlankCell = isBlank(submission.cells[this.#intake.columnOf(name)?.index ?? -1]);
      if (isSeen ? sameValue(entry?.values.get(name) ?? null, value) : isBlankCell) values.delete(name);
    }
    if (entry && values.size === 0) this.#entries.set(submission, entry);
    else await this.#perform(index, submission, { kind: "update", entity, id, values: this.#asInput(values) });
  }

  async #perform(index: number, submission: Submission, command: Command): Promise<void> {
    try {
      this.#entries.set(submission, await perform(this.#writing, command, index));
    } catch (error) {
      const refusal = error instanceof Refused || error instanceof InvalidValue ? asRefusal(error) : undefined;
      if (refusal === undefined || refusal.faults.some(({ code }) => code === "TOO_LARGE" || code === "BUSY"))
        throw error;
      submission.faults.push(
        ...refusal.faults.map((one) => this.#intake.locate({ ...one, request: undefined }, submission)),
      );
    }
  }

  #asInput(values: ReadonlyMap<string, Value>): InputObject {
    const { entity } = this.#intake;
    return Object.fromEntries(
      [...values].map(([name, value]) => [name, valueToJson(fieldNamed(entity, name).type, value)]),
    );
  }
}
