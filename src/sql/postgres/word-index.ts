import { boundText } from "../computations.ts";
import type { WordIndex } from "../dialect.ts";
import { joined, opaque, or, type Sql, sql } from "../fragment.ts";
import { isSettledByIndex, patternOf, prefixesOf, type Sought } from "../words.ts";

/** A `tsvector` holds 1 MB, so a long text has several rows. */
const CHARACTERS_PER_ROW = 100_000;

const hasAny = (prefixes: readonly string[]): Sql =>
  sql`(words @@ ${boundText(prefixes.map((prefix) => `'${prefix}':*`).join(" | "))}::tsquery)`;

const inText = (text: Sql, sought: Sought): Sql =>
  sql`(nf_simplified(${text}) COLLATE "C" ~ ${boundText(patternOf(sought))})`;

/** Tokens go in and out as they are, so no text search configuration or locale touches them. */
export const words: WordIndex = {
  lookUpsPerTest: 3,
  create: (table, indexName) => [
    `CREATE TABLE ${table} (id bigint NOT NULL, words tsvector NOT NULL)`,
    `CREATE INDEX ${indexName("id")} ON ${table} (id)`,
    `CREATE INDEX ${indexName("words")} ON ${table} USING gin (words)`,
  ],
  insert: (table, tuples = [["$1", "$2"]]) => {
    const values = tuples.map(([id, entry]) => `(${id}, array_to_tsvector(string_to_array(${entry}, ' ')))`);
    return `INSERT INTO ${table} (id, words) VALUES ${values.join(", ")}`;
  },
  entries(tokens) {
    const entries: string[] = [];
    for (let start = 0; start < tokens.length; ) {
      const space = tokens.indexOf(" ", start + CHARACTERS_PER_ROW);
      const end = space === -1 ? tokens.length : space;
      entries.push(tokens.slice(start, end));
      start = end + 1;
    }
    return entries;
  },
  key: "id",
  // A long text's words may be in different rows.
  ids: (table, clauses) =>
    sql`SELECT id FROM (${joined(
      clauses.map((prefixes) => sql`SELECT id FROM ${table} WHERE ${hasAny(prefixes)}`),
      " INTERSECT ",
    )}) AS found`,
  inRecord({ table, id, sought, fields }) {
    if (!isSettledByIndex(sought)) return or(...fields.map(({ column }) => inText(column, sought)));
    // `IS TRUE` leaves only the index on ids, and `OFFSET` keeps this from becoming a join.
    const found = opaque(hasAny(fields.flatMap(({ tag }) => prefixesOf(sought).map((prefix) => tag + prefix))));
    return sql`EXISTS (SELECT 1 FROM ${table} AS own WHERE own.id = ${id} AND ${found} OFFSET 0)`;
  },
  inText,
};
