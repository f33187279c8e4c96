import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Command } from "commander";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { type Draft, draftFrom } from "../../src/cli/commands/init-draft.ts";
import { addFileOptions, repeated } from "../../src/cli/shared/file-options.ts";
import { startApplication } from "../support/application.ts";
import { ninefold } from "../support/command-line.ts";
import { engines, freshDirectory } from "../support/databases.ts";
import { everyRecord, type File, lines, load, textCell, workbook } from "./support.ts";

async function saved(file: File): Promise<string> {
  const path = join(await freshDirectory(), "items.csv");
  await writeFile(path, file);
  return path;
}

const draftOf = async (file: File): Promise<Draft> => draftFrom([await saved(file)], "app.md", {});

/** The options of a printed command. */
function optionsIn(command = "") {
  const words = (command.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"|"$/g, ""));
  const parser = addFileOptions(new Command()).option("--map <pair>", "", repeated);
  const { map = [], ...options } = parser.parse(words.slice(5), { from: "user" }).opts();
  return { ...options, mapping: new Map<string, string>(map.map((pair: string) => pair.split(/=(?=[^=]*$)/))) };
}

test.each([
  ["zip", ["10115", "80331"], "text | "],
  ["value", ["0171", "1200"], "text | "],
  ["mean temp", ["12", "14"], "integer | "],
  ["Year", ["1887", "2026"], "integer | plain"],
  ["built", ["1987", "2026"], "integer | plain"],
  ["Order no", ["10248", "10249"], "integer | plain"],
  ["account", ["2131011730001", "7801295810001"], "text | "],
  ["share", ["12.5%", "7%"], "decimal(1) | percent"],
  ["Share (%)", ["12", "7"], "integer | percent"],
  ["Price", ["12", "30"], "money | "],
  ["Cost center", ["12", "30"], "integer | plain"],
  ["feet", ["1.25", "3.50"], "decimal(2) | "],
  ["count", ['"1,234"', "12"], "integer | "],
  ["count", ["NA", "12"], "integer | "],
  ["count", ["NA", "", "12"], "text | "],
  ["done", ["T", "F"], "boolean | "],
  ["is_new", ["1", "0"], "boolean | "],
  ["children", ["1", "0"], "integer | "],
  ["land", ["NO", "NO"], "text | "],
  ["status", ["Open", "open", "Done", "Open", "open", "Done", "Open", "open", "Done"], "text | "],
  ["day", ["2026-03-04", "5 Mar 2026", "13/03/2026"], "date | "],
  ["day", ["13/01/2026", "01/13/2026"], "text | "],
  ["day", ["2026-03-04", "2026-03-04 09:30"], "datetime | "],
  ["date", ["19580329", "19580405"], "date | "],
  ["at", ["2026-03-04 09:30:00.000001", "2026-03-04 09:30:00.000002"], "text | "],
  ["release", ["1.2.10", "1.3.11"], "text | "],
])("%s with %j is drafted as %s", async (header, cells, type) => {
  const { text } = await draftOf(`name,${header}\n${lines(cells.length, (row) => `n${row},${cells[row - 1]}`)}`);
  expect(text.trim().split("\n").at(-1)).toContain(` | ${type}`);
});

const STAFF = ["Staff list", "draft,only,,check,later", "see below", "Name,Team,Age,City,Floor", "A,red,31,Ulm,1"]
  .concat("B,blue,45,Graz,2", "C,red,28,Bern,3", "", "* Ages as of March.", "Source: the office")
  .map((row) => row.split(",").map(textCell));

describe.each(engines)("the command that init prints works on %s", (engine) => {
  test.each<[string, File | Promise<File>, object[], string?]>([
    ["an unnamed column", ",name\n0,A\n1,B\n", [{ column_1: 0, name: "A" }, { column_1: 1 }]],
    ["repeated headers", "Name,Amount,Amount\nA,11,21\n", [{ amount: 11, amount_2: 21 }]],
    [
      "headers of signs",
      'a=b,"say ""hi""!",%,"two\nlines",A B\nv,w,p,q,z\n',
      [{ a_b: "v", say_hi: "w", column_3: "p", a_b_2: "z" }],
    ],
    ["no header", "2026-03-04,Paper,12.50\n2026-03-05,Ink,30.00\n", [{ column_2: "Paper" }, {}], "no header"],
    ["notes around a sheet", workbook({ Items: STAFF }), [{ team: "red" }, {}, { age: 28 }], "* Ages as of March"],
    ["totals and a remark", "Name,Sum\nA,1\nB,2\nTotal,3\n\nAsk Eve\n", [{}, { name: "B" }], "--last-row"],
    ["open dates", "Name;Day;Sum\nA;01/02/26;1.234\n", [{ day: "2026-02-01", sum: 1234 }], "--date-order"],
    ["gaps", "Name,Age,Town\nA,NA,Ulm\nB,5\n", [{ age: null }, { age: 5, town: null }], "“NA”"],
    ["ids that repeat", "id,Name\n1,A\n1,B\n", [{ item_id: 1 }, { item_id: 1 }]],
    [
      "a column of currencies",
      "Name,Price,Currency\nA,1.50,EUR\nB,2.50,CHF\n",
      [{ price: "1.50" }, { currency: "CHF" }],
    ],
  ])("%s", async (_, content, records, said = "") => {
    const file = await content;
    const { text, commands, notes } = await draftOf(file);
    const application = await startApplication(text, engine);
    await load(application, "Item", file, optionsIn(commands[0]));
    expect(await everyRecord(application, "Item")).toMatchObject(records);
    expect(notes.join(" ")).toContain(said);
  });
});

test("init names what keeps a file from being imported, and prints no command that would fail", async () => {
  await expect(draftOf("Name,Price\nA,1\nB,12,50\nC,2\n")).rejects.toThrow("row 3, value “50”: Column C has a value");
  const linked = workbook({
    Teams: [[textCell("Name")], [textCell("red")]],
    Players: [["Name", "Team"].map(textCell), ["A", "red"].map(textCell), [textCell("B"), '<c t="e"><v>#REF!</v></c>']],
  });
  await expect(draftOf(await linked)).rejects.toThrow("only an error");
});

test("init and import show the encoding with the first rows, and take another", async () => {
  const file = await saved(iconv.encode("name\nAda\nBob\nCy\nDi\nMałgorzata\n", "windows-1250"));
  const spec = file.replace(".csv", ".md");
  const { stdout } = await ninefold(["init", spec, "--from", file, "--encoding", "windows-1250"]);
  const shown = /read as windows-1250.*\n +header {2}name\n +2 {2}Ada\n.*\n.*\n +6 {2}Małgorzata\n/;
  expect(stdout).toMatch(shown);
  const imported = await ninefold(/ninefold (import .*)/.exec(stdout)?.[1]?.split(" ") ?? []);
  expect(imported).toMatchObject({ status: 0, stderr: expect.stringMatching(shown) });
});
