import { forgetNotifications } from "../calls/notifications.ts";
import type { Connection } from "../ports.ts";
import { forgetViews } from "../views/saved-views.ts";

async function deleteFrom(connection: Connection, tables: readonly string[], user: number): Promise<void> {
  for (const table of tables) await connection.query(`DELETE FROM ${table} WHERE user_id = $1`, [user]);
}

/** Removes what belonged to a deleted user. Call it in the transaction that deletes them. */
export async function forgetAccount(connection: Connection, user: number): Promise<void> {
  await deleteFrom(connection, ["_passwords"], user);
  await revokeAccess(connection, user);
  await forgetSecondFactor(connection, user);
  await forgetIdentities(connection, user);
  await forgetViews(connection, user);
  await forgetNotifications(connection, user);
}

/** Ends every sign-in, API token and link, so that a stolen one outlives neither a reset nor a deactivation. */
export const revokeAccess = (connection: Connection, user: number): Promise<void> =>
  deleteFrom(connection, ["_account_links", "_sign_ins"], user);

export const voidLinks = (connection: Connection, user: number): Promise<void> =>
  deleteFrom(connection, ["_account_links"], user);

export const forgetSecondFactor = (connection: Connection, user: number): Promise<void> =>
  deleteFrom(connection, ["_second_factors", "_recovery_codes"], user);

export const forgetIdentities = (connection: Connection, user: number): Promise<void> =>
  deleteFrom(connection, ["_identities"], user);
