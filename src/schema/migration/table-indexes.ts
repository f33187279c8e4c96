import type { Connection } from "../../engine/context/ports.ts";
import type { Entity } from "../../model/entity.ts";
import type { Dialect } from "../../sql/dialect.ts";
import { tableName } from "../../sql/names.ts";
import { catalogOf } from "../../sql/schema/catalog.ts";
import { dropIndex, INDEX_PREFIX } from "../../sql/schema/indexes.ts";
import type { Schema } from "../../sql/schema/schema.ts";
import { dropForeignKey, KEY_PREFIX } from "../../sql/schema/tables.ts";
import { namesIn } from "../setup/inspection.ts";

/** From so many rows on, and such a share of a table, building its indexes afresh is quicker than keeping them up. */
export const MANY_REWRITTEN = 1_000;
const LARGE_SHARE = 0.2;

/** Call it before each batch of a pass over a table, with how many rows that has and how many of them are written. */
export type Rewriting = (rows: number, written: number) => Promise<void>;

/**
 * The indexes and foreign keys of the entities' tables while a migration runs. They are built as late as they can be,
 * and make way for a pass that rewrites much of a table. No rule hangs on them, since none is unique.
 */
export class TableIndexes {
  readonly #connection: Connection;
  readonly #dialect: Dialect;
  readonly #schema: Schema;
  #areComplete = false;

  constructor(connection: Connection, dialect: Dialect, schema: Schema) {
    this.#connection = connection;
    this.#dialect = dialect;
    this.#schema = schema;
  }

  /** Call it before finding records by anything but their ids, and before the end. */
  async complete(): Promise<void> {
    if (this.#areComplete) return;
    const keys = (await this.foreignKeys()).map(([name = ""]) => name);
    const existing = [...(await namesIn(this.#connection, this.#dialect)), ...keys];
    for (const statement of this.#schema.missingIndexesAndKeys(existing)) await this.#connection.query(statement);
    this.#areComplete = true;
  }

  /** For a pass that sets these columns, and finds records only by their ids. */
  rewriting(entity: Entity, columns: readonly string[]): Rewriting {
    let [allRows, allWritten, hasDropped] = [0, 0, false];
    return async (rows, written) => {
      allRows += rows;
      allWritten += written;
      if (hasDropped || allWritten < Math.max(MANY_REWRITTEN, LARGE_SHARE * allRows)) return;
      hasDropped = true;
      await this.#drop(tableName(entity), columns);
    };
  }

  /** For each column of each: its name, its table and the column. */
  present(): Promise<string[][]> {
    return this.#listed(catalogOf(this.#dialect).indexes);
  }

  /** For each: its name, table and column, and the table that it points to. */
  async foreignKeys(): Promise<string[][]> {
    const { foreignKeys } = catalogOf(this.#dialect);
    return foreignKeys === undefined ? [] : this.#listed(foreignKeys);
  }

  async #drop(table: string, columns: readonly string[]): Promise<void> {
    // PostgreSQL writes a changed row anew, enters it in every index, and checks its keys if that happens twice.
    const movesRows = this.#dialect.name === "postgres";
    const indexes = (await this.present()).flatMap(([name = "", on, column = ""]) =>
      name.startsWith(INDEX_PREFIX) && on === table && (movesRows || columns.includes(column)) ? name : [],
    );
    const keys = (await this.foreignKeys()).flatMap(([name = "", on]) =>
      name.startsWith(KEY_PREFIX) && on === table ? name : [],
    );
    this.#areComplete = false;
    // Waits for any backup that is being taken, as a migration with steps does.
    if (movesRows) await this.#connection.query("LOCK TABLE _meta");
    for (const name of new Set(indexes)) await this.#connection.query(dropIndex(name));
    for (const name of keys) await this.#connection.query(dropForeignKey(table, name));
  }

  async #listed(query: string): Promise<string[][]> {
    return (await this.#connection.query(query)).map((row) => row.map(String));
  }
}
