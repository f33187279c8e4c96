import { Refused } from "../../engine/context/refusal.ts";
import { storable } from "../../engine/storage/field-values.ts";
import { fold } from "../../expr/text.ts";
import { InvalidValue, type Value } from "../../expr/value.ts";
import { valueFromInput } from "../../expr/value-types.ts";
import { about, commaList, type Message, msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { append } from "../../model/lookup.ts";
import { shownText } from "./formats/grid.ts";
import { endsImport } from "./input/faults.ts";
import type { LinkColumn } from "./links.ts";
import type { RowReader, Submission } from "./row-reader.ts";

/** Writes a record that has only this value, and gives its id. It throws as a write does. */
export type Create = (entity: Entity, key: Field, value: Value) => Promise<number>;

const MOST_NAMED = 10;

/** Creates the records that references name and that do not exist, each once, whatever its letter case. */
export class MissingRecords {
  readonly #rowReader: RowReader;
  readonly #create: Create;
  readonly #outcomes = new Map<string, number | Message>();
  readonly #created = new Map<Entity, string[]>();

  constructor(rowReader: RowReader, create: Create) {
    this.#rowReader = rowReader;
    this.#create = create;
  }

  get notes(): Message[] {
    return [...this.#created].map(([entity, all]) => {
      const names = all.slice(0, MOST_NAMED).map((name) => msg("quoted", { text: shownText(name) }));
      const more = all.length > MOST_NAMED ? ["…"] : [];
      return msg("import.createdMissing", { entity, count: all.length, names: commaList([...names, ...more]) });
    });
  }

  /** Gives their references to the rows that `LinkColumn.link` has left without. */
  async link(column: LinkColumn, submissions: readonly Submission[]): Promise<void> {
    const { field, target, creationKey: key } = column;
    if (key === undefined || !column.createsMissing) return;
    const identity = (name: string): string => `${target.name} ${key.name} ${fold(name)}`;
    for (const submission of submissions) {
      const names = column.namesIn(submission);
      const missing = names.filter((name) => column.isToBeCreated(name));
      if (missing.length === 0) continue;
      for (const name of missing) {
        if (!this.#outcomes.has(identity(name)))
          this.#outcomes.set(identity(name), await this.#attempt(target, key, name));
      }
      const idOf = (name: string): number | undefined => {
        const outcome = missing.includes(name) ? this.#outcomes.get(identity(name)) : undefined;
        if (typeof outcome === "object") throw new InvalidValue(outcome);
        return outcome;
      };
      this.#rowReader.attempt(submission, field, () => column.valueOf(names, idOf));
    }
  }

  /** The new record's id, or why there is none. */
  async #attempt(entity: Entity, key: Field, name: string): Promise<number | Message> {
    try {
      const id = await this.#create(entity, key, storable(key, valueFromInput(key.type, name, "UTC")));
      append(this.#created, entity, name);
      return id;
    } catch (error) {
      if (error instanceof InvalidValue) return msg("cell.notCreated", { entity, cause: about(key, error.reason) });
      const [fault] = error instanceof Refused && !endsImport(error) ? error.faults : [];
      if (fault === undefined) throw error;
      return msg("cell.notCreated", { entity, cause: fault.message });
    }
  }
}
