import { andThen, inTurn } from "../../expr/answer.ts";
import { answerOf } from "../../expr/evaluate.ts";
import { FunctionFailed, invoke, NO_STEP_LIMIT, type StepBudget } from "../../expr/invocation.ts";
import type { OwnFunction } from "../../expr/own-function.ts";
import { type Expr, type Operation, THIS, USER } from "../../expr/tree.ts";
import { emptyValue, idsOf, itemsOf, type Value } from "../../expr/value.ts";
import type { Answer, Variables, World } from "../../expr/world.ts";
import { grantsDeciding } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { keptFields, readsKept } from "../../model/kept.ts";
import { linksOf } from "../../model/links.ts";
import { entityNamed, fieldNamed, rolesHeld } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Grant } from "../../model/permissions.ts";
import { type Reach, reachesOf } from "../../model/reach.ts";
import { storageOf } from "../../model/storage.ts";
import { everyRecord, referrers, WANTED } from "../../plan/finders.ts";
import type { Footprint } from "../../plan/footprint.ts";
import { childrenReach, entityReach } from "../../plan/lock-covers.ts";
import { inputsFor, keptRead, type Pushdown, pushdownOf } from "../../plan/pushdown.ts";
import type { Context } from "../context/context.ts";
import { heldValue, newLinkValue } from "../context/links.ts";
import type { Guard, Lock } from "../context/ports.ts";
import { yieldIfDue } from "../scheduling/time-slice.ts";
import { compute } from "../storage/compute.ts";
import { type RecordValues, slotsOf } from "../storage/record-values.ts";
import type { AnswerMemo } from "./answer-memo.ts";
import { type Change, changeOf } from "./change.ts";
import { locksToChange, locksToRead } from "./locks.ts";
import { OldValues } from "./old-values.ts";
import { type Provenance, Tracer } from "./provenance.ts";
import { type Entry, fieldsAltered, liveValues, RecordCache, type Values } from "./record-cache.ts";
import type { RecordSource } from "./record-source.ts";
import { StoredComputed } from "./stored-computed.ts";

const NO_VARIABLES: Variables = new Map();

/** About a time slice. A write with a few quick calls is not worth a turn of the event loop. */
const STEPS_PER_YIELD = 100_000;

/**
 * The data as one transaction sees it, with the application's authority: the World in which the specification's
 * expressions are evaluated. Outside a transaction it serves to answer what a write would find.
 */
export class Workspace implements RecordSource {
  /** Only the link that its caller holds can change. */
  context: Context;
  readonly model: Model;
  readonly now: number;
  readonly timeZone: string;
  readonly me: number | null;
  readonly cache: RecordCache;
  readonly computed: StoredComputed;
  readonly oldValues: OldValues;
  /** Present in a write whose caller has things hidden from them. */
  readonly provenance: Provenance | undefined;
  /** Set by whoever asks the same queries for many records. */
  answers: AnswerMemo | undefined;
  /** What all new records of an entity start with. */
  readonly #blanks = new Map<Entity, RecordValues>();
  readonly #guard: Guard;
  readonly #steps: StepBudget;
  #stepsAtYield: number;

  /** Without `steps`, own functions have no limit but that of each call. */
  constructor(
    context: Context,
    guard: Guard = {},
    provenance?: Provenance,
    steps: StepBudget = { left: NO_STEP_LIMIT },
  ) {
    this.#steps = steps;
    this.#stepsAtYield = steps.left;
    this.provenance = provenance;
    this.context = context;
    this.model = context.app.model;
    this.now = context.now;
    this.timeZone = this.model.options.timeZone;
    this.me = context.caller.user;
    this.#guard = guard;
    this.cache = new RecordCache(context, guard);
    this.computed = new StoredComputed(this);
    this.oldValues = new OldValues(this);
  }

  // Evaluating

  /** The world in which to work out what decides these changes, so that what it reads is noted. */
  deciding(footprint: Footprint): World {
    const { provenance } = this;
    return provenance ? new Tracer(this, (source) => provenance.noteSource(footprint, source)) : this;
  }

  valueFor(entry: Entry, expr: Expr, variables?: Variables, world: World = this): Answer<Value> {
    return answerOf(expr, world, about(entry, variables));
  }

  /** No condition holds always. */
  holdsFor(entry: Entry, condition: Expr | undefined, variables?: Variables, world: World = this): Answer<boolean> {
    return condition === undefined || andThen(this.valueFor(entry, condition, variables, world), isTrue);
  }

  grantHolding(entry: Entry, grants: readonly Grant[]): Answer<Grant | undefined> {
    let found = grants.find(({ where }) => where === undefined);
    const test = (grant: Grant): Answer<unknown> =>
      found ?? andThen(this.holdsFor(entry, grant.where), (holds) => (found = holds ? grant : undefined));
    return andThen(inTurn(grants, test), () => found);
  }

  grantsHolding(entry: Entry, grants: readonly Grant[]): Answer<Grant[]> {
    const holding: Grant[] = [];
    const test = (grant: Grant): Answer<unknown> =>
      andThen(this.holdsFor(entry, grant.where), (holds) => holds && holding.push(grant));
    return andThen(inTurn(grants, test), () => holding);
  }

  // Changing

  /** A record before anything is known about it. */
  blankValues(entity: Entity): RecordValues {
    let shared = this.#blanks.get(entity);
    if (shared === undefined) {
      const stamps = new Map<string, Value>().set("version", 1n).set("created_by", this.me);
      stamps.set("created_at", this.now).set("updated_at", this.now);
      if (entity.states.length > 0) stamps.set("state_since", this.now);
      shared = slotsOf(this.model, entity).empty.with(stamps);
      this.#blanks.set(entity, shared);
    }
    return linksOf(entity).reduce((values, { name }) => values.withField(name, newLinkValue(this.now)), shared);
  }

  assign(entry: Entry, changes: Values): Answer<void> {
    if (entry.phase !== "draft") this.provenance?.noteAssignment(entry, changes.keys());
    if (fieldsAltered(entry.values, changes).length === 0) return;
    if (entry.phase !== "draft") return this.#change(entry, () => this.#stamped(entry, entry.values.with(changes)));
    entry.values = entry.values.with(changes);
  }

  /** Claims a record for this transaction, though its values may stay as they are. */
  touch(entry: Entry): Answer<void> {
    return this.cache.put(entry, liveValues(entry));
  }

  /** Makes a draft one of its entity's records. */
  admit(draft: Entry): Answer<void> {
    this.provenance?.noteListing(draft);
    return this.#change(draft, () => draft.values);
  }

  remove(entry: Entry): Answer<void> {
    this.provenance?.noteListing(entry);
    return this.#change(entry, () => undefined);
  }

  /** `next` is asked twice, since taking old values can bring the record's own computed fields up to date. */
  #change(entry: Entry, next: () => RecordValues | undefined): Answer<void> {
    const coming = (): Change => changeOf(entry, liveValues(entry), next());
    return andThen(this.oldValues.areNeeded ? this.oldValues.takeBefore(coming()) : undefined, () => {
      const change = coming();
      return andThen(this.cache.put(entry, change.to), () => {
        this.computed.notice(change);
        this.answers?.notice(change);
      });
    });
  }

  /** One transaction makes one version, and none if it leaves the record's own fields as they were. */
  #stamped({ entity, before }: Entry, values: RecordValues): RecordValues {
    if (before === undefined) return values;
    const stamp = (version: Value, moment: Value): RecordValues =>
      values.withField("version", version).withField("updated_at", moment);
    const unstamped = stamp(before.get("version") ?? null, before.get("updated_at") ?? null);
    const edited = before.differences(unstamped).some((name) => fieldNamed(entity, name).origin.kind !== "computed");
    return edited ? stamp(BigInt(Number(before.get("version")) + 1), this.now) : unstamped;
  }

  // Querying

  lock(locks: readonly Lock[] | "everything"): Answer<void> {
    if (locks.length > 0) return this.#guard.lock?.(locks);
  }

  /** From here on, no other transaction can read what these changes alter, by id or by query. */
  lockForChanges(changes: readonly Change[]): Answer<void> {
    if (this.#guard.lock) return locksToChange(this, changes).then((locks) => this.lock(locks));
  }

  /** Asks the database without locking, so the caller must have its own reason why the answer stays true. */
  async lookUp(expr: Expr, variables: Variables, visibility: "all" | "caller" = "all"): Promise<Value> {
    const reaches = reachesOf(this.model, expr);
    await this.#settle(reaches);
    // A caller's sight brings in the grants, which may read anything.
    const needsAll = visibility === "caller" || (this.cache.kept && readsKept(this.model)(expr));
    await this.cache.flush(needsAll ? undefined : new Set(reaches.map(({ entity }) => entity)));
    return compute(this.context, expr, variables, visibility);
  }

  #settle(reaches: readonly Reach[]): Answer<void> {
    if (!this.computed.isSettled) return this.#settleFields(reaches);
  }

  async #settleFields(reaches: readonly Reach[]): Promise<void> {
    for (const reach of reaches) {
      const entity = entityNamed(this.model, reach.entity);
      for (const name of reach.fields) {
        const field = fieldNamed(entity, name);
        if (this.computed.mayBeStale(field)) await this.computed.settle(field);
      }
    }
  }

  /** The records whose field points to one of the targets. It does not lock them. */
  async pointingAt(entity: Entity, field: Field, targets: readonly number[]): Promise<number[]> {
    return idsOf(await this.lookUp(referrers(entity, field).list, new Map([[WANTED, targets]])));
  }

  #lockReads(reaches: readonly Reach[], anchors: Variables): Answer<void> {
    if (this.#guard.lock) return this.lock(locksToRead(this, reaches, anchors));
  }

  query(pushdown: Pushdown, inputs: Variables): Answer<Value> {
    const { answers } = this;
    const ask = (): Promise<Value> => this.lookUp(pushdown.expr, inputs);
    return andThen(this.#lockReads(pushdown.reaches, inputs), () => {
      if (answers === undefined) return ask();
      // First, since a computed field that changes takes the answers that read it along.
      return andThen(this.#settle(pushdown.reaches), () => answers.answer(this, pushdown, inputs, ask));
    });
  }

  // The World

  readonly pause = yieldIfDue;

  shortcut(expr: Expr, variables: Variables): Answer<Value> | undefined {
    const pushdown = pushdownOf(this.model, expr);
    return pushdown && andThen(inputsFor(pushdown, this, variables), (inputs) => this.query(pushdown, inputs));
  }

  async invoke(own: OwnFunction, args: readonly Value[]): Promise<Value> {
    await own.code.start();
    if (this.#stepsAtYield - this.#steps.left > STEPS_PER_YIELD) {
      this.#stepsAtYield = this.#steps.left;
      await yieldIfDue();
    }
    try {
      return invoke(own, args, this.timeZone, this.#steps);
    } catch (error) {
      if (error instanceof FunctionFailed) {
        this.context.app.observer?.functionFailed?.(error);
        this.context.app.log.warn({ function: own.name, detail: error.detail }, "An own function failed");
      }
      throw error;
    }
  }

  setting(name: string): string | null {
    return this.context.app.settings.get(name) || null;
  }

  field(entityName: string, id: number, name: string): Answer<Value> {
    const entity = entityNamed(this.model, entityName);
    const field = fieldNamed(entity, name);
    const entry = this.cache.find(entity, id);
    return entry instanceof Promise ? entry.then((found) => this.#read(found, field)) : this.#read(entry, field);
  }

  #read(entry: Entry | undefined, field: Field): Answer<Value> {
    if (entry === undefined) return emptyValue(field.type);
    if (field.name === "id") return BigInt(entry.id);
    const { origin } = field;
    if (origin.kind === "via") return this.#children(entry, origin.entity, origin.field);
    if (origin.kind === "computed") {
      const kept = this.cache.kept && entry.before && entry.phase === "live" && keptFields(this.model).get(field);
      if (kept) return this.query(keptRead(this.model)(kept), about(entry, undefined));
      if (entry.phase === "draft" || storageOf(this.model, field) === "derived")
        return this.valueFor(entry, origin.expr);
      if (this.computed.mayBeStale(field)) return this.computed.settle(field).then(() => this.#read(entry, field));
    }
    return entry.values.get(field.name) ?? emptyValue(field.type);
  }

  async #children(parent: Entry, entityName: string, fieldName: string): Promise<number[]> {
    const reach = childrenReach(entityName, fieldName);
    await this.#lockReads([reach], new Map([[reach.anchor, parent.id]]));
    const entity = entityNamed(this.model, entityName);
    return this.pointingAt(entity, fieldNamed(entity, fieldName), [parent.id]);
  }

  async oldField(entityName: string, id: number, name: string): Promise<Value> {
    const entity = entityNamed(this.model, entityName);
    const field = fieldNamed(entity, name);
    const entry = await this.cache.find(entity, id);
    if (entry?.before === undefined) return emptyValue(field.type);
    if (name === "id") return BigInt(id);
    if (storageOf(this.model, field) !== "derived") return entry.before.get(name) ?? emptyValue(field.type);
    // Reading it settles its stored inputs, and that may be what takes the old value.
    const current = await this.#read(entry, field);
    const taken = this.oldValues.of(entry, field);
    return taken === undefined ? current : taken;
  }

  async records(entityName: string): Promise<number[]> {
    await this.#lockReads([entityReach(entityName)], NO_VARIABLES);
    return idsOf(await this.lookUp(everyRecord(entityNamed(this.model, entityName)), NO_VARIABLES));
  }

  async hasRole(user: number, role: string): Promise<boolean> {
    if (user === this.me) return this.context.caller.roles.has(role);
    return rolesHeld(this.model, itemsOf(await this.field(USER, user, "roles")).map(String)).has(role);
  }

  can(operation: Operation, entityName: string, id: number, field: string | undefined): Answer<boolean> {
    const { roles, trusted } = this.context.caller;
    const entity = entityNamed(this.model, entityName);
    return andThen(this.cache.find(entity, id), (entry) => {
      if (entry === undefined) return false;
      return trusted || andThen(this.grantHolding(entry, grantsDeciding(entity, roles, operation, field)), Boolean);
    });
  }

  async holds(entity: string, id: number, name: string): Promise<boolean> {
    const { link } = this.context.caller;
    if (link?.entity !== entity || link.id !== id || link.field !== name) return false;
    return (await this.field(entity, id, name)) === heldValue(this.context);
  }
}

const about = ({ id }: Entry, variables: Variables | undefined): Variables =>
  (variables ? new Map(variables) : new Map<string, Value>()).set(THIS, id);

const isTrue = (value: Value): boolean => value === true;
