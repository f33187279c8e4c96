import { shiftInstant } from "../../expr/time.ts";
import type { Application } from "../application.ts";
import { type Caller, signedIn } from "../caller.ts";
import type { Connection } from "../ports.ts";
import { type Account, selectAccount } from "./account.ts";
import { digestOf, newToken } from "./tokens.ts";

/** A sign-in that holds, with its user as they are at this moment. */
export interface SignIn {
  /** Names the sign-in. It cannot be used in the token's place. */
  readonly digest: string;
  readonly account: Account;
  readonly caller: Caller;
}

export interface NewSignIn {
  /** It exists only here: the database keeps its digest. */
  readonly token: string;
  readonly account: Account;
  readonly lastsMs: number;
}

/** The last step of every way to sign in. Whoever calls it has established who this is. */
export async function startSignIn(app: Application, transaction: Connection, account: Account): Promise<NewSignIn> {
  const { signInLasts, timeZone } = app.model.options;
  const now = app.clock.now();
  const expiresAt = shiftInstant(now, signInLasts, timeZone);
  const token = newToken();
  await insertSignIn(transaction, digestOf(token), account.id, now, expiresAt);
  return { token, account, lastsMs: expiresAt - now };
}

async function insertSignIn(to: Connection, digest: string, user: number, from: number, until: number): Promise<void> {
  const insert = "INSERT INTO _sign_ins (digest, user_id, created_at, expires_at) VALUES ($1, $2, $3, $4)";
  await to.query(insert, [digest, user, from, until]);
}

/** One statement, and nothing cached, so that a removed role or a deactivation counts from the next request. */
export async function findSignIn(app: Application, digest: string): Promise<SignIn | undefined> {
  const owner = "(SELECT user_id FROM _sign_ins WHERE digest = $1 AND expires_at > $2)";
  const account = await selectAccount(app, owner, [digest, app.clock.now()]);
  return account?.active ? { digest, account, caller: signedIn(app.model, account.id, account.roles) } : undefined;
}

export async function endSignIn({ database }: Application, digest: string): Promise<void> {
  await database.query("DELETE FROM _sign_ins WHERE digest = $1", [digest]);
}

/** Makes the tokens of one database work in another. `users` maps ids in the first to ids in the second. */
export async function copySignIns(
  from: Application,
  to: Application,
  users: ReadonlyMap<number, number>,
): Promise<void> {
  const rows = await from.database.query("SELECT digest, user_id, created_at, expires_at FROM _sign_ins");
  await to.database.transaction(async (transaction) => {
    for (const [digest, earlierUser, createdAt, expiresAt] of rows) {
      const user = users.get(Number(earlierUser));
      if (user !== undefined)
        await insertSignIn(transaction, String(digest), user, Number(createdAt), Number(expiresAt));
    }
  });
}
