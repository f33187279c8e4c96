import { labelOf } from "../../expr/label.ts";
import { formatInstant } from "../../expr/time.ts";
import { USER } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { textIn } from "../../messages/language.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { LIMITS } from "../../model/limits.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { HistoryEntry } from "../../protocol/wire.ts";
import { readersLanguage } from "../context/application.ts";
import type { Context } from "../context/context.ts";
import { notFound, Refused, refused } from "../context/refusal.ts";
import { openCursor, sealCursor } from "../read/cursor.ts";
import { readableFields, readTitles } from "../read/records.ts";
import { type Step, stepsAfter, targetOf } from "./steps.ts";
import { partsAsSubjects } from "./subjects.ts";

export interface HistoryQuery {
  readonly limit?: number;
  readonly after?: string;
  /** With the steps of the record's parts, deleted ones too. */
  readonly parts?: boolean;
}

const DEFAULT_PAGE = 50;

/** A record's history, oldest first, cut down to the fields that the caller may read now. */
export async function readHistory(
  context: Context,
  entity: Entity,
  id: number,
  query: HistoryQuery = {},
): Promise<{ items: HistoryEntry[]; next: string | null }> {
  const { app } = context;
  const { maxPage } = app.model.options;
  const limit = query.limit ?? Math.min(DEFAULT_PAGE, maxPage);
  if (!Number.isInteger(limit) || limit < 1 || limit > maxPage) {
    throw refused("BAD_REQUEST", msg("read.limit", { most: maxPage }));
  }
  const readable = await readableFields(context, entity, id);
  if (readable === undefined) throw new Refused([notFound(entity)]);
  const parts = query.parts ? await partsAsSubjects(context, entity, id, readable) : [];
  const subjects = [{ entity, readable: new Map([[id, readable]]) }, ...parts];

  const purpose = `history of ${entity.name} ${id}`;
  const after = query.after === undefined ? 0 : Number(openCursor(app, purpose, query.after));
  const steps: Step[] = [];
  let characters = 0;
  let next: string | null = null;
  for await (const step of stepsAfter(context, subjects, after, limit + 1)) {
    const last = steps.at(-1);
    characters += JSON.stringify([step.changes, step.answers]).length;
    if (last && (steps.length === limit || characters > LIMITS.pageCharacters)) {
      next = sealCursor(app, purpose, last.id);
      break;
    }
    steps.push(step);
  }
  const titles = await titlesFor(context, steps);
  return { items: steps.map((step) => entryOf(step, titles, context)), next };
}

/** The action may have been renamed or dropped since. */
const questionOf = ({ subjects, action }: Step, name: string): Field | undefined =>
  subjects.entity.transitions
    .flatMap((row) => (row.action === action ? row.asks : []))
    .find(({ field }) => field.name === name)?.field;

/** Each of the step's fields and answers that point to records, with the entity and the ids. */
function pointersIn(step: Step): { name: string; target: string; ids: number[] }[] {
  const ofQuestion = (name: string): string | undefined => {
    const question = questionOf(step, name);
    return question && entityOf(question.type);
  };
  const values = [
    ...step.changes.map(([name, both]) => ({ name, target: targetOf(step.subjects.entity, name), json: both })),
    ...step.answers.map(([name, answer]) => ({ name, target: ofQuestion(name), json: [answer] })),
  ];
  return values.flatMap(({ name, target, json }) =>
    target === undefined ? [] : { name, target, ids: json.flat().filter((value) => typeof value === "number") },
  );
}

/** By entity and id. */
type Titles = ReadonlyMap<string, ReadonlyMap<number, string | null>>;

async function titlesFor(context: Context, steps: readonly Step[]): Promise<Titles> {
  const wanted = new Map<string, Set<number>>();
  const want = (entity: string, id: number): unknown =>
    wanted.set(entity, (wanted.get(entity) ?? new Set<number>()).add(id));
  for (const step of steps) {
    if (step.by !== null) want(USER, step.by);
    if (step.subjects.list !== undefined) want(step.subjects.entity.name, step.record);
    for (const { target, ids } of pointersIn(step)) for (const id of ids) want(target, id);
  }
  const titles = new Map<string, ReadonlyMap<number, string | null>>();
  for (const [name, ids] of wanted)
    titles.set(name, await readTitles(context, entityNamed(context.app.model, name), ids));
  return titles;
}

function entryOf(step: Step, titles: Titles, { app, caller }: Context): HistoryEntry {
  const { subjects, record, at, by, byToken, action, version, changes, answers } = step;
  const { entity, list } = subjects;
  const titled = (target: string, ids: readonly number[]): HistoryEntry["_titles"][string] =>
    Object.fromEntries(
      ids.filter((id) => titles.get(target)?.has(id)).map((id) => [id, titles.get(target)?.get(id) ?? null]),
    );
  const asked = answers.map(([name, value]) => [
    name,
    { label: textIn(readersLanguage(app), questionOf(step, name)?.label ?? labelOf(name)), value },
  ]);
  const byName = by === null ? null : (titles.get(USER)?.get(by) ?? null);
  return {
    at: formatInstant(at),
    by,
    by_name: byName,
    ...(step.byLink && { by_link: true }),
    // A token may well be named after its owner.
    ...(byToken !== null && (byName !== null || by === caller.user) && { by_token: byToken }),
    action,
    version,
    changes: Object.fromEntries(
      changes.map(([name, [old, next]]) => [
        name,
        { old, new: next, ...(old === null && next === null && { forgotten: true }) },
      ]),
    ),
    ...(asked.length > 0 && { asked: Object.fromEntries(asked) }),
    ...(list !== undefined && { part: { list, id: record, title: titles.get(entity.name)?.get(record) ?? null } }),
    _titles: Object.fromEntries(pointersIn(step).map(({ name, target, ids }) => [name, titled(target, ids)])),
  };
}
