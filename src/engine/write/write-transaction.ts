import { andThen } from "../../expr/answer.ts";
import type { StepBudget } from "../../expr/invocation.ts";
import { FUNCTION_LIMITS } from "../../expr/own-function.ts";
import type { Answer, Variables } from "../../expr/world.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { Effect, Opens, Transition } from "../../model/workflow.ts";
import { timerPlans } from "../../plan/timers.ts";
import type { WritePlan } from "../../plan/write-plan.ts";
import type { Caller } from "../context/caller.ts";
import type { Context } from "../context/context.ts";
import type { Transaction } from "../context/ports.ts";
import { type Fault, refused } from "../context/refusal.ts";
import { Journal } from "../history/journal.ts";
import { CallQueue } from "../outbox/queue.ts";
import { mapInSlices } from "../scheduling/time-slice.ts";
import type { Change } from "../workspace/change.ts";
import type { Derivations } from "../workspace/derivation.ts";
import { Provenance } from "../workspace/provenance.ts";
import type { Entry, Values } from "../workspace/record-cache.ts";
import { Workspace } from "../workspace/workspace.ts";
import { ChangeLog } from "./changes.ts";

/** Where in the request a record was named, so that a fault can point there. */
export interface Place {
  readonly request?: number;
  /** `""` for the request's own record, and `lines.0.` for one of its parts. */
  readonly path: string;
}

/** What effects inherit from the row that runs them. */
export interface Frame {
  readonly variables: Variables;
  readonly derivations?: Derivations;
  /** How many rows have led to this one. */
  readonly depth: number;
}

export const TOP_FRAME: Frame = { variables: new Map(), depth: 0 };

/** Steps run effects and effects take steps, so one of the two is handed to the other. */
export type EffectRunner = (tx: WriteTransaction, effects: readonly Effect[], frame: Frame) => Promise<Frame>;

/** A row with `Opens` that the request has taken, and the names as its effects left them. */
export interface OpeningRow {
  readonly row: Transition;
  readonly opens: Opens;
  readonly variables: Variables;
}

/** What one write works with. */
interface Present {
  readonly workspace: Workspace;
  readonly journal: Journal;
  calls: CallQueue;
}

const ROUNDS_PER_RECORD = 10;

/** One transaction in progress. Each of its writes starts afresh from the database, as it would alone. */
export class WriteTransaction {
  context: Context;
  readonly transaction: Transaction;
  readonly runEffects: EffectRunner;
  /** The plans that the present write has followed, its effects' among them. */
  readonly plans: WritePlan[] = [];
  /** The records with timers that began a stay in a state, which starts those afresh. */
  readonly newStays = new Set<Entry>();
  readonly leaving = new Set<Entry>();
  /** The records that the request named. */
  readonly places = new Map<Entry, Place>();
  /** The rules that were broken between one nested part and the next. */
  readonly passingFaults: Fault[] = [];
  /** The record's values at the moment when a reference's condition last held. */
  readonly referencesChecked = new Map<Entry, Map<Field, Values>>();
  opening: OpeningRow | undefined;
  /** The rules have held, and the present write is stored. */
  concluded = false;
  /** What to announce after the commit. */
  readonly topics = new Set<string>();
  readonly mayStayEmpty = new Map<Entry, string[]>();
  /** By record, the fields whose past values are to be erased. */
  readonly forgotten = new Map<Entry, string[]>();
  readonly changed = new ChangeLog();
  /**
   * Set for a form's preview, which is never committed. Missing values are then collected here instead of ending
   * the write, so that the rules can speak about the rest of the form.
   */
  tolerated: Fault[] | undefined;
  /** For all the calls of own functions, so that many slow ones cannot keep other writes waiting. */
  readonly functionSteps: StepBudget = { left: FUNCTION_LIMITS.stepsPerWrite };
  readonly #provenance: Provenance | undefined;
  readonly #isDryRun: boolean;
  #repeats = 0;
  #drawnIds: { readonly entity: Entity; readonly ids: number[] } | undefined;
  /** Made on first use, since `begin` may come before that. */
  #present: Present | undefined;

  constructor(context: Context, transaction: Transaction, runEffects: EffectRunner, isDryRun = false) {
    this.#isDryRun = isDryRun;
    this.runEffects = runEffects;
    this.context = context;
    this.transaction = transaction;
    this.#provenance = context.caller.trusted ? undefined : new Provenance(context.app.model, context.caller);
  }

  get workspace(): Workspace {
    return (this.#present ?? this.#open()).workspace;
  }

  get journal(): Journal {
    return (this.#present ?? this.#open()).journal;
  }

  get calls(): CallQueue {
    return (this.#present ?? this.#open()).calls;
  }

  set calls(calls: CallQueue) {
    (this.#present ?? this.#open()).calls = calls;
  }

  #open(earlierCalls = 0): Present {
    const workspace = new Workspace(this.context, this.transaction, this.#provenance, this.functionSteps);
    workspace.cache.mostTouched -= this.changed.size;
    this.#present = { workspace, journal: new Journal(this.#isDryRun), calls: new CallQueue(workspace, earlierCalls) };
    return this.#present;
  }

  /** Begins the next write. What a refused one has left unstored is dropped, and the transaction must not commit. */
  begin(): void {
    if (this.#present === undefined) return;
    const { answers, context, cache } = this.workspace;
    // The caller has other roles.
    if (context !== this.context) answers?.clear();
    const { workspace } = this.#open(this.calls.count);
    workspace.answers = answers;
    if (this.concluded || cache.touched.size === 0) workspace.cache.follow(cache);
    for (const collection of [this.newStays, this.leaving, this.places, this.referencesChecked, this.mayStayEmpty])
      collection.clear();
    this.forgotten.clear();
    this.passingFaults.length = 0;
    this.plans.length = 0;
    this.concluded = false;
    this.opening = undefined;
  }

  nextId(entity: Entity): Promise<number> {
    const id = this.#drawnIds?.entity === entity ? this.#drawnIds.ids.shift() : undefined;
    return id === undefined ? this.transaction.nextId(entity.name) : Promise.resolve(id);
  }

  /** For the next records of the entity. At least so many must be created before the commit, or ids would be missing. */
  async drawIds(entity: Entity, count: number): Promise<void> {
    // The first goes alone, since it may have to move the counter.
    const first = await this.nextId(entity);
    const others = await Promise.all(Array.from({ length: count - 1 }, () => this.nextId(entity)));
    this.#drawnIds = { entity, ids: [first, ...others] };
  }

  beginStay(entry: Entry): void {
    if (timerPlans(this.context.app.model).has(entry.entity)) this.newStays.add(entry);
  }

  follow(plan: WritePlan): void {
    if (!this.plans.includes(plan)) this.plans.push(plan);
  }

  /** `caller` has the roles that the write leaves them with. */
  end(changes: readonly Change[], caller: Caller): Answer<void> {
    const logging = mapInSlices(changes, (change) => this.changed.add(change, this.journal.hasAction(change.entry)));
    return andThen(logging, () => {
      if (caller !== this.context.caller) this.context = { ...this.context, caller };
      this.concluded = true;
    });
  }

  /** Nested loops can run for hours without touching a record, so their rounds have a limit of their own. */
  countRepeats(rounds: number): void {
    if (this.workspace.cache.mostTouched === Infinity) return;
    const most = ROUNDS_PER_RECORD * this.context.app.model.options.maxTouched;
    this.#repeats += rounds;
    if (this.#repeats > most) throw refused("TOO_LARGE", msg("write.repeats", { most }));
  }
}

/** A field of a record that the request did not name would point at nothing in the caller's form. */
export function placed(fault: Fault, place: Place | undefined): Fault {
  if (place === undefined) return { ...fault, field: undefined };
  const field = fault.field === undefined ? place.path.slice(0, -1) || undefined : place.path + fault.field;
  return { ...fault, field, request: place.request };
}
