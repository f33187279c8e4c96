import { describe, expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
import type { Database } from "../../src/engine/context/ports.ts";
import { write } from "../../src/engine/write/write.ts";
import { importAsCaller } from "../../src/features/import/as-caller.ts";
import { specification, structureOf } from "../migration/support.ts";
import { codesOf, startApplication, type TestApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { commandOf } from "../write/interruption.ts";
import { everyRecord, intakeOf, lines, load, placesOf } from "./support.ts";

const ROWS = 1500;

const SPECIFICATION = specification({
  entities: {
    Project: ["name | text", "budget | integer", "entries | Entry via project", "spent | = sum(entries.hours)"],
    Entry: [
      'number | serial "E-{0000}"',
      "code | text",
      "project | Project | first(p for p in Project where p.name = code order by p.id)",
      "hours | integer",
    ],
    Turn: ["project | Project", "place | integer | count(t in Turn where t.project = project) + 1"],
    Job: ["project | Project", "hours | integer"],
  },
  rules: ["Entry | sum(e.hours for e in project.entries) <= project.budget"],
});

async function withProjects(engine: Parameters<typeof startApplication>[1], source = SPECIFICATION) {
  const world = await startApplication(source, engine);
  await load(world, "Project", `name,budget\n${lines(3, (row) => `P${row},${ROWS}`)}`);
  return world;
}

/** The same application, which notes each statement of a transaction and how many characters it answers with. */
function watched(world: TestApplication): { world: TestApplication; statements: [string, number][] } {
  const { app } = world;
  const statements: [string, number][] = [];
  const transaction: Database["transaction"] = (work, locks) =>
    app.database.transaction(
      (real) =>
        work({
          nextId: (name) => real.nextId(name),
          async query(text, parameters) {
            const rows = await real.query(text, parameters);
            statements.push([text, String(rows).length]);
            return rows;
          },
        }),
      locks,
    );
  return { world: { ...world, app: { ...app, database: { ...app.database, transaction } } }, statements };
}

describe.each(engines)("an import of many rows on %s", (engine) => {
  test("asks once for each group, and once for each batch of serials", async () => {
    const plain = await withProjects(engine);
    await load(plain, "Entry", "code,hours\nP1,1\n");
    const { world, statements } = watched(plain);
    await load(world, "Entry", `code,hours\n${lines(ROWS, (row) => `P${1 + (row % 3)},1`)}`);
    expect(statements.filter(([text]) => text.includes("sum(")).length).toBe(3);
    expect(statements.length).toBeLessThan(ROWS / 4);
    const idsOfEntries = statements.filter(([text]) => /FROM "Entry" AS t\d+ WHERE.*"project"/.test(text));
    expect(idsOfEntries.filter(([, characters]) => characters > 100).length).toBe(1);
    expect(await world.create(APPLICATION, "Entry", { code: "P2" })).toMatchObject({ number: "E-1502", project: 2 });
  });

  test("takes ids beside a default that queries, and names the row whose default does not fit", async () => {
    const Job = [
      "hours | integer",
      "square | integer | hours * hours",
      "code | text",
      "project | Project | first(p for p in Project where p.name = code order by p.id)",
    ];
    const entities = { Project: ["name | text", "budget | integer"], Job };
    const world = await withProjects(engine, specification({ entities }));
    const places = await placesOf(load(world, "Job", "hours,code\n1,P1\n4000000000000000,P2\n"));
    expect(places.map((place) => place.split(" ")[0])).toEqual(["3"]);
    await load(world, "Job", "id,hours,code\n7,3,P2\n");
    expect(await everyRecord(world, "Job")).toMatchObject([{ id: 7, square: 9, project: 2 }]);
  });

  test("blames the earlier records of a group too, whichever batch breaks its rule", async () => {
    const world = await withProjects(engine);
    await load(world, "Entry", "code,hours\nP3,1\n");
    const rows = lines(600, (row) => (row === 1 || row === 600 ? `P3,${ROWS / 2}` : "P1,1"));
    const places = await placesOf(load(world, "Entry", `code,hours\n${rows}`));
    expect(places.map((place) => place.split(" ")[0]).sort()).toEqual(["2", "601", "RULE_BROKEN"]);
  });

  test("leaves a group whose rule a later write checks on one record of each kind", async () => {
    const Job = ["project | Project", "hours | integer", "most | integer"];
    const rules = ["Job | not (sum(j.hours for j in Job where j.project = project) > most)"];
    const plain = await withProjects(
      engine,
      specification({ entities: { Project: ["name | text", "budget | integer"], Job }, rules }),
    );
    await load(plain, "Job", `project,hours,most\n${lines(200, (row) => `1,1,${row === 77 ? 201 : 999}`)}`);
    const { world, statements } = watched(plain);
    const add = () =>
      write(world.app, APPLICATION, [commandOf(world, ["create", "Job", { project: 1, hours: 1, most: 999 }])]);
    await add();
    expect(statements.filter(([text]) => text.includes("GROUP BY")).map(([, characters]) => characters)).toEqual([
      "1,77".length,
    ]);
    expect(await codesOf(add())).toEqual(["RULE_BROKEN"]);
  });

  test("by a person, or as a batch, reads each group a few times however many rows join it", async () => {
    const plain = await withProjects(engine);
    await load(plain, "Entry", `code,hours\n${lines(150, (row) => `P${1 + (row % 3)},1`)}`);
    const { world, statements } = watched(plain);
    const readsOfGroups = () =>
      statements.splice(0).filter(([text]) => /sum\(|FROM "Entry" AS t\d+ WHERE.*"project"/.test(text));
    const file = `code,hours\n${lines(90, (row) => `P${1 + (row % 3)},2`)}`;
    await importAsCaller(world.app, APPLICATION, await intakeOf(world.model, "Entry", file));
    // For each project, once as the rule of the new entry and once as that of the others.
    expect(readsOfGroups().length).toBe(6);
    const commands = Array.from({ length: 50 }, () => commandOf(world, ["create", "Entry", { code: "P1", hours: 1 }]));
    await write(world.app, APPLICATION, commands);
    expect(readsOfGroups().length).toBe(2);
  });

  test.each([
    "sum(j.hours for j in Job where j.project = project and j != this) + hours <= project.budget * 9",
    "hours <= 2 * avg(j.hours for j in Job where j.project = project) + 99",
    "not exists(j in Job where j.project = project and j != this and j.hours = hours)",
    "hours / sum(j.hours for j in Job where j.project = project) <= 1",
    "share <= 1",
  ])("by a person reads no more for a later row than for an early one, under %s", async (rule) => {
    const share = "share | = hours / sum(j.hours for j in Job where j.project = project)";
    const entities = {
      Project: ["name | text", "budget | integer"],
      Job: ["project | Project", "hours | integer", share],
    };
    const { world, statements } = watched(
      await withProjects(engine, specification({ entities, rules: [`Job | ${rule}`] })),
    );
    const charactersRead = async (from: number): Promise<number> => {
      const file = `project,hours\n${lines(40, (row) => `1,${from + row}`)}`;
      await importAsCaller(world.app, APPLICATION, await intakeOf(world.model, "Job", file));
      return statements.splice(0).reduce((sum, [, characters]) => sum + characters, 0);
    };
    const [first, , third] = [await charactersRead(0), await charactersRead(40), await charactersRead(80)];
    expect(third).toBeLessThan(1.5 * first);
  });

  test("asks a few times for a default that takes an average, or the first in some order", async () => {
    const Job = [
      "hours | integer",
      "usual | decimal(2) | avg(j.hours for j in Job)",
      "longest | integer | first(j.hours for j in Job order by j.hours * 2 desc)",
    ];
    const { world, statements } = watched(await startApplication(specification({ entities: { Job } }), engine));
    await load(world, "Job", `hours\n${lines(301, String)}`);
    expect(statements.length).toBeLessThan(60);
    expect((await everyRecord(world, "Job")).at(-1)).toMatchObject({ usual: "150.50", longest: 300 });
  });

  test("by a person counts ids on without a gap, after a dry run, a refusal and the records of effects", async () => {
    const source = specification({
      entities: { Project: ["name | text", "budget | integer"], Job: ["project | Project", "hours | integer"] },
      states: { Job: ["create | | | | | if hours = 7: create Job(project = project, hours = 0)"] },
      rules: ["Job | hours <= project.budget"],
    });
    const world = await withProjects(engine, source);
    const upload = async (last: number, dryRun = false) => {
      const file = `project,hours\n${lines(120, (row) => `${1 + (row % 3)},${row}`)}1,${last}\n`;
      return importAsCaller(world.app, APPLICATION, await intakeOf(world.model, "Job", file, { dryRun }));
    };
    await upload(1, true);
    expect((await placesOf(upload(ROWS + 1))).map((place) => place.split(" ")[0])).toEqual(["122"]);
    await upload(1);
    await world.create(APPLICATION, "Job", { project: 1, hours: 1 });
    const jobs = await everyRecord(world, "Job");
    expect(jobs.map(({ id }) => id)).toEqual(Array.from({ length: 123 }, (_, at) => at + 1));
    expect(jobs.slice(6, 9).map(({ hours }) => hours)).toEqual([7, 0, 8]);
  });

  test("writes a kept total once, however many rows move it", async () => {
    const source = specification({
      entities: {
        Project: [
          "name | text",
          "budget | integer",
          "jobs | Job via project",
          "cost | integer = sum(j.hours * j.project.budget for j in jobs)",
        ],
        Job: ["project | Project", "hours | integer"],
      },
    });
    const { world, statements } = watched(await withProjects(engine, source));
    const updates = () => statements.splice(0).filter(([text]) => text.startsWith('UPDATE "Project"')).length;
    const file = (rows: number): string => `project,hours\n${lines(rows, () => "P1,1")}`;
    await load(world, "Job", file(1));
    const forOneRow = updates();
    await load(world, "Job", file(600));
    expect(updates()).toBe(forOneRow);
    await importAsCaller(world.app, APPLICATION, await intakeOf(world.model, "Job", file(30)));
    expect(updates()).toBe(forOneRow);
    expect((await everyRecord(world, "Project")).find(({ name }) => name === "P1")?.cost).toBe(631 * ROWS);
  });

  test("shows a default the kept total as the rows before it leave it", async () => {
    const cost = "cost | integer = sum(j.hours * j.project.budget for j in jobs)";
    const Project = ["name | text", "budget | integer", "jobs | Job via project", cost];
    const defaults = ["before | integer | project.cost", "all_before | integer | sum(p.cost for p in Project)"];
    const Job = ["project | Project", "hours | integer", ...defaults];
    const world = await withProjects(engine, specification({ entities: { Project, Job } }));
    const file = (rows: number): string => `project,hours\n${lines(rows, (row) => `P${2 - (row % 2)},1`)}`;
    await load(world, "Job", file(260));
    await importAsCaller(world.app, APPLICATION, await intakeOf(world.model, "Job", file(10)));
    const jobs = (await everyRecord(world, "Job")).sort((one, other) => Number(one.id) - Number(other.id));
    expect(jobs.map((job) => [job.before, job.all_before])).toEqual(
      Array.from({ length: 270 }, (_, earlier) => [Math.floor(earlier / 2) * ROWS, earlier * ROWS]),
    );
  });

  test("gives no row an answer that an earlier row has outdated", async () => {
    const world = await withProjects(engine);
    const file = `project\n${lines(300, (row) => `${1 + (row % 2)}`)}`;
    await load(world, "Turn", file);
    await importAsCaller(world.app, APPLICATION, await intakeOf(world.model, "Turn", file));
    const places = (await everyRecord(world, "Turn")).map(({ place }) => place).sort((a, b) => Number(a) - Number(b));
    expect(places).toEqual(Array.from({ length: 600 }, (_, at) => 1 + (at >> 1)));

    // The refused row is undone, and leaves room for the one after it.
    const entries = await intakeOf(world.model, "Entry", `code,hours\nP1,1\nP1,${ROWS}\nP1,\nP1,5\n`);
    const faults = await placesOf(importAsCaller(world.app, APPLICATION, entries));
    expect(faults.map((place) => place.split(" ")[0])).toEqual(["3"]);
  });
});

test("an import on SQLite finds records through an index of its own, which it does not leave behind", async () => {
  const plain = await withProjects("sqlite");
  await load(plain, "Project", `name\n${lines(ROWS, (row) => `Extra ${row}`)}`);
  const before = await structureOf(plain.app.database);
  const { world, statements } = watched(plain);
  await load(world, "Job", `project,hours\n${lines(ROWS, (row) => `extra ${row},${row}`)}`);
  expect(statements.filter(([text]) => text.startsWith('CREATE INDEX "_import')).length).toBe(1);
  expect(await structureOf(plain.app.database)).toEqual(before);
  const jobs = await everyRecord(plain, "Job");
  expect(jobs.filter(({ project, hours }) => project === Number(hours) + 3).length).toBe(ROWS);
});

test("an import into an empty table on SQLite builds its indexes late, but before anything reads it", async () => {
  const Job = ["code | text | | unique", "hours | integer", "place | integer | count(j in Job where j.hours = hours)"];
  const plain = await startApplication(specification({ entities: { Job } }), "sqlite");
  const before = await structureOf(plain.app.database);
  const { world, statements } = watched(plain);
  const rowsBeforeIndexes = (): boolean => {
    const texts = statements.splice(0).map(([text]) => text);
    const built = texts.findIndex((text) => text.startsWith("CREATE INDEX"));
    expect(built).toBeGreaterThan(0);
    return texts.slice(0, built).some((text) => text.includes('INTO "Job"'));
  };
  const rows = lines(600, (row) => `J${row},1,0`);
  expect(await placesOf(load(world, "Job", `code,hours,place\n${rows}J1,1,0\n`))).toContain("602 code J1 NOT_UNIQUE");
  expect(rowsBeforeIndexes()).toBe(true);
  await load(world, "Job", "code,hours\nJ1,1\nJ2,1\n", { dryRun: true });
  expect(rowsBeforeIndexes()).toBe(false);
  const numbered = `id,code,place\n${lines(600, (row) => `${row},J${row},0`)}`;
  expect(await placesOf(load(world, "Job", `${numbered}1,again,0\n`))).toEqual(["602 id 1 NOT_UNIQUE"]);
  expect(await structureOf(plain.app.database)).toEqual(before);
  await load(world, "Job", numbered);
  expect(await structureOf(plain.app.database)).toEqual(before);
});
