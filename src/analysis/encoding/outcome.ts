import type { Type } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import type { Transition } from "../../model/workflow.ts";
import { FootprintBuilder } from "../../plan/footprint.ts";
import { and, equal, FALSE, not, substituted, type Term, TRUE } from "../logic/term.ts";
import { type Alteration, alterationsBy, alterationsWithin, anyOutcome } from "./alterations.ts";
import { Effects } from "./effects.ts";
import { afterLoop } from "./last-turn.ts";
import { includes, type List } from "./symbolic.ts";
import type { World } from "./world.ts";

/** A loop that a transaction comes to. What holds before it, and after each turn if it did before, holds after it. */
export interface Loop {
  /** All that its turns can do. */
  readonly alterations: readonly Alteration[];
}

/** A moment just before a loop or a turn, or just after, where `when` holds. */
export interface LoopMoment {
  readonly loop: Loop;
  readonly world: World;
  readonly when: Term;
}

/** A moment at which it must be shown that something holds throughout a loop. */
export interface Checkpoint extends LoopMoment {
  /** The transaction has come this far. */
  readonly reached: readonly Term[];
  /** The earlier moments at which the same may be taken to hold, of this loop or of others. */
  readonly earlier: readonly LoopMoment[];
}

/** In an unbounded context, `world` takes in every state that the effects can leave behind, loops included. */
export class Outcome extends Effects {
  readonly checkpoints: Checkpoint[] = [];
  readonly passed: LoopMoment[] = [];
  /** Those of the `conditions` that say that each turn goes through, of the loops that do more than test and call. */
  readonly loopConditions = new Map<Term, Loop>();
  /** The kinds of thing that the loops go over. */
  readonly loopKinds = new Set<string>();
  readonly #start: World;
  /** Those that no event tells of. */
  readonly #summaries: Alteration[] = [];

  constructor(world: World) {
    super(world);
    this.#start = world;
  }

  get alterations(): Alteration[] {
    return [...this.events.flatMap((event) => alterationsBy(event, this.#start)), ...this.#summaries];
  }

  /** Goes on with any number of such alterations, with any values. */
  alterFreely(alterations: readonly Alteration[]): this {
    this.world = this.world.on(anyOutcome(this.world, alterations));
    this.#summaries.push(...alterations);
    return this;
  }

  /** Here the loop begins, or one of its turns ends. */
  check(loop: Loop, when: Term = TRUE): this {
    const { world, conditions, passed } = this;
    this.checkpoints.push({ loop, world, when, reached: [...conditions], earlier: [...passed] });
    return this;
  }

  /** Here one of the loop's turns begins, or it is over. */
  pass(loop: Loop, when: Term = TRUE): this {
    this.passed.push({ loop, world: this.world, when });
    return this;
  }

  protected override generalise(step: Transition | Entity, entity: Entity, when: Term): void {
    const { model } = this.world;
    const footprint = new FootprintBuilder(model);
    if ("action" in step) footprint.addRows(entity, [step]);
    else footprint.addDeletion(entity);
    // A `create` row moves a record that has just been admitted, which to the footprint is part of making it.
    if ("action" in step) footprint.addChanges([...entity.fields.values()].filter(({ name }) => isMove(name, step)));
    this.alterFreely(alterationsWithin(model, footprint, when));
  }

  override each(list: List, type: Type, when: Term, run: (item: Term, when: Term) => void): void {
    if (when === FALSE) return;
    const { world: before } = this;
    const { context } = before;
    // Of anything but records, a list may hold one value twice, with a turn for each.
    const kind = type.kind === "record" ? type.entity : `turn ${context.fresh({ sort: "Int" }).id}`;
    const turn = context.fresh({ sort: "Int", yields: kind });
    const isListed = (value: Term): Term => and(when, includes(context.binders, list, value));

    const outer = context.turns;
    context.turns = [...outer, turn];
    const item = type.kind === "record" ? turn : context.fresh({ sort: "Int", yields: type.kind });
    const runs = and(isListed(item), item === turn ? TRUE : context.fresh({ sort: "Bool" }));
    const loop: Loop = { alterations: this.#tryOut(() => run(item, TRUE)) };
    const byOtherTurns = loop.alterations.map((one) => ({
      ...one,
      reaches: (record: Term) => (one.record === turn ? and(isListed(record), not(equal(record, turn))) : when),
    }));
    this.check(loop, when);
    const any = this.#apart(() => {
      this.world = before.on(anyOutcome(before, byOtherTurns));
      this.pass(loop, runs);
      run(item, runs);
      this.check(loop, runs);
    });
    context.turns = outer;

    const { base, alterations, conditions } = afterLoop(before, loop.alterations, { ...any, turn, kind, runs });
    const inEachTurn = and(...any.conditions, ...conditions);
    const fails = (other: Term): Term => not(substituted(inEachTurn, new Map([[turn, other]])));
    const goesThrough = not(context.binders.exists(kind, fails));
    this.conditions.push(goesThrough);
    this.loopKinds.add(kind);
    if (alterations.some(({ kind }) => kind !== "call")) this.loopConditions.set(goesThrough, loop);
    this.#summaries.push(...alterations);
    this.world = before.on(base);
    this.pass(loop, when);
  }

  /** What the work can do when nothing is known of the data. It leaves no trace. */
  #tryOut(work: () => void): Alteration[] {
    const { length } = this.checkpoints;
    const { alterations } = this.#apart(() => {
      this.world = this.world.on(anyOutcome(this.world, everyAlteration(this.world)));
      work();
    });
    this.checkpoints.length = length;
    const keyOf = ({ entity, kind, field, call, record }: Alteration): string =>
      `${entity.name} ${kind} ${field?.name ?? call} ${record?.id}`;
    return [...new Map(alterations.map((one) => [keyOf(one), one])).values()];
  }

  /** Takes back what the work does, but for its checkpoints, and returns it. */
  #apart(work: () => void): { end: World; alterations: Alteration[]; conditions: Term[] } {
    const { world, events, conditions, passed } = this;
    const sizes = { events: events.length, conditions: conditions.length, passed: passed.length };
    const summaries = this.#summaries.length;
    work();
    const end = this.world;
    const own = events.splice(sizes.events).flatMap((event) => alterationsBy(event, world));
    passed.length = sizes.passed;
    this.world = world;
    return {
      end,
      alterations: [...own, ...this.#summaries.splice(summaries)],
      conditions: conditions.splice(sizes.conditions),
    };
  }
}

const isMove = (field: string, { to }: Transition): boolean =>
  to !== undefined && (field === "state" || field === "state_since");

function everyAlteration({ model }: World): Alteration[] {
  const reaches = (): Term => TRUE;
  return [...model.entities.values()].flatMap((entity): Alteration[] => [
    { entity, kind: "create", reaches },
    { entity, kind: "delete", reaches },
    ...[...entity.fields.values()].map((field): Alteration => ({ entity, kind: "set", field, reaches })),
  ]);
}
