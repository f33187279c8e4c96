import type { Entity } from "../../model/entity.ts";
import { quote, tableName } from "../../sql/names.ts";
import { catalogOf } from "../../sql/schema/catalog.ts";
import type { Migration } from "./migration.ts";

interface Place {
  readonly entity: Entity;
  readonly name: string;
}

type ColumnTypes = (entity: Entity) => readonly (readonly [name: string, type: string])[];

/** One kind of the columns that no shape lists, because they follow from other values. They are known by a prefix. */
export class DerivedColumns {
  readonly added: Place[] = [];
  readonly unwanted: Place[] = [];
  protected readonly migration: Migration;
  readonly #prefix: string;
  readonly #wanted: ColumnTypes;

  constructor(migration: Migration, prefix: string, wanted: ColumnTypes) {
    this.migration = migration;
    this.#prefix = prefix;
    this.#wanted = wanted;
  }

  /** Before their indexes are made. */
  async add(): Promise<void> {
    for (const entity of this.migration.model.entities.values()) {
      const present = await this.columnsIn(entity);
      for (const [name, type] of this.#wanted(entity)) {
        if (present.delete(name)) continue;
        await this.alter(entity, `ADD COLUMN ${quote(name)} ${type}`);
        this.added.push({ entity, name });
      }
      for (const name of present) {
        if (name.startsWith(this.#prefix)) this.unwanted.push({ entity, name });
      }
    }
  }

  isNew(entity: Entity, name: string): boolean {
    return this.added.some((place) => place.entity === entity && place.name === name);
  }

  /** After their indexes have gone. */
  async dropUnwanted(): Promise<void> {
    for (const { entity, name } of this.unwanted) await this.alter(entity, `DROP COLUMN ${quote(name)}`);
  }

  protected async columnsIn(entity: Entity): Promise<Set<string>> {
    const { connection, dialect } = this.migration;
    return new Set((await connection.query(catalogOf(dialect).columns, [tableName(entity)])).flat().map(String));
  }

  protected async alter(entity: Entity, change: string): Promise<void> {
    const { connection, dialect } = this.migration;
    // Waits for any backup that is being taken, as a migration with steps does.
    if (dialect.name === "postgres") await connection.query("LOCK TABLE _meta");
    await connection.query(`ALTER TABLE ${quote(tableName(entity))} ${change}`);
  }
}
