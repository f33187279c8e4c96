// Gives a running demo a long past, from its own records and its Model alone. `demos.mjs` bundles it.
// Usage: history.mjs SPEC RECORDS OFFICES FILE|postgres://…
//
// The demo is copied once for each office, people and all. What has states, and what points to that, is then copied
// again for each earlier week, in the state that the demo's oldest such record has reached. So more records mean a
// longer past for the same people, and the same open work. Stored totals are copied, not worked out again.
import { openPostgres } from "../../src/adapters/postgres/database.ts";
import { openSqlite } from "../../src/adapters/sqlite/database.ts";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import { KeptValues } from "../../src/engine/storage/kept-values.ts";
import { insertRows, loadRows } from "../../src/engine/storage/rows.ts";
import { entityOf } from "../../src/expr/type.ts";
import { loadModel } from "../../src/host/specification-file.ts";
import { keptFields } from "../../src/model/kept.ts";
import { addMissingTotals } from "../../src/schema/migration/kept-totals.ts";
import { quote, tableName } from "../../src/sql/names.ts";
import { summaryWords } from "../../src/sql/summary/dialects.ts";

const WEEK_MS = 7 * 86_400_000;
const ROWS_AT_A_TIME = 5000;
const HOUR_MS = 3_600_000;

/** What makes each database load quickly, the name and definition of each index, and what follows their creation. */
const LOADING = {
  sqlite: {
    settings: ["PRAGMA cache_size = -1000000"],
    indexes: "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL",
    afterwards: [],
  },
  postgres: {
    // A replica checks no foreign keys.
    settings: ["SET LOCAL session_replication_role = replica", "SET LOCAL maintenance_work_mem = '512MB'"],
    indexes: "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = current_schema() AND indexdef !~ 'UNIQUE'",
    afterwards: ["ANALYZE"],
  },
};

const [spec, records, officesText, target] = process.argv.slice(2);
const offices = Number(officesText);
const model = await loadModel(spec);
const open = target.startsWith("postgres://") ? openPostgres : openSqlite;
const database = await open(target, { queryMs: HOUR_MS, throwaway: true });
const app = { model, database, settings: new Map() };

function growingEntities() {
  const entities = [...model.entities.values()].filter(({ name }) => name !== "User");
  const growing = new Set(entities.filter(({ states }) => states.length > 0).map(({ name }) => name));
  const follows = ({ fields }) =>
    [...fields.values()].some(({ type, origin }) => origin.kind === "input" && growing.has(type.entity));
  for (const _ of entities) for (const entity of entities.filter(follows)) growing.add(entity.name);
  return growing;
}

const growing = growingEntities();
const originals = new Map();
for (const entity of model.entities.values()) {
  const ids = (await database.query(`SELECT id FROM ${quote(tableName(entity))}`)).map(([id]) => Number(id));
  originals.set(entity.name, await loadRows({ app, connection: database }, entity, ids));
}
const eachWeek = offices * [...growing].reduce((sum, name) => sum + originals.get(name).length, 0);
const weeks = Math.max(1, Math.round(Number(records) / eachWeek));

/** Ids rise with time. The first office keeps the demo's own people and things. */
function idOf(name, id, { office, age }) {
  const copy = growing.has(name) ? 1 + (weeks - 1 - age) * offices + office : office;
  return copy * originals.get(name).at(-1).id + id;
}

function copiedValue(entity, { name, type }, value, place) {
  if (value === null) return null;
  const pointsTo = entityOf(type);
  if (pointsTo)
    return type.kind === "list" ? value.map((id) => idOf(pointsTo, id, place)) : idOf(pointsTo, value, place);
  const earlier = place.age * WEEK_MS;
  if (type.kind === "datetime") return value - earlier;
  if (type.kind === "date") return new Date(Date.parse(value) - earlier).toISOString().slice(0, 10);
  if (name === "state" && place.age > 0) return originals.get(entity.name)[0].values.get(name);
  return type.kind === "text" && name === entity.titleField ? `${value} ${place.office}x${place.age}` : value;
}

/** An interval without an end, such as a timer's, is open work. */
const isRunning = ({ rules }, values) =>
  rules.some(({ check }) => check.kind === "noOverlap" && values.get(check.ends.name) === null);

function* copiesOf(entity) {
  const grows = growing.has(entity.name);
  for (let age = grows ? weeks - 1 : 0; age >= 0; age--) {
    for (let office = grows ? 0 : 1; office < offices; office++) {
      const place = { office, age };
      const copied = ([name, value]) => [name, copiedValue(entity, entity.fields.get(name), value, place)];
      for (const { id, values } of originals.get(entity.name)) {
        if (age > 0 && isRunning(entity, values)) continue;
        yield { id: idOf(entity.name, id, place), values: new Map([...values].map(copied)) };
      }
    }
  }
}

// Indexes and kept totals are built at the end, which takes a fraction of the time that keeping them up would.
await database.transaction(async (connection) => {
  const context = { app, connection, caller: APPLICATION, now: Date.now() };
  const loading = LOADING[database.dialect.name];
  const runAll = async (statements) => {
    for (const statement of statements) await connection.query(statement);
  };
  await runAll(loading.settings);
  await runAll((await connection.query(summaryWords(database.dialect).existing)).map(([, drop]) => drop));
  const indexes = await connection.query(loading.indexes);
  await runAll(indexes.map(([name]) => `DROP INDEX ${quote(name)}`));
  for (const entity of model.entities.values()) {
    const rows = [];
    for (const row of copiesOf(entity)) {
      if (rows.push(row) === ROWS_AT_A_TIME) await insertRows(context, entity, rows.splice(0));
    }
    await insertRows(context, entity, rows);
  }
  await runAll([...indexes.map(([, definition]) => definition), ...loading.afterwards]);
  const values = new KeptValues(context);
  for (const kept of keptFields(model).values()) await values.fill(kept);
  await addMissingTotals(context);
}, "everything");
await database.close();
