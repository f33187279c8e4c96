import type { Entity } from "../../model/entity.ts";
import type { RecordValues } from "../storage/record-values.ts";

/** Of text. A row counts as some more, for its other values. */
const MOST_CHARACTERS = 8_000_000;
const CHARACTERS_PER_FIELD = 40;

/**
 * The stored rows that one transaction has read and has not changed since, for its later workspaces. They stay locked
 * until it ends, so the rows of an import that point to one record need to read it only once.
 */
export class KnownRows {
  readonly #rows = new Map<Entity, Map<number, RecordValues>>();
  #characters = 0;

  get(entity: Entity, id: number): RecordValues | undefined {
    return this.#rows.get(entity)?.get(id);
  }

  add(entity: Entity, id: number, values: RecordValues): void {
    if (this.#characters > MOST_CHARACTERS) this.clear();
    this.#characters += values.characters + CHARACTERS_PER_FIELD * values.size;
    this.#rows.set(entity, (this.#rows.get(entity) ?? new Map<number, RecordValues>()).set(id, values));
  }

  forget(entity: Entity, id: number): void {
    this.#rows.get(entity)?.delete(id);
  }

  clear(): void {
    this.#rows.clear();
    this.#characters = 0;
  }
}
