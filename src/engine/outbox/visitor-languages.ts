import type { Expr } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Context } from "../context/context.ts";
import { READ_ONLY } from "../context/ports.ts";
import { insertMany } from "../storage/insert-many.ts";
import type { Change } from "../workspace/change.ts";

// A visitor has no account to keep their language, so the record that they create keeps it, for mail to its addresses.

/** The record of which this address is a field. */
export const holderOf = (address: Expr): Expr | undefined =>
  address.kind === "field" && address.of.type.kind === "record" ? address.of : undefined;

const entitiesWithAddresses = memoize(({ calls }: Model): ReadonlySet<string | undefined> => {
  const recipients = [...calls.values()].flatMap((call) => (call.kind === "email" ? call.to : []));
  const holders = recipients.flatMap(
    (to) => (to.kind === "value" && !entityOf(to.expr.type) && holderOf(to.expr)) || [],
  );
  return new Set(holders.map(({ type }) => entityOf(type)));
});

/** The tag that the caller asks for, if they are not signed in. */
export const visitorsLanguage = ({ app, caller }: Context): string | undefined =>
  caller.user === null && (!caller.trusted || caller.audience === "visitor") ? app.language : undefined;

export async function keepVisitorLanguages(context: Context, changes: readonly Change[]): Promise<void> {
  const { app, connection } = context;
  const addressed = changes.filter(({ entry }) => entitiesWithAddresses(app.model).has(entry.entity.name));
  for (const { entry } of addressed.filter(({ from, to }) => from && !to)) {
    await connection.query("DELETE FROM _visitor_languages WHERE entity = $1 AND record_id = $2", [
      entry.entity.name,
      entry.id,
    ]);
  }
  const language = visitorsLanguage(context);
  if (language === undefined) return;
  const rows = addressed.flatMap(({ entry, from, to }) =>
    to && !from ? [[entry.entity.name, entry.id, language]] : [],
  );
  await insertMany(connection, "_visitor_languages", ["entity", "record_id", "language"], rows);
}

export async function creatorsLanguage(
  { connection }: Context,
  entity: string,
  id: number,
): Promise<string | undefined> {
  const select = "SELECT language FROM _visitor_languages WHERE entity = $1 AND record_id = $2";
  const [[language] = []] = await connection.query(select, [entity, id], READ_ONLY);
  return typeof language === "string" ? language : undefined;
}
