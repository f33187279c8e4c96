import { RowStatement } from "../../engine/storage/insert-many.ts";
import { textFormatOf } from "../../expr/text-format.ts";
import { quote, searchTableName } from "../../sql/names.ts";
import { indexedTokens, searchableFields, searchTableStatements } from "../../sql/search.ts";
import { namesIn } from "../setup/inspection.ts";
import type { Migration } from "./migration.ts";
import { type EntityMove, leftOver } from "./moves.ts";

/** Builds each word index that is missing, or no longer holds the words of its entity's searched fields. */
export async function rebuildWordIndexes(migration: Migration): Promise<void> {
  const { connection, dialect, model } = migration;
  const present = new Set(await namesIn(connection, dialect));
  for (const owner of migration.moves.entities) {
    const table = searchTableName(owner.entity);
    if (present.has(table)) {
      if (isCurrent(migration, owner)) continue;
      await connection.query(`DROP TABLE ${quote(table)}`);
      migration.plan.steps.push(`Rebuild the word index of ${owner.entity.name}.`);
    }
    const [creation, ...indexes] = searchTableStatements(dialect, model, owner.entity);
    if (creation === undefined) continue;
    await connection.query(creation);
    await indexWords(migration, owner);
    for (const statement of indexes) await connection.query(statement);
  }
}

/** A new field that stays empty has no words. */
function isCurrent({ changed }: Migration, owner: EntityMove): boolean {
  if (leftOver(owner).some(({ stored }) => stored.searchable)) return false;
  return owner.fields.every(({ field, shape, isStored, sources }) => {
    const isSearched = isStored && shape.searchable;
    return (
      !(isSearched && changed.has(field)) &&
      sources.every(
        ({ stored }) =>
          stored.searchable === isSearched &&
          (!isSearched || stored.type.kind === field.type.kind) &&
          textFormatOf(stored).searchWords === textFormatOf(field).searchWords,
      )
    );
  });
}

async function indexWords(migration: Migration, { entity, shape }: EntityMove): Promise<void> {
  const { connection, dialect, model } = migration;
  const fields = searchableFields(model, entity);
  const shapes = shape.fields.filter(({ searchable }) => searchable);
  const table = quote(searchTableName(entity));
  const addWords = new RowStatement((tuples) => dialect.words.insert(table, tuples));
  for await (const rows of migration.table(entity.name).batches(shapes)) {
    const entries = rows.flatMap(({ id, values }) => {
      const tokens = indexedTokens(fields, new Map(shapes.map(({ name }, index) => [name, values[index] ?? null])));
      return dialect.words.entries(tokens).map((entry) => [id, entry]);
    });
    await addWords.run(connection, entries);
  }
}
