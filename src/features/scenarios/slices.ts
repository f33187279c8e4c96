import { USER } from "../../expr/tree.ts";
import type { Model } from "../../model/model.ts";
import { keyOf, type RecordRef, type ScenarioPerson } from "../../model/scenario.ts";
import type { PlayedStep } from "./player.ts";
import type { Renumbering, Replay } from "./replay.ts";
import { recordsIn, replaceRecords } from "./values.ts";

/** Some of the steps that were played, with the ids that they had then. A person who is left out leaves a gap. */
export interface Candidate {
  readonly people: readonly (ScenarioPerson | undefined)[];
  readonly played: readonly PlayedStep[];
}

/** The steps that led to a record, among `all`. */
export interface Trail extends Pick<Replay, "people" | "played"> {
  readonly all: readonly PlayedStep[];
}

const createdBy = ({ happenings }: PlayedStep): RecordRef[] => happenings.filter(({ kind }) => kind === "created");

/** A record is known by the step that created it, and by its place among that step's records. */
export function following(model: Model, all: readonly PlayedStep[], candidate: Candidate): Renumbering {
  const moved = new Map<string, RecordRef | undefined>();
  for (const record of all.flatMap(createdBy)) moved.set(keyOf(record), undefined);
  let users = 0;
  for (const [index, person] of candidate.people.entries())
    moved.set(keyOf({ entity: USER, id: index + 1 }), person && { entity: USER, id: ++users });
  return {
    before: (step) => replaceRecords(model, step, (one) => (moved.has(keyOf(one)) ? moved.get(keyOf(one)) : one)),
    after(position, played) {
      const fresh = createdBy(played);
      const earlier = candidate.played[position];
      for (const record of earlier ? createdBy(earlier) : []) {
        const at = fresh.findIndex(({ entity }) => entity === record.entity);
        const [match] = at < 0 ? [] : fresh.splice(at, 1);
        moved.set(keyOf(record), match && { entity: match.entity, id: match.id });
      }
    },
  };
}

/**
 * The last step, the waits, and the steps that changed the record or one that such a step needs. At `depth` 1, also
 * the steps that only name such a record, since a rule or a query may count on what they made.
 */
export function trailTo(
  model: Model,
  { people, played }: Pick<Replay, "people" | "played">,
  target: RecordRef,
  depth: number,
): Trail {
  const needed = new Set([keyOf(target)]);
  const bears = (record: RecordRef): boolean => needed.has(keyOf(record));
  const related = played.toReversed().filter(({ step, subject, happenings }, fromEnd) => {
    if (step.kind === "wait") return true;
    const named = recordsIn(model, step);
    const changed = subject ? [subject, ...happenings] : happenings;
    const matters =
      fromEnd === 0 ||
      changed.some((record) => bears(record) || record.entity === USER) ||
      (depth > 0 && ("call" in step || named.some((record) => record.entity !== USER && bears(record))));
    if (matters) for (const record of [...named, ...changed]) needed.add(keyOf(record));
    return matters;
  });
  return { people, played: related.reverse(), all: [...played] };
}
