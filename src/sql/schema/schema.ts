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
import { createIndex, dropIndex, INDEX_PREFIX, type Index, indexesOf } from "./indexes.ts";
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
      ...this.missingIndexesAndKeys([]),
    ];
  }

  /**
   * For a database whose tables are right and which has these names in it: the functions, the indexes of Ninefold's own
   * tables, and the end of each index that is not wanted.
   */
  reconciliation(existing: readonly string[]): string[] {
    const wanted = this.#indexes();
    const unwanted = existing.filter((name) => name.startsWith(INDEX_PREFIX) && !wanted.has(name));
    const isOwn = ({ table }: Index): boolean => this.#systemTables.some(({ name }) => name === table);
    return [...this.#functions(), ...unwanted.map(dropIndex), ...this.#missingIndexes(existing, isOwn)];
  }

  /** All else that holds no data. */
  missingIndexesAndKeys(existing: readonly string[]): string[] {
    return [...this.#missingKeys(existing), ...this.#missingIndexes(existing, () => true)];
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

  #missingIndexes(existing: readonly string[], isDue: (index: Index) => boolean): string[] {
    const present = new Set(existing);
    return [...this.#indexes()].flatMap(([name, index]) =>
      !present.has(name) && isDue(index) ? createIndex(this.#dialect, index) : [],
    );
  }

  #indexes(): Map<string, Index> {
    return indexesOf(this.#dialect, this.#model, this.#systemTables);
  }
}
