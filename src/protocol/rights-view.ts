import { type Expr, OPERATIONS } from "../expr/tree.ts";
import { grantsFor } from "../model/access.ts";
import type { Entity } from "../model/entity.ts";
import { append, fieldNamed, rolesHeld } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { ANYONE, type Grant, type Role } from "../model/permissions.ts";
import type { Transition } from "../model/workflow.ts";
import type { Allowance, Right } from "./specification.ts";

/** These come with any readable record. */
const ALWAYS_READ = ["id", "version"];

/** What someone who was given just one role may do to an entity, for each of these roles. */
export function rightsOn(model: Model, entity: Entity, roles: readonly Role[]): Right[] {
  const holders = holdersOf(model, roles);
  const operations = OPERATIONS.map((operation) => ({
    to: { operation },
    byRole: holders.map((held) => grantsFor(entity, held, operation).map((grant) => byGrant(model, entity, grant))),
  }));
  return [...operations, ...actionRights(model, entity, roles)];
}

const holdersOf = (model: Model, roles: readonly Role[]): Set<string>[] =>
  roles.map(({ name }) => (name === ANYONE ? new Set([ANYONE]) : rolesHeld(model, [name])));

export function actionRights(model: Model, entity: Entity, roles: readonly Role[]): Right[] {
  const holders = holdersOf(model, roles);
  return [...rowsByAction(entity)].map(([action, rows]) => ({
    to: { action, label: rows[0]?.label ?? action },
    byRole: holders.map((held) => rows.flatMap((row) => byTransition(model, entity, row, held))),
  }));
}

function rowsByAction({ transitions }: Entity): Map<string, Transition[]> {
  const actions = new Map<string, Transition[]>();
  for (const row of transitions) if (row.who.kind === "roles") append(actions, row.action, row);
  return actions;
}

function byGrant(model: Model, entity: Entity, { role, where, fields, whole, operation, line }: Grant): Allowance {
  const named = [...fields].filter((name) => !ALWAYS_READ.includes(name));
  return {
    role: roleLabel(model, role),
    // The one built-in condition is that of reading one's own account, and it has no text.
    where: where && (line > 0 ? textOf(model, where) : "this = me"),
    fields: whole || operation === "delete" ? undefined : named.map((name) => fieldNamed(entity, name).label),
    line,
  };
}

function byTransition(model: Model, entity: Entity, row: Transition, held: ReadonlySet<string>): Allowance[] {
  const { who, from, when, line } = row;
  if (who.kind !== "roles") return [];
  const states = from && entity.states.filter(({ name }) => from.has(name)).map(({ label }) => label);
  return who.takers
    .filter(({ role }) => held.has(role))
    .map(({ role, where }) => {
      const conditions = [...(where ? [textOf(model, where)] : []), ...when.map(({ text }) => text)];
      return { role: roleLabel(model, role), where: conditions.join("; ") || undefined, states, line };
    });
}

const roleLabel = (model: Model, name: string): string => model.roles.get(name)?.label ?? name;

export const textOf = (model: Model, { span }: Expr): string => model.source.slice(span.start, span.end);
