import { type Expr, USER } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import type { OutgoingCall, Recipient } from "../../model/call.ts";
import { and, FALSE, not, or, type Term } from "../logic/term.ts";
import type { Context } from "./context.ts";
import { includes, listOf, type Scalar } from "./symbolic.ts";
import type { World } from "./world.ts";

/** Whoever comes to see a value, who need not be the caller that put it there. */
export const readerIn = (context: Context): Scalar => ({
  empty: context.choose("reader signed out", { sort: "Bool" }),
  value: context.record({ name: USER }, "reader"),
});

export const recipientsOf = (call: OutgoingCall): readonly Recipient[] => ("to" in call ? call.to : []);

/** The users whom the expression names, also by their addresses. */
function usersIn(expr: Expr): Expr | undefined {
  if (entityOf(expr.type) === USER) return expr;
  return expr.kind === "field" && expr.name === "email" && entityOf(expr.of.type) === USER ? expr.of : undefined;
}

/** Whether the reader is the recipient, as a user. */
export function isRecipient(world: World, recipient: Recipient, record: Term | undefined): Term {
  const { empty, value: reader } = readerIn(world.context);
  if (recipient.kind === "role") return and(not(empty), world.rights.holdsRole(reader, recipient.role));
  const users = usersIn(recipient.expr);
  return users ? and(not(empty), includes(world.context.binders, listOf(world.value(users, record)), reader)) : FALSE;
}

export const isAmongUsers = (world: World, call: OutgoingCall, record: Term | undefined): Term =>
  or(...recipientsOf(call).map((recipient) => isRecipient(world, recipient, record)));

/** The recipients that are not known to be users. */
export const addressesOf = (call: OutgoingCall): Expr[] =>
  recipientsOf(call).flatMap((one) => (one.kind === "value" && !usersIn(one.expr) ? [one.expr] : []));
