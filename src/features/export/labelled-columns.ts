import { readersLanguage } from "../../engine/context/application.ts";
import type { Context } from "../../engine/context/context.ts";
import { outlineOf } from "../../engine/read/selection.ts";
import type { Json, JsonObject } from "../../expr/json.ts";
import { entityOf, listType, textType } from "../../expr/type.ts";
import { valueFromJson, valueText } from "../../expr/value-types.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { Language } from "../../model/language.ts";
import type { Model } from "../../model/model.ts";
import { choiceFinderFor, choiceLabelsIn, fieldLabelIn } from "../../model/translated-labels.ts";
import { Targets } from "../import/columns.ts";
import { columnAlong, type ExportColumn, isRecord, readableSteps, type Step, valuesAt } from "./columns.ts";

/** The fields asked for, as a list shows them: with labels for headers and choices, and titles for references. */
export function labelledColumns(context: Context, entity: Entity, asked: readonly string[]): ExportColumn[] {
  const { model } = context.app;
  const language = readersLanguage(context.app);
  const targets = new Targets(model, entity, context.caller);
  return [...new Set(asked)].flatMap((path) => {
    const steps = readableSteps(context, entity, path);
    const last = steps.at(-1);
    if (last === undefined) return [];
    const label = steps.map(({ owner, field }) => fieldLabelIn(model, language, owner, field)).join(" › ");
    // A label that an import would take for another field, or for none, gives way to the name.
    const meant = targets.find(label)?.path;
    const header = meant === path || (meant === undefined && steps.length > 1) ? label : path;
    const column = { ...columnAlong(steps), header, display: last.field.display };
    if (column.type.kind === "elapsed") return asHoursAndMinutes(column);
    return entityOf(last.field.type) === undefined
      ? withChoiceLabels(model, language, last, column)
      : withTitles(steps, last.field, column);
  });
}

export const asHoursAndMinutes = (column: ExportColumn): ExportColumn => ({
  ...column,
  valueIn: (record) => valueText(column.type, valueFromJson(column.type, column.valueIn(record)), "UTC") || null,
});

function withChoiceLabels(
  model: Model,
  language: Language,
  { owner, field }: Step,
  column: ExportColumn,
): ExportColumn {
  const labels = choiceLabelsIn(model, language, owner, field);
  if (labels.size === 0) return column;
  const choiceOf = choiceFinderFor(model, owner, field);
  const distinct = new Map<Json, string>([...labels].filter(([name, label]) => choiceOf(label) === name));
  const shown = (json: Json): Json => (Array.isArray(json) ? json.map(shown) : (distinct.get(json) ?? json));
  return { ...column, valueIn: (record) => shown(column.valueIn(record)) };
}

/** A record that has no title, or whose title is hidden, keeps its id, by which an import finds it too. */
function withTitles(steps: readonly Step[], { name }: Field, column: ExportColumn): ExportColumn {
  const way = steps.slice(0, -1).map(({ field }) => field.name);
  const titlesIn = (holder: Json): Json[] =>
    valuesAt(holder, [name]).map((target) => {
      const id = String(isRecord(target) ? target.id : target);
      return valuesAt(holder, ["_titles", name, id])[0] ?? id;
    });
  const isList = column.type.kind === "list";
  const valueIn = (record: JsonObject): Json => {
    const titles = valuesAt(record, way).flatMap(titlesIn);
    return isList ? titles : (titles[0] ?? null);
  };
  return { ...column, type: isList ? listType(textType) : textType, valueIn };
}

/** Children come only where they are expanded. It refuses a path that names no field. */
export function childrenAmong(context: Context, entity: Entity, asked: readonly string[]): string[] {
  outlineOf(context.app.model, entity, { fields: asked });
  return asked.filter((path) => readableSteps(context, entity, path).at(-1)?.field.origin.kind === "via");
}
