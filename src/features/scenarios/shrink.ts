import { USER } from "../../expr/tree.ts";
import type { Model } from "../../model/model.ts";
import {
  type Breach,
  isParts,
  keyOf,
  type RecordRef,
  type ScenarioPerson,
  type ScenarioValues,
} from "../../model/scenario.ts";
import type { PlayedStep, ScenarioParts } from "./player.ts";
import { type Renumbering, replay } from "./replay.ts";
import { recordsIn, replaceRecords } from "./values.ts";

/** Steps that all went through, of which the last breaks a promise. */
export interface Failure {
  readonly people: readonly ScenarioPerson[];
  readonly played: readonly PlayedStep[];
  readonly breach: Breach;
}

/** A variation of a failure, in that failure's ids. A person who is left out leaves a gap. */
interface Candidate {
  readonly people: readonly (ScenarioPerson | undefined)[];
  readonly played: readonly PlayedStep[];
}

/** Counted in steps, so that the result does not depend on the machine. */
const BUDGET = 12_000;
const COST_OF_A_DATABASE = 40;

/** Takes out steps, people, roles and values, for as long as the same promise still breaks. */
export async function shrink(parts: ScenarioParts, failure: Failure): Promise<Failure> {
  const shrinker = new Shrinker({ ...parts, watches: (line) => line === failure.breach.line }, failure);
  for (const depth of [0, 1]) if (await shrinker.attempt(relatedSteps(parts.model, shrinker.best, depth))) break;
  await shrinker.dropSteps();
  await shrinker.simplify((best) => withFewerValues(best));
  await shrinker.dropSteps();
  await shrinker.simplify((best) => withFewerPeople(parts.model, best));
  return shrinker.best;
}

class Shrinker {
  best: Failure;
  readonly #parts: ScenarioParts;
  #left = BUDGET;

  constructor(parts: ScenarioParts, failure: Failure) {
    this.#parts = parts;
    this.best = failure;
  }

  async attempt(candidate: Candidate): Promise<boolean> {
    if (this.#left <= 0) return false;
    this.#left -= COST_OF_A_DATABASE + candidate.played.length;
    const scenario = {
      people: candidate.people.filter((person) => person !== undefined),
      steps: candidate.played.map(({ step }) => step),
    };
    const renumbering = following(this.#parts.model, this.best, candidate);
    const { people, played, breach } = await replay(this.#parts, scenario, renumbering);
    if (breach) this.best = { people, played, breach };
    return breach !== undefined;
  }

  /** From the end, in ever smaller runs. The last step stays, since it is what breaks the promise. */
  async dropSteps(): Promise<void> {
    for (let size = Math.ceil(this.best.played.length / 4); size >= 1; size = Math.floor(size / 2)) {
      for (let end = this.best.played.length - 1; end > 0; end = Math.min(end - size, this.best.played.length - 1)) {
        const start = Math.max(0, end - size);
        await this.attempt({ ...this.best, played: this.best.played.toSpliced(start, end - start) });
      }
    }
  }

  /** The variations keep their order, so those that have failed are not tried again. */
  async simplify(variations: (best: Failure) => Candidate[]): Promise<void> {
    for (let failed = 0; this.#left > 0; ) {
      const next = variations(this.best)[failed];
      if (next === undefined) return;
      if (!(await this.attempt(next))) failed++;
    }
  }
}

const createdBy = ({ happenings }: PlayedStep): RecordRef[] => happenings.filter(({ kind }) => kind === "created");

/** A record is known by the step that created it, and by its place among that step's records. */
function following(model: Model, original: Failure, candidate: Candidate): Renumbering {
  const moved = new Map<string, RecordRef | undefined>();
  for (const record of original.played.flatMap(createdBy)) moved.set(keyOf(record), undefined);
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
 * The waits, and the steps that changed a record on which the last one depends. At `depth` 1, also the steps that
 * only name such a record, since a rule or a query may count on what they made.
 */
function relatedSteps(model: Model, { people, played, breach }: Failure, depth: number): Candidate {
  const needed = new Set([keyOf(breach.record)]);
  const related = played.toReversed().filter(({ step, subject, happenings }, fromEnd) => {
    if (step.kind === "wait") return true;
    const named = recordsIn(model, step);
    const changed = subject ? [subject, ...happenings] : happenings;
    const bears = (record: RecordRef): boolean => needed.has(keyOf(record));
    const matters =
      fromEnd === 0 ||
      changed.some((record) => bears(record) || record.entity === USER) ||
      (depth > 0 && ("call" in step || named.some((record) => record.entity !== USER && bears(record))));
    if (matters) for (const record of [...named, ...changed]) needed.add(keyOf(record));
    return matters;
  });
  return { people, played: related.reverse() };
}

function withFewerValues({ people, played }: Failure): Candidate[] {
  return played.flatMap((one, position) => {
    const { step } = one;
    if (!("values" in step)) return [];
    return fewer(step.values).map((values) => ({
      people,
      played: played.with(position, { ...one, step: { ...step, values } }),
    }));
  });
}

/** Each lacks one value or one part. */
const fewer = (values: ScenarioValues): ScenarioValues[] =>
  Object.entries(values).flatMap(([name, value]) => {
    const { [name]: _, ...without } = values;
    if (!isParts(value)) return [without];
    const variations = value.parts.flatMap((part, at) => [
      ...(value.parts.length > 1 ? [value.parts.toSpliced(at, 1)] : []),
      ...fewer(part).map((less) => value.parts.with(at, less)),
    ]);
    return [without, ...variations.map((parts) => ({ ...values, [name]: { parts } }))];
  });

function withFewerPeople(model: Model, { people, played, breach }: Failure): Candidate[] {
  const named = new Set([breach.record, ...played.flatMap(({ step }) => recordsIn(model, step))].map(keyOf));
  if (breach.reader?.kind === "person") named.add(keyOf({ entity: USER, id: breach.reader.id }));
  const involved = people.map((person, index) =>
    named.has(keyOf({ entity: USER, id: index + 1 })) ? person : undefined,
  );
  const all: Candidate["people"] = people;
  const casts = people.flatMap((person, index) => [
    all.with(index, undefined),
    ...person.roles.map((_, at) => all.with(index, { ...person, roles: person.roles.toSpliced(at, 1) })),
  ]);
  return [...(involved.includes(undefined) ? [involved] : []), ...casts].map((cast) => ({ people: cast, played }));
}
