import { allOf, fieldOf, node, thisRecord } from "../../expr/build.ts";
import { type Expr, USER } from "../../expr/tree.ts";
import { booleanType } from "../../expr/type.ts";
import { idsOf, itemsOf } from "../../expr/value.ts";
import { msg } from "../../messages/message.ts";
import { entityNamed, fieldNamed, memoize, rolesHeld } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ADMIN } from "../../model/permissions.ts";
import { recordsWhere } from "../../plan/finders.ts";
import { type Fault, fault } from "../context/refusal.ts";
import type { Change } from "../workspace/change.ts";
import type { Values } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { required } from "./required.ts";

// What holds for `User` in every application.

export const LAST_ADMIN: Fault = fault("CONDITION_NOT_MET", msg("write.lastAdmin"));

const activeAdmins = memoize((model: Model): Expr => {
  const user = thisRecord(USER);
  const active = fieldOf(user, fieldNamed(entityNamed(model, USER), "active"));
  return recordsWhere(USER, allOf([active, node(booleanType, { kind: "hasRole", user, role: ADMIN })]));
});

export async function accountFaults(workspace: Workspace, changes: readonly Change[]): Promise<Fault[]> {
  const own = changes.filter(({ entry }) => entry.entity.name === USER);
  return [...own.flatMap(missingAddress), ...(await lastAdminFaults(workspace, own))];
}

/** An account whose address was forgotten stays deactivated until it is given another. */
function missingAddress({ entry: { entity }, from, to }: Change): Fault[] {
  const isReactivated = from?.get("active") === false && to?.get("active") === true;
  return isReactivated && to.get("email") === null ? [required(fieldNamed(entity, "email"))] : [];
}

/** Without an active Admin who can sign in, nobody could manage accounts any more. */
async function lastAdminFaults(workspace: Workspace, changes: readonly Change[]): Promise<Fault[]> {
  const { model, context } = workspace;
  const isAdmin = (values: Values | undefined): boolean =>
    values?.get("active") === true && rolesHeld(model, itemsOf(values.get("roles") ?? null).map(String)).has(ADMIN);
  const leaving = changes.flatMap(({ entry, from, to }) => (isAdmin(from) && !isAdmin(to) ? entry.id : []));
  if (leaving.length === 0) return [];
  await workspace.lock([{ key: "last Admin", exclusive: true }]);
  const staying = idsOf(await workspace.lookUp(activeAdmins(model), new Map()));
  if (staying.length === 0) return [LAST_ADMIN];
  // In examples and demos nobody has a password, so nothing is lost there.
  const { accountStore } = context.app;
  const locksOut =
    !(await accountStore.anyCanSignIn(context.connection, staying)) &&
    (await accountStore.anyCanSignIn(context.connection, leaving));
  return locksOut ? [LAST_ADMIN] : [];
}

export async function closeAccounts({ context }: Workspace, changes: readonly Change[]): Promise<void> {
  const { accountStore } = context.app;
  for (const { entry, from, to } of changes) {
    if (entry.entity.name !== USER || from === undefined) continue;
    const address = from.get("email");
    if (to === undefined || (address !== null && to.get("email") === null)) {
      await accountStore.forget(context.connection, entry.id);
      if (typeof address === "string") await accountStore.forgetAddress(context.connection, address);
    } else if (from.get("active") && !to.get("active")) await accountStore.revokeAccess(context.connection, entry.id);
    else if (address !== to.get("email")) await accountStore.voidLinks(context.connection, entry.id);
  }
}
