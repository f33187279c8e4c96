import type { IdCounter } from "../dialect.ts";
import { quote } from "../names.ts";

const sequenceOf = (table: string): string =>
  `pg_get_serial_sequence('${quote(table).replaceAll("'", "''")}', 'id')::regclass`;

const highest = (table: string): string =>
  `greatest(pg_sequence_last_value(${sequenceOf(table)}), (SELECT max(id) FROM ${quote(table)}))`;

export const ids: IdCounter = {
  last: (table) => `SELECT ${highest(table)}`,
  // With no id given out yet, the value is NULL, for which `setval` does nothing.
  catchUp: (table) => `SELECT setval(${sequenceOf(table)}, ${highest(table)})`,
};
