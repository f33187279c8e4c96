import { forgetNotifications } from "../calls/notifications.ts";
import type { Connection } from "../ports.ts";
import { forgetViews } from "../views/saved-views.ts";

/** Removes what belonged to a deleted user. Call it in the transaction that deletes them. */
export async function forgetAccount(connection: Connection, user: number): Promise<void> {
  await connection.query("DELETE FROM _passwords WHERE user_id = $1", [user]);
  await endSignIns(connection, user);
  await forgetViews(connection, user);
  await forgetNotifications(connection, user);
}

/** Call it when a user is deactivated, so that a stolen token does not come back to life with the account. */
export async function endSignIns(connection: Connection, user: number): Promise<void> {
  await connection.query("DELETE FROM _sign_ins WHERE user_id = $1", [user]);
}
