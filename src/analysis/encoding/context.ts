import { USER } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import { Binders } from "../logic/binders.ts";
import { and, equal, implies, integer, type Term } from "../logic/term.ts";
import type { Codes } from "./codes.ts";
import { Samples } from "./samples.ts";
import { Store } from "./store.ts";
import type { Scalar } from "./symbolic.ts";
import { type Bounds, Unknowns } from "./unknowns.ts";

/** The value of one record's computed field. */
export interface Formula {
  readonly entity: Entity;
  readonly record: Term;
  readonly field: Field;
  readonly value: Scalar;
}

interface ContextOptions extends Partial<Pick<Context, "isFirstWrite" | "followsOutcome">> {
  /** For the contexts of the steps of one scenario, which pass values on. */
  readonly codes?: Codes;
  readonly now?: Term;
}

/**
 * Everything that one question leaves to the solver: the stored data, the caller, the clock and the settings.
 *
 * - An unbounded one takes in all that can happen and, where something is not modelled, more. What is impossible
 *   there is impossible.
 * - In a bounded one each entity has at most `size` records (`User` at least three) and each function is worked out
 *   on sample values. Nothing is guessed, so what is possible there is possible.
 */
export class Context extends Unknowns {
  readonly model: Model;
  /** No write comes earlier in the request, so `old` is what is stored. */
  readonly isFirstWrite: boolean;
  /** The question is about all that a transaction leaves behind, and not only about what it may do. */
  readonly followsOutcome: boolean;
  readonly binders = new Binders();
  readonly store: Store = new Store(this);
  readonly samples: Samples;
  readonly now: Term;
  readonly signedIn: Term;
  /** The caller's id, which means nothing unless they are signed in. */
  readonly user: Term;
  readonly settings = new Map<string, Scalar>();
  /** By the terms that stand for them, so that an explanation can name a computed field instead of all that it reads. */
  readonly formulas = new Map<Term, readonly Formula[]>();
  readonly #linkColumns: string[] = [];

  /** A bounded context takes its samples from the literals that the full one met. */
  constructor(model: Model, small?: Bounds & { readonly of: Context }, options: ContextOptions = {}) {
    super(small, options.codes);
    this.isFirstWrite = options.isFirstWrite ?? small !== undefined;
    this.followsOutcome = options.followsOutcome ?? false;
    this.model = model;
    this.samples = new Samples(this, small?.of.samples);
    this.now = options.now ?? this.instant(this.choose("now", { sort: "Int" }));
    this.signedIn = this.choose("signed in", { sort: "Bool" });
    const facts = (user: Term): Term => implies(this.signedIn, this.store.holds(USER, user));
    this.user = this.choose("me", { sort: "Int", yields: USER, facts });
  }

  /** Any stored record of the entity. Two names may or may not be one record. */
  record(entity: Pick<Entity, "name">, name = "this"): Term {
    const facts = (id: Term): Term => this.store.holds(entity.name, id);
    this.store.entities.add(entity.name);
    return this.choose(`record ${entity.name} ${name}`, { sort: "Int", yields: entity.name, facts });
  }

  get asksAboutLinks(): boolean {
    return this.#linkColumns.length > 0;
  }

  get carriesNoLink(): Term {
    return equal(this.#partOfLink("caller", "column"), integer(0));
  }

  /** Whether they carry the link of this record, and so that of no other record and no other column. */
  carries(whose: "caller" | "reader", column: string, record: Term): Term {
    if (!this.#linkColumns.includes(column)) this.#linkColumns.push(column);
    const position = integer(this.#linkColumns.indexOf(column) + 1);
    return and(equal(this.#partOfLink(whose, "column"), position), equal(this.#partOfLink(whose, "record"), record));
  }

  #partOfLink(whose: string, part: "column" | "record"): Term {
    return this.choose(`${part} of the link of the ${whose}`, { sort: "Int" });
  }

  setting(name: string): Scalar {
    const empty = this.choose(`no setting ${name}`, { sort: "Bool", fallback: 1n });
    const setting = { empty, value: this.choose(`setting ${name}`, { sort: "Int" }) };
    this.settings.set(name, setting);
    return setting;
  }
}
