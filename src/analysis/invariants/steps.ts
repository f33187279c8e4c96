import { call, compare, fieldOf, thisRecord } from "../../expr/build.ts";
import { type Expr, THIS, USER } from "../../expr/tree.ts";
import { ACCOUNT_FIELDS, type Entity } from "../../model/entity.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { allEffects } from "../../model/walk.ts";
import { type Timer, WRITE_ACTIONS } from "../../model/workflow.ts";
import { FootprintBuilder } from "../../plan/footprint.ts";
import { partEntities } from "../../plan/passing-states.ts";
import { type Alteration, alterationsWithin } from "../encoding/alterations.ts";
import { type Loop, Outcome } from "../encoding/outcome.ts";
import { inputFor, requestFor, requestOn, writableFields } from "../encoding/requests.ts";
import { assigned, newDraft, reactions } from "../encoding/steps.ts";
import { present } from "../encoding/symbolic.ts";
import { triggerText } from "../encoding/trace-wording.ts";
import {
  type CallTrigger,
  effectsOf,
  effectsOfInbound,
  onceTriggersOf,
  payloadOf,
  rowsTakenBy,
  type Trigger,
  triggersOf,
} from "../encoding/triggers.ts";
import type { World } from "../encoding/world.ts";
import { below, implies, not, type Term, TRUE } from "../logic/term.ts";
import { withArticle } from "../reporting/wording.ts";
import { inputsOf, NOW, TODAY } from "./facts.ts";

/** Any transaction of one kind, from any data. The commands of a batch are concluded one by one, and so are steps too. */
export interface Step {
  /** The subject of a sentence. */
  readonly name: string;
  readonly outcome: Outcome;
  /** If not, it is one nested part, which stands for each turn of that loop. */
  readonly isWhole: boolean;
}

type WasAsked = (call: string, record: Term) => Term;

/** Everything that can commit. The steps that share a loop are together. */
export function stepsFrom(start: World, wasAsked: WasAsked): Step[][] {
  const { model } = start;
  const families = familiesOf(model);
  const isInFamily = (trigger: Trigger): boolean =>
    trigger.kind === "request" &&
    WRITE_ACTIONS.includes(trigger.verb) &&
    families.some(
      ({ root, parts }) => parts.has(trigger.entity) || (root === trigger.entity && trigger.verb !== "delete"),
    );
  const triggers = [...triggersOf(model), ...onceTriggersOf(model)].filter((trigger) => !isInFamily(trigger));
  return [
    ...families.map((family) => nestedWrites(start, family)),
    ...accountWrites(start.trusted()).map((outcome) => [{ name: "a change of accounts", outcome, isWhole: true }]),
    ...triggers.flatMap((trigger) =>
      outcomesOf(start, trigger, wasAsked).map((outcome) => [{ name: triggerText(trigger), outcome, isWhole: true }]),
    ),
  ];
}

function outcomesOf(start: World, trigger: Trigger, wasAsked: WasAsked): Outcome[] {
  if (trigger.kind === "request") return [requested(new Outcome(start), trigger.entity, trigger.verb)];
  const world = start.trusted();
  if ("call" in trigger) return ofCall(world, trigger, wasAsked);
  const { entity } = trigger;
  const record = world.context.record(entity);
  const outcome = new Outcome(world);
  if (trigger.kind === "timer") outcome.conditions.push(world.holds(isDue(world.model, entity, trigger.timer), record));
  return [outcome.take(entity, record, rowsTakenBy(trigger, world, record), () => [])];
}

/** A timer never fires early. A date is compared with the date, since a proof cannot divide an instant by a day. */
function isDue(model: Model, entity: Entity, timer: Timer): Expr | undefined {
  // A moment is worked out when its inputs are written, which time passing is not.
  if (!("expr" in timer) || inputsOf(model, [timer.expr]).readsClock) return undefined;
  const { kind, expr } = timer;
  const [date] = expr.kind === "call" && expr.primitive === "startOfDay" ? expr.args : [];
  if (kind === "at") return date ? compare(date, "<=", TODAY) : compare(expr, "<=", NOW);
  const since = fieldNamed(entity, entity.states.length > 0 ? "state_since" : "created_at");
  return compare(call(NOW.type, "shift", fieldOf(thisRecord(entity.name), since), expr), "<=", NOW);
}

/** The record may be one that an earlier part of the request has made. */
function requested(outcome: Outcome, entity: Entity, verb: string): Outcome {
  const { world } = outcome;
  const record = world.context.choose(`target ${entity.name}`, { sort: "Int", yields: entity.name });
  const request =
    verb === "create"
      ? requestFor(world, entity, verb)
      : requestOn(world, entity, record, verb, writableFields(entity, verb));
  outcome.conditions.push(request.permitted, verb === "create" ? TRUE : world.exists(entity, record));
  request.carryOut(outcome);
  return outcome;
}

function ofCall(world: World, trigger: CallTrigger, wasAsked: WasAsked): Outcome[] {
  const names = payloadOf(trigger, world);
  if (trigger.kind === "inbound") return [new Outcome(world).runAll(effectsOfInbound(trigger.call), TRUE, names)];
  const { call } = trigger;
  const effects = effectsOf(trigger);
  // A kept document that comes after a later one does not set its field.
  const variants =
    trigger.kind === "success" && "keepIn" in call && call.keepIn ? [effects, effects.slice(1)] : [effects];
  if (call.entity === undefined) return variants.map((some) => new Outcome(world).runAll(some, TRUE, names));

  // A reply may come at any time after its call was asked for, even once the record has been deleted.
  const entity = entityNamed(world.model, call.entity);
  const record = world.context.choose(`target ${entity.name}`, { sort: "Int", yields: entity.name });
  const exists = world.exists(entity, record);
  const wasIssued = not(below(world.lastId(entity), record));
  const isDeletable = deletableIn(world.model).has(entity);
  return variants.map((some) => {
    const outcome = new Outcome(isDeletable ? world.withExistence(entity, record, false, not(exists)) : world);
    outcome.conditions.push(implies(exists, wasAsked(call.name, record)), isDeletable ? wasIssued : exists);
    return outcome.runAll(some, TRUE, new Map(names).set(THIS, present(record)));
  });
}

const deletableIn = memoize((model: Model): ReadonlySet<Entity> => {
  const footprint = new FootprintBuilder(model).addEffects(allEffects(model));
  for (const entity of model.entities.values()) if (isGranted(entity, "delete")) footprint.addDeletion(entity);
  return footprint.deleted;
});

const isGranted = ({ grants }: Entity, verb: string): boolean => grants.some(({ operation }) => operation === verb);

/** Signing up, single sign-on and the command line write accounts without any grant. */
function accountWrites(world: World): Outcome[] {
  const users = entityNamed(world.model, USER);
  const given = [...users.fields.values()]
    .filter(({ origin, system, hidden }) => origin.kind === "input" && !system && !hidden)
    .map((field) => inputFor(world, users, field));
  const opening = new Outcome(world).admit(users, newDraft(world, users, given), given, TRUE);

  const user = world.context.record(users);
  const inputs = ACCOUNT_FIELDS.map((name) => inputFor(world, users, fieldNamed(users, name)));
  const { rows, refused } = reactions(assigned(world, users, user, inputs), users, user, "update");
  const change = new Outcome(world);
  change.conditions.push(not(refused));
  return [opening, change.update(users, user, inputs, rows)];
}

/** An entity whose records can be sent with nested parts. A part's own parts are among those. */
interface Family {
  readonly root: Entity;
  readonly parts: ReadonlySet<Entity>;
}

function familiesOf(model: Model): Family[] {
  const all = [...model.entities.values()].map((root) => ({ root, parts: partEntities(model, root) }));
  const isInside = ({ root, parts }: Family): boolean =>
    all.some((other) => other.parts.has(root) && !parts.has(other.root));
  return all.filter((family) => family.parts.size > 0 && !isInside(family));
}

/**
 * Such a request creates its root, changes it or leaves it alone, and then writes any number of parts. No rule is checked
 * between them, so the parts are a loop. A part that is written by itself is a case of this.
 */
function nestedWrites(start: World, { root, parts }: Family): Step[] {
  const { model } = start;
  const writesOf = (entity: Entity, verbs: readonly string[]) =>
    verbs.filter((verb) => isGranted(entity, verb)).map((verb) => ({ kind: "request", entity, verb }) as const);
  const ofRoot = writesOf(root, ["create", "update"]);
  const ofParts = [...parts].flatMap((part) => writesOf(part, WRITE_ACTIONS));
  const loop: Loop = { alterations: possibleBy(model, [...ofRoot, ...ofParts]) };

  const withParts = (name: string, outcome: Outcome): Step => {
    if (ofParts.length > 0) outcome.check(loop).alterFreely(possibleBy(model, ofParts)).pass(loop);
    return { name, outcome, isWhole: true };
  };
  const asPart = (trigger: (typeof ofParts)[number]): Step => {
    const outcome = new Outcome(start.forParts()).alterFreely(loop.alterations).pass(loop);
    return {
      name: triggerText(trigger),
      outcome: requested(outcome, trigger.entity, trigger.verb).check(loop),
      isWhole: false,
    };
  };
  return [
    ...ofRoot.map((trigger) => withParts(triggerText(trigger), requested(new Outcome(start), root, trigger.verb))),
    ...ofParts.map(asPart),
    withParts(`a write to the parts of ${withArticle(root.name)}`, new Outcome(start)),
  ];
}

function possibleBy(model: Model, writes: readonly { entity: Entity; verb: string }[]): Alteration[] {
  const footprint = new FootprintBuilder(model);
  for (const { entity, verb } of writes) addRequest(footprint, entity, verb);
  return alterationsWithin(model, footprint);
}

export function addRequest(footprint: FootprintBuilder, entity: Entity, verb: string): FootprintBuilder {
  if (verb === "create") return footprint.addCreation(entity);
  if (verb === "delete") return footprint.addDeletion(entity);
  return footprint.addChanges(writableFields(entity, verb)).addAction(entity, verb);
}
