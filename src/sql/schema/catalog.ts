import type { Dialect } from "../dialect.ts";

/** Queries about what a database already holds. */
export interface Catalog {
  /** The names of its tables, views, indexes and all else that a new table's name could clash with. */
  readonly names: string;
  /** The names of the columns of the table `$1`, in order. */
  readonly columns: string;
  /** For each column of each index that is no primary key: the index, its table and the column. */
  readonly indexes: string;
  /** For each foreign key: its name, table and column, and the table that it points to. */
  readonly foreignKeys?: string;
  /** The highest number that the serial column `$2` of the table `$1` has given out, if any. */
  readonly lastSerial: string;
  /** Together these make `$3` that number. */
  readonly setLastSerial: readonly string[];
}

const IN_SCHEMA = "relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())";

const SEQUENCE = "pg_get_serial_sequence(quote_ident($1), $2)::regclass";

const CATALOGS: Readonly<Record<Dialect["name"], Catalog>> = {
  sqlite: {
    names: "SELECT name FROM sqlite_schema",
    columns: "SELECT name FROM pragma_table_info($1) ORDER BY cid",
    indexes: `SELECT s.name, s.tbl_name, i.name FROM sqlite_schema s, pragma_index_info(s.name) i
              WHERE s.type = 'index' AND s.sql IS NOT NULL`,
    lastSerial: "SELECT seq FROM sqlite_sequence WHERE name = $1",
    setLastSerial: ["DELETE FROM sqlite_sequence WHERE name = $1", "INSERT INTO sqlite_sequence VALUES ($1, $3)"],
  },
  postgres: {
    names: `SELECT relname FROM pg_class WHERE ${IN_SCHEMA}`,
    columns: `SELECT attname FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
              WHERE ${IN_SCHEMA} AND relname = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
    indexes: `SELECT i.relname, t.relname, attname FROM pg_index
              JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid
              JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
              WHERE t.${IN_SCHEMA} AND NOT indisprimary`,
    foreignKeys: `SELECT conname, t.relname, attname, target.relname FROM pg_constraint
                  JOIN pg_class t ON t.oid = conrelid JOIN pg_class target ON target.oid = confrelid
                  JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
                  WHERE t.${IN_SCHEMA} AND contype = 'f'`,
    lastSerial: `SELECT pg_sequence_last_value(${SEQUENCE})`,
    setLastSerial: [`SELECT setval(${SEQUENCE}, $3)`],
  },
};

export const catalogOf = (dialect: Dialect): Catalog => CATALOGS[dialect.name];

/** Two names with the same key are one name to the database. SQLite ignores the case of ASCII letters. */
export const nameKey = (dialect: Dialect, name: string): string =>
  dialect.name === "sqlite" ? name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) : name;
