import { call, compare, fieldOf, node, query, variable } from "../../expr/build.ts";
import { fold } from "../../expr/text.ts";
import { type Expr, USER } from "../../expr/tree.ts";
import { listType, recordType, textType } from "../../expr/type.ts";
import { itemsOf } from "../../expr/value.ts";
import { entityNamed, fieldNamed, remembered } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { columnName, quote, tableName } from "../../sql/names.ts";
import type { Application } from "../application.ts";
import { APPLICATION } from "../caller.ts";
import { contextFor } from "../context.ts";
import type { SqlValue } from "../ports.ts";
import { compute } from "../store/compute.ts";

/** The built-in fields of a `User`. They are read with no regard for permissions, since they decide them. */
export interface Account {
  readonly id: number;
  readonly name: string | null;
  readonly email: string;
  /** As given, without those that they include. */
  readonly roles: readonly string[];
  readonly active: boolean;
}

export const userTable = (model: Model): string => quote(tableName(entityNamed(model, USER)));

const accountQuery = remembered((model: Model) => {
  const fields = ["id", "name", "email", "roles", "active"].map((name) => fieldNamed(entityNamed(model, USER), name));
  const columns = fields.map((field) => quote(columnName(field))).join(", ");
  return { fields, select: `SELECT ${columns} FROM ${userTable(model)} WHERE id =` };
});

/** `idSql` gives the user's id, so that finding it and reading the account can be one statement. */
export async function selectAccount(
  { model, database }: Application,
  idSql: string,
  parameters: readonly SqlValue[],
): Promise<Account | undefined> {
  const { fields, select } = accountQuery(model);
  const [row] = await database.query(`${select} ${idSql}`, parameters);
  if (row === undefined) return undefined;
  const [id, name, email, roles, active] = fields.map(({ type }, index) =>
    database.dialect.decode(type, row[index] ?? null),
  );
  const given = itemsOf(roles ?? null);
  return {
    id: Number(id),
    name: typeof name === "string" ? name : null,
    email: String(email),
    roles: [...model.roles.keys()].filter((role) => given.includes(role)),
    active: active === true,
  };
}

export const findAccount = (app: Application, id: number): Promise<Account | undefined> =>
  selectAccount(app, "$1", [id]);

/** Addresses compare as the `unique` option compares them, so there is one at most. */
const userWithAddress = remembered((model: Model): Expr => {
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

export async function findAccountByAddress(app: Application, address: string): Promise<Account | undefined> {
  const variables = new Map([["address", fold(address) || null]]);
  const id = await compute(contextFor(app, APPLICATION), userWithAddress(app.model), variables, "all");
  return typeof id === "number" ? findAccount(app, id) : undefined;
}
