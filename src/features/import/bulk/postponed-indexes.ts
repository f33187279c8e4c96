import type { Context } from "../../../engine/context/context.ts";
import type { Connection } from "../../../engine/context/ports.ts";
import type { Entity } from "../../../model/entity.ts";
import { quote, tableName } from "../../../sql/names.ts";
import { catalogOf } from "../../../sql/schema/catalog.ts";
import { createIndex, dropIndex, type Index, indexesOf } from "../../../sql/schema/indexes.ts";

/**
 * Building an index over all rows takes a fraction of the time that entering them one by one does. So an empty table
 * goes without its indexes until something reads it. None is unique, so only speed hangs on them.
 */
export class PostponedIndexes {
  /** Builds the indexes before it passes on a statement that might use them. */
  readonly connection: Connection;
  readonly #context: Context;
  readonly #entity: Entity;
  #postponed: Index[] = [];

  constructor(context: Context, entity: Entity) {
    const { connection } = context;
    const table = quote(tableName(entity));
    this.#context = context;
    this.#entity = entity;
    const mayUseIndexes = (text: string): boolean =>
      this.#postponed.length > 0 && !text.startsWith("INSERT") && text.includes(table);
    this.connection = {
      send: connection.send?.bind(connection),
      query: (text, ...rest) =>
        mayUseIndexes(text)
          ? this.build().then(() => connection.query(text, ...rest))
          : connection.query(text, ...rest),
    };
  }

  async postpone(): Promise<void> {
    const { app, connection } = this.#context;
    // PostgreSQL would keep readers from the table until the import ends.
    if (app.database.dialect.name === "postgres") return;
    const present = new Set((await connection.query(catalogOf(app.database.dialect).names)).flat());
    for (const [name, index] of indexesOf(app.database.dialect, app.model, [])) {
      if (index.table !== tableName(this.#entity) || !present.has(name)) continue;
      await connection.query(dropIndex(name));
      this.#postponed.push(index);
    }
  }

  /** Call it before the commit. */
  async build(): Promise<void> {
    const { app, connection } = this.#context;
    // All are asked for at once, so that no other statement comes between them.
    await Promise.all(
      this.#postponed.splice(0).map((index) => connection.query(createIndex(app.database.dialect, index))),
    );
  }
}
