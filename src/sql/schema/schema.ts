import { collationNamed } from "../../expr/sort-key.ts";
import type { Model } from "../../model/model.ts";
import type { Dialect } from "../dialect.ts";
import { searchTableName } from "../names.ts";
import { collationOf } from "../order-column.ts";
import { functionStatements } from "../postgres/functions.ts";
import { sortKeyFunctions } from "../postgres/sort-key.ts";
import { searchTableStatements } from "../search.ts";
import type { SystemTable } from "../system-table.ts";
import { nameKey } from "./catalog.ts";
import { createIndex, dropIndex, INDEX_PREFIX, indexesOf } from "./indexes.ts";
import { createTable, entityTable, foreignKeys, linkFields, linkTable, systemTable, type Table } from "./tables.ts";

/** All that one specification needs in one kind of database. */
export class Schema {
  readonly #dialect: Dialect;
  readonly #model: Model;
  readonly #systemTables: readonly SystemTable[];

  constructor(dialect: Dialect, model: Model, systemTables: readonly SystemTable[]) {
    this.#dialect = dialect;
    this.#model = model;
    this.#systemTables = systemTables;
  }

  /** Those of the names that one of its tables would have too. */
  clashesWith(existing: readonly string[]): string[] {
    const names = [
      ...this.#tables().map(({ name }) => name),
      ...[...this.#model.entities.values()].map(searchTableName),
    ];
    const needed = new Set(names.map((name) => nameKey(this.#dialect, name)));
    return existing.filter((name) => needed.has(nameKey(this.#dialect, name))).sort();
  }

  /** Sets up an empty database. */
  creation(): string[] {
    const entities = [...this.#model.entities.values()];
    return [
      ...this.#functions(),
      ...this.#tables().map(createTable),
      ...entities.flatMap((entity) => searchTableStatements(this.#dialect, this.#model, entity)),
      ...this.#missingKeys([]),
      ...this.#indexChanges([]),
    ];
  }

  /** Brings all that holds no data in line, in a database whose tables are right and which has these names in it. */
  reconciliation(existing: readonly string[]): string[] {
    return [...this.#functions(), ...this.#missingKeys(existing), ...this.#indexChanges(existing)];
  }

  #tables(): Table[] {
    return [
      ...this.#systemTables.map((table) => systemTable(this.#dialect, table)),
      ...[...this.#model.entities.values()].flatMap((entity) => [
        entityTable(this.#dialect, this.#model, entity),
        ...linkFields(this.#model, entity).map((field) => linkTable(this.#dialect, entity, field)),
      ]),
    ];
  }

  /** SQLite's functions live in each connection, not in the file. */
  #functions(): string[] {
    if (this.#dialect.name !== "postgres") return [];
    const collation = collationNamed(collationOf(this.#model));
    return [
      // Checking the one with the alphabet's tables would take as long as creating everything else.
      "SET LOCAL check_function_bodies = off",
      ...functionStatements(this.#model.options.timeZone),
      ...sortKeyFunctions(collation),
    ];
  }

  #missingKeys(existing: readonly string[]): string[] {
    if (this.#dialect.name !== "postgres") return [];
    const keys = [...this.#model.entities.values()].flatMap((entity) => foreignKeys(this.#model, entity));
    return keys.filter(({ name }) => !existing.includes(name)).map(({ creation }) => creation);
  }

  #indexChanges(existing: readonly string[]): string[] {
    const present = new Set(existing.filter((name) => name.startsWith(INDEX_PREFIX)));
    const wanted = indexesOf(this.#dialect, this.#model, this.#systemTables);
    return [
      ...[...present].filter((name) => !wanted.has(name)).map(dropIndex),
      ...[...wanted].filter(([name]) => !present.has(name)).map(([, index]) => createIndex(this.#dialect, index)),
    ];
  }
}
