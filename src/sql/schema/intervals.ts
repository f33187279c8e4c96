import type { Expr, Query } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { conjunctsOf, freeVariables } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { storageOf } from "../../model/storage.ts";
import type { Dialect } from "../dialect.ts";
import { columnName, quote } from "../names.ts";
import { fieldOf, queriesOf } from "./lookups.ts";
import { pickingReference } from "./query-keys.ts";

// An index on the end of an interval leaves out all that lie before a period, but none that lie after it. Those end no
// later than the period does plus the longest length that any record has, which an index on the lengths tells.

/** What a query such as `b.starts < ends and b.ends > starts` asks of its items. */
export interface Overlap {
  readonly entity: Entity;
  readonly starts: Field;
  readonly ends: Field;
  /** No item starts after it. */
  readonly until: Expr;
}

export function overlapIn(model: Model, { source, variable, where }: Query): Overlap | undefined {
  const entity = entityOf(source.type);
  if (entity === undefined) return undefined;
  const momentIn = (side: Expr, limit: Expr): Field | undefined => {
    const field = fieldOf(model, side, variable);
    const isMoment = field && hasTrait(field.type, "moment") && storageOf(model, field) === "column";
    return isMoment && limit.type.kind === field.type.kind && !freeVariables(limit).has(variable) ? field : undefined;
  };
  const bounds = conjunctsOf(where).flatMap((part): [earlier: Expr, later: Expr][] => {
    if (part.kind !== "compare" || part.operator === "=") return [];
    return [part.operator.startsWith("<") ? [part.left, part.right] : [part.right, part.left]];
  });
  const [ends, ...others] = bounds.flatMap(([earlier, later]) => momentIn(later, earlier) ?? []);
  for (const [earlier, until] of others.length === 0 ? bounds : []) {
    const starts = momentIn(earlier, until);
    if (starts && ends && starts !== ends && starts.type.kind === ends.type.kind)
      return { entity: entityNamed(model, entity), starts, ends, until };
  }
  return undefined;
}

/** Those that the specification asks for, each with the key by which its query then finds the items. */
export const overlapsOf = memoize((model: Model): (Overlap & { readonly key: Field[] })[] =>
  queriesOf(model).flatMap((query) => {
    const [overlap, reference] = [overlapIn(model, query), pickingReference(model, query)];
    if (overlap === undefined || !(reference || query.source.kind === "records")) return [];
    return { ...overlap, key: reference ? [reference, overlap.ends] : [overlap.ends] };
  }),
);

/** Over the bare columns of the entity's table. */
export function lengthOf(dialect: Dialect, { starts, ends }: Overlap): string {
  const asNumber = (field: Field): string =>
    dialect.name === "sqlite" && field.type.kind === "date"
      ? `julianday(${quote(columnName(field))})`
      : quote(columnName(field));
  return `(${asNumber(ends)} - ${asNumber(starts)})`;
}
