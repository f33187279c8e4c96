import type { Dialect } from "../dialect.ts";

/** Queries about what a database already holds. */
export interface Catalog {
  /** The names of its tables, views, indexes and all else that a new table's name could clash with. */
  readonly names: string;
  /** The names of the columns of the table `$1`, in order. */
  readonly columns: string;
}

const IN_SCHEMA = "relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())";

const CATALOGS: Readonly<Record<Dialect["name"], Catalog>> = {
  sqlite: {
    names: "SELECT name FROM sqlite_schema",
    columns: "SELECT name FROM pragma_table_info($1) ORDER BY cid",
  },
  postgres: {
    names: `SELECT relname FROM pg_class WHERE ${IN_SCHEMA}`,
    columns: `SELECT attname FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
              WHERE ${IN_SCHEMA} AND relname = $1 AND attnum > 0 ORDER BY attnum`,
  },
};

export const catalogOf = (dialect: Dialect): Catalog => CATALOGS[dialect.name];

/** Two names with the same key are one name to the database. SQLite ignores the case of ASCII letters. */
export const nameKey = (dialect: Dialect, name: string): string =>
  dialect.name === "sqlite" ? name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) : name;
