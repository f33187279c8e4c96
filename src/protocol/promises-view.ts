import type { Model } from "../model/model.ts";
import { textOf } from "./rights-view.ts";
import type { PromiseRow } from "./specification.ts";

/** The `Never` rows, in the document's order. */
export function promiseRows(model: Model): PromiseRow[] {
  const labelOf = (entity: string): string => model.entities.get(entity)?.label ?? entity;
  const rows = new Map<number, PromiseRow>();
  for (const { line, never, entities, fields, where } of model.promises) {
    const [condition] = where.values();
    rows.set(line, {
      line,
      never,
      entities: entities.map(labelOf),
      fields: [...new Set([...(fields?.values() ?? [])].flatMap((names) => [...names]))],
      where: condition ? textOf(model, condition) : "",
    });
  }
  for (const { line, entity, text } of model.invariants) {
    const entities = [...(rows.get(line)?.entities ?? []), labelOf(entity)];
    rows.set(line, { line, never: ["be"], entities, fields: [], where: text });
  }
  return [...rows.values()].sort((one, other) => one.line - other.line);
}
