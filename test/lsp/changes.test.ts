import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { formatted } from "../../src/authoring/format.ts";
import { compile } from "../../src/compiler/compile.ts";
import { modelOf } from "../compiler/specification.ts";
import { CURSOR, Editor } from "./editor.ts";

const DEPOT = readFileSync("test/lsp/depot.md", "utf8");

const editor = new Editor();
beforeAll(() => editor.start());
afterAll(() => editor.stop());

function changed(old: string, replacement: string, text = DEPOT): string {
  expect(text).toContain(old);
  return text.replace(old, replacement);
}

const pointingAt = (marked: string, text = DEPOT): string => changed(marked.replace(CURSOR, ""), marked, text);

const linesOf = (text: string): string[] => text.split(/\r?\n/).map((line) => line.replace(/ +/g, " "));

/** Without padding, and without lines of dashes. */
const newLines = (text: string, before = DEPOT): string[] =>
  linesOf(text).filter((line) => !linesOf(before).includes(line) && !/^[| -]*$/.test(line));

describe("rename", () => {
  test.each<[string, string, string, string[]]>([
    [
      "a field, but no namesake, text or prose",
      "{ti‸tle} for",
      "subject",
      [
        "| / | By title | list of Order | subject, item.title | -subject | Clerk | approve |",
        "| subject | text | required, was title | The title |",
        '| caption | = "title: {subject} for {item.title}" | | |',
        "| Sends | title = subject |",
        "| TOO_MUCH | The title {subject} is over LIMIT, which is {LIMIT}. |",
        '| | create Order as one | subject = "title"; total = 200 | |',
        "| | update one | subject = empty | REQUIRED |",
      ],
    ],
    [
      "a field whose table has no options",
      "item.ti‸tle |",
      "name",
      [
        "| / | By title | list of Order | title, item.name | -title | Clerk | approve |",
        "| Field | Type | Options |",
        "| name | text | was title |",
        '| size | one of Small, "Very large" (red), Draft | |',
        '| caption | = "title: {title} for {item.name}" | | |',
        '| seed | once | create Item(name = "title") |',
      ],
    ],
    [
      "an entity",
      "list of ‸Order",
      "Sale",
      [
        "| / | By title | list of Sale | title, item.title | -title | Clerk | approve |",
        '### Sale (plural "Orders", was Order)',
        "### Sale",
        "| Clerk | all | Sale | state = Draft or me is Clerk |",
        "| For | Sale |",
        '| | create Sale as one | title = "title"; total = 200 | |',
      ],
    ],
    [
      "a state, but not a choice of its name",
      "state = Draft‸",
      "New",
      [
        "| create | | New (was Draft) | | | |",
        "| approve | New | Done (final, green) | Clerk | total <= LIMIT else TOO_MUCH | apply finish |",
        "| Clerk | all | Order | state = New or me is Clerk |",
      ],
    ],
    [
      "a choice, to one that needs quotes",
      "size != Dr‸aft",
      "Not known",
      [
        '| size | one of Small, "Very large" (red), "Not known" (was Draft) |',
        'if item.size != "Very large" and item.size != "Not known" and total < cap:',
      ],
    ],
    [
      "a choice in quotes",
      'Small, "Very la‸rge"',
      "Huge",
      [
        '| size | one of Small, "Huge" (red, was "Very large"), Draft |',
        'if item.size != "Huge" and item.size != Draft and total < cap:',
      ],
    ],
    [
      "a role",
      "me is ‸Clerk",
      "Agent",
      [
        "| / | By title | list of Order | title, item.title | -title | Agent | approve |",
        "| approve | Draft | Done (final, green) | Agent | total <= LIMIT else TOO_MUCH | apply finish |",
        "| Agent (was Clerk) | |",
        "| Boss | Agent |",
        "| Agent | all | Order | state = Draft or me is Agent |",
        "| Agent | read | Item | |",
      ],
    ],
    [
      "an action",
      "‸approve one",
      "accept",
      [
        "| / | By title | list of Order | title, item.title | -title | Clerk | accept |",
        "| accept | Draft | Done (final, green) | Clerk | total <= LIMIT else TOO_MUCH | apply finish |",
        "| | accept one | | TOO_MUCH |",
      ],
    ],
    [
      "a constant",
      "cap = LI‸MIT",
      "MOST",
      [
        "| approve | Draft | Done (final, green) | Clerk | total <= MOST else TOO_MUCH | apply finish |",
        "let cap = MOST",
        "| TOO_MUCH | The title {title} is over LIMIT, which is {MOST}. |",
        "| MOST | 100 |",
      ],
    ],
    ["a call", "### te‸ll", "inform", [" call inform", "### inform"]],
    [
      "an error",
      "else TOO‸_MUCH",
      "OVER",
      [
        "| approve | Draft | Done (final, green) | Clerk | total <= LIMIT else OVER | apply finish |",
        "| OVER | The title {title} is over LIMIT, which is {LIMIT}. |",
        "| | approve one | | OVER |",
      ],
    ],
  ])("of %s", async (_, marked, name, lines) => {
    expect(newLines(await editor.rename(pointingAt(marked), name))).toEqual(lines);
  });

  test("keeps earlier names, but for one that is taken up again", async () => {
    const wasOf = async (name: string) =>
      modelOf(await editor.rename(pointingAt("| to‸tal |"), name))
        .entities.get("Order")
        ?.fields.get(name)?.was;
    expect(await wasOf("price")).toEqual(["total", "amount"]);
    expect(await wasOf("amount")).toEqual(["total"]);
    const there = await editor.rename(pointingAt("Do‸ne"), "Closed");
    expect(await editor.rename(pointingAt("Clo‸sed", there), "Done")).toContain("Done (final, green, was Closed)");
  });

  test("leaves an aligned document aligned, with its line endings", async () => {
    const windows = formatted(DEPOT).replaceAll("\n", "\r\n");
    const after = await editor.rename(pointingAt("{ti‸tle} for", windows), "a_much_longer_name");
    expect(after).toContain("was title");
    expect(after).toBe(formatted(after));
    expect(after).not.toMatch(/[^\r]\n/);
  });

  test("is prepared with the name's range", async () => {
    expect(await editor.prepareRename(pointingAt("### It‸em"))).toEqual({
      placeholder: "Item",
      range: { start: { line: 14, character: 4 }, end: { line: 14, character: 8 } },
    });
  });

  test.each([
    ["has a to‸tal", "sum", "Only an entity, field"],
    ["st‸ate = Draft", "phase", "is built in"],
    ["| to‸tal |", "title", "Another field has that name"],
    ["Do‸ne", "Draft", "Another state has that name"],
    ["| to‸tal |", "Total", "snake_case"],
    ["| to‸tal |", "a | b", "one word"],
    ["| to‸tal |", "cap", "already means something else"],
    ["| ye‸ar |", "season", "would mean something else"],
    ["se‸ed", "plant", "would be taken again"],
    ["| DEPOT‸_URL", "HOST", "environment variable"],
  ])("at %s to %s is refused", async (marked, name, reason) => {
    await expect(editor.rename(pointingAt(marked), name)).rejects.toThrow(reason);
  });

  test("is refused where one cell serves two entities, and while there are errors", async () => {
    const shared = changed("| read | Item | |", '| read | Item, Order | title != "x" |');
    await expect(editor.prepareRename(pointingAt("-ti‸tle", shared))).rejects.toThrow("shares a use");
    await expect(editor.prepareRename(pointingAt("-ti‸tle", changed("| money", "| mony")))).rejects.toThrow("errors");
  });
});

describe("quick fixes", () => {
  const fixesOf = async (text: string, earlier = text) => {
    const uri = "file:///fixed.md";
    await editor.write(uri, earlier);
    return editor.fixes(uri, text).finally(() => editor.close(uri));
  };

  test.each([
    ["total <= LIMIT", "totl <= LIMIT", "total"],
    ["list of Order", "list of Ordr", "Order"],
    ["| Boss | Clerk", "| Boss | Clerc", "Clerk"],
    ['!= "Very large"', '!= "Very larg"', '"Very large"'],
    ["| Route | Title", "| Route | Titel", "Title"],
    ["state = Draft", "state == Draft", "="],
  ])("mend %s", async (right, wrong, meant) => {
    expect((await fixesOf(changed(right, wrong))).get(`Change to \`${meant}\``)).toBe(DEPOT);
  });

  test.each([
    ["total <= LIMIT", "total <= CEILING", "| CEILING | 1 |"],
    ["total <= LIMIT", "created_at + GRACE > now", "| GRACE | 1 day |"],
    ["total <= LIMIT", "title != BANNED", '| BANNED | "text" |'],
    ["| For | Order |", "| For | Order |\n| Signed with | SEAL |", "| SEAL | secret |"],
    ["else TOO_MUCH", "else NO_BUDGET", "| NO_BUDGET | No budget. |"],
    ["me is Clerk", "me is Auditor", "| Auditor | |"],
  ])("declare what `%s` lacks as `%s`", async (old, used, row) => {
    const broken = changed(old, used);
    const [fixed = ""] = (await fixesOf(broken)).values();
    expect(newLines(fixed, broken)).toEqual([row]);
    expect(compile(fixed).ok).toBe(true);
  });

  test.each([
    ["an open section", "\r\n## 6. Roles and permissions\r\n\r\nnot shown\r\n\r\n## Errors\r\n\r\n## Constants\r\n"],
    ["a missing section", ""],
  ])("fill %s, and leave the Admin's rights as they were", async (_, rest) => {
    const lines = [
      "## Entities",
      "### Task",
      "| Field | Type |\r\n|---|---|\r\n| cost | money |",
      "## States",
      "### Task",
    ];
    let text = `${[...lines, "| Action | Who | When |\r\n|---|---|---|\r\n| pay | Payer | cost < MOST else DEAR |"].join("\r\n\r\n")}\r\n${rest}`;
    for (const kind of ["role", "constant", "error"])
      text = [...(await fixesOf(text))].find(([title]) => title.startsWith(`Add the ${kind}`))?.[1] ?? "";
    expect(text).not.toMatch(/[^\r]\n|not shown/);
    const grants = modelOf(text).entities.get("Task")?.grants ?? [];
    expect(grants.map(({ role, operation }) => `${role} ${operation}`)).toEqual(
      ["read", "create", "update", "delete"].map((operation) => `Admin ${operation}`),
    );
  });

  test.each([
    ["caption", "heading", '| heading | = "title: {title} for {item.title}" | was caption | |'],
    ["Small", "Tiny", '| size | one of Tiny (was Small), "Very large" (red), Draft |'],
    ["Boss", "Chief", "| Chief (was Boss) | Clerk |"],
    ["Item", "Product", "### Product (was Item)"],
    [
      "Done",
      "Closed",
      "| approve | Draft | Closed (final, green, was Done) | Clerk | total <= LIMIT else TOO_MUCH | apply finish |",
    ],
  ])("add `was %s` after a rename by hand", async (former, name, line) => {
    const typed = DEPOT.replaceAll(former, name);
    const fixes = await fixesOf(typed, DEPOT);
    expect([...fixes.keys()]).toEqual([`Add \`was ${former}\`, to keep its data`]);
    const [fixed = ""] = fixes.values();
    expect(newLines(fixed, typed)).toEqual([line]);
    expect((await fixesOf(fixed, DEPOT)).size).toBe(0);
  });

  test("carry a name that was changed by hand to its uses, and keep the tables aligned", async () => {
    const before = formatted(DEPOT);
    const fixes = await fixesOf(formatted(changed("| Clerk | |", "| Assistant | |")), before);
    const fixed = fixes.get("Rename `Clerk` to `Assistant` everywhere, and keep its data");
    expect(fixed).toBe(formatted(await editor.rename(pointingAt("| C‸lerk | |"), "Assistant")));
  });

  test("know the names of the last save too, and mark the new name", async () => {
    const uri = "file:///saved.md";
    await editor.write(uri, DEPOT);
    await editor.write(uri, changed("| Boss |", "| Intern | |\n| Boss |"));
    await editor.save(uri);
    const fixes = await editor.fixes(uri, changed("| Boss |", "| Trainee | |\n| Boss |"));
    expect([...fixes.keys()]).toEqual(["Add `was Intern`, to keep its data"]);
    await expect
      .poll(() => editor.published.findLast((one) => one.uri === uri)?.diagnostics)
      .toContainEqual(expect.objectContaining({ code: "possible-rename", severity: 3 }));
  });
});

test("a rename says which translations it leaves behind", async () => {
  const path = "examples/expenses.md";
  await editor.rename(pointingAt("### Cl‸aim", readFileSync(path, "utf8")), "Refund", pathToFileURL(path).href);
  expect(editor.shown).toEqual([expect.stringMatching(/^expenses\.de\.po still translates “Claims”/)]);
});

test("formatting aligns a specification, and no other Markdown", async () => {
  expect(await editor.format(DEPOT)).toContain("| Role  | Includes |\n| ----- | -------- |\n| Clerk |          |\n");
  await editor.close("file:///asked.md");
  expect(await editor.format("|a|b|\n|-|-|\n")).toBe("|a|b|\n|-|-|\n");
});
