// Counts and totals that no summary can keep, against the best SQL that we could write for the same tables and indexes.
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import pg from "pg";
import { root } from "../../scripts/project.mjs";
import { startDemo } from "../harness/demos.mjs";
import { withPostgres } from "../harness/postgres.mjs";
import { call, withServers } from "../harness/processes.mjs";
import { signIn } from "../harness/recording.mjs";
import { atMost, beginTable, inTurns, report } from "../harness/report.mjs";
import { settings } from "../harness/settings.mjs";

const SPEC = join(root, "bench", "specs", "repairs.md");
const [RECORDS] = settings.sizes;
const REPEATS = 20;

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

/** Each job is counted once, and from an index alone wherever one has all that is needed. */
const jobsOf = (me, flats) => `SELECT (SELECT count(*) FROM "Job" WHERE flat IN (${flats}))
  + (SELECT count(*) FROM "Job" WHERE reporter = ${me} AND (flat IS NULL OR flat NOT IN (${flats})))`;

/** `sql` is given the person's id, and what to divide a stored amount by. */
const QUESTIONS = [
  {
    title: "Count what a tenant may read",
    person: "tom",
    path: "job",
    sql: (me) => jobsOf(me, `SELECT id FROM "Flat" WHERE tenant = ${me}`),
  },
  {
    title: "Count what a manager may read",
    person: "may",
    path: "job",
    sql: (me) =>
      jobsOf(
        me,
        `SELECT id FROM "Flat" WHERE tenant = ${me} OR building IN (SELECT id FROM "Building" WHERE manager = ${me})`,
      ),
  },
  {
    title: "Add up the last 52 weeks",
    person: "oz",
    path: "visit?panel=0&value=sum(cost)",
    sql: (_, unit) => `SELECT sum(cost) / ${unit} FROM "Visit" WHERE day >= '${daysAgo(364)}'`,
  },
];

async function timeOf(work) {
  const began = performance.now();
  for (let turn = 0; turn < REPEATS; turn++) await work();
  return (performance.now() - began) / REPEATS;
}

/** The SQL has no server around it, so its side also sends a request for a count of nothing. */
async function compare(engine, server, { answerTo, unit }) {
  beginTable(`${RECORDS.toLocaleString("en")} records on ${engine}`, "Ninefold", "By hand");
  for (const { title, person, path, sql } of QUESTIONS) {
    const token = await signIn(server, person);
    const get = (path) => call(server, token, "GET", path);
    const text = sql((await get("/api/auth/me")).id, unit);
    const ours = async () => Number((await get(`/api/totals/${path}`)).items[0].value);
    const byHand = () => get("/api/totals/building?where=false").then(async () => Number(await answerTo(text)));
    const answers = [await ours(), await byHand()];
    if (answers[0] !== answers[1]) throw new Error(`${title}: the answers differ, ${answers.join(" against ")}`);
    report(title, "ms", await inTurns(...[ours, byHand].map((work) => () => timeOf(work))), atMost(1));
  }
}

export const totalsOnSqlite = () =>
  withServers([() => startDemo(SPEC, RECORDS)], async ([server]) => {
    const database = new DatabaseSync(server.target, { readOnly: true });
    database.exec("PRAGMA cache_size = -200000");
    const answerTo = (text) => Object.values(database.prepare(text).get())[0];
    await compare("SQLite", server, { answerTo, unit: "100.0" }).finally(() => database.close());
  });

export const totalsOnPostgres = () =>
  withPostgres(async (filled) => {
    const { target } = await filled("repairs", () => undefined);
    await withServers([() => startDemo(SPEC, RECORDS, target)], async ([server]) => {
      const client = new pg.Client(server.target);
      await client.connect();
      await client.query("SET jit = off");
      const answerTo = async (text) => (await client.query({ text, rowMode: "array" })).rows[0][0];
      await compare("PostgreSQL", server, { answerTo, unit: "1" }).finally(() => client.end());
    });
  });
