import { THIS } from "../../expr/tree.ts";
import { entityOf, recordType, type Type } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import { type Field, isNumberedOn } from "../../model/field.ts";
import { fieldNamed } from "../../model/lookup.ts";
import type { Effect, Transition } from "../../model/workflow.ts";
import { and, equal, FALSE, implies, not, or, type Term, TRUE } from "../logic/term.ts";
import { changeableFields } from "../usage/dependencies.ts";
import { rowsOf } from "../usage/transitions.ts";
import { guardsOf } from "./guards.ts";
import { runStatement, type Transaction } from "./statements.ts";
import {
  answered,
  anyAnswer,
  anyValue,
  assigned,
  type Draft,
  draftPointsToRecords,
  draftWithinLimits,
  firstFitting,
  fitsWith,
  type Input,
  newSerial,
  reactions,
  type Taken,
  withinLimits,
} from "./steps.ts";
import {
  EMPTY,
  either,
  filtered,
  includes,
  isItem,
  isList,
  type List,
  listOf,
  present,
  type Symbolic,
  scalarOf,
} from "./symbolic.ts";
import { type Cause, type EventDetail, fieldsWritten, type Guard, type TraceEvent } from "./trace.ts";
import type { World } from "./world.ts";

type Names = Map<string, Symbolic>;

/** A counterexample that needs more than this is not looked for. */
const MOST_DEPTH = 4;
const MOST_STEPS = 150;
/** Past this, an unbounded context stops telling one record from another. */
const MOST_STEPS_TOLD_APART = 1000;

/** Where in a chain of effects a step is. */
interface Place {
  readonly causes: readonly Cause[];
  readonly guards: readonly Guard[];
  readonly moments: readonly World[];
  /** The rows that are running, and the entities of which a record is being deleted. */
  readonly open: readonly (Transition | Entity)[];
  readonly loops: number;
}

/**
 * Carries out a request as src/engine/write/execute.ts does, with each step under the condition that it runs.
 *
 * - In a bounded context it is exact, and shows that no effect refuses a counterexample and what the rules will find.
 * - In an unbounded context `events` takes in all that the request can do. One turn stands for every turn of a loop, in a
 *   world that has forgotten what the other turns may have written.
 */
export class Effects implements Transaction {
  /** As the last `runAll` has left them. */
  names: ReadonlyMap<string, Symbolic> = new Map();
  world: World;
  /** What must hold for no step to refuse. */
  readonly conditions: Term[] = [];
  readonly events: TraceEvent[] = [];
  /** A `refuse` was among the steps. */
  mayRefuse = false;
  #place: Place;
  #steps = 0;
  #generalised = new Set<Transition | Entity>();

  constructor(world: World) {
    this.world = world;
    this.#place = { causes: [], guards: [], moments: [world], open: [], loops: 0 };
  }

  admit(entity: Entity, draft: Draft, inputs: readonly Input[], when: Term): this {
    const { id, world, rows, accepted } = draft;
    const { followsOutcome } = world.context;
    this.#require(when, and(accepted, this.#isExact || followsOutcome ? draftWithinLimits(entity, draft) : TRUE));
    if (followsOutcome) this.#require(when, draftPointsToRecords(entity, draft));
    this.#change(world.withExistence(entity, id, true, when), when, { kind: "create", entity, record: id, inputs });
    return this.#run(entity, id, rows, when);
  }

  update(entity: Entity, id: Term, inputs: readonly Input[], rows: readonly Taken[]): this {
    this.#write(assigned(this.world, entity, id, inputs), entity, id, inputs, TRUE);
    return this.#run(entity, id, rows, TRUE);
  }

  take(entity: Entity, id: Term, rows: readonly Taken[], answersTo: (row: Transition) => readonly Input[]): this {
    for (const { row, when } of rows) {
      const answers = answersTo(row);
      const { world, variables } = answered(this.world, entity, id, row, answers, when);
      const isStored = ({ field }: Input): boolean =>
        row.asks.some((ask) => ask.stored && ask.field.name === field.name);
      this.#write(world, entity, id, answers.filter(isStored), when, row);
      this.#runRow(entity, id, row, when, variables);
    }
    return this;
  }

  remove(entity: Entity, record: Term, when: Term): this {
    this.#deeper(entity, entity, record, when, (id, runs) => {
      const { rows, refused } = reactions(this.world, entity, id, "delete");
      this.#require(runs, not(refused));
      this.#note(runs, { kind: "delete", entity, record: id }, this.world.withExistence(entity, id, false, runs));
      this.#run(entity, id, rows, runs);
      for (const holder of this.world.model.entities.values()) this.#release(holder, entity, id, runs);
      this.world = this.world.withExistence(entity, id, false, runs);
    });
    return this;
  }

  runAll(effects: readonly Effect[], when: Term, outer: ReadonlyMap<string, Symbolic>): this {
    const names = new Map(outer);
    for (const effect of effects) {
      const guards = [...this.#place.guards, ...guardsOf(effect, this.world, names)];
      this.#at({ guards }, () => this.#because(effect, () => runStatement(this, effect, when, names)));
    }
    this.names = names;
    return this;
  }

  set(entity: Entity, id: Term, inputs: readonly Input[], when: Term): void {
    const { world } = this;
    this.#write(assigned(world, entity, id, inputs, when), entity, id, inputs, when);
    if (this.#isExact) this.#require(when, withinLimits(world, this.world, entity, id, inputs));
  }

  act(entity: Entity, id: Term, action: string, answersTo: (row: Transition) => readonly Input[], when: Term): void {
    const { world } = this;
    const rows = firstFitting(rowsOf(entity, action), (row) => fitsWith(world, entity, id, row, answersTo(row)));
    this.#require(when, or(...rows.map((taken) => taken.when)));
    const taken = rows.map((one) => ({ row: one.row, when: and(when, one.when) }));
    this.#at({ moments: [...this.#place.moments, world] }, () => this.take(entity, id, taken, answersTo));
  }

  call(call: string, entity: Entity | undefined, record: Term | undefined, when: Term): void {
    this.#note(when, { kind: "call", call, entity, record });
  }

  refuse(when: Term): void {
    this.mayRefuse = true;
    this.#require(when, FALSE);
  }

  get #isExact(): boolean {
    return this.world.context.size !== undefined;
  }

  #require(when: Term, condition: Term): void {
    this.conditions.push(implies(when, condition));
  }

  #note(when: Term, detail: EventDetail, after = this.world): void {
    const { causes, guards, moments } = this.#place;
    if (when !== FALSE) this.events.push({ ...detail, when, before: this.world, after, causes, guards, moments });
  }

  #change(after: World, when: Term, detail: EventDetail): void {
    this.#note(when, detail, after);
    this.world = after;
  }

  #write(after: World, entity: Entity, record: Term, inputs: readonly Input[], when: Term, row?: Transition): void {
    for (const { field, given, value } of inputs) {
      const stored = fieldNamed(entity, field.name);
      this.#note(and(when, given), { kind: "set", entity, record, field: stored, value, row }, after);
    }
    this.world = after;
  }

  #at(place: Partial<Place>, work: () => void): void {
    const outer = this.#place;
    this.#place = { ...outer, ...place };
    work();
    this.#place = outer;
  }

  #because(cause: Cause, work: () => void): void {
    this.#at({ causes: [...this.#place.causes, cause] }, work);
  }

  /** Rows that ask nothing. */
  #run(entity: Entity, id: Term, rows: readonly Taken[], when: Term): this {
    for (const taken of rows)
      this.#runRow(entity, id, taken.row, and(when, taken.when, this.#remains(entity, id)), new Map());
    return this;
  }

  /** An earlier row, or an earlier turn of a cascade, may have deleted the record. */
  #remains(entity: Entity, id: Term): Term {
    return this.world.context.followsOutcome && this.world.hasLost(entity) ? this.world.exists(entity, id) : TRUE;
  }

  /** Deletes the parts of a record that goes, and empties the references that ask for it. */
  #release(holder: Entity, target: Entity, id: Term, when: Term): void {
    for (const field of holder.fields.values()) {
      if (entityOf(field.type) !== target.name || !(field.parent || field.clearOnDelete)) continue;
      const { world } = this;
      const points = (item: Term, moment = world): Term =>
        includes(world.context.binders, listOf(moment.field(holder, item, field.name)), id);
      const release = (item: Term, listed: Term): void => {
        const runs = and(
          listed,
          this.#remains(holder, item),
          world.context.followsOutcome ? points(item, this.world) : TRUE,
        );
        if (field.parent) return void this.remove(holder, item, runs);
        const held = this.world.field(holder, item, field.name);
        const value = isList(held) ? filtered(held, (other) => not(equal(other, id))) : EMPTY;
        const after = this.world.with(holder, item, [[field.name, value]], runs);
        this.#change(after, runs, { kind: "set", entity: holder, record: item, field, value });
      };
      this.#because(field, () =>
        this.each(
          filtered(world.records(holder), (item) => points(item)),
          recordType(holder.name),
          when,
          release,
        ),
      );
    }
  }

  #deeper(step: Transition | Entity, entity: Entity, id: Term, when: Term, work: (id: Term, when: Term) => void): void {
    if (when === FALSE) return;
    const { open } = this.#place;
    const steps = this.#steps++;
    const isEndless = this.#isExact
      ? steps > MOST_STEPS || open.length >= MOST_DEPTH
      : steps > MOST_STEPS_TOLD_APART || open.includes(step);
    if (!isEndless) this.#at({ open: [...open, step] }, () => work(id, when));
    else if (this.#isExact) this.#require(when, FALSE);
    else this.generalise(step, entity, when, work);
  }

  /** One run on any record, with nothing known of the data, stands for all further runs of the step. */
  protected generalise(
    step: Transition | Entity,
    entity: Entity,
    when: Term,
    work: (id: Term, when: Term) => void,
  ): void {
    const { world } = this;
    const fields = changeableFields(world.model);
    if (!this.#generalised.has(step)) {
      const label = `again ${this.#generalised.add(step).size}`;
      const id = anyValue(world, recordType(entity.name), label);
      const sure = this.conditions.length;
      this.world = world.forgetting({ fields, among: () => TRUE, label });
      const runs = "from" in step ? this.world.inState(entity, id, step.from) : TRUE;
      this.#at({ moments: [...this.#place.moments, this.world] }, () => work(id, runs));
      this.conditions.length = sure;
    }
    this.world = world.forgetting({ fields, among: () => when, label: "after" });
  }

  each(list: List, type: Type, when: Term, turn: (item: Term, when: Term) => void): void {
    if (when === FALSE) return;
    const { world } = this;
    const { binders } = world.context;
    const isOfRecords = type.kind === "record";
    if (this.#isExact) {
      const listed = list.filter(isItem);
      for (const [index, item] of listed.entries()) {
        const met = isOfRecords ? includes(binders, listed.slice(0, index), item.value) : FALSE;
        if (this.#steps++ > MOST_STEPS) this.#require(and(when, item.when), FALSE);
        else turn(item.value, and(when, item.when, not(met)));
      }
      return;
    }
    const loops = this.#place.loops + 1;
    const item = anyValue(world, type, `turn ${loops}`);
    const isListed = (value: Term): Term => and(when, includes(binders, list, value));
    this.#at({ loops }, () => {
      const { own, others } = this.#writtenBy(isOfRecords ? item : undefined, () => turn(item, TRUE));
      const forgetful = (label: string, among: (record: Term) => Term): World =>
        world.forgetting({ fields: own, among, label }).forgetting({ fields: others, among: () => when, label });
      this.world = forgetful("during", (record) => and(isListed(record), not(equal(record, item))));
      turn(item, isListed(item));
      this.world = forgetful("after", isListed);
    });
  }

  /** The fields that one turn of a loop may write: of its own record, and of any other. It leaves no trace. */
  #writtenBy(item: Term | undefined, turn: () => void): Record<"own" | "others", Set<Field>> {
    const { world } = this;
    const [events, conditions, generalised] = [this.events.length, this.conditions.length, new Set(this.#generalised)];
    const changeable = changeableFields(world.model);
    // Each loop within a loop doubles the trials.
    if (this.#steps > MOST_STEPS_TOLD_APART) return { own: new Set(), others: new Set(changeable) };
    this.world = world.forgetting({ fields: changeable, among: () => TRUE, label: "trial" });
    turn();
    const written = { own: new Set<Field>(), others: new Set<Field>() };
    for (const event of this.events.splice(events)) {
      for (const field of fieldsWritten(event)) written[event.record === item ? "own" : "others"].add(field);
    }
    if (this.#generalised.size > 0) written.others = new Set(changeable);
    this.conditions.length = conditions;
    this.#generalised = generalised;
    this.world = world;
    return written;
  }

  #runRow(entity: Entity, record: Term, row: Transition, when: Term, variables: Names): void {
    this.#deeper(row, entity, record, when, (id, runs) => {
      const { context } = this.world;
      const values: Names = new Map();
      if (row.to !== undefined)
        values.set("state", present(context.codes.text(row.to))).set("state_since", present(context.now));
      for (const field of entity.fields.values()) {
        if (!isNumberedOn(field, row.action)) continue;
        const held = context.followsOutcome ? scalarOf(this.world.field(entity, id, field.name)) : EMPTY;
        values.set(field.name, either(held.empty, newSerial(this.world, entity, field), held));
      }
      this.#change(this.world.with(entity, id, values, runs), runs, { kind: "take", entity, record: id, row });
      const names = new Map(variables).set(THIS, present(id));
      // What was answered for one record says nothing of the answers for another.
      for (const { field, stored } of id === record ? [] : row.asks) {
        if (!stored) names.set(field.name, anyAnswer(this.world, field, `again ${field.name}`));
      }
      this.runAll(row.effects, runs, names);
    });
  }
}
