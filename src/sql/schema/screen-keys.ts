import { THIS } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { isFigure } from "../../model/figures.ts";
import { entityNamed, memoize, workflowOwners } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { type EntityPanel, hasEntity, sortedBy } from "../../model/screen.ts";
import { choiceOrderOf } from "./choice-orders.ts";
import { type ColumnTest, columnTestIn, requiredFields } from "./lookups.ts";

export interface ScreenKey {
  /** Without a sort key at their end if the screen goes by id. */
  readonly fields: readonly Field[];
  /** The screen wants only the records that pass it. */
  readonly only?: ColumnTest;
}

/**
 * The keys that give a screen's first records without reading any others: what it picks them by, and then what it
 * sorts them by. `owners` are the references by which grants pick records besides.
 */
export function screenKeys(
  model: Model,
  entity: Entity,
  owners: readonly Field[],
  sortKeys: readonly Field[],
): ScreenKey[] {
  const panels = model.panels.filter(hasEntity).filter((panel) => panel.entity === entity.name);
  return panels.flatMap((panel) => {
    const required = [...linkToPage(model, entity, panel), ...requiredFields(model, panel.where, THIS)];
    const reference = required.find(({ type }) => type.kind === "record");
    const choice = lanesOf(entity, panel) ?? required.find(({ type }) => type.kind === "choice");
    const isCalendar = panel.shows.kind === "calendar";
    const starts = reference ? [[reference]] : [[], ...(isCalendar ? [] : owners.map((owner) => [owner]))];
    const picks = starts.map((start) => (choice ? [...start, choice] : start));
    const names = isCalendar ? sortedBy(panel) : sortedBy(panel).slice(0, 1);
    const sorted = sortKeys.filter(({ name }) => names.includes(name));
    const byChoice = isCalendar ? undefined : choiceOrderOf(model, entity, panel);
    const orders = byChoice ? [byChoice] : sorted.map((key) => [key]);
    const keys = orders.flatMap((order) => picks.map((pick) => [...new Set([...pick, ...order])]));
    const only = isFigure(panel.shows) ? undefined : columnTestIn(model, panel.where, THIS);
    return (only && names.length === 0 ? picks : keys).map((fields) => ({ fields, only }));
  });
}

/** Whether some form or action has a picker of the entity's records, which lists them by title. */
export const isPicked = (model: Model, { name }: Entity): boolean => pickedIn(model).has(name);

const pickedIn = memoize((model: Model): ReadonlySet<string | undefined> => {
  const given = workflowOwners(model).flatMap(({ fields, transitions }) => {
    const entered = [...fields.values()].filter(({ origin, system }) => origin.kind === "input" && !system);
    const asked = transitions.flatMap(({ asks }) => asks.map(({ field }) => field));
    return [...entered, ...asked];
  });
  return new Set(given.map(({ type }) => entityOf(type)));
});

const lanesOf = ({ fields }: Entity, { shows }: EntityPanel): Field | undefined =>
  shows.kind === "board" ? fields.get(shows.by) : undefined;

function linkToPage(model: Model, { fields }: Entity, { pageEntity, listField }: EntityPanel): Field[] {
  if (pageEntity === undefined || listField === undefined) return [];
  const origin = entityNamed(model, pageEntity).fields.get(listField)?.origin;
  const link = origin?.kind === "via" ? fields.get(origin.field) : undefined;
  return link ? [link] : [];
}
