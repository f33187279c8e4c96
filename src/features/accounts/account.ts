import type { Application } from "../../engine/context/application.ts";
import { APPLICATION } from "../../engine/context/caller.ts";
import { contextFor } from "../../engine/context/context.ts";
import { type Connection, type Lock, READ_ONLY, type SqlValue } from "../../engine/context/ports.ts";
import { refused } from "../../engine/context/refusal.ts";
import { compute } from "../../engine/storage/compute.ts";
import { call, compare, fieldOf, node, query, variable } from "../../expr/build.ts";
import { fold, normalize } from "../../expr/text.ts";
import { type Expr, USER } from "../../expr/tree.ts";
import { listType, recordType, textType } from "../../expr/type.ts";
import { itemsOf } from "../../expr/value.ts";
import { msg } from "../../messages/message.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Dialect } from "../../sql/dialect.ts";
import { columnName, quote, tableName } from "../../sql/names.ts";

/** The built-in fields of a `User`. They are read with no regard for permissions, since they decide them. */
export interface Account {
  readonly id: number;
  readonly name: string | null;
  /** Empty text once it has been forgotten, and then the account is not active. */
  readonly email: string;
  /** As given, without those that they include. */
  readonly roles: readonly string[];
  readonly active: boolean;
  readonly version: number;
}

export const userTable = (model: Model): string => quote(tableName(entityNamed(model, USER)));

/** Whoever holds it has the account's password, second factor, links and tokens to themselves. */
export const credentialsLock = (user: number): Lock => ({ key: `credentials:${user}`, exclusive: true });

/** Text that is cut off here is still too long to be an address, and costs no more work than one. */
const LONGEST_TYPED = 4096;

/** An address as the write path would store it. */
export const plainAddress = (typed: string): string => normalize(typed.trim().slice(0, LONGEST_TYPED)).toWellFormed();

const accountFields = memoize((model: Model) =>
  ["id", "name", "email", "roles", "active", "version"].map((name) => fieldNamed(entityNamed(model, USER), name)),
);

/** What `accountFrom` reads, from the `userTable` called `u`. */
export const accountColumns: (model: Model) => string = memoize((model: Model) =>
  accountFields(model)
    .map((field) => `u.${quote(columnName(field))}`)
    .join(", "),
);

const accountDecoders = memoize((model: Model) =>
  memoize((dialect: Dialect) => accountFields(model).map(({ type }) => dialect.decoder(type))),
);

export function accountFrom({ model, database }: Application, row: readonly SqlValue[]): Account {
  const decoders = accountDecoders(model)(database.dialect);
  const [id, name, email, roles, active, version] = decoders.map((decode, index) => decode(row[index] ?? null));
  const given = itemsOf(roles ?? null);
  return {
    id: Number(id),
    name: typeof name === "string" ? name : null,
    email: String(email ?? ""),
    roles: [...model.roles.keys()].filter((role) => given.includes(role)),
    active: active === true,
    version: Number(version),
  };
}

const accountById = memoize(
  (model: Model) => `SELECT ${accountColumns(model)} FROM ${userTable(model)} u WHERE u.id = $1`,
);

export async function findAccount(
  app: Application,
  id: number,
  from: Connection = app.database,
): Promise<Account | undefined> {
  const [row] = await from.query(accountById(app.model), [id], READ_ONLY);
  return row && accountFrom(app, row);
}

export async function requireAccount(app: Application, id: number): Promise<Account> {
  const account = await findAccount(app, id);
  if (account === undefined) throw refused("NOT_FOUND", msg("account.notFound"));
  return account;
}

/** Addresses compare as the `unique` option compares them, so there is one at most. */
const userWithAddress = memoize((model: Model): Expr => {
  const user = variable(recordType(USER), "user");
  const email = fieldOf(user, fieldNamed(entityNamed(model, USER), "email"));
  return query(user.type, {
    aggregate: "first",
    variable: "user",
    source: node(listType(user.type), { kind: "records", entity: USER }),
    where: compare(call(textType, "fold", email), "=", variable(textType, "address")),
    value: user,
  });
});

export async function findUserByAddress(
  app: Application,
  address: string,
  connection: Connection,
): Promise<number | undefined> {
  const variables = new Map([["address", fold(address) || null]]);
  const id = await compute(
    { ...contextFor(app, APPLICATION), connection },
    userWithAddress(app.model),
    variables,
    "all",
  );
  return typeof id === "number" ? id : undefined;
}

export async function findAccountByAddress(app: Application, address: string): Promise<Account | undefined> {
  const id = await findUserByAddress(app, address, app.database);
  return id === undefined ? undefined : findAccount(app, id);
}

export const withCredentialsLock = <Result>(
  { database }: Application,
  user: number,
  work: (transaction: Connection) => Promise<Result>,
): Promise<Result> => database.transaction(work, [credentialsLock(user)]);
