import type { Variables } from "../../expr/world.ts";
import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Dialect } from "../../sql/dialect.ts";
import { Statement } from "../../sql/emit/statement.ts";
import { type Plan, QueryTooLarge, render, type Sql, type SqlValue } from "../../sql/fragment.ts";
import type { Caller } from "../context/caller.ts";
import type { Context } from "../context/context.ts";
import { heldValue } from "../context/links.ts";
import type { QueryOptions } from "../context/ports.ts";
import { refused } from "../context/refusal.ts";

export interface Prepared extends Plan {
  /** Its cost is not bounded by the size of its answer. */
  readonly mayScan: boolean;
}

export const NO_VARIABLES: Variables = new Map();

/** Stands for all that a plan takes from its context, so contexts with the same one can share their plans. */
export interface Audience {
  readonly trusted: boolean;
}

const audiences = memoize((_: Model) =>
  memoize((_: Dialect) => memoize((_: Caller["roles"]) => new Map<string, Audience>())),
);

export function audienceOf({ app, caller: { roles, trusted, link } }: Context): Audience {
  const known = audiences(app.model)(app.database.dialect)(roles);
  const who = trusted ? "application" : link ? `${link.entity}.${link.field}` : "callers";
  const key = app.ignoresKept ? `${who}, by formulas` : app.importing ? `${who}, importing ${app.importing}` : who;
  const audience = known.get(key) ?? { trusted };
  known.set(key, audience);
  return audience;
}

/** Makes one statement, and whatever its maker needs to read the rows. */
export function prepare<Made extends { readonly sql: Sql }>(
  { app, caller }: Context,
  make: (statement: Statement) => Made,
): Omit<Made, "sql"> & Prepared {
  const statement = new Statement(app.model, app.database.dialect, caller);
  statement.ignoresKept = app.ignoresKept ?? false;
  statement.importing = app.importing;
  try {
    const { sql, ...rest } = make(statement);
    return { ...rest, ...render(sql), mayScan: statement.mayScan };
  } catch (error) {
    throw error instanceof QueryTooLarge ? refused("TOO_LARGE", error.reason) : error;
  }
}

export function run(
  context: Context,
  plan: Prepared,
  variables = NO_VARIABLES,
  options?: QueryOptions,
): Promise<SqlValue[][]> {
  const { app, caller, connection, now } = context;
  const inputs = { me: caller.user, link: heldValue(context), now, settings: app.settings, variables };
  const parameters = plan.slots.map((slot) => slot(inputs));
  const chosen = plan.mayScan && connection === app.database ? app.database.scans : connection;
  return chosen.query(plan.text, parameters, { ...options, readOnly: true });
}
