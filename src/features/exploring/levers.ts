import type { Fault } from "../../engine/context/refusal.ts";
import type { Expr } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { nodesOf } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed, workflowOwners } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ruleInputs } from "../../model/rule-condition.ts";
import { takersOf } from "../../model/workflow.ts";
import { conditionsIn, rowsOf } from "../../plan/transitions.ts";
import { isOffered, type Request } from "./moves.ts";

/** A kind of change that could make a condition come out otherwise. */
export type Lever =
  | { readonly kind: "create" | "advance"; readonly entity: Entity }
  | { readonly kind: "update"; readonly entity: Entity; readonly field: Field };

export const leverName = (lever: Lever): string =>
  `${lever.kind} ${lever.entity.name} ${lever.kind === "update" ? lever.field.name : ""}`;

/** For a request that was refused, or without a fault, that nobody could make. */
export function leversFor(model: Model, request: Request, fault: Pick<Fault, "code" | "field"> | undefined): Lever[] {
  const target = entityOf(fieldAt(model, request.entity, fault?.field)?.type ?? { kind: "empty" });
  const created = target === undefined ? [] : [{ kind: "create", entity: entityNamed(model, target) } as const];
  return leversOf(model, obstacles(model, request, fault), created);
}

/** Those that the specification offers to anybody. */
export function leversOf(model: Model, conditions: readonly Expr[], others: readonly Lever[] = []): Lever[] {
  const levers = new Map(others.map((lever) => [leverName(lever), lever]));
  const add = (lever: Lever): unknown => levers.set(leverName(lever), lever);
  const pending = new Set(conditions);
  for (const expr of pending) {
    for (const part of nodesOf(expr)) {
      if (part.kind === "records") add({ kind: "create", entity: entityNamed(model, part.entity) });
      if (part.kind === "can")
        for (const where of grantConditions(entityNamed(model, entityOf(part.record.type)), part.operation))
          pending.add(where);
      if (part.kind !== "field") continue;
      const entity = entityNamed(model, entityOf(part.of.type));
      const field = fieldNamed(entity, part.name);
      if (field.origin.kind === "computed") pending.add(field.origin.expr);
      else if (field.origin.kind === "via") add({ kind: "create", entity: entityNamed(model, field.origin.entity) });
      else if (field.name === "state" && entity.states.length > 0) add({ kind: "advance", entity });
      else add({ kind: "update", entity, field });
    }
  }
  return [...levers.values()].filter(
    (lever) =>
      lever.kind === "advance" ||
      isOffered(lever.entity, lever.kind, lever.kind === "update" ? lever.field.name : undefined),
  );
}

const grantConditions = ({ grants }: Entity, operation: string): Expr[] =>
  grants.flatMap((grant) => (grant.operation === operation && grant.where ? [grant.where] : []));

/** A fault may name a field of a nested part: `lines.0.product`. */
function fieldAt(model: Model, entity: Entity, path: string | undefined): Field | undefined {
  const [name = "", , ...rest] = path?.split(".") ?? [];
  const field = entity.fields.get(name);
  const part = rest.length > 0 && field ? entityOf(field.type) : undefined;
  return part === undefined ? field : fieldAt(model, entityNamed(model, part), rest.join("."));
}

/** The conditions that may have stood in the way. */
function obstacles(model: Model, request: Request, fault: Pick<Fault, "code" | "field"> | undefined): Expr[] {
  const { entity, kind } = request;
  const rows = rowsOf(entity, kind === "act" ? request.action : kind);
  if (fault === undefined || fault.code === "FORBIDDEN" || fault.code === "NOT_FOUND") {
    const takers = rows.flatMap(takersOf).flatMap(({ where }) => where ?? []);
    return [...takers, ...grantConditions(entity, kind), ...(kind === "act" ? conditionsIn(rows) : [])];
  }
  const named = workflowOwners(model).flatMap(({ rules, transitions }) => [
    ...rules.filter(({ refusal }) => refusal?.code === fault.code).flatMap(ruleInputs),
    ...transitions.flatMap(({ when }) =>
      when.flatMap(({ expr, refusal }) => (refusal?.code === fault.code ? [expr] : [])),
    ),
  ]);
  if (named.length > 0) return named;
  const field = fieldAt(model, entity, fault.field);
  const target = field && entityOf(field.type);
  if (field && target !== undefined)
    return [...(field.limit ? [field.limit] : []), ...grantConditions(entityNamed(model, target), "read")];
  return [...conditionsIn(rows), ...entity.rules.flatMap(ruleInputs)];
}
