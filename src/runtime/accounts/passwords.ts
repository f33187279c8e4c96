import { fold } from "../../expr/text.ts";
import { ADMIN } from "../../model/permissions.ts";
import type { Application } from "../application.ts";
import type { Connection, Lock } from "../ports.ts";
import { refused } from "../refusal.ts";
import { findAccount, findAccountByAddress } from "./account.ts";
import { hashNewPassword, passwordMatches } from "./password-hash.ts";
import { type NewSignIn, type SignIn, startSignIn } from "./sign-ins.ts";
import { attemptBy, attemptLocks, countFailure, countSuccess, requireAttemptsLeft } from "./throttle.ts";

/** `client` is where the request comes from, such as its IP address. */
export interface Credentials {
  readonly email: string;
  readonly password: string;
  readonly client: string;
}

const passwordLock = (user: number): Lock => ({ key: `password:${user}`, exclusive: true });

/** An unknown address, an inactive account and a wrong password all get one answer, in the same time. */
export async function signInWithPassword(app: Application, credentials: Credentials): Promise<NewSignIn> {
  const email = credentials.email.normalize("NFC").trim();
  const found = await findAccountByAddress(app, email);
  const account = found?.active ? found : undefined;
  const signIn = await ifPasswordMatches(app, account?.id, { ...credentials, email }, async (transaction) => {
    return account && startSignIn(app, transaction, account);
  });
  if (signIn === undefined) throw refused("NOT_SIGNED_IN", "The email address or the password is wrong.");
  return signIn;
}

export interface PasswordChange {
  readonly user: number;
  readonly password: string;
  /** Only an Admin may leave it out. */
  readonly current?: string;
  readonly client: string;
}

/** Ends every sign-in of that user, except the one that asks. */
export async function changePassword(app: Application, by: SignIn, change: PasswordChange): Promise<void> {
  const { user, current, client } = change;
  const isAdmin = by.caller.roles.has(ADMIN);
  if (!isAdmin && by.account.id !== user) throw refused("FORBIDDEN", "Only an Admin may set someone else's password.");
  if (!isAdmin && current === undefined) throw refused("REQUIRED", "The current password is required.", "current");
  const account = await findAccount(app, user);
  if (account === undefined) throw refused("NOT_FOUND", "There is no such account.");

  const hash = await hashNewPassword(change.password);
  const replace = async (transaction: Connection): Promise<true> => {
    await storePassword(transaction, user, hash);
    await transaction.query("DELETE FROM _sign_ins WHERE user_id = $1 AND digest <> $2", [user, by.digest]);
    return true;
  };
  const replaced = await (current === undefined
    ? app.database.transaction(replace, [passwordLock(user)])
    : ifPasswordMatches(app, user, { email: account.email, password: current, client }, replace));
  if (!replaced) throw refused("FORBIDDEN", "The current password is wrong.", "current");
}

export async function storePassword(connection: Connection, user: number, hash: string): Promise<void> {
  await connection.query(
    "INSERT INTO _passwords (user_id, hash) VALUES ($1, $2) ON CONFLICT (user_id) DO UPDATE SET hash = excluded.hash",
    [user, hash],
  );
}

async function storedHash(connection: Connection, user: number | undefined): Promise<string | undefined> {
  const [row] = await connection.query("SELECT hash FROM _passwords WHERE user_id = $1", [user ?? 0]);
  return row && String(row[0]);
}

/**
 * Hashing is too slow to do under a lock. So the throttle is asked again afterwards, under its locks: however many
 * guesses arrive together, at however many instances, only as many as it allows learn whether they were right.
 */
async function ifPasswordMatches<Result>(
  { database, clock }: Application,
  user: number | undefined,
  { email, password, client }: Credentials,
  work: (transaction: Connection) => Promise<Result>,
): Promise<Result | undefined> {
  const attempt = attemptBy(client, fold(email));
  await requireAttemptsLeft(database, attempt, clock.now());
  const hash = await storedHash(database, user);
  const matches = await passwordMatches(hash, password);
  return database.transaction(
    async (transaction) => {
      const now = clock.now();
      await requireAttemptsLeft(transaction, attempt, now);
      const stillMatches = matches && (await storedHash(transaction, user)) === hash;
      await (stillMatches ? countSuccess : countFailure)(transaction, attempt, now);
      return stillMatches ? work(transaction) : undefined;
    },
    [...attemptLocks(attempt), ...(user === undefined ? [] : [passwordLock(user)])],
  );
}
