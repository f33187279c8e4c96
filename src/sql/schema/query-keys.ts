import { allOf, not } from "../../expr/build.ts";
import { dayInPeriod } from "../../expr/periods.ts";
import type { Expr, Query } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { conjunctsOf, nodesOf } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { fieldRead } from "../../model/storage.ts";
import { hasFoldedColumn } from "../names.ts";
import {
  type ColumnTest,
  columnTestIn,
  fieldOf,
  isOfFlag,
  present,
  queriesOf,
  requiredFields,
  sidesOfBounds,
} from "./lookups.ts";

// The keys by which the queries in rules, formulas and effects find their items.

/** A reference, with each other field by which one query picks its records: a customer's open orders. */
export function lookedUpPairs(model: Model): [Field, Field][] {
  return queriesOf(model).flatMap((query) => {
    const reference = referenceBehind(model, query.source) ?? pickingReference(model, query);
    // Parts are few, and are seldom asked for by more than their state or what they point to.
    const isWorthIt = (field: Field): boolean =>
      ["record", "choice"].includes(field.type.kind) ||
      (!reference?.parent && field.name !== "id" && (field.type.kind !== "text" || hasFoldedColumn(field)));
    const [{ variable }, where] = [query, soughtBy(query)];
    const empties = conjunctsOf(where).map((part) =>
      part.kind === "isEmpty" ? fieldOf(model, part.operand, variable) : undefined,
    );
    const others = [...requiredFields(model, where, variable), ...present(empties)].filter(isWorthIt);
    return reference ? others.map((other): [Field, Field] => [reference, other]) : [];
  });
}

/** A flag for which a query seeks a record, behind any reference that it picks by: a customer's main address. */
export function lookedUpFlags(model: Model, entity: Entity): { readonly fields: Field[]; readonly only: ColumnTest }[] {
  return queriesOver(model, entity).flatMap((query) => {
    const { aggregate, source, variable } = query;
    if (!["exists", "all", "first"].includes(aggregate)) return [];
    const [reference, only] = [pickingReference(model, query), columnTestIn(model, soughtBy(query), variable)];
    return only && isOfFlag(only) && (reference || source.kind === "records")
      ? [{ fields: present([reference]), only }]
      : [];
  });
}

/** A field that a query bounds, behind any that it sets equal: an address's tickets of the last hour. */
export function lookedUpRanges(model: Model): Field[][] {
  return queriesOf(model).flatMap(({ source, where, variable }) => {
    const equal =
      source.kind === "records"
        ? requiredFields(model, where, variable).find((field) =>
            field.type.kind === "text" ? hasFoldedColumn(field) : field.type.kind === "record",
          )
        : sharedReference(model, source);
    const bounded = sidesOfBounds(where)
      .concat(present(nodesOf(where).map(dayInPeriod)))
      .map((side) => fieldOf(model, side, variable))
      .find((field) => field !== undefined && field.type.kind !== "text");
    if (equal && bounded) return [[equal, bounded]];
    return bounded && source.kind === "records" && hasTrait(bounded.type, "moment") ? [[bounded]] : [];
  });
}

/** A field of which a query wants only one end, behind any reference that it picks by: a flat's latest reading. */
export function lookedUpEnds(
  model: Model,
  entity: Entity,
): { readonly fields: Field[]; readonly descending: boolean }[] {
  return queriesOver(model, entity).flatMap((query) => {
    const { aggregate, source, variable, value, order } = query;
    const [first] = order;
    const key = aggregate === "min" || aggregate === "max" ? value : aggregate === "first" ? first?.key : undefined;
    const field = key && fieldOf(model, key, variable);
    const reference = pickingReference(model, query);
    if (!field || field === reference || field.name === "id" || field.type.kind === "text") return [];
    if (!reference && source.kind !== "records") return [];
    return [{ fields: present([reference, field]), descending: first?.descending === true }];
  });
}

/** What the items pass that a query looks for. An `all` looks for one that speaks against it. */
function soughtBy({ aggregate, where, value }: Query): Expr | undefined {
  if (aggregate !== "all" || value === undefined) return where;
  return allOf([...conjunctsOf(where), value.kind === "not" ? value.operand : not(value)]);
}

export const pickingReference = (model: Model, { source, where, variable }: Query): Field | undefined =>
  source.kind === "records"
    ? requiredFields(model, where, variable).find(({ type }) => type.kind === "record")
    : sharedReference(model, source);

/** The reference behind a `via` field, unless it lists parts, which are few. */
function sharedReference(model: Model, list: Expr): Field | undefined {
  const reference = referenceBehind(model, list);
  return reference?.parent ? undefined : reference;
}

function referenceBehind(model: Model, list: Expr): Field | undefined {
  const origin = list.kind === "field" ? fieldRead(model, list).origin : undefined;
  return origin?.kind === "via" ? fieldNamed(entityNamed(model, origin.entity), origin.field) : undefined;
}

const queriesOver = (model: Model, { name }: Entity): Query[] =>
  queriesOf(model).filter(({ source }) => entityOf(source.type) === name);
