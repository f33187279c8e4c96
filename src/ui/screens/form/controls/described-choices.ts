import type { EntityView } from "../../../../protocol/app.ts";
import type { Choices } from "../../../../protocol/wire.ts";
import { readName } from "../../../values/record-name.tsx";
import type { Display } from "../../../values/value-text.ts";

/** Nobody can choose between "Order line 7" and "Order line 8", so records without a title go by their first values. */
export async function described(display: Display, target: EntityView | undefined, choices: Choices): Promise<Choices> {
  if (target === undefined) return choices;
  const items = choices.items.map(async ({ id, title }) => ({
    id,
    title: title ?? (await readName(display, target, id)),
  }));
  return { ...choices, items: await Promise.all(items) };
}
