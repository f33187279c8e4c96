import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatted } from "../../src/authoring/format.ts";
import { gridOf, tableText } from "../../src/authoring/grid.ts";
import { compile } from "../../src/compiler/compile.ts";
import { blocksOf } from "../../src/compiler/markdown/blocks.ts";
import { isTable } from "../../src/compiler/markdown/section.ts";
import { programOf } from "../../src/model/canonical.ts";
import { Source } from "../../src/model/source.ts";

const lines = (...texts: string[]): string => `${texts.join("\n")}\n`;

describe("a table", () => {
  test.each<[string, string[], string[]]>([
    [
      "gets its outer pipes, and keeps its colons",
      ["a|b|c", ":-|:-:|-:", "first|second|third"],
      ["| a     |   b    |     c |", "| :---- | :----: | ----: |", "| first | second | third |"],
    ],
    [
      "is as wide as it looks",
      ["|a|b|", "|-|-|", "|日本語|x|", "|e\u0301👩‍👩‍👧|y|"],
      ["| a      | b   |", "| ------ | --- |", "| 日本語 | x   |", "| e\u0301👩‍👩‍👧    | y   |"],
    ],
    [
      "keeps escaped pipes, the spaces in a cell, and a comment after a row",
      ["|a|b|", "|-|-|", '|`x\\|y`|"p  q"|<!-- why -->'],
      ["| a      | b      |", "| ------ | ------ |", '| `x\\|y` | "p  q" | <!-- why -->'],
    ],
    [
      "leaves a row with too few or too many cells as it is",
      ["|a|b|", "|-|-|", "|`x|y`|z|", "|only one|", "text"],
      ["| a   | b   |", "| --- | --- |", "|`x|y`|z|", "|only one|", "text"],
    ],
    [
      "lets a long cell stick out",
      ["|a|b|c|", "|-|-|-|", `|${"x".repeat(500)}|y|z|`, "|p|q|r|"],
      ["| a   | b   | c   |", "| --- | --- | --- |", `| ${"x".repeat(500)} | y | z |`, "| p   | q   | r   |"],
    ],
  ])("%s", (_, before, after) => expect(formatted(lines(...before))).toBe(lines(...after)));

  test("of many wide columns stays within bounds", () => {
    const row = (wide: number): string =>
      `|${[0, 1, 2, 3, 4, 5].map((at) => "x".repeat(at === wide ? 24 + 3 * at : 1)).join("|")}|`;
    const text = lines(row(-1), "|-|-|-|-|-|-|", ...[0, 1, 2, 3, 4, 5].map(row), `||||||${"y".repeat(150)}|`);
    const widths = formatted(text)
      .trim()
      .split("\n")
      .map((line) => line.length);
    expect([widths[0], widths.at(-1)]).toEqual([139, 200]);
  });

  const TABLE = ["|a|b|", "|-|-|"];
  test.each([
    ["in a fence", lines("```", ...TABLE, "```")],
    ["in a quote", lines(...TABLE.map((line) => `> ${line}`))],
    ["in a list", lines("- item", "", ...TABLE.map((line) => `  ${line}`))],
    ["in a comment", lines("<!--", ...TABLE, "-->")],
    ["in section 1", lines("## Purpose", "", ...TABLE)],
    ["whose dashes do not fit", lines("|a|b|", "|-|")],
    ["that padding would make too large", lines("|a|b|", "|-|-|", `|${"x".repeat(40)}||`) + "|||\n".repeat(50_000)],
  ])("%s stays", (_, text) => expect(formatted(text) === text).toBe(true));

  test("that is edited as a grid comes out the same way", () => {
    const source = new Source(lines("|a|b|", "|-|-:|", "|日本|x| <!-- why -->"));
    const [table] = blocksOf(source).filter(isTable);
    expect(table && `${tableText(gridOf(source, table))}\n`).toBe(formatted(source.text));
  });
});

const DEPOT = readFileSync("test/lsp/depot.md", "utf8");

/** Each line that is not part of a table, and each cell of those that are, with all line endings. */
function contentOf(text: string): unknown {
  const source = new Source(text);
  const tables = blocksOf(source)
    .filter(isTable)
    .filter(({ flaw }) => !flaw);
  const outside = [0, ...tables.map(({ span }) => span.end)].map((start, index) =>
    text.slice(start, tables[index]?.span.start).trim(),
  );
  const cells = tables.map(({ rows }) => rows.map((row) => row.cells.map((cell) => source.slice(cell))));
  return { outside, cells, endings: text.match(/^\uFEFF|\r\n?|\n/g), comments: text.match(/<!--[^|\r\n]*?-->/g) };
}

const linesOutsideTables = (text: string): string[] => text.split(/\r\n?|\n/).filter((line) => !line.includes("|"));

const ending = fc.constantFrom("\n", "\r\n", "\r");
const mark = fc.constantFrom("", "\uFEFF");

test("however a specification is laid out, formatting keeps its fingerprint and prose, and is idempotent", () => {
  const padding = fc.constantFrom("", " ", "   ", "\t", "\u00A0", " <!-- note --> ");
  const fingerprintOf = (text: string): string => {
    const compilation = compile(text);
    return compilation.ok ? programOf(compilation.model) : expect.fail(JSON.stringify(compilation.diagnostics));
  };
  const fingerprint = fingerprintOf(DEPOT);
  fc.assert(
    fc.property(fc.array(padding, { minLength: 7, maxLength: 23 }), ending, mark, (pads, end, start) => {
      let next = 0;
      const repadded = DEPOT.replace(/^\| .*/gm, (row) => row.replace(/ \|/g, () => `${pads[next++ % pads.length]}|`));
      const text = start + repadded.replaceAll("\n", end);
      const once = formatted(text);
      expect(once).not.toBe(text);
      expect(fingerprintOf(once)).toBe(fingerprint);
      expect(linesOutsideTables(once)).toEqual(linesOutsideTables(text));
      expect(contentOf(once)).toEqual(contentOf(text));
      expect(formatted(once)).toBe(once);
    }),
    { seed: 20, numRuns: 40 },
  );
});

test("in any text at all, formatting keeps every cell and all around the tables, and is idempotent", () => {
  const piece = fc.constantFrom(
    ..."a|漢|😀|\u0301| |\t|`|\\|-|:|>|#|<!-- c -->|\u3000".split("|"),
    "\\|",
    "|",
    "x".repeat(45),
  );
  const cell = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""));
  const row = fc.tuple(
    fc.constantFrom("|", "|", "", " |", "    |"),
    cell,
    cell,
    fc.constantFrom("|", "|", "", "| <!-- t -->"),
  );
  const line = fc.oneof(
    { weight: 5, arbitrary: row.map(([open, one, other, close]) => `${open}${one}|${other}${close}`) },
    { weight: 4, arbitrary: fc.constantFrom("|-|-|", "|-|-|", ":-|-:", "|---|") },
    { weight: 2, arbitrary: fc.constantFrom("", "", "Prose.  ", "```", "- item", "## Entities", "## Purpose") },
  );
  let changed = 0;
  fc.assert(
    fc.property(fc.array(line, { minLength: 6, maxLength: 14 }), ending, mark, (all, end, start) => {
      const text = start + all.join(end);
      const once = formatted(text);
      changed += Number(once !== text);
      expect(linesOutsideTables(once)).toEqual(linesOutsideTables(text));
      expect(contentOf(once)).toEqual(contentOf(text));
      expect(formatted(once)).toBe(once);
    }),
    { seed: 20, numRuns: 2000 },
  );
  expect(changed).toBeGreaterThan(500);
});
