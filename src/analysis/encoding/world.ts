import { type Expr, THIS, USER } from "../../expr/tree.ts";
import { isApplication } from "../../model/application.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { storageOf } from "../../model/storage.ts";
import { and, apply, declare, equal, FALSE, integer, ite, not, or, plus, type Term, TRUE } from "../logic/term.ts";
import { namedInPayloads } from "../usage/dependencies.ts";
import type { Context } from "./context.ts";
import type { Environment } from "./environment.ts";
import { encode } from "./expression.ts";
import { type Layout, OWN_LAYOUT } from "./layout.ts";
import { type Bearer, Rights } from "./rights.ts";
import {
  EMPTY,
  either,
  filtered,
  includes,
  isList,
  isTrue,
  type List,
  listOf,
  present,
  type Scalar,
  type Symbolic,
} from "./symbolic.ts";

export type Values = Iterable<readonly [string, Symbolic]>;

/** Where `when` holds, it gives a record's field a value, or without a field makes the record come or go. */
export type Write = { readonly when: Term; readonly entity: Entity; readonly id: Term } & (
  | { readonly field: string; readonly value: Symbolic }
  | { readonly field?: undefined; readonly exists: boolean }
);

export type FieldSet = Pick<ReadonlySet<Field>, "has">;

/** What an unknown number of writes may have changed. A record's `id` stands for its coming or going. */
export interface Forgetting {
  readonly fields: FieldSet;
  /** The records concerned. */
  readonly among: (record: Term) => Term;
  /** Tells apart two futures of one world. */
  readonly label: string;
}

/** Data that is not simply the stored data with some writes: what a loop leaves, or an earlier step of a scenario. */
export interface Base {
  /** Of the same transaction, before. */
  readonly world?: World;
  /** Of a stored field. */
  field(entity: Entity, record: Term, field: Field): Symbolic;
  exists(entity: Entity, record: Term): Term;
  lastId(entity: Entity): Term;
  hasLost(entity: Entity): boolean;
}

interface Parts {
  readonly model: Model;
  readonly layout: Layout;
  readonly me: Scalar;
  readonly bearer: Bearer;
  readonly writes: readonly Write[];
  /** The records that the request makes, which have no past. */
  readonly drafts: readonly { readonly entity: Entity; readonly id: Term }[];
  /** The world before the request. Absent in that world itself. */
  readonly start?: World;
  /** What `writes` start from, if not from the stored data. */
  readonly past?: Forgetting & { readonly world: World };
  readonly base?: Base;
  /** The application itself acts, and `can` holds of everything. */
  readonly isTrusted: boolean;
}

/** Nearly any write may move these, or take back what an earlier one did. */
const STAMPS: readonly string[] = ["version", "updated_at"];

/** The data and the caller at one moment of a request, as one specification sees them. It never changes. */
export class World implements Environment {
  readonly context: Context;
  readonly model: Model;
  readonly layout: Layout;
  readonly me: Scalar;
  readonly bearer: Bearer;
  readonly writes: Parts["writes"];
  readonly drafts: Parts["drafts"];
  readonly start: World;
  readonly past: Parts["past"];
  readonly base: Parts["base"];
  readonly isTrusted: boolean;
  readonly rights: Rights = new Rights(this);
  readonly #turns: readonly Term[];
  readonly #fields = new Map<string, Symbolic>();

  constructor(context: Context, parts: Partial<Parts> = {}) {
    this.context = context;
    this.model = parts.model ?? context.model;
    this.layout = parts.layout ?? OWN_LAYOUT;
    this.me = parts.me ?? { empty: not(context.signedIn), value: context.user };
    this.bearer = parts.bearer ?? "caller";
    this.writes = parts.writes ?? [];
    this.drafts = parts.drafts ?? [];
    this.start = parts.start ?? this;
    this.past = parts.past;
    this.base = parts.base;
    this.isTrusted = parts.isTrusted ?? false;
    this.#turns = context.turns;
  }

  // Asking

  value(expr: Expr, record: Term | undefined, variables: Values = []): Symbolic {
    const all = new Map(variables);
    if (record) all.set(THIS, present(record));
    this.context.samples.learnFrom(expr);
    return encode(expr, this, all);
  }

  /** With `record` as `this`. No condition holds always. */
  holds(condition: Expr | undefined, record: Term | undefined, variables?: Values): Term {
    return condition === undefined ? TRUE : isTrue(this.value(condition, record, variables));
  }

  inState(entity: Entity, record: Term, states: Iterable<string> | undefined): Term {
    if (states === undefined) return TRUE;
    return or(...[...states].map((name) => this.has(entity, record, "state", this.context.codes.text(name))));
  }

  /** Whether the field is the value, or holds it among others. */
  has(entity: Entity, record: Term, name: string, value: Term): Term {
    return includes(this.context.binders, listOf(this.field(entity, record, name)), value);
  }

  field(entity: Entity, record: Term, name: string): Symbolic {
    const key = `${entity.name} ${record.id} ${name}`;
    let value = this.#fields.get(key);
    if (value === undefined) {
      const field = fieldNamed(entity, name);
      const blank = field.type.kind === "list" ? [] : EMPTY;
      value = either(this.unlessGone(entity, record), this.#read(entity, record, field), blank);
      this.#fields.set(key, value);
    }
    return value;
  }

  /** A deleted record keeps its values for the evaluator until the transaction ends, but has none for SQL. */
  unlessGone(entity: Entity, record: Term): Term {
    const isThere = this.#isThere(entity, record);
    if (isThere === TRUE) return TRUE;
    return or(isThere, this.context.choose(`lingers ${entity.name} ${record.level > 0}`, { sort: "Bool" }, record));
  }

  /** Whether an id that an expression has come by is that of a record, or of a draft. */
  #isThere(entity: Entity, record: Term): Term {
    const { context, drafts, model } = this;
    if (!context.followsOutcome || context.size !== undefined) return TRUE;
    if (!this.hasLost(entity) && !namedInPayloads(model).has(entity.name)) return TRUE;
    const open = drafts.filter((draft) => draft.entity === entity && this.#isUnadmitted(entity, draft.id));
    return or(this.exists(entity, record), ...open.map(({ id }) => equal(id, record)));
  }

  /** Whether the transaction may have deleted any of its records. */
  hasLost(entity: Entity): boolean {
    const isLoss = (write: Write): boolean => write.entity === entity && write.field === undefined && !write.exists;
    return this.writes.some(isLoss) || (this.base?.hasLost(entity) ?? false);
  }

  /** No record has had a higher id. */
  lastId(entity: Entity): Term {
    const stored = (): Term => plus(this.context.store.nextId(this.layout.table(entity.name)), integer(-1));
    return this.writes.reduce(
      (last, write) =>
        write.entity === entity && write.field === undefined && write.exists ? ite(write.when, write.id, last) : last,
      this.base?.lastId(entity) ?? stored(),
    );
  }

  #read(entity: Entity, record: Term, field: Field): Symbolic {
    const { name, origin } = field;
    if (name === "id") return present(record);
    if (origin.kind === "computed")
      return this.#unlessStale(entity, record, field, this.#computed(entity, record, field, origin.expr));
    if (origin.kind === "via") {
      const source = entityNamed(this.model, origin.entity);
      return filtered(this.records(source), (id) => this.has(source, id, origin.field, record));
    }
    if (STAMPS.includes(name) && this.#losesStamps)
      return present(apply(declare({ sort: "Int" }), record, ...this.#turns));
    let value = this.#beforeWrites(entity, record, field);
    for (const write of this.writes) {
      if (write.entity !== entity || write.field === undefined || write.field !== name) continue;
      // A query runs over stored records, and so has one value whatever a draft holds.
      if (record.operator === "placeholder" && this.#isUnadmitted(entity, write.id)) continue;
      value = either(and(write.when, equal(write.id, record)), write.value, value);
    }
    return value;
  }

  get #losesStamps(): boolean {
    const { context, writes, base } = this;
    return context.followsOutcome && context.size === undefined && (writes.length > 0 || base !== undefined);
  }

  #beforeWrites(entity: Entity, record: Term, field: Field): Symbolic {
    const { context, layout, past, base } = this;
    if (base) return base.field(entity, record, field);
    const column = layout.column(entity, field);
    const stored = (key: string): Symbolic =>
      layout.seen(context, entity, field, context.store.read({ ...column, key }, record));
    if (past === undefined) return stored(column.key);
    const known = past.world.field(entity, record, field.name);
    if (!past.fields.has(field)) return known;
    const key = `${this.#history(field)} ${column.key}`;
    // Unlike a stored reference, this one may point to a record that the request has made.
    const anything = this.drafts
      .filter((draft) => field.type.kind === "record" && field.type.entity === draft.entity.name)
      .reduce(
        (other, { id }) => either(context.choose(`${key} is`, { sort: "Bool" }, record, id), present(id), other),
        stored(key),
      );
    return either(past.among(record), anything, known);
  }

  /** Names a forgotten value, and names it alike in two versions that forget it alike. */
  #history(field: Field): string {
    const { past } = this;
    return past ? `${past.world.#history(field)}${past.fields.has(field) ? `/${past.label}` : ""}` : "";
  }

  #isUnadmitted(entity: Entity, id: Term): boolean {
    const isIt = (one: { entity: Entity; id: Term }): boolean => one.entity === entity && one.id === id;
    if (!this.drafts.some(isIt) || this.writes.some((write) => write.field === undefined && isIt(write))) return false;
    const earlier = (this.past ?? this.base)?.world;
    return !earlier?.drafts.some(isIt) || earlier.#isUnadmitted(entity, id);
  }

  #computed(entity: Entity, record: Term, field: Field, formula: Expr): Symbolic {
    const value = this.value(formula, record);
    const isTold = this.start === this || this.drafts.length > 0;
    if (isTold && !isList(value) && field.type.kind !== "record") {
      const term = field.type.kind === "boolean" ? isTrue(value) : value.value;
      const { formulas } = this.context;
      if (term.args.length > 0 && !term.unknown)
        formulas.set(term, [...(formulas.get(term) ?? []), { entity, record, field, value }]);
    }
    return value;
  }

  /** A stored value is not worked out again once its record is being deleted, so it may still count the parts. */
  #unlessStale(entity: Entity, record: Term, field: Field, value: Symbolic): Symbolic {
    const isThere = storageOf(this.model, field) === "derived" ? TRUE : this.#isThere(entity, record);
    if (isThere === TRUE) return value;
    const column = { key: `last ${entity.name}.${field.name}`, type: field.type, neverEmpty: false, isLate: true };
    return either(isThere, value, this.context.store.read(column, record));
  }

  /** A write may be a nested part that follows others, and then all that is known is that a new record has no `old`. */
  old(entity: Entity, record: Term, name: string): Symbolic {
    const field = fieldNamed(entity, name);
    const blank = field.type.kind === "list" ? [] : EMPTY;
    if (this.drafts.some((draft) => draft.entity === entity && draft.id === record)) return blank;
    if (this.context.followsOutcome)
      return either(this.start.exists(entity, record), this.start.field(entity, record, name), blank);
    if (this.context.isFirstWrite) return this.start.field(entity, record, name);
    const column = this.layout.column(entity, field);
    const key = `old ${column.key}`;
    if (field.type.kind === "list" && field.origin.kind === "computed") {
      return [{ kind: key, when: (item) => this.context.choose(key, { sort: "Bool" }, record, item) }];
    }
    const stored = this.context.store.read({ ...column, key, neverEmpty: false }, record);
    return this.layout.seen(this.context, entity, field, stored);
  }

  exists(entity: Entity, record: Term): Term {
    if (isApplication(entity)) return TRUE;
    const { context, past } = this;
    const [table, id] = [this.layout.table(entity.name), fieldNamed(entity, "id")];
    let exists = (past?.world ?? this.base)?.exists(entity, record) ?? context.store.holds(table, record);
    if (past?.fields.has(id)) {
      const perhaps = context.choose(`${this.#history(id)} live ${table}`, { sort: "Bool" }, record);
      exists = ite(past.among(record), perhaps, exists);
    }
    for (const write of this.writes) {
      if (write.entity !== entity || write.field !== undefined) continue;
      exists = ite(and(write.when, equal(write.id, record)), write.exists ? TRUE : FALSE, exists);
    }
    return exists;
  }

  records(entity: Entity): List {
    const { size, store, followsOutcome } = this.context;
    if (size === undefined) return [{ kind: this.layout.table(entity.name), when: (id) => this.exists(entity, id) }];
    const admitted = this.writes.filter(
      (write) => write.entity === entity && write.field === undefined && write.exists && !followsOutcome,
    );
    const ids = new Set([...store.slots(this.layout.table(entity.name)), ...admitted.map(({ id }) => id)]);
    return [...ids].map((id) => ({ when: this.exists(entity, id), value: id }));
  }

  // Deriving other worlds

  /** The same world after these stored fields have been set, where `when` holds. */
  with(entity: Entity, id: Term, values: Values, when: Term = TRUE): World {
    return this.#after([...values].map(([field, value]) => ({ when, entity, id, field, value })));
  }

  withExistence(entity: Entity, id: Term, exists: boolean, when: Term = TRUE): World {
    return this.#after([{ when, entity, id, exists }]);
  }

  withDraft(entity: Entity, id: Term): World {
    return new World(this.context, { ...this, drafts: [...this.drafts, { entity, id }] });
  }

  /** Only in an unbounded context. */
  forgetting(forgetting: Forgetting): World {
    return new World(this.context, { ...this, writes: [], past: { ...forgetting, world: this } });
  }

  /** The same transaction, with other data. */
  on(base: Base): World {
    return new World(this.context, { ...this, writes: [], base });
  }

  /** The same moment, for a timer, a reply or whatever else the application does by itself. */
  trusted(): World {
    return new World(this.context, { ...this, me: EMPTY, bearer: "nobody", isTrusted: true });
  }

  /** The same moment, for the nested parts of a request. */
  forParts(): World {
    return new World(this.context, { ...this, bearer: "reader" });
  }

  /** The same moment, with someone else as `me`, whose own grants decide `can` even after a timer has run. */
  seenBy(me: Scalar): World {
    const bearer = me === EMPTY ? "nobody" : me.value === this.context.user ? "caller" : "reader";
    if (me === this.me && !this.isTrusted) return this;
    return new World(this.context, { ...this, me, bearer, isTrusted: false });
  }

  /** The same data for a caller who has been given exactly these roles, or without any list is signed out. */
  as(roles: readonly string[] | undefined): World {
    const { context, model, layout } = this;
    if (roles === undefined) return new World(context, { model, layout, me: EMPTY });
    const value = roles.map((role) => ({ when: TRUE, value: context.codes.text(role) }));
    const write = { when: TRUE, entity: entityNamed(model, USER), id: context.user, field: "roles", value };
    return new World(context, { model, layout, me: present(context.user), writes: [write] });
  }

  #after(writes: readonly Write[]): World {
    const effective = writes.filter(({ when }) => when !== FALSE);
    return effective.length === 0 ? this : new World(this.context, { ...this, writes: [...this.writes, ...effective] });
  }
}
