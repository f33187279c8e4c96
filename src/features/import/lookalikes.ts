import type { Context } from "../../engine/context/context.ts";
import { commaList, type Message, msg, orList } from "../../messages/message.ts";
import { isGranted } from "../../model/access.ts";
import type { Field } from "../../model/field.ts";
import { canBeKey } from "./columns.ts";
import { findByKey } from "./finder.ts";
import type { RowReader, Submission } from "./row-reader.ts";

const MOST_NAMED = 10;

/** A title may be that of any number of records, and a warning needs only some. */
const MOST_READ = 20_000;

/** Warns of the rows that have the email address or the title of a record, of those that the caller may read. */
export async function lookalikesIn(context: Context, rowReader: RowReader): Promise<Message | undefined> {
  const { entity } = rowReader;
  const texts = rowReader.matched
    .map(({ target }) => target.field)
    .filter((field) => canBeKey(field) && field.type.kind === "text" && field.format !== "long text")
    .filter(({ name }) => isGranted(entity, context.caller.roles, "read", name));
  const isTelling = ({ name, format }: Field): boolean => name === entity.titleField || format === "email";
  const keys = texts.some(isTelling) ? texts.filter(isTelling) : texts.slice(0, 1);
  if (keys.length === 0) return undefined;

  const rows = new Set<number>();
  const fields = new Set<Field>();
  const all: Submission[] = [];
  for await (const { submissions } of rowReader.batches()) all.push(...submissions);
  for (const key of keys) {
    const keyed = all.flatMap(({ number, values }) => {
      const value = values.get(key.name);
      return typeof value === "string" ? [{ number, value }] : [];
    });
    const matchesOf = await findByKey(
      context,
      entity,
      key,
      keyed.map(({ value }) => value),
      MOST_READ,
    );
    for (const { number } of keyed.filter(({ value }) => matchesOf(value).length > 0)) {
      rows.add(number);
      fields.add(key);
    }
  }
  if (rows.size === 0) return undefined;
  const first = [...rows]
    .sort((one, other) => one - other)
    .slice(0, MOST_NAMED)
    .map(String);
  const numbers = commaList(rows.size > MOST_NAMED ? [...first, "…"] : first);
  return msg("import.lookalikes", { count: rows.size, entity, fields: orList([...fields]), numbers });
}
