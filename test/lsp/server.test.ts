import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { STUDIO } from "../support/studio.ts";
import { CURSOR, Editor } from "./editor.ts";

const LIBRARY = `${readFileSync("test/analysis/warnings/library.md", "utf8")}
## Examples

### People

| Person | Roles |
|---|---|
| rita | Reader |

### Lending

| As | Do | With | Expect |
|---|---|---|---|
| | create Book as atlas | title = "Atlas" | price = 1 |
| rita | read atlas | | title = "Atlas" |
`;

function changed(old: string, replacement: string): string {
  expect(LIBRARY).toContain(old);
  return LIBRARY.replace(old, replacement);
}

const pointingAt = (marked: string): string => changed(marked.replace(CURSOR, ""), marked);

const editor = new Editor();
beforeAll(() => editor.start());
afterAll(async () => expect(await editor.stop()).toBe(0));

describe("diagnostics", () => {
  const history = (uri: string) =>
    editor.published
      .filter((one) => one.uri === uri)
      .map(({ version, diagnostics }) => [version, ...diagnostics.map(({ code }) => code)]);

  test("an error is marked in UTF-16 units, with its hint, and goes when it is mended", async () => {
    const uri = "file:///error.md";
    await editor.write(uri, changed("| days > 0 and", '| "😀" = "x" or dyas > 0 and'));
    await expect.poll(() => history(uri)).toEqual([[1, "unknown-name"]]);
    expect(editor.published.find((one) => one.uri === uri)?.diagnostics).toMatchObject([
      {
        severity: 1,
        message: expect.stringContaining("Did you mean `days`?"),
        range: { start: { character: 23 }, end: { character: 27 } },
      },
    ]);
    await editor.write(uri, LIBRARY);
    await expect.poll(() => history(uri).at(-1)).toEqual([2]);
  });

  test("the solver's findings follow the compiler's, and only for the newest text", async () => {
    const uri = "file:///solver.md";
    void editor.write(uri, changed("Back (final)", "Back"));
    await editor.write(uri, changed("SHORT_LOAN | 14", "SHORT_LOAN | 60"));
    // The first text is compiled only if the second is slow to follow it.
    await expect.poll(() => history(uri).filter((one) => String(one) !== "1")).toEqual([[2], [2, "shadowed-row"]]);
    await editor.close(uri);
    await expect.poll(() => history(uri).at(-1)).toEqual([2]);
  });

  test("other Markdown is left alone", async () => {
    await editor.write("file:///README.md", "# Notes\n\n## Examples\n\n| a | b |\n|---|---|\n| 1 |\n");
    await expect.poll(() => history("file:///README.md")).toEqual([[1]]);
  });
});

describe("in a block of effects", () => {
  /** It stands in another section than the row that applies it. */
  const applying = (...lines: string[]): string =>
    changed("set checked_by = me", "let b = book; apply outer").replace(
      "## Errors",
      ["```effects outer", "apply inner", "```", "```effects inner", ...lines, "```", "", "## Errors"].join("\n"),
    );

  test.each([
    [["set days = 1", "‸"], "find or create"],
    [["if days > 1:", "  set days = ‸"], "borrower"],
    [["for l in b.loans:", "  let other = l.book", "  set days = other.‸"], "shelf"],
    [["find or create Book(", "  ‸"], "title"],
    [["refuse ‸"], "BAD_DAYS"],
    [["apply ‸"], "outer"],
  ])("%j offers %s", async (lines, offered) => {
    expect((await editor.completion(applying(...lines))).map(({ label }) => label)).toContain(offered);
  });

  test("a field has its type, and a block's name leads to it", async () => {
    expect(JSON.stringify(await editor.hover(applying("set days = b.pri‸ce")))).toContain("money");
    const text = applying("set days = 1").replace("apply inner", "apply in‸ner");
    expect((await editor.definition(text))?.range.start.line).toBe(text.split("\n").indexOf("```effects inner"));
  });
});

describe("on a record's page", () => {
  test.each([
    ["| list of entries |", "| list of ‸ |", ["entries", "tags", "Entry"]],
    ["sum(fee) of entries", "sum(fee) of entries by kind and ‸", ["day", "quarter of"]],
    ["filter of entries by kind", "filter of entries by kind, ‸", ["fee"]],
    ["text summary", "text ‸", ["summary", "welcome"]],
    ["`{budget}`", "{‸}", ["budget", "entries"]],
  ])("%s → %s", async (old, typed, offered) => {
    const labels = (await editor.completion(STUDIO.replace(old, typed))).map(({ label }) => label);
    expect(labels).toEqual(expect.arrayContaining(offered));
  });
});

describe("completion, though the cell is unfinished", () => {
  test.each([
    ["days <= SHORT_LOAN", "‸", ["days", "SHORT_LOAN", "me", "exists"], ["title", "Librarian"]],
    ["days <= SHORT_LOAN", "book.‸", ["title", "shelf"], ["days", "me"]],
    ["days <= SHORT_LOAN", "borrower.br‸ = 1", ["branch", "name"], ["title"]],
    ["days <= SHORT_LOAN", "book.shelf in (Open, ‸", ["Rare"], ["North"]],
    ["days <= SHORT_LOAN", "state = ‸", ["Asked", "Back"], ["Rare"]],
    ["days <= SHORT_LOAN", "me is ‸", ["Librarian", "empty"], ["days"]],
    ["days <= SHORT_LOAN", "days > 1 else ‸", ["BAD_DAYS", "FORBIDDEN"], ["days"]],
    ["days <= SHORT_LOAN", "sum(l.‸ for l in book.loans)", ["deposit"], ["title"]],
    ["| confirm | Checked |", "| confirm | Checked, ‸ |", ["Asked", "Out"], ["days"]],
    ["Reader where borrower = me", "Reader; ‸", ["Librarian", "system", "after"], ["days"]],
    ["set checked_by = me", "set checked_by = me; ‸", ["set", "call"], ["days"]],
    ["set checked_by = me", "call ‸", ["remind"], ["grant"]],
    ["set checked_by = me", "do ‸", ["grant", "confirm"], ["create"]],
    ["set checked_by = me", "create Book(price = max(1, 2), ‸", ["title"], ["days"]],
    ["| phone | text |", "| phone | ‸ |", ["money", "Book"], ["required"]],
    ["| phone | text | |", "| phone | text | ‸ |", ["required", "clear on delete"], ["money"]],
    ["| phone | text |", "| phone | ‸ |", ["link"], ["given to creator"]],
    ["| phone | text |", "| phone | link ‸ |", ["for"], ["via"]],
    ["| phone | text | |", "| phone | link | ‸ |", ["given to creator"], ["link"]],
    ["| rita | read atlas", "| holder of ‸ | read atlas", ["atlas"], ["anyone"]],
    ["Loan via book", "Loan via ‸", ["book", "borrower"], ["title"]],
    ["all but cost", "all but ‸", ["cost"], ["days"]],
    ["| Librarian | read | Loan | | |", "| Librarian | read | ‸", ["Book", "Loan"], ["Reader"]],
    ["| list of Book |", "| list of ‸ |", ["Book"], ["title"]],
    ["| list of Book |", "| list of Book by ‸ |", ["title", "month of"], ["days"]],
    ["book, state", "book.‸", ["title"], ["days"]],
    ["Please bring it back", "Bring {‸", ["book", "link"], ["title"]],
    ["| confirm | Checked |", "| confirm | Checked (‸ |", ["final", "red"], ["Asked", "any"]],
    ["| phone | text |", "| phone | one of Home (‸ |", ["grey", "was"], ["final"]],
    ["| SHORT_LOAN | 14", "| ‸ | 14", ["ACCENT", "LOGO", "MAX_PAGE"], ["SHORT_LOAN"]],
    ["list of Book", "form for Book ‸", ["in steps", "repeating"], ["by"]],
    ["list of Book", "form for Book repeating with ‸", ["title"], ["with"]],
    ["| Route | Shows |", "| Route | Shows | ‸ |", ["Sort"], ["Asks"]],
    ["read atlas", "read ‸", ["atlas", "rita"], ["Book"]],
    ['| | title = "Atlas" |', "| | ‸ |", ["title", "NOT_FOUND"], ["days"]],
  ])("%s → %s", async (old, typed, offered, withheld) => {
    const labels = (await editor.completion(changed(old, typed))).map(({ label }) => label);
    expect(labels).toEqual(expect.arrayContaining(offered));
    expect(labels.filter((label) => withheld.includes(label))).toEqual([]);
  });

  test.each([
    ["‸ | ", "yes", "book"],
    ["| ‸", "copy", "title"],
  ])("under Waits and Opens, %s offers %s and not %s", async (cells, offered, withheld) => {
    const columns = "| Action | Who | Then | Waits | Opens |\n|---|---|---|---|---|";
    const table = `### Book\n\n${columns}\n| copy_it | Reader | create Book(title = title) as copy | ${cells} |`;
    const labels = (await editor.completion(changed("## Rules", `${table}\n\n## Rules`))).map(({ label }) => label);
    expect(labels).toContain(offered);
    expect(labels).not.toContain(withheld);
  });

  test.each([
    ["Edits", "‸", "days", "state"],
    ["Buttons", "‸", "confirm", "days"],
    ["Totals", "sum(days), ‸", "avg", "days"],
    ["Totals", "sum(‸", "days", "avg"],
  ])("under %s, %s offers %s and not %s", async (column, typed, offered, withheld) => {
    const table = `| Route | Shows | ${column} |\n|---|---|---|\n| /desk | list of Loan | ${typed} |\n\n| Route |`;
    const labels = (await editor.completion(changed("| Route |", table))).map(({ label }) => label);
    expect(labels).toContain(offered);
    expect(labels).not.toContain(withheld);
  });

  test.each([
    ["{qr(link)}", "{‸", ["qr", "logo", "if", "total"], ["pages"]],
    ["Page {page} of", "Page {‸", ["page", "pages"], []],
    ["| Keep in | pdf |", "| Keep in | ‸ |", ["pdf"], ["total"]],
    ["| Attach | pdf |", "| Attach | ‸ |", ["pdf", "summary"], ["reminder"]],
    ["print ticket on inv", "print ‸", ["ticket"], ["reminder"]],
    ['| text = "INV-0001" |', "| ‸ |", ["text", "number"], []],
  ])("in a document, %s → %s", async (old, typed, offered, withheld) => {
    const source = readFileSync("test/documents/billing.md", "utf8").replace(old, typed);
    const labels = (await editor.completion(source)).map(({ label }) => label);
    expect(labels).toEqual(expect.arrayContaining(offered));
    expect(labels.filter((label) => withheld.includes(label))).toEqual([]);
  });

  test.each([
    ["| Sends as | form |", "| Sends as | ‸ |", ["form", "JSON"]],
    ["| Sends as | form |", "| ‸ | form |", ["Sends as", "Signs in with", "Answers"]],
    ["OAuth at {SHOP_URL}/token as {CLIENT_ID}", "OAuth at {SHOP_URL}/token as {‸}", ["CLIENT_ID"]],
    ["SHOP_KEY as Stripe", "SHOP_KEY as ‸", ["Stripe", "Slack", "HMAC in"]],
    ["tags: list of text", "tags: ‸", ["list of", "text"]],
    ["tags: list of text", "tags: list of ‸", ["integer"]],
    ["= reply.data.0.created", "= reply.data.0.‸", ["id", "created"]],
    ["sku = i.price.sku", "sku = i.‸", ["price", "n"]],
    ["sku = i.price.sku", "sku = i.price.‸", ["sku"]],
    ["challenge = request.challenge", "challenge = request.‸", ["challenge", "event"]],
    ["as {o.number}", "as {o.‸}", ["number"]],
    ['answer.challenge = "abc"', "answer.‸", ["challenge"]],
  ])("outside services: %s → %s", async (old, typed, offered) => {
    const source = readFileSync("test/write/specs/services.md", "utf8").replace(old, typed);
    expect((await editor.completion(source)).map(({ label }) => label)).toEqual(expect.arrayContaining(offered));
  });

  test.each([
    ["### The application", "### ‸", ["The application", "Task"]],
    ["| welcome | once |", "| welcome | ‸ |", ["once", "every", "Manager"]],
    ["copies = 2 | title", "‸ | title", ["copies", "team"]],
    ["| ned | close_all |", "| ned | ‸ |", ["close_all"]],
  ])("the application's rows: %s → %s", async (old, typed, offered) => {
    const source = readFileSync("test/write/specs/application.md", "utf8").replace(old, typed);
    expect((await editor.completion(source)).map(({ label }) => label)).toEqual(expect.arrayContaining(offered));
  });

  test.each([
    ["Please bring it back", "Please ‸"],
    ["days <= SHORT_LOAN", 'book.title = "The ‸"'],
    ["# Library", "# Library\n\nSome ‸"],
  ])("nothing is offered in text: %s → %s", async (old, typed) => {
    expect(await editor.completion(changed(old, typed))).toEqual([]);
  });
});

test.each([
  ["da‸ys <= SHORT_LOAN", "`days`: a whole number, required", "| ‸days | integer"],
  ["days <= SHORT_‸LOAN", "`SHORT_LOAN`: a whole number\n\n`= 14`", "| ‸SHORT_LOAN | 14"],
  ["| bra‸nch = me.branch", "`branch`: one of", "| ‸branch | one of North, South | required |\n| price"],
  ["branch = me.bra‸nch", "`branch`: one of", "| ‸branch | one of North, South | required |\n| phone"],
  ["Out | Libr‸arian where", "`Librarian`: role, includes Reader", "| ‸Librarian | Reader"],
  ["confirm | Chec‸ked", "`Checked`: state of Loan", "Asked | ‸Checked"],
  ["call rem‸ind", "`remind`: notify call for Loan", "### ‸remind"],
  ["| BAD_‸DAYS |\n", "A loan lasts 1 to 60 days.", "| ‸BAD_DAYS | A loan"],
  ["list of Bo‸ok", "`Book`: entity", "### ‸Book"],
  ["read at‸las", "`atlas`: a Book", "as ‸atlas"],
])("hover and definition at %j", async (marked, description, declaration) => {
  expect(await editor.hover(pointingAt(marked))).toMatchObject({
    contents: { value: expect.stringContaining(description) },
  });
  const lines = pointingAt(declaration).split(CURSOR)[0]?.split("\n") ?? [];
  const start = { line: lines.length - 1, character: lines.at(-1)?.length };
  expect(await editor.definition(pointingAt(marked))).toMatchObject({ range: { start } });
});

test("a word of prose has no hover, and a built-in field no definition", async () => {
  expect(await editor.hover(changed("Please bring it back", "Bring the bo‸ok"))).toBeNull();
  expect(await editor.definition(pointingAt("book, sta‸te"))).toBeNull();
});

test.each([
  ["Office | ‸", "shopping-cart"],
  ["Office | shopping-‸", "cart"],
  ["‸ | ", "Office"],
])("icons and menus are completed: %s", async (cells, offered) => {
  const screens = "| Route | Shows | Menu | Icon |\n|---|---|---|---|\n| /a | list of User | Office | |";
  const items = await editor.completion(`## Screens\n\n${screens}\n| /b | list of User | ${cells} |\n\n## Entities\n`);
  expect(items.map(({ label }) => label)).toContain(offered);
});

test("a named expression is completed, described and found, and its body knows its parameters", async () => {
  const named = (marked: string, body = "l.days <= SHORT_LOAN"): string =>
    changed("days <= SHORT_LOAN", marked).replace(/^\| SHORT_LOAN \| 14.*\n/m, `$&| is_short(l: Loan) | ${body} |\n`);
  const labels = async (marked: string) => (await editor.completion(marked)).map(({ label }) => label);
  expect(await labels(named("‸"))).toContain("is_short");
  expect(await labels(named("is_short(this)", "l.‸"))).toContain("days");
  const use = named("is_sh‸ort(this)");
  expect(await editor.hover(use)).toMatchObject({ contents: { value: expect.stringContaining("is_short(l: Loan)") } });
  const line = use.split("\n").findIndex((text) => text.startsWith("| is_short("));
  expect(await editor.definition(use)).toMatchObject({ range: { start: { line, character: 2 } } });
});

test("the modules of own functions are found beside the document", async () => {
  const uri = pathToFileURL("test/write/specs/own-functions.md").href;
  await editor.write(uri, readFileSync(new URL(uri), "utf8").replace("#words", "#wrods"));
  await expect
    .poll(() => editor.published.find((one) => one.uri === uri)?.diagnostics)
    .toMatchObject([{ code: "bad-module", message: expect.stringContaining("does not export `wrods`") }]);
});
