import { setImmediate as nextTurn } from "node:timers/promises";
import type { Application } from "../../../engine/context/application.ts";
import { type Caller, signedIn } from "../../../engine/context/caller.ts";
import { autocommit, type Connection, READ_ONLY, type SqlValue } from "../../../engine/context/ports.ts";
import { refused } from "../../../engine/context/refusal.ts";
import { ROLE_CHANGES } from "../../../engine/storage/current-model.ts";
import { shiftInstant } from "../../../expr/time.ts";
import { listType, textType } from "../../../expr/type.ts";
import { HOUR_MS } from "../../../expr/zone.ts";
import { msg } from "../../../messages/message.ts";
import { memoize } from "../../../model/lookup.ts";
import type { Model } from "../../../model/model.ts";
import { amongText } from "../../../sql/among.ts";
import { anyShape } from "../../../sql/bounds.ts";
import type { Dialect } from "../../../sql/dialect.ts";
import { type Account, accountColumns, accountFrom, userTable, withCredentialsLock } from "../account.ts";
import { type AccountLanguage, languageFrom, noteLanguage } from "../languages.ts";
import { digestOf, newToken } from "../tokens.ts";

/** A person who signed in somewhere, or a token that they made for a program. */
export type SignInKind = "device" | "token";

export interface StoredSignIn {
  /** Names the sign-in. It cannot be used in the token's place. */
  readonly digest: string;
  readonly kind: SignInKind;
  /** The browser and system of a device, or what its owner calls a token. */
  readonly name: string | null;
  readonly createdAt: number;
  readonly usedAt: number | null;
  readonly expiresAt: number | null;
}

/** A sign-in that holds, with its user as they are at this moment. */
export interface SignIn extends StoredSignIn {
  readonly account: Account;
  readonly caller: Caller;
  readonly language: AccountLanguage;
}

export interface NewSignIn {
  /** It exists only here: the database keeps its digest. */
  readonly token: string;
  readonly account: Account;
  readonly lastsMs: number;
}

/** Noting every use would make each read a write. */
const USE_NOTED_EVERY_MS = HOUR_MS;

const COLUMNS = ["digest", "kind", "name", "created_at", "used_at", "expires_at"];
const SELECTED = COLUMNS.map((column) => `s.${column}`).join(", ");
const HOLDS = "(s.expires_at IS NULL OR s.expires_at > $2)";

const timeFrom = (value: SqlValue = null): number | null => (value === null ? null : Number(value));

const storedFrom = ([digest, kind, name, createdAt, usedAt, expiresAt]: readonly SqlValue[]): StoredSignIn => ({
  digest: String(digest),
  kind: kind === "device" ? "device" : "token",
  name: typeof name === "string" ? name : null,
  createdAt: Number(createdAt),
  usedAt: timeFrom(usedAt),
  expiresAt: timeFrom(expiresAt),
});

export async function storeSignIn(to: Connection, user: number, signIn: StoredSignIn): Promise<void> {
  const { digest, kind, name, createdAt, usedAt, expiresAt } = signIn;
  const insert = `INSERT INTO _sign_ins (${COLUMNS.join(", ")}, user_id) VALUES ($1, $2, $3, $4, $5, $6, $7)`;
  await to.query(insert, [digest, kind, name, createdAt, usedAt, expiresAt, user]);
}

/** The last step of every way to sign in. Whoever calls it has established who this is. */
export async function startSignIn(
  app: Application,
  transaction: Connection,
  account: Account,
  device?: string,
): Promise<NewSignIn> {
  const { signInLasts, timeZone } = app.model.options;
  const now = app.clock.now();
  const expiresAt = shiftInstant(now, signInLasts, timeZone);
  const token = newToken();
  const times = { createdAt: now, usedAt: now, expiresAt };
  await storeSignIn(transaction, account.id, {
    digest: digestOf(token),
    kind: "device",
    name: device ?? null,
    ...times,
  });
  await transaction.query(
    "INSERT INTO _last_sign_ins (user_id, at) VALUES ($1, $2) ON CONFLICT (user_id) DO UPDATE SET at = excluded.at",
    [account.id, now],
  );
  await noteLanguage(app, transaction, account.id);
  return { token, account, lastsMs: expiresAt - now };
}

const DIGESTS = anyShape(listType(textType));

const signInsAmong = memoize((model: Model) =>
  memoize((dialect: Dialect): string => {
    const wanted = amongText(dialect, textType, "s.digest", "$1");
    const [language, joined] =
      model.languages.length > 1
        ? ["l.chosen, l.seen", "LEFT JOIN _languages l ON l.user_id = u.id"]
        : ["NULL, NULL", ""];
    return `SELECT ${SELECTED}, ${accountColumns(model)}, ${language}, ${ROLE_CHANGES}
      FROM _sign_ins s JOIN ${userTable(model)} u ON u.id = s.user_id ${joined} WHERE ${wanted} AND ${HOLDS}`;
  }),
);

/** By digest, those that hold. */
export async function findSignIns(app: Application, digests: readonly string[]): Promise<Map<string, SignIn>> {
  const { model, database, clock } = app;
  const { dialect } = database;
  const found = new Map<string, SignIn>();
  for (const row of await database.query(signInsAmong(model)(dialect), [
    dialect.encoder(DIGESTS)(digests),
    clock.now(),
  ])) {
    const account = accountFrom(app, row.slice(COLUMNS.length));
    if (!account.active) continue;
    const { digest, kind, name, createdAt, usedAt, expiresAt } = storedFrom(row);
    const person = signedIn(model, account.id, account.roles, Number(row.at(-1) ?? 0));
    const caller = kind === "token" && name !== null ? { ...person, token: name } : person;
    const language = languageFrom(row.slice(-3));
    found.set(digest, { digest, kind, name, createdAt, usedAt, expiresAt, account, caller, language });
  }
  return found;
}

/** The request does not wait for it, so that a read is never held up by another's write. */
export function noteUse({ database, clock, log }: Application, { digest, usedAt }: SignIn): void {
  const now = clock.now();
  if (usedAt !== null && now - usedAt < USE_NOTED_EVERY_MS) return;
  const update = "UPDATE _sign_ins SET used_at = $2 WHERE digest = $1 AND (used_at IS NULL OR used_at <= $3)";
  autocommit(database)
    .query(update, [digest, now, now - USE_NOTED_EVERY_MS])
    .catch((error: unknown) => log.warn({ err: error }, "Could not note the use of a sign-in"));
}

/** Newest first. */
export async function listSignIns(
  from: Connection,
  user: number,
  kind: SignInKind,
  now: number,
): Promise<StoredSignIn[]> {
  const rows = await from.query(
    `SELECT ${SELECTED} FROM _sign_ins s WHERE s.user_id = $1 AND ${HOLDS} AND s.kind = $3
     ORDER BY s.created_at DESC, s.digest`,
    [user, now, kind],
  );
  return rows.map(storedFrom);
}

export async function endSignIn({ database }: Application, digest: string): Promise<void> {
  await autocommit(database).query("DELETE FROM _sign_ins WHERE digest = $1", [digest]);
}

/** Someone else's is not told apart from one that does not exist. */
export async function endOwnSignIn(app: Application, by: SignIn, kind: SignInKind, digest: string): Promise<void> {
  const own = await listSignIns(app.database, by.account.id, kind, app.clock.now());
  if (!own.some((signIn) => signIn.digest === digest))
    throw refused("NOT_FOUND", msg("account.noCredential", { kind }));
  await endSignIn(app, digest);
}

export async function endOtherDevices(connection: Connection, { account, digest }: SignIn): Promise<void> {
  const remove = "DELETE FROM _sign_ins WHERE user_id = $1 AND kind = 'device' AND digest <> $2";
  await connection.query(remove, [account.id, digest]);
}

/** Makes the tokens of one database work in another. `users` maps ids in the first to ids in the second. */
export async function copySignIns(
  from: Application,
  to: Application,
  users: ReadonlyMap<number, number>,
): Promise<void> {
  const rows = await from.database.query(`SELECT s.user_id, ${SELECTED} FROM _sign_ins s`);
  await to.database.transaction(async (transaction) => {
    for (const [earlierUser, ...columns] of rows) {
      const user = users.get(Number(earlierUser));
      if (user !== undefined) await storeSignIn(transaction, user, storedFrom(columns));
    }
  });
}

interface Batch {
  readonly digests: Set<string>;
  readonly found: Promise<ReadonlyMap<string, SignIn>>;
}

const batchesFor = memoize((_: Application): { current?: Batch; underWay?: Promise<unknown> } => ({}));

/**
 * Requests that arrive together, or during one statement, share the next. It runs after the last of them has
 * arrived and nothing is cached, so a removed role or a deactivation counts from the next request.
 */
export function findSignIn(app: Application, digest: string): Promise<SignIn | undefined> {
  const batches = batchesFor(app);
  if (batches.current === undefined) {
    const digests = new Set<string>();
    const found = Promise.allSettled([nextTurn(), batches.underWay]).then(() => {
      batches.current = undefined;
      return findSignIns(app, [...digests]);
    });
    batches.underWay = found;
    batches.current = { digests, found };
  }
  batches.current.digests.add(digest);
  return batches.current.found.then((signIns) => signIns.get(digest));
}

/** For work that adds a way in: a reset may have ended this sign-in since its request began. */
export function whileSignedIn<Result>(
  app: Application,
  { account, digest }: SignIn,
  work: (transaction: Connection) => Promise<Result>,
): Promise<Result> {
  return withCredentialsLock(app, account.id, async (transaction) => {
    const rows = await transaction.query("SELECT 1 FROM _sign_ins WHERE digest = $1", [digest], READ_ONLY);
    if (rows.length === 0) throw refused("NOT_SIGNED_IN", msg("account.signInEnded"));
    return work(transaction);
  });
}
