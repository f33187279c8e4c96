import { USER } from "../../expr/tree.ts";
import { datetimeType, itemType } from "../../expr/type.ts";
import { itemsOf } from "../../expr/value.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { fillsItself } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Scenario, ScenarioPerson, ScenarioStep } from "../../model/scenario.ts";
import { sitesOf } from "../../model/walk.ts";
import { Context } from "../encoding/context.ts";
import { Effects } from "../encoding/effects.ts";
import { inputFor } from "../encoding/requests.ts";
import { type Input, newDraft } from "../encoding/steps.ts";
import { isEmpty, present } from "../encoding/symbolic.ts";
import type { Trigger } from "../encoding/triggers.ts";
import { type Base, World } from "../encoding/world.ts";
import { type Fact, Moment } from "../invariants/facts.ts";
import { upheldIn } from "../invariants/upheld.ts";
import type { Assignment } from "../logic/assignment.ts";
import {
  and,
  atMost,
  below,
  equal,
  FALSE,
  implies,
  integer,
  ite,
  not,
  or,
  plus,
  type Term,
  TRUE,
  visitTerms,
} from "../logic/term.ts";
import { everydayValues } from "../solving/preferences.ts";
import { textsFit } from "../solving/solve.ts";
import { Witness } from "../solving/witness.ts";
import { type Move, type MoveIn, movesOf, recordsOf, valuesIn } from "./moves.ts";
import { afterOneOf, emptyDatabase } from "./snapshot.ts";
import { dueAt, nothingWaiting, type Waiting, waitingAfter } from "./waiting.ts";

/** `range` and `dates` give at most this many values. */
const MOST_DAYS = 4;

/** One place in a scenario, with all that may happen there. */
interface Frame {
  readonly start: World;
  readonly moves: readonly (Move & { readonly chosen: Term })[];
  /** Whether it is a step. */
  readonly counts: Term;
}

interface FrameOptions {
  readonly isOptional?: boolean;
  /** The timers that a wait sets off. Without them, the clock stands still. */
  readonly timers?: readonly Extract<Trigger, { kind: "timer" }>[];
}

/** Every scenario of some length, as terms. It starts with an empty database, and grows a step at a time. */
export class Timeline {
  /** What must hold for the steps so far to go through. */
  readonly formulas = new Set<Term>();
  readonly #frames: Frame[] = [];
  readonly #people: ((assignment: Assignment) => ScenarioPerson)[] = [];
  readonly #model: Model;
  readonly #size: number;
  #context: Context;
  #base: Base;
  #now: Term;
  #waiting: Waiting;

  /** Each entity has at most `size` records. */
  constructor(model: Model, size: number, begins: number) {
    this.#model = model;
    this.#size = size;
    this.#context = new Context(model);
    for (const { expr } of sitesOf(model)) this.#context.samples.learnFrom(expr);
    this.#base = emptyDatabase(this.#context);
    this.#now = this.#context.codes.termOf(datetimeType, begins);
    this.#waiting = nothingWaiting(this.#now);
  }

  get length(): Term {
    return plus(...this.#frames.map(({ counts }) => ite(counts, integer(1), integer(0))));
  }

  /** What the engine does when it first starts. */
  addOnce(trigger: Trigger): void {
    this.#addFrame((start) => movesOf(start, this.#waiting, trigger), {}, false);
  }

  addPeople(): void {
    for (const slot of this.#nextContext(this.#now).store.slots(USER))
      this.#addFrame(() => [(world) => this.#person(world, Number(slot.value))], {}, false);
  }

  addStep(triggers: readonly Trigger[], options: FrameOptions): void {
    this.#addFrame((start) => triggers.flatMap((trigger) => movesOf(start, this.#waiting, trigger)), options, true);
  }

  /** Whether the fact is untrue of some record now. */
  breaks(fact: Fact): Term {
    const world = new World(this.#nextContext(this.#now), { base: this.#base });
    const moment = new Moment(world);
    const { entity } = fact;
    const breach = or(
      ...recordsOf(world, entity).map((id) => and(world.exists(entity, id), not(fact.holds(moment, id)))),
    );
    // Time alone commits nothing.
    const waits = this.#frames.at(-1)?.moves.filter(({ effects }) => effects.length === 0) ?? [];
    return and(breach, ...world.context.limits, ...waits.map(({ chosen }) => not(chosen)));
  }

  /** Everyday amounts and dates, which read better. */
  get plainValues(): Term {
    const plain: Term[] = [];
    const columns = new Map(this.#frames.flatMap(({ start }) => [...start.context.store.columns]));
    visitTerms([...this.formulas], new Set(), (term) => {
      const type = columns.get(term.unknown)?.type;
      if (term.sort === "Int" && type) plain.push(...everydayValues(term, type));
    });
    return and(...plain);
  }

  /** `moves` holds for every scenario that has the same steps, with whatever values. */
  scenarioIn(assignment: Assignment): { scenario: Scenario; moves: Term } {
    const taken = this.#frames.flatMap(({ start, moves }) =>
      moves
        .filter(({ chosen }) => assignment.holds(chosen))
        .map((move) => ({ move, witness: new Witness(start, assignment) })),
    );
    const steps = taken.flatMap(({ move, witness }): ScenarioStep | [] => move.step(witness) ?? []);
    const idle = this.#frames.map(({ counts }) => not(counts)).filter((term) => assignment.holds(term));
    return {
      scenario: { people: this.#people.map((person) => person(assignment)), steps },
      moves: and(...taken.map(({ move }) => move.chosen), ...idle),
    };
  }

  #nextContext(now: Term): Context {
    const { codes } = this.#context;
    return new Context(
      this.#model,
      { size: this.#size, days: MOST_DAYS, of: this.#context },
      { followsOutcome: true, codes, now },
    );
  }

  #person(start: World, id: number): Move {
    const world = start.trusted();
    const { context, model } = world;
    const users = entityNamed(model, USER);
    const constant = (name: string, text: string): Input => {
      return { field: fieldNamed(users, name), given: TRUE, value: present(context.codes.text(text)) };
    };
    const asked = [...users.fields.values()]
      .filter((field) => field.line > 0 && field.required && !field.system && !field.hidden && !fillsItself(field))
      .filter(({ type }) => !hasTrait(itemType(type), "pointer"))
      .map((field) => ({ ...inputFor(world, users, field), given: TRUE }));
    const roles = { ...inputFor(world, users, fieldNamed(users, "roles")), given: TRUE };
    const inputs = [constant("name", `Person ${id}`), constant("email", `person${id}@example.com`), roles, ...asked];
    this.#people.push((assignment) => {
      const witness = new Witness(start, assignment);
      return {
        roles: itemsOf(witness.valueOf(roles.field.type, roles.value)).map(String),
        values: valuesIn(witness, asked),
      };
    });
    return {
      possible: and(not(context.signedIn), ...asked.map(({ value }) => not(isEmpty(context.binders, value)))),
      effects: [new Effects(world).admit(users, newDraft(world, users, inputs), inputs, TRUE)],
      step: () => undefined,
    };
  }

  #addFrame(movesFrom: (start: World) => MoveIn[], { isOptional, timers }: FrameOptions, isStep: boolean): void {
    const before = this.#now;
    const now = timers ? this.#context.instant(this.#context.fresh({ sort: "Int" })) : before;
    const context = this.#nextContext(now);
    const start = new World(context, { base: this.#base });
    const moves = [...movesFrom(start), ...(timers ? [waitingUntil(now)] : [])].flatMap((moveIn) => {
      const move = this.#limited(context, () => moveIn(new World(context, { base: this.#base })));
      return move ? { ...move, chosen: context.fresh({ sort: "Bool" }) } : [];
    });
    let anyChosen = FALSE;
    for (const { chosen, possible } of moves) {
      this.formulas.add(implies(chosen, and(not(anyChosen), possible)));
      anyChosen = or(anyChosen, chosen);
    }
    if (!isOptional) this.formulas.add(anyChosen);
    if (timers) this.#keepTime(start, before, moves, timers);

    const ends = moves.map(({ chosen, effects }) => ({ chosen, end: effects.at(-1)?.world ?? start }));
    this.#base = afterOneOf(start, ends);
    this.#keepRules(start.on(this.#base), ends);
    this.#waiting = waitingAfter(
      this.#waiting,
      moves.map((move) => ({ ...move, events: move.effects.flatMap(({ events }) => events) })),
    );
    this.#frames.push({ start, moves, counts: isStep ? (isOptional ? anyChosen : TRUE) : FALSE });
    this.#context = context;
    this.#now = now;
  }

  /** With all that it takes to go through, if it can. */
  #limited(context: Context, workOut: () => Move | undefined): Move | undefined {
    context.limits.clear();
    const move = workOut();
    const conditions = move?.effects.flatMap(({ conditions }) => conditions) ?? [];
    const possible = and(move?.possible ?? FALSE, ...conditions, ...context.limits);
    context.limits.clear();
    return move && possible !== FALSE ? { ...move, possible } : undefined;
  }

  /** Only a wait moves the clock, and it passes no timer by. */
  #keepTime(start: World, before: Term, moves: Frame["moves"], timers: NonNullable<FrameOptions["timers"]>): void {
    const { now } = start.context;
    const due = timers.flatMap((timer) =>
      recordsOf(start, timer.entity).map((id) => dueAt(start, this.#waiting, timer, id)),
    );
    const comesFirst = (precedes: typeof below, moment: Term): Term =>
      and(...due.map(({ empty, value }) => or(empty, precedes(moment, value))));
    const waits = moves.filter(({ fires, effects }) => fires !== undefined || effects.length === 0);
    for (const { chosen, fires } of waits) {
      const isRight = fires
        ? and(equal(now, ite(below(before, fires.moment), fires.moment, before)), comesFirst(atMost, fires.moment))
        : and(below(before, now), comesFirst(below, now));
      this.formulas.add(implies(chosen, isRight));
    }
    this.formulas.add(or(...waits.map(({ chosen }) => chosen), equal(now, before)));
  }

  #keepRules(end: World, ways: readonly { chosen: Term; end: World }[]): void {
    const { context, model } = end;
    const { lasting, momentary } = upheldIn(model);
    const moment = new Moment(end);
    for (const fact of [...lasting, ...momentary]) {
      for (const id of recordsOf(end, fact.entity)) {
        const exists = end.exists(fact.entity, id);
        if (exists === FALSE) continue;
        context.limits.clear();
        this.formulas.add(implies(exists, and(fact.holds(moment, id), ...context.limits)));
      }
    }
    for (const way of ways) {
      for (const entity of new Set(way.end.drafts.map((draft) => draft.entity))) {
        const most = integer(context.store.slots(entity.name).length);
        this.formulas.add(implies(way.chosen, atMost(way.end.lastId(entity), most)));
      }
    }
    for (const fits of textsFit(context)) this.formulas.add(fits);
  }
}

const waitingUntil =
  (now: Term): MoveIn =>
  ({ context }) => ({
    possible: not(context.signedIn),
    effects: [],
    step: (witness) => ({ kind: "wait", until: Number(witness.valueOf(datetimeType, present(now))) }),
  });
