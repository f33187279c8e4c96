import { type Expr, type Operation, USER } from "../../expr/tree.ts";
import { grantsDeciding } from "../../model/access.ts";
import { isApplication } from "../../model/application.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed, fieldNamed, memoize, rolesIncluding } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ANYONE, type Grant, MEMBER } from "../../model/permissions.ts";
import { and, equal, FALSE, ite, not, or, type Term, TRUE } from "../logic/term.ts";
import type { Environment } from "./environment.ts";
import { same, scalarOf } from "./symbolic.ts";

/** Whose link `holds` asks about. A timer has none. */
export type Bearer = "caller" | "reader" | "nobody";

/** What rights depend on in a `World`. */
interface Moment extends Omit<Environment, "rights"> {
  readonly rights: Rights;
  readonly start: Moment;
  readonly bearer: Bearer;
  readonly isTrusted: boolean;
  holds(condition: Expr | undefined, record: Term): Term;
  has(entity: Entity, record: Term, name: string, value: Term): Term;
  exists(entity: Entity, record: Term): Term;
  unlessGone(entity: Entity, record: Term): Term;
}

const everyRole = memoize((model: Model) => new Set(model.roles.keys()));

/** Who holds which roles and links in one world, and what its caller may do. */
export class Rights {
  readonly #world: Moment;
  readonly #known = new Map<string, Term>();

  constructor(world: Moment) {
    this.#world = world;
  }

  /** Whether the caller holds the role, given or included. It stays as it was when the request began. */
  callerIs(role: string): Term {
    const { me, start } = this.#world;
    return role === ANYONE ? TRUE : and(not(me.empty), start.rights.holdsRole(me.value, role));
  }

  userIs(user: Term, role: string): Term {
    const { me, start } = this.#world;
    const isCaller = and(not(me.empty), equal(user, me.value));
    return ite(isCaller, start.rights.holdsRole(user, role), this.holdsRole(user, role));
  }

  /** By the stored roles, which a request may have changed. */
  holdsRole(user: Term, role: string): Term {
    if (role === MEMBER || role === ANYONE) return TRUE;
    const isGivenAny = (): Term =>
      or(...rolesIncluding(this.#world.model, role).map((name) => this.isGiven(user, name)));
    return this.#remembered(`${user.id} is ${role}`, isGivenAny);
  }

  /** Itself, and not only through a role that includes it. */
  isGiven(user: Term, role: string): Term {
    return this.#world.has(entityNamed(this.#world.model, USER), user, "roles", this.#world.context.codes.text(role));
  }

  /** Whether the caller has the grant's role, and its `Where` holds. */
  granted(grant: Grant, record: Term): Term {
    const held = this.callerIs(grant.role);
    return held === FALSE ? FALSE : and(held, this.#world.holds(grant.where, record));
  }

  /** `can(operation, record)`, or `can(operation, record.field)`. */
  can(operation: Operation, entity: Entity, record: Term, field?: string): Term {
    // Its actions need no record, and so no right to read one.
    if (isApplication(entity)) return TRUE;
    if (this.#world.isTrusted) return this.#world.unlessGone(entity, record);
    return this.#remembered(`${operation} ${entity.name} ${record.id} ${field ?? ""}`, () => {
      const grants = grantsDeciding(entity, everyRole(this.#world.model), operation, field);
      return or(...grants.map((grant) => this.granted(grant, record)));
    });
  }

  /** The caller's link is older than the request, so it is no new record's, and `renew` ends it. A reader comes later. */
  holdsLink(entity: Entity, record: Term, name: string): Term {
    const { context, layout, bearer, start } = this.#world;
    if (bearer === "nobody") return FALSE;
    const carries = context.carries(bearer, layout.column(entity, fieldNamed(entity, name)).key, record);
    if (bearer === "reader" && !context.followsOutcome) return carries;
    const link = scalarOf(this.#world.field(entity, record, name));
    const isKept = and(start.exists(entity, record), same(context.binders, start.field(entity, record, name), link));
    // Nested parts are written with the link that their new parent gives to its creator.
    const isGiven = bearer === "reader" ? context.choose("is given", { sort: "Bool" }, record, link.value) : FALSE;
    return and(carries, or(isKept, isGiven));
  }

  #remembered(key: string, workOut: () => Term): Term {
    const right = this.#known.get(key) ?? workOut();
    this.#known.set(key, right);
    return right;
  }
}
