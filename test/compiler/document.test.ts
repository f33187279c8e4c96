import { describe, expect, test } from "vitest";
import { compile } from "../../src/compiler/compile.ts";
import { ALL_SECTIONS } from "../../src/compiler/markdown/layouts.ts";
import { labelOf, slugOf } from "../../src/expr/label.ts";
import type { Model } from "../../src/model/model.ts";
import { examples, modelOf, SHOP, table, under } from "./specification.ts";

/** All that a Model means, without where or how it was written. */
const meaningOf = (model: Model): string =>
  JSON.stringify(model, (key, value) => {
    if (["source", "span", "line", "purpose", "description"].includes(key)) return undefined;
    // They are listed for translators in the document's order.
    if (key === "phrases") return model.phrases.map(({ text, sense, place }) => `${text} ${sense} ${place}`).sort();
    if (value instanceof Map || value instanceof Set) return [...value];
    return typeof value === "bigint" ? String(value) : value;
  });

const onRows = (change: (row: string) => string) => (source: string) => source.replace(/^\|.*\|$/gm, change);
const onHeaders = (change: (name: string) => string) => (source: string) =>
  source.replace(/^\|.*\|(?=\n\|---)/gm, (header) => header.replace(/[^| ][^|]*[^| ]/g, change));

/** The headings and tables of a text or a document are its content, so a mark in front keeps them as they are. */
function rewritten(source: string, rewrite: (source: string) => string): string {
  const marked = source.replace(/^```.*?^```$/gms, (block) =>
    block.replace(/^(?=[#|])|(?<=[#|])(?=---| )/gm, "\uE000"),
  );
  return rewrite(marked).replaceAll("\uE000", "");
}

const WAYS_OF_WRITING: Record<string, (source: string) => string> = {
  "a byte-order mark": (source) => `\uFEFF${source}`,
  "Windows line endings": (source) => source.replaceAll("\n", "\r\n"),
  "old Mac line endings": (source) => source.replaceAll("\n", "\r"),
  "no last line ending": (source) => source.trimEnd(),
  "front matter": (source) => `---\nauthor: Ann\n---\n\n${source}`,
  "underlined headings": (source) => source.replace(/^## (\d\. )?(.*)$/gm, "$2\n---").replace(/^# (.*)$/m, "$1\n==="),
  "bold headings": (source) => source.replace(/^(#+) (.*)$/gm, "$1 **$2**"),
  "headings in backticks": (source) => source.replace(/^### (.*)$/gm, "### `$1` ###"),
  "headings in capitals": (source) => source.replace(/^## .*$/gm, (heading) => heading.toUpperCase()),
  "bold columns in small letters": onHeaders((name) => `**${name.toLowerCase()}**`),
  "columns in backticks": onHeaders((name) => `\`${name}\``),
  "trailing spaces": onRows((row) => `${row} \t `),
  "slightly indented tables": onRows((row) => `  ${row}`),
  "no-break spaces": (source) => onRows((row) => row.replaceAll("| ", "|\u00A0"))(source).replaceAll("## ", "##\u00A0"),
  "aligned columns": (source) => source.replaceAll("|---", "| :-: "),
  "dashes in empty cells": onRows((row) => row.replace(/\| (?=\|)/g, "| – ")),
  "no outer pipes": onRows((row) => row.replace(/^\|(?! \|)/, "").replace(/(?<!\| )\|$/, "")),
  "columns in reverse": onRows((row) => row.split("|").reverse().join("|")),
  "comments after rows": onRows((row) => (row.startsWith("|---") ? row : `${row} <!-- checked -->`)),
  "no blank lines around headings": (source) => source.replace(/\n\n(#.*)\n\n/g, "\n$1\n"),
};

describe.each(examples)("$file", ({ source }) => {
  const meaning = meaningOf(modelOf(source));

  test.each(Object.entries(WAYS_OF_WRITING))("means the same with %s", (_, rewrite) => {
    const other = rewritten(source, rewrite);
    expect(other).not.toBe(source);
    expect(meaningOf(modelOf(other))).toBe(meaning);
  });

  test("means the same with its sections in reverse", () => {
    const [title = "", ...sections] = source.split(/^(?=## (?:\d\. |Examples))/m);
    expect(meaningOf(modelOf(title, ...sections.reverse()))).toBe(meaning);
  });
});

describe("open sections", () => {
  const all = [1, 2, 3, 4, 5, 6, 7, 8, 9];

  test.each([
    ["are missing", ""],
    ["are empty", ALL_SECTIONS.map(({ shortName }) => `## ${shortName}\n\n<!-- later -->\n`).join("\n")],
    ["say so", ALL_SECTIONS.map(({ title }) => `## ${title}\n\n*Not shown.*\n`).join("\n")],
  ])("are those that %s", (_, source) => {
    const model = modelOf(source);
    expect(model.open).toEqual(all);
    expect([...model.entities.keys()]).toEqual(["User"]);
    expect(model.purpose).toBe("");
  });

  test("do not include one whose table has no rows yet", () => {
    expect(modelOf(under("## Permissions", table("Role | Includes"))).open).not.toContain(6);
  });

  test("are listed in spite of errors", () => {
    expect(compile(under("## Rules", table("Entity | Rule", "Nothing | true"))).open).toEqual([1, 2, 3, 4, 6, 7, 8, 9]);
  });
});

test("the first heading names the application, and section 1 introduces it", () => {
  const model = modelOf("# Specification: Café\n", under("## Purpose", "Sells *coffee*.\n\n- hot\n- cold"));
  expect(model).toMatchObject({ name: "Café", purpose: "Sells *coffee*.\n\n- hot\n- cold" });
});

test("tables in section 1, quotes, comments, fences and under other headings are prose", () => {
  const rule = table("Entity | Rule", "Nothing | false");
  const glossary = table("Term | Meaning", "Order | A sale");
  const model = modelOf(
    under("## Purpose", glossary),
    SHOP,
    under(
      "## Rules",
      rule.replace(/^(?=.)/gm, "> "),
      `<!--\n\n${rule}\n-->\n`,
      `~~~\n${rule}~~~\n`,
      table("Entity | Rule"),
    ),
    under("## Glossary", glossary, table("Role | Notes", "Clerk | Sells")),
  );
  expect(model.entities.get("Order")?.rules).toEqual([]);
});

test("prose under an entity is its description, even with a pipe in it", () => {
  const model = modelOf(
    under("## Entities", under("### Rules", "One.\n", table("Field | Type"), "Tea | coffee, `|a|`.")),
  );
  expect(model.entities.get("Rules")?.description).toBe("One.\n\nTea | coffee, `|a|`.");
});

test("a cell's source text is what counts", () => {
  const { constants } = modelOf(
    under("## Constants", table("Name | Value", "`A` | 2 * `3` * 4", 'B | "a\\|`b`; *c*"')),
  );
  expect(constants.get("A")?.value).toMatchObject({ value: 24n });
  expect(constants.get("B")?.value).toMatchObject({ value: "a|`b`; *c*" });
});

test("names may be in any script and in either normal form", () => {
  const { entities } = modelOf(
    under(
      "## Entities",
      under("### Café".normalize("NFD"), table("Field | Type", "größe | integer".normalize("NFD"))),
      under("### 注文", table("Field | Type", "店 | Café", "数量 | = 店.größe", "constructor | text")),
      under("### შეკვეთა", table("Field | Type", "სახელი | text")),
    ),
  );
  expect([...entities.values()].map((entity) => entity.slug)).toEqual(["café", "注文", "შეკვეთა", "user"]);
  expect(entities.get("注文")?.fields.get("数量")?.type.kind).toBe("number");
});

test("checking goes on after a mistake, and reports in the document's order", () => {
  const source = [
    under("## Rules", table("Entity | Rule", "Order | titel is empty", "Order | a | b", "Line | price > true")),
    SHOP,
    under("## Constants", table("Name | Value", "A | B")),
  ].join("\n");
  const found = compile(source).diagnostics.map(({ code, line, column }) => `${line}:${column} ${code}`);
  expect(found.slice(0, 2)).toEqual(["5:11 unknown-name", "6:1 wrong-cell-count"]);
  expect(found).toHaveLength(4);
});

test.each([
  ["AwaitingFinance", "Awaiting finance", "awaiting-finance"],
  ["spent_on", "Spent on", "spent-on"],
  ["VATRate", "VAT rate", "vat-rate"],
  ["Level2Support", "Level2 support", "level2-support"],
  ["ÜberStunden", "Über stunden", "über-stunden"],
  ["Office Supplies", "Office Supplies", "office-supplies"],
])("%s is shown as %s", (name, label, slug) => {
  expect([labelOf(name), slugOf(name)]).toEqual([label, slug]);
});
