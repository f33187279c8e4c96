import { describe, expect, test } from "vitest";
import { APPLICATION, type Caller } from "../../src/engine/context/caller.ts";
import { importAsCaller } from "../../src/features/import/as-caller.ts";
import { sourceOf } from "../../src/features/import/formats/source.ts";
import { COMMAND_LINE_LIMITS } from "../../src/features/import/input/options.ts";
import { type ImportSummary, openRowReader } from "../../src/features/import/row-reader.ts";
import { formatMessage } from "../../src/messages/format.ts";
import { findingsOf, migrateTo } from "../migration/support.ts";
import { startApplication, type TestApplication } from "../support/application.ts";
import { engines } from "../support/databases.ts";
import { lines, load } from "../transfer/support.ts";
import { CLAIMS, claimsPromising } from "./support.ts";

const notesOf = ({ notes }: ImportSummary): string[] => notes.map((note) => formatMessage(note));

const onLine76 = (records: string, ids: string): string =>
  `Claim: ${records} the promise on line 76 of the specification (id ${ids}).`;

async function upload({ app, model, entity }: TestApplication, caller: Caller, file: string, dryRun = false) {
  const [source, limits] = [sourceOf(Buffer.from(file)), COMMAND_LINE_LIMITS];
  const reader = await openRowReader({ model, entity: entity("Line"), caller, source, options: { dryRun }, limits });
  return notesOf(await importAsCaller(app, caller, reader));
}

describe.each(engines)("records that break a `be` row, on %s", (engine) => {
  test("an operator's import stores and lists them, also where it reaches them through a part", async () => {
    const world = await startApplication(CLAIMS, engine);
    await world.person("eve");
    const claims = `title,owner,state,approved\nA,1,Paid,0\nB,1,Draft,5\n${lines(11, () => "C,1,Paid,5")}`;
    const listed = [onLine76("11 records break", "3, 4, 5, 6, 7, 8, 9, 10, 11, 12, …")];
    expect(notesOf(await load(world, "Claim", claims, { dryRun: true }))).toEqual(listed);
    expect(notesOf(await load(world, "Claim", claims))).toEqual(listed);

    const parts = `claim,amount\n1,9\n${lines(11, (row) => `${row + 2},5`)}`;
    expect(notesOf(await load(world, "Line", parts))).toEqual([onLine76("1 record breaks", "1")]);
  });

  test("a person hears of them only after the commit, and only if they may read what the row reads", async () => {
    async function notesUnder(where: string): Promise<string[][]> {
      const world = await startApplication(claimsPromising(`| be | Claim | | ${where} |`), engine);
      const eve = await world.person("eve", ["Employee"]);
      for (const title of ["Untouched", "Small", "Large"]) await world.create(eve, "Claim", { title });
      await world.create(APPLICATION, "Line", { claim: 1, amount: 500 });
      const file = "claim,amount\n2,1\n3,500\n";
      return [await upload(world, eve, file, true), await upload(world, eve, file)];
    }
    expect(await notesUnder("total > 100")).toEqual([[], [onLine76("1 record breaks", "3")]]);
    expect(await notesUnder("total > 100 and approved is empty")).toEqual([[], []]);
  });

  test("a migration lists them, and goes on", async () => {
    const world = await startApplication(CLAIMS, engine);
    const eve = await world.person("eve", ["Employee"]);
    for (const amount of [1, 500]) await world.create(eve, "Claim", { title: "Trip", lines: [{ amount }] });
    const result = await migrateTo(world.app.database, claimsPromising("| be | Claim | | total > 100 |"));
    expect(result.plan.obstacles).toEqual([]);
    expect(findingsOf(result)).toEqual([
      "The promise about Claim on line 76 is broken: 1 record (id 2). They stay, since a promise enforces nothing.",
    ]);
  });
});
