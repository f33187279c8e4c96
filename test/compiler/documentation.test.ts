import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { TYPE_NAMES } from "../../src/compiler/entities/types.ts";
import { renderDiagnostic } from "../../src/compiler/render.ts";
import { functionSignatures } from "../../src/expr/check/functions.ts";
import { AGGREGATES } from "../../src/expr/check/queries.ts";
import { ninefold, specificationFile } from "../support/command-line.ts";
import { compileBesideExamples, examples } from "./specification.ts";

const root = join(import.meta.dirname, "../..");

function textOf(folder: string, wanted: RegExp): string {
  const files = readdirSync(join(root, folder), { recursive: true, encoding: "utf8" });
  return files
    .filter((file) => wanted.test(file))
    .map((file) => readFileSync(join(root, folder, file), "utf8"))
    .join("\n");
}

/** A code is the `code` of a problem, or what follows the span in the type checker's `fail`. */
function codesIn(folder: string): string[] {
  const places = textOf(folder, /\.ts$/).match(/\bcode: (?!string)[^,]*,|\.fail\(\s*[^"{]*?,\s*"[a-z-]+"/g) ?? [];
  return places.flatMap((place) => [...place.matchAll(/"([a-z-]+)"/g)].map(([, code = ""]) => code));
}

const raised = [...new Set(["src/compiler", "src/expr", "src/analysis"].flatMap(codesIn))].sort();

test("docs/diagnostics.md has a line for each code, and for no other", () => {
  const documented = readFileSync(join(root, "docs/diagnostics.md"), "utf8").match(/(?<=^\| `)[a-z-]+(?=`)/gm) ?? [];
  expect(documented.toSorted()).toEqual(raised);
});

test("each code is in a snapshot", () => {
  const rendered = ["test/compiler", "test/analysis"].map((folder) => textOf(folder, /\.snap$/)).join("\n");
  const expressions = textOf("test/expr/messages", /\.txt$/);
  const isShown = (code: string): boolean => rendered.includes(`[${code}]`) || expressions.includes(`\n${code}: `);
  expect(raised.filter((code) => !isShown(code))).toEqual([]);
});

test.each([
  { page: "docs/language.md", what: "field type", names: TYPE_NAMES },
  {
    page: "docs/expressions.md",
    what: "function",
    names: [...AGGREGATES, ...functionSignatures().map(([name]) => name)],
  },
])("$page names every $what", ({ page, names }) => {
  const text = readFileSync(join(root, page), "utf8");
  expect(names.filter((name) => !new RegExp(`\`${name}[\`( ]`).test(text))).toEqual([]);
});

const filesIn = (folder: string): string[] => readdirSync(join(root, folder)).map((file) => `${folder}/${file}`);

const pages = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", ...["docs", "docs/contributing"].flatMap(filesIn)]
  .filter((path) => path.endsWith(".md"))
  .map((path) => ({ path, text: readFileSync(join(root, path), "utf8") }));

const fencesIn = (text: string, language: string): string[] =>
  [...text.matchAll(new RegExp(`^(\`{3,})(?:${language})\n(.*?)^\\1$`, "gms"))].map(([, , body = ""]) => body);

const errorsIn = (source: string): string[] =>
  compileBesideExamples(source)
    .diagnostics.filter(({ severity }) => severity === "error")
    .map((error) => renderDiagnostic(error, source, "app.md"));

/** The examples that have a table with this first column, each with this table in its place. */
function examplesWith(table: string): string[] {
  const kindOf = (text: string): string | undefined => /\w+/.exec(text)?.[0];
  return examples.flatMap(({ source }) =>
    (source.match(/^(\|.*\n)+/gm) ?? [])
      .filter((own) => kindOf(own) === kindOf(table))
      .map((own) => source.replace(own, () => table)),
  );
}

const LANGUAGE = "docs/language.md";

test("the examples of the language make one specification, which is proven and passes its steps", async () => {
  const file = await specificationFile(fencesIn(readFileSync(join(root, LANGUAGE), "utf8"), "markdown").join("\n"));
  const [checked, tested] = await Promise.all([ninefold(["check", file, "--strict"]), ninefold(["test", file])]);
  expect(checked).toMatchObject({ status: 0, stdout: expect.stringContaining("is proven") });
  expect(tested.stdout).toContain("1 passed, 0 failed");
});

const recipes = fencesIn(readFileSync(join(root, "docs/recipes.md"), "utf8"), "markdown");

test("each line in the index of recipes has a specification", () => {
  expect(readFileSync(join(root, "docs/recipes.md"), "utf8").match(/^\| \[/gm)).toHaveLength(recipes.length);
});

test.each(recipes.map((source) => ({ name: /\w.*/.exec(source)?.[0], source })))(
  "the recipe $name has no warning, and passes its example",
  async ({ source }) => {
    const file = await specificationFile(source);
    const [checked, tested] = await Promise.all([ninefold(["check", file, "--strict"]), ninefold(["test", file])]);
    expect(checked).toMatchObject({ status: 0 });
    expect(tested.stdout).toContain("1 passed, 0 failed");
  },
);

const FUNCTIONS = "docs/functions.md";

test("the examples of own functions run with their module", async () => {
  const page = readFileSync(join(root, FUNCTIONS), "utf8");
  expect(fencesIn(page, "markdown")).toHaveLength(2);
  for (const source of fencesIn(page, "markdown")) {
    const file = await specificationFile(source);
    writeFileSync(join(dirname(file), "banking.ts"), fencesIn(page, "ts").join("\n"));
    expect(await ninefold(["test", file])).toMatchObject({ status: 0, stdout: expect.stringContaining("1 passed") });
  }
});

const COMPONENTS = "docs/components.md";

test("the examples of own components are bundled", async () => {
  const page = readFileSync(join(root, COMPONENTS), "utf8");
  const file = await specificationFile(fencesIn(page, "markdown").join("\n"));
  mkdirSync(join(dirname(file), "screens"));
  for (const block of fencesIn(page, "tsx")) {
    const [, path] = /^\/\/ (.*)/.exec(block) ?? [];
    if (path) writeFileSync(join(dirname(file), path), block);
  }
  expect(await ninefold(["check", file])).toMatchObject({ status: 0 });
});

// A block that starts with `# ` begins a specification, one with a lower heading continues it, and a bare table is an example's.
test.each(
  pages.filter(
    ({ path, text }) => ![LANGUAGE, FUNCTIONS, COMPONENTS].includes(path) && fencesIn(text, "markdown|md").length > 0,
  ),
)("the specifications in $path compile", ({ text }) => {
  let source = "";
  for (const block of fencesIn(text, "markdown|md")) {
    if (block.startsWith("|")) expect(examplesWith(block).map(errorsIn), block).toContainEqual([]);
    else {
      source = block.startsWith("# ") ? block : `${source}\n${block}`;
      expect(errorsIn(source)).toEqual([]);
    }
  }
});

test("no table hides from those tests in a fence of another language", () => {
  const hiding = ({ text }: { text: string }): boolean =>
    [...text.matchAll(/^(`{3,})(\w*).*?\n(.*?)^\1$/gms)].some(
      ([, , language = "", body = ""]) => !["markdown", "md"].includes(language) && /^\| ?---/m.test(body),
    );
  expect(pages.filter(hiding).map(({ path }) => path)).toEqual([]);
});

test("the specification in the README's picture compiles", () => {
  expect(errorsIn(readFileSync(join(root, "docs/images/time-off.md"), "utf8"))).toEqual([]);
});

test("the tutorial's commands say what it says they do", async () => {
  const tutorial = readFileSync(join(root, "docs/tutorial.md"), "utf8");
  const blocks = fencesIn(tutorial, "markdown");
  const whole = await specificationFile(blocks.join("\n"));
  const holed = await specificationFile(blocks.slice(0, 2).join("\n").replace(" where borrower != me", ""));
  const [checked, tested, broken] = await Promise.all([
    ninefold(["check", whole, "--strict"]),
    ninefold(["test", whole]),
    ninefold(["check", holed]),
  ]);
  expect(checked).toMatchObject({ status: 0, stdout: expect.stringContaining("is proven") });
  expect(tested.stdout).toContain("2 passed, 0 failed");
  expect(broken.stdout.replace(holed, "loans.md")).toContain(fencesIn(tutorial, "text")[0]);
});

test("the README links to every page, and every link leads somewhere", () => {
  const anchorOf = (heading: string): string =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, "")
      .replaceAll(" ", "-");
  const leadsSomewhere = (from: string, link: string): boolean => {
    const [path = "", anchor] = link.split("#");
    const file = path === "" ? join(root, from) : join(root, dirname(from), path);
    if (anchor === undefined || !existsSync(file)) return existsSync(file);
    return (readFileSync(file, "utf8").match(/^#+ .*/gm) ?? []).map(anchorOf).includes(anchor);
  };
  const linksIn = (text: string): string[] =>
    text.replace(/`[^`\n]*`/g, "").match(/(?<=\]\()(?!https?:)[^)\s]+(?=\))/g) ?? [];
  for (const { path, text } of pages)
    expect(
      linksIn(text).filter((link) => !leadsSomewhere(path, link)),
      path,
    ).toEqual([]);
  const [readme, ...others] = pages;
  expect(others.map(({ path }) => path).filter((path) => !linksIn(readme?.text ?? "").includes(path))).toEqual([]);
});
