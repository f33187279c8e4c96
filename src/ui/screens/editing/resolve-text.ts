import { itemsIn } from "../../../expr/cell-words.ts";
import type { Json, JsonObject } from "../../../expr/json.ts";
import { entityOf } from "../../../expr/type.ts";
import type { EntityView } from "../../../protocol/app.ts";
import { listChoices } from "../../data/forms.ts";
import { optionsOf, soleMatch } from "../../fields/controls/picker-options.ts";
import { targetOf } from "../../fields/values/column.ts";
import type { Display } from "../../fields/values/display.ts";
import type { Words } from "../../words/use-words.ts";
import type { Cell } from "./cell.ts";
import { textReader } from "./cell-text.ts";

export interface EditingContext {
  readonly display: Display;
  readonly words: Words["editing"];
  readonly entity: EntityView;
}

export type Resolved = { readonly value: Json } | { readonly refusal: string };

/** The value for a cell's text, asking the server for the records that it names. `values` are the row's other changes. */
export async function resolveText(
  context: EditingContext,
  cell: Cell,
  text: string,
  values: JsonObject,
): Promise<Resolved> {
  const { field } = cell;
  const value = textReader(context.display, field)(text);
  if (value !== undefined) return { value };
  if (entityOf(field.type) === undefined) return { refusal: whyUnreadable(context, cell) };
  if (field.type.kind !== "list") return findRecord(context, cell, text.trim(), values);
  const records: Json[] = [];
  for (const name of itemsIn(text)) {
    const found = await findRecord(context, cell, name, values);
    if ("refusal" in found) return found;
    records.push(found.value);
  }
  return { value: records };
}

async function findRecord(
  { display, entity }: EditingContext,
  { record, field }: Cell,
  q: string,
  values: JsonObject,
): Promise<Resolved> {
  const choices = await listChoices(entity, { id: record.id, values, field: field.name, q });
  const page = await optionsOf(display, targetOf(display.app, field), choices);
  const match = soleMatch(page);
  if (match) return { value: { id: match.id, _title: match.name } };
  const { noMatchFor, severalMatch } = display.words.form;
  return { refusal: (page.options.length === 0 ? noMatchFor : severalMatch)({ typed: q }) };
}

const EXAMPLE = { number: 1250, day: "2027-03-31" };

function whyUnreadable({ display: { formats, words: common }, words }: EditingContext, { field }: Cell): string {
  const { type, options } = field;
  const day = formats.date(EXAMPLE.day);
  if (options.length > 0) return words.notAChoice({ choices: formats.list(options.map(({ label }) => label)) });
  if (type.kind === "number") return common.form.notANumber({ example: formats.number(EXAMPLE.number, type) });
  if (type.kind === "elapsed") return common.form.notADuration;
  if (type.kind === "boolean")
    return words.notAChoice({ choices: formats.list([common.common.yes, common.common.no]) });
  if (type.kind === "file") return words.notAFile;
  return words.writeItLike({ example: type.kind === "time" ? "14:30" : type.kind === "date" ? day : `${day} 14:30` });
}
