import type { Json } from "../../expr/json.ts";
import { isEmpty, sameValue, type Value } from "../../expr/value.ts";
import { valueToJson } from "../../expr/value-types.ts";
import type { Answer } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { memoize } from "../../model/lookup.ts";
import { WRITE_ACTIONS } from "../../model/workflow.ts";
import type { Context } from "../context/context.ts";
import type { SqlValue } from "../context/ports.ts";
import { eachChunk, mapInSlices } from "../scheduling/time-slice.ts";
import { describeFiles } from "../storage/file-description.ts";
import { insertion } from "../storage/insert-many.ts";
import { type Entry, liveValues, type Values } from "../workspace/record-cache.ts";
import { type Answers, ASKED } from "./stored-changes.ts";

interface Step {
  readonly entry: Entry;
  readonly action: string;
  readonly from: Values | undefined;
  readonly answers: Answers | undefined;
  /** Set when the next step on the record begins. Until then, whatever happens to it belongs to this one. */
  to?: Values;
}

interface FieldChange {
  readonly field: Field;
  readonly values: readonly [Value, Value];
}

const ADD_STEPS = insertion("_history", [
  "entity",
  "record_id",
  "version",
  "at",
  "actor_id",
  "action",
  "changes",
  "by_link",
  "by_token",
]);
const ADD_DELETED_PARTS = insertion("_deleted_parts", ["entity", "parent_id", "record_id"]);

/** A transaction's history: a step for each write or action on each record, with the values that it changed. */
export class Journal {
  readonly #steps: Step[] = [];
  readonly #open = new Map<Entry, Step>();
  readonly #acted = new Set<Entry>();
  readonly #isDryRun: boolean;

  /** No check reads history, so a dry run keeps none. */
  constructor(isDryRun: boolean) {
    this.#isDryRun = isDryRun;
  }

  /** Call it before the step's first change. */
  begin(entry: Entry, action: string, answers?: Answers): void {
    if (this.#isDryRun) return;
    const open = this.#open.get(entry);
    if (open) open.to = entry.values;
    const step: Step = { entry, action, from: liveValues(entry), answers };
    if (!WRITE_ACTIONS.includes(action)) this.#acted.add(entry);
    this.#steps.push(step);
    this.#open.set(entry, step);
  }

  /** An effect is about to change the record: as part of the step that it is in, or else as an update. */
  continue(entry: Entry): void {
    if (!this.#open.has(entry)) this.begin(entry, "update");
  }

  /** Takes back the step that was begun last, for a record whose history is written later. */
  withdraw(entry: Entry): void {
    this.#steps.pop();
    this.#open.delete(entry);
  }

  hasAction(entry: Entry): boolean {
    return this.#acted.has(entry);
  }

  store(context: Context): Answer<void> {
    return eachChunk(this.#steps, (steps) => storeSteps(context, steps));
  }
}

async function storeSteps(context: Context, taken: readonly Step[]): Promise<void> {
  const all = await mapInSlices(taken, (step) => ({
    entry: step.entry,
    action: step.action,
    changes: changesIn(step),
  }));
  const steps = all.filter(({ action, changes }) => action !== "update" || changes.length > 0);
  // A file is described now, since it may be gone by the time that someone reads this.
  const fileIds: string[] = [];
  for (const { changes } of steps) {
    for (const { field, values } of changes) {
      if (field.type.kind === "file") fileIds.push(...values.filter((id) => typeof id === "string"));
    }
  }
  const files = fileIds.length === 0 ? undefined : await describeFiles(context, fileIds);
  const toJson = ({ type }: Field, value: Value): Json =>
    type.kind === "file" ? (files?.get(String(value)) ?? null) : valueToJson(type, value);

  const rows = await mapInSlices(steps, ({ entry, action, changes }) => [
    entry.entity.name,
    entry.id,
    Number(entry.values.get("version")),
    context.now,
    context.caller.user,
    action,
    JSON.stringify(changesAsJson(changes, toJson)),
    context.caller.link ? 1 : null,
    context.caller.token ?? null,
  ]);
  await ADD_STEPS.run(context.connection, rows);
  const deletions = taken.filter(({ action }) => action === "delete");
  if (deletions.length > 0) await ADD_DELETED_PARTS.run(context.connection, deletedPartsIn(deletions));
}

function deletedPartsIn(steps: readonly Step[]): SqlValue[][] {
  return steps.flatMap(({ entry: { entity, id, values } }) => {
    const link = [...entity.fields.values()].find(({ parent }) => parent);
    const parent = link && values.get(link.name);
    return typeof parent === "number" ? [[entity.name, parent, id]] : [];
  });
}

/** No field can be called `__proto__`, since a name starts with a letter. */
function changesAsJson(changes: readonly FieldChange[], toJson: (field: Field, value: Value) => Json): Json {
  const json: Record<string, Json> = {};
  for (const { field, values } of changes) json[field.name] = [toJson(field, values[0]), toJson(field, values[1])];
  return json;
}

/** Times and versions are the entry's own, except that a deleted record is kept whole. */
const toldFields = memoize(({ fields }: Entity) => {
  const deleted = [...fields.values()].filter(({ origin }) => ["input", "serial", "builtIn"].includes(origin.kind));
  return { deleted, living: deleted.filter(({ name, origin }) => origin.kind !== "builtIn" || name === "state") };
});

function changesIn({ entry, from, to = liveValues(entry), answers }: Step): FieldChange[] {
  const changes: FieldChange[] = [];
  for (const field of toldFields(entry.entity)[to ? "living" : "deleted"]) {
    const old = from?.get(field.name) ?? null;
    const next = to?.get(field.name) ?? null;
    if (!sameValue(old, next) && !(isEmpty(old) && isEmpty(next))) changes.push({ field, values: [old, next] });
  }
  for (const { field, value } of answers ?? []) {
    changes.push({ field: { ...field, name: ASKED + field.name }, values: [null, value] });
  }
  return changes;
}
