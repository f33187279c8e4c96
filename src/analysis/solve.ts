import { USER } from "../expr/tree.ts";
import type { Value } from "../expr/value.ts";
import type { Entity } from "../model/entity.ts";
import { entityNamed } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import type { Request } from "./encoding/requests.ts";
import { Scene } from "./encoding/scene.ts";
import { includes, isTrue, listOf } from "./encoding/symbolic.ts";
import { isValid } from "./encoding/validity.ts";
import { World } from "./encoding/world.ts";
import { grounded } from "./logic/grounding.ts";
import { satisfiable, satisfy, type Verdict } from "./logic/satisfy.ts";
import { and, atMost, equal, implies, integer, not, type Term, trimSharedTerms, visitTerms } from "./logic/term.ts";
import { Witness } from "./witness.ts";

/** Something that may or may not be possible. */
export interface Situation {
  readonly condition: Term;
  /** What a story is about: a request, which must then go through, or only a record. */
  readonly about?: Request | Subject;
}

export interface Subject {
  readonly world: World;
  readonly entity: Entity;
  readonly record: Term;
}

/** It is put to several scenes, so it must build all its terms from the world that it is given. */
export type Question<Posed extends Situation = Situation> = (world: World) => Posed;

export type Solution<Posed extends Situation = Situation> =
  | { readonly result: "unsat" }
  /** Nothing in the witness is guessed. It is `exact` if it also meets `required` and the rules, and so can be replayed. */
  | { readonly result: "sat"; readonly exact: boolean; readonly witness: Witness; readonly situation: Posed }
  /** `reason` finishes "It is undecided because …". */
  | { readonly result: "unknown"; readonly reason: string };

/** The most records for each entity in a witness. Few are quicker to search. */
const SIZES = [3, 5];

/** Quick, and without a witness. `unsat` is certain, while `sat` may lean on something that is not modelled. */
export function decide(model: Model, question: (world: World) => Term): Promise<Verdict> {
  trimSharedTerms();
  return satisfiable([question(new World(new Scene(model)))]);
}

/** Rules the situation out for all data, or else looks for a small and plain case of it. */
export async function solve<Posed extends Situation>(
  model: Model,
  question: Question<Posed>,
): Promise<Solution<Posed>> {
  trimSharedTerms();
  const full = new Scene(model);
  const { condition } = question(new World(full));
  const verdict = await satisfiable([condition], "unsat");
  if (verdict === "unsat") return { result: "unsat" };

  for (const exact of [true, false]) {
    for (const size of SIZES) {
      const found = await search(new World(new Scene(model, { size, of: full })), question, exact);
      if (found) return { result: "sat", exact, ...found };
    }
  }
  return { result: "unknown", reason: verdict === "unknown" ? "the solver ran out of time" : whyUndecided(condition) };
}

async function search<Posed extends Situation>(
  start: World,
  question: Question<Posed>,
  valid: boolean,
): Promise<{ witness: Witness; situation: Posed } | undefined> {
  const situation = question(start);
  const { about } = situation;
  const world = about?.world.start ?? start;
  const request = about && "verb" in about ? about : undefined;
  const effects = valid ? request?.carryOut() : undefined;
  const formulas = [situation.condition, ...(effects?.conditions ?? []), isSignedInValidly(world)];
  if (about && request?.verb !== "create") formulas.push(world.exists(about.entity, about.record));
  if (valid) formulas.push(isValid(world, effects?.world ?? world));
  formulas.push(...start.scene.limits, ...addressesAreValid(start.scene));

  const assignment = await satisfy(formulas, wishesFor(world, situation.condition, request));
  if (assignment === undefined) return undefined;
  const isGuessed = assignment.reasonsFor(situation.condition).some(({ unknown }) => unknown?.guess !== undefined);
  return isGuessed ? undefined : { witness: new Witness(world, assignment), situation };
}

function isSignedInValidly(world: World): Term {
  const [users, { empty, value: id }] = [entityNamed(world.model, USER), world.me];
  return implies(not(empty), and(world.exists(users, id), isTrue(world.field(users, id, "active"))));
}

/** The texts that a witness makes up fit their fields. Those that the specification names need not. */
function addressesAreValid({ codes, store }: Scene): Term[] {
  const fits = (text: Value, format: string): boolean =>
    (format === "email" ? /^[\w.+-]+@[\w-]+(\.[\w-]+)+$/ : /^https?:\/\/\w\S*$/).test(String(text));
  return [...store.addresses].flatMap(([value, format]) =>
    codes.named().flatMap(([code, text]) => (fits(text, format) ? [] : [not(equal(value, integer(code)))])),
  );
}

/** What makes a story plain, the most important first: few roles, few values, no coincidences or gaps, and few records. */
function wishesFor(world: World, condition: Term, request: Request | undefined): Term[] {
  const { scene, model, me } = world;
  const given = listOf(world.field(entityNamed(model, USER), me.value, "roles"));
  const roles = [...model.roles.values()].toSorted((one, other) => other.includes.size - one.includes.size);
  const people: Term[] = [];
  const gaps: Term[] = [];
  visitTerms([condition], new Set(), (term) => {
    if (term.unknown?.yields === USER && term !== me.value) people.push(term);
    if (term.sort === "Bool" && scene.store.columns.get(term.unknown)?.type.kind === "record") gaps.push(term);
  });
  const counts = [...scene.store.entities].flatMap((table) =>
    scene.store.slots().map((most) => atMost(scene.store.nextId(table), most)),
  );
  return [
    me.empty,
    ...roles.map(({ name }) => not(includes(scene.binders, given, scene.codes.text(name)))),
    ...(request?.inputs ?? []).map((input) => not(input.given)),
    ...people.map((person) => not(and(not(me.empty), equal(person, me.value)))),
    ...gaps.map(not),
    ...counts,
  ];
}

function whyUndecided(condition: Term): string {
  const guesses = new Set<string>();
  visitTerms(grounded([condition]), new Set(), ({ unknown }) => {
    if (unknown?.guess) guesses.add(unknown.guess);
  });
  if (guesses.size === 0) return "only a batch of several writes, or a case with many records, could show otherwise";
  return `it depends on ${new Intl.ListFormat("en").format([...guesses].slice(0, 3))}, which the checker cannot follow`;
}
