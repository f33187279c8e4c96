import type { EntityView } from "../../../../protocol/app.ts";
import type { Choices } from "../../../../protocol/wire.ts";
import { listRecords } from "../../../api/records.ts";
import { usualColumns } from "../../../values/column.ts";
import { type Display, fieldText } from "../../../values/value-text.ts";

const TELLING_FIELDS = 3;

/** Nobody can choose between "Order line 7" and "Order line 8", so records without a title go by their first values. */
export async function described(display: Display, target: EntityView | undefined, choices: Choices): Promise<Choices> {
  const nameless = choices.items.filter(({ title }) => title === null);
  if (!target?.may.read || nameless.length === 0) return choices;

  const columns = usualColumns(target, TELLING_FIELDS);
  const { items: records } = await listRecords(target, {
    where: nameless.map(({ id }) => `id = ${id}`).join(" or "),
    fields: columns.map(({ path }) => path),
    limit: nameless.length,
  });
  const descriptions = new Map(
    records.map((record) => [
      record.id,
      columns
        .map(({ field }) => fieldText(display, field, record))
        .filter(Boolean)
        .join(" · "),
    ]),
  );
  return {
    ...choices,
    items: choices.items.map(({ id, title }) => ({ id, title: title ?? (descriptions.get(id) || null) })),
  };
}
