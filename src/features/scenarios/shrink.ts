import { USER } from "../../expr/tree.ts";
import { fillsItself } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import { type Breach, isParts, keyOf, type ScenarioPerson, type ScenarioValues } from "../../model/scenario.ts";
import type { PlayedStep, ScenarioParts } from "./player.ts";
import { replay } from "./replay.ts";
import { type Candidate, following, trailTo } from "./slices.ts";
import { partReceivers, type Receivers, receiversOf, recordsIn } from "./values.ts";

/** Steps that all went through, of which the last breaks a promise. */
export interface Failure {
  readonly people: readonly ScenarioPerson[];
  readonly played: readonly PlayedStep[];
  readonly breach: Breach;
}

/** Counted in steps, so that the result does not depend on the machine. */
const BUDGET = 8_000;
const COST_OF_A_DATABASE = 40;

/** Takes out steps, people, roles and values, for as long as the same promise still breaks. */
export async function shrink(parts: ScenarioParts, failure: Failure): Promise<Failure> {
  const shrinker = new Shrinker({ ...parts, watches: (line) => line === failure.breach.line }, failure);
  for (const depth of [0, 1])
    if (await shrinker.attempt(trailTo(parts.model, shrinker.best, shrinker.best.breach.record, depth))) break;
  await shrinker.dropSteps();
  await shrinker.simplify(withUpdatesFolded);
  await shrinker.simplify((best) => withFewerValues(parts.model, best));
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
    const renumbering = following(this.#parts.model, this.best.played, candidate);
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

/** In each, a record is created with the values that an update gave it. */
function withUpdatesFolded({ people, played }: Failure): Candidate[] {
  return played.flatMap(({ step }, position) => {
    if (step.kind !== "update") return [];
    const at = played.findIndex(({ subject }) => subject && keyOf(subject) === keyOf(step.record));
    const first = played[at];
    if (first?.step.kind !== "create") return [];
    const folded = { ...first, step: { ...first.step, values: { ...first.step.values, ...step.values } } };
    return { people, played: played.with(at, folded).toSpliced(position, 1) };
  });
}

function withFewerValues(model: Model, { people, played }: Failure): Candidate[] {
  return played.flatMap((one, position) => {
    const { step } = one;
    if (!("values" in step)) return [];
    return fewer(model, receiversOf(model, step), step.values, step.kind === "create").map((values) => ({
      people,
      played: played.with(position, { ...one, step: { ...step, values } }),
    }));
  });
}

/** Each lacks one value or one part. None lacks what a new record cannot do without. */
const fewer = (model: Model, receivers: Receivers, values: ScenarioValues, isNew: boolean): ScenarioValues[] =>
  Object.entries(values).flatMap(([name, value]) => {
    const { [name]: _, ...without } = values;
    const receiver = receivers.get(name);
    const isNeeded =
      isNew && receiver !== undefined && "origin" in receiver && receiver.required && !fillsItself(receiver);
    if (!isParts(value)) return isNeeded ? [] : [without];
    const inner = partReceivers(model, receivers, name);
    const variations = value.parts.flatMap((part, at) => [
      ...(value.parts.length > 1 ? [value.parts.toSpliced(at, 1)] : []),
      ...fewer(model, inner, part, !("id" in part)).map((less) => value.parts.with(at, less)),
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
