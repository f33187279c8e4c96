import { PRIMITIVES } from "../../expr/primitives.ts";
import { printExpr } from "../../expr/print.ts";
import type { Expr } from "../../expr/tree.ts";
import { childrenOf, nodesOf, someNode } from "../../expr/walk.ts";
import type { Field } from "../../model/field.ts";
import { rolesIncluding } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { fieldRead, storageOf } from "../../model/storage.ts";

/** What a stored value or a moment was worked out from. */
export interface Definition {
  readonly text: string;
  /** Where the result depends on it. */
  readonly timeZone?: string;
  /** For each role that it asks about, those that include it. */
  readonly roles?: string;
}

/** It takes in the derived fields that the expressions read, since nothing else records those. */
export function definitionOf(model: Model, expressions: readonly Expr[]): Definition {
  const derived = new Set<Field>();
  const formulas = [...expressions];
  const lists: string[] = [];
  const visit = (expr: Expr): void => {
    childrenOf(expr).forEach(visit);
    const field = expr.kind === "field" ? fieldRead(model, expr) : undefined;
    if (field === undefined || storageOf(model, field) !== "derived" || derived.has(field)) return;
    derived.add(field);
    if (field.origin.kind === "via") lists.push(`(via ${field.origin.entity} ${field.origin.field})`);
    if (field.origin.kind === "computed") formulas.push(field.origin.expr);
  };
  for (const formula of formulas) visit(formula);
  const roles = formulas.flatMap(nodesOf).flatMap((node) => (node.kind === "hasRole" ? node.role : []));
  return {
    text: [...formulas.map((formula) => printExpr(formula)), ...lists].join(" "),
    timeZone: formulas.some(followsZone) ? model.options.timeZone : undefined,
    roles: roles.map((role) => rolesIncluding(model, role).sort()).join(" ") || undefined,
  };
}

export const sameDefinition = (one: Definition | undefined, other: Definition | undefined): boolean =>
  one?.text === other?.text && one?.timeZone === other?.timeZone && one?.roles === other?.roles;

const followsZone = (expr: Expr): boolean =>
  someNode(
    expr,
    (node) =>
      node.kind === "call" &&
      PRIMITIVES[node.primitive].zoned &&
      [node, ...node.args].some(({ type }) => type.kind === "datetime"),
  );
