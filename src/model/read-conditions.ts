import { anyOf } from "../expr/build.ts";
import type { Expr } from "../expr/tree.ts";
import { entityOf } from "../expr/type.ts";
import { someNode } from "../expr/walk.ts";
import { grantsDeciding } from "./access.ts";
import type { Entity } from "./entity.ts";
import type { Field } from "./field.ts";
import { entityNamed, memoize } from "./lookup.ts";
import type { Model } from "./model.ts";
import { type Reach, reachOf } from "./reach.ts";
import { fieldRead } from "./storage.ts";

/** What decides, record by record, whether some roles may read a group of fields. The group of `id` is the record. */
export interface ReadCondition {
  readonly entity: Entity;
  /** Stands for all the fields that the same grants cover. */
  readonly field: Field;
  readonly where: Expr;
  readonly reaches: readonly Reach[];
  readonly readsClock: boolean;
}

const knownConditions = memoize((_: Model) => new Map<string, ReadCondition[]>());

/** Only those that can come to hold, or cease to, for a record that exists. */
export function readConditions(model: Model, roles: ReadonlySet<string>): readonly ReadCondition[] {
  const key = [...roles].sort().join();
  const conditions =
    knownConditions(model).get(key) ??
    [...model.entities.values()]
      .flatMap((entity) => conditionsOn(model, entity, roles))
      .filter(({ reaches, readsClock }) => reaches.length > 0 || readsClock);
  knownConditions(model).set(key, conditions);
  return conditions;
}

function conditionsOn(model: Model, entity: Entity, roles: ReadonlySet<string>): ReadCondition[] {
  const groups = new Map<string, ReadCondition>();
  for (const field of entity.fields.values()) {
    const grants = grantsDeciding(entity, roles, "read", field.name);
    const wheres = grants.flatMap(({ where }) => where ?? []);
    const key = grants.map((grant) => entity.grants.indexOf(grant)).join();
    if (grants.length === 0 || wheres.length < grants.length || groups.has(key)) continue;
    const where = anyOf(wheres);
    groups.set(key, { entity, field, where, reaches: reachOf(model, wheres), readsClock: readsClock(model)(where) });
  }
  return [...groups.values()];
}

/** Directly, or through computed fields and `can`. */
const readsClock: (model: Model) => (expr: Expr) => boolean = memoize((model: Model) =>
  memoize((expr: Expr) =>
    someNode(expr, (part) => part.kind === "now" || definitionsBehind(model, part).some(readsClock(model))),
  ),
);

/** The formula or the grants that this node stands for. */
export function definitionsBehind(model: Model, expr: Expr): Expr[] {
  if (expr.kind === "can") {
    const { grants } = entityNamed(model, entityOf(expr.record.type));
    return grants.flatMap(({ operation, where }) => (operation === expr.operation && where ? where : []));
  }
  const origin = expr.kind === "field" ? fieldRead(model, expr).origin : undefined;
  return origin?.kind === "computed" ? [origin.expr] : [];
}
