import { USER } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { Context } from "../encoding/context.ts";
import type { Request } from "../encoding/requests.ts";
import { isTrue } from "../encoding/symbolic.ts";
import type { Bounds } from "../encoding/unknowns.ts";
import { isValid } from "../encoding/validity.ts";
import { World } from "../encoding/world.ts";
import { grounded } from "../logic/grounding.ts";
import { satisfiable, satisfy } from "../logic/satisfy.ts";
import { and, equal, implies, integer, not, type Term, trimSharedTerms, visitTerms } from "../logic/term.ts";
import { narrowingsFor, preferencesFor } from "./preferences.ts";
import { Witness } from "./witness.ts";

/** Something that may or may not be possible. */
export interface Situation {
  readonly condition: Term;
  /** What an explanation is about: a request, which must then go through, or only a record. */
  readonly about?: Request | Subject;
}

export interface Subject {
  readonly world: World;
  readonly entity: Entity;
  readonly record: Term;
}

/** It is put to several contexts, so it must build all its terms from the world that it is given. */
export type Question<Asked extends Situation = Situation> = (world: World) => Asked;

export type Solution<Asked extends Situation = Situation> =
  | { readonly result: "unsat" }
  /** Nothing in the witness is guessed. It is `exact` if it also meets `required` and the rules, and so can be replayed. */
  | { readonly result: "sat"; readonly exact: boolean; readonly witness: Witness; readonly situation: Asked }
  /** `reason` finishes "It is undecided because …". */
  | { readonly result: "unknown"; readonly reason: string };

/** The contexts in which a witness is looked for, the quickest to search first. */
const SEARCH_BOUNDS: readonly Bounds[] = [
  { size: 1, days: 4 },
  { size: 3, days: 4 },
  { size: 1, days: 45 },
  { size: 5, days: 4 },
];

/** Quick, and without a witness. A no is certain, while a yes may lean on something that is not modelled. */
export async function mayHold(model: Model, question: (world: World) => Term): Promise<boolean> {
  trimSharedTerms();
  return (await satisfiable([question(new World(new Context(model)))])) !== "unsat";
}

/** Rules the situation out for all data, or else looks for a small and plain case of it. */
export async function solve<Asked extends Situation>(
  model: Model,
  question: Question<Asked>,
  { exactOnly = false } = {},
): Promise<Solution<Asked>> {
  trimSharedTerms();
  const full = new Context(model);
  const { condition } = question(new World(full));
  const verdict = await satisfiable([condition], "unsat");
  if (verdict === "unsat") return { result: "unsat" };

  for (const exact of exactOnly ? [true] : [true, false]) {
    for (const bounds of SEARCH_BOUNDS) {
      const found = await search(new World(new Context(model, { ...bounds, of: full })), question, exact);
      if (found) return { result: "sat", exact, ...found };
    }
  }
  return { result: "unknown", reason: verdict === "unknown" ? "the solver ran out of time" : whyUndecided(condition) };
}

async function search<Asked extends Situation>(
  start: World,
  question: Question<Asked>,
  valid: boolean,
): Promise<{ witness: Witness; situation: Asked } | undefined> {
  const situation = question(start);
  const { about } = situation;
  const world = about?.world.start ?? start;
  const request = about && "verb" in about ? about : undefined;
  const effects = valid ? request?.carryOut() : undefined;
  const formulas = [situation.condition, ...(effects?.conditions ?? []), isSignedInValidly(world)];
  if (about && request?.verb !== "create") formulas.push(world.exists(about.entity, about.record));
  if (valid) formulas.push(isValid(world, effects?.world ?? world));
  formulas.push(...start.context.limits, ...textsFit(start.context));

  const assignment = await satisfy(
    formulas,
    preferencesFor(world, situation.condition, request),
    narrowingsFor(world, formulas, request),
  );
  if (assignment === undefined) return undefined;
  const isGuessed = assignment.reasonsFor(situation.condition).some(({ unknown }) => unknown?.guess !== undefined);
  return isGuessed ? undefined : { witness: new Witness(world, assignment), situation };
}

function isSignedInValidly(world: World): Term {
  const [users, { empty, value: id }] = [entityNamed(world.model, USER), world.me];
  return implies(not(empty), and(world.exists(users, id), isTrue(world.field(users, id, "active"))));
}

/** The texts that a witness makes up fit their fields. Those that the specification names need not. */
export const textsFit = ({ codes, store }: Context): Term[] =>
  [...store.syntaxes].flatMap(([value, syntax]) =>
    codes
      .named()
      .flatMap(([code, text]) => (syntax.parse(String(text)) === text ? [] : not(equal(value, integer(code))))),
  );

function whyUndecided(condition: Term): string {
  const guesses = new Set<string>();
  visitTerms(grounded([condition]), new Set(), ({ unknown }) => {
    if (unknown?.guess) guesses.add(unknown.guess);
  });
  if (guesses.size === 0)
    return "only a request with several writes, or a case with many records, could show otherwise";
  return `it depends on ${new Intl.ListFormat("en").format([...guesses].slice(0, 3))}, which the checker cannot follow`;
}
