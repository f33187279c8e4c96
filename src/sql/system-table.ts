/** One of Ninefold's own tables. Their names start with `_`, which no entity's can, and their SQL is portable. */
export interface SystemTable {
  readonly name: string;
  /** `serial` is a primary key that counts up and is never reused. Times are integers; flags are 0 or 1. */
  readonly columns: Readonly<Record<string, "serial" | "integer" | "integer?" | "text" | "text?" | "bytes">>;
  readonly primaryKey?: readonly string[];
  readonly indexes?: readonly (readonly string[])[];
  /** Indexes of only the rows that have a value in the last column, so that the others cost nothing to write. */
  readonly sparseIndexes?: readonly (readonly string[])[];
}
