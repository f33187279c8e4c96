import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { compileFile } from "../../src/host/specification.ts";
import { updateTranslations } from "../../src/host/translation-files.ts";
import { formatMessage } from "../../src/messages/format.ts";
import { textIn } from "../../src/messages/language.ts";
import { msg } from "../../src/messages/message.ts";
import { fingerprintOf } from "../../src/schema/setup/fingerprint.ts";
import { compiled } from "../support/application.ts";
import { Child, ninefold, specificationFile } from "../support/command-line.ts";
import { freshDirectory } from "../support/databases.ts";
import { Client } from "../support/http-client.ts";
import { GERMAN, SCHOOL, SCHOOL_PATH } from "./school.ts";

const entry = (original: string, translation: string): string =>
  `msgid ${JSON.stringify(original)}\nmsgstr ${JSON.stringify(translation)}\n\n`;

async function schoolWith(po: string | Uint8Array | undefined, source = SCHOOL) {
  const path = await specificationFile(source);
  const poPath = join(dirname(path), "app.de.po");
  if (po !== undefined) await writeFile(poPath, po);
  const compilation = compileFile(source, path);
  return {
    path,
    poPath,
    language: compilation.ok ? compilation.model.languages[1] : undefined,
    problems: compilation.diagnostics.map(({ severity, place, message }) => `${severity} ${place?.line}: ${message}`),
    read: () => readFile(poPath, "utf8"),
  };
}

describe("LANGUAGES", () => {
  const withValue = (value: string): string => SCHOOL.replace('("en", "de")', value);
  const used = (value: string): string => withValue(value).replace("fee <= MOST", "title not in LANGUAGES");

  test("and its translations are no part of the program", () => {
    const without = compiled(SCHOOL.replace(/^\| LANGUAGES.*\n/m, ""));
    expect(fingerprintOf(compiled(SCHOOL, SCHOOL_PATH))).toBe(fingerprintOf(without));
  });

  test("stays a specification's own constant where it was one", async () => {
    for (const source of [used('("English", "German")'), used('("en", "de")')]) {
      expect(await schoolWith(undefined, source)).toMatchObject({ language: undefined, problems: [] });
    }
    expect((await schoolWith(GERMAN, used('("en", "de")'))).language?.tag).toBe("de");
    for (const value of ["3", '("en", "German")']) {
      const { problems } = await schoolWith(undefined, withValue(value));
      expect(problems).toEqual([expect.stringMatching(/^warning .* not a list of language tags/)]);
    }
  });
});

describe("a PO file", () => {
  const FEE = entry("Fee", "Gebühr €");
  const header = (charset: string): string => entry("", `Content-Type: text/plain; charset=${charset}\n`);

  test.each([
    ["with a byte-order mark and CRLF", `\uFEFF${header("UTF-8")}${FEE}`.replaceAll("\n", "\r\n")],
    ["in UTF-16", iconv.encode(header("UTF-8") + FEE, "utf-16le", { addBOM: true })],
    ["in the code page that it names", iconv.encode(header("CP1252") + FEE, "cp1252")],
    ["in UTF-8 under an old header", header("ISO-8859-1") + FEE],
    [
      "with folded strings and no blank lines",
      '#, c-format\nmsgid ""\n"Fee"\nmsgstr ""\n"Geb"\n"ühr €"\n#~ msgid "Fee"\n#~ msgstr "Alt"',
    ],
  ])("is read %s", async (_, po) => {
    const { language, problems } = await schoolWith(po);
    expect([problems, language && textIn(language, "Fee")]).toEqual([[], "Gebühr €"]);
  });

  test("falls back where an entry is fuzzy, empty or obsolete", async () => {
    const { language, problems } = await schoolWith(
      `#, fuzzy, c-format\n${entry("{title} is {state}", "{nonsense}")}${entry("Level", " ")}#~ msgid "Fee"\n#~ msgstr "Alt"\n\n` +
        `${entry("Open", "Offen")}msgctxt "action"\n${entry("Open", "")}`,
    );
    expect([problems, language?.templates.size]).toEqual([[], 0]);
    expect([...(language?.texts.values() ?? [])]).toEqual(["Offen"]);
  });

  const BODY = "{title} costs {fee}. Pay within {GRACE}.\n{if discount is not empty}\nYou save {discount}.\n{end}";
  const RECEIPT = "# Receipt\n\nWe have received {fee} for {title}.";

  test.each([
    [entry("{title} is {state}", "{ state }, {title}, {title}"), undefined],
    [entry(BODY, "{if discount is not empty}{title}: {discount}{else}{title}{end} {fee} {GRACE}"), undefined],
    [entry("{title} is {state}", "{title} \\{state\\}"), "warning 5: This translation leaves out `{state}`"],
    [entry("{title} is {state}", "{title} {owner.email}"), "error 5: The original has no hole `{owner.email}`"],
    [entry("Thank you", "Danke {email}"), "error 5: The original has no hole `{email}`"],
    [
      entry("{title} is {state}", "{if fee > 9}{title}{end} {state}"),
      "error 5: The original has no hole `{if fee > 9}`",
    ],
    [entry(BODY, "{title} {fee} {GRACE} {discount}"), "error 5: The original has `{discount}` in another"],
    [
      entry(BODY, "{if discount is not empty}{else}{discount}{end}"),
      "error 5: The original has `{discount}` in another",
    ],
    [entry(BODY, "{if discount is not empty}{discount}"), "error 5: This `{if …}` has no `{end}`"],
    [entry("{title} is {state}", "{title {state}"), "error 5: "],
    [entry(RECEIPT, "| a |\n|---|\n| {fee} | {title} |"), "error 5: This value would be left out"],
    [`msgctxt "ninefold:write.required"\n${entry("x", "{secret}")}`, "error 6: The English sentence has no {secret}"],
    ['msgid "Title"\nmsgstr "Der "Titel""\n', "error 5: This entry cannot be read"],
    ['msgid "Title\nmsgstr "Titel"\n', "error 4: This entry cannot be read"],
    [FEE, "error 5: This text has an entry already, on line 2"],
  ])("has its holes and its form checked: %j", async (second, problem) => {
    const { problems } = await schoolWith(FEE + second);
    expect(problems.map((one) => one.slice(0, problem?.length))).toEqual(problem ? [problem] : []);
  });

  test("in an encoding that it does not name is refused, not misread", async () => {
    const { problems } = await schoolWith(iconv.encode(header("UTF-8") + FEE, "cp1252"));
    expect(problems).toEqual(["error 5: This line is not in the file's encoding"]);
  });

  test("cannot bring an element into a document", async () => {
    const { language } = await schoolWith(entry(RECEIPT, "<style>p{title}</style>{fee}"));
    const [parts = []] = language?.templates.values() ?? [];
    expect(
      parts
        .map((part) => ("text" in part ? part.text : "…"))
        .join("")
        .trim(),
    ).toBe("&lt;style>p…&lt;/style>…");
  });

  test("rewords Ninefold's own sentences", async () => {
    const { language } = await schoolWith(`msgctxt "ninefold:write.required"\n${entry("x", "Bitte {field}!")}${FEE}`);
    expect(formatMessage(msg("write.required", { field: { label: "Fee" } }), language)).toBe("Bitte Gebühr €!");
  });
});

describe("ninefold translations", () => {
  test("lists every text with its places, and changes nothing when it is run again", async () => {
    const { path, read } = await schoolWith(undefined);
    const { status, stdout } = await ninefold(["translations", path, "--json"]);
    expect([status, JSON.parse(stdout).files]).toMatchObject([0, [{ language: "de", translated: 0 }]]);
    const first = await read();
    await expect(first).toMatchFileSnapshot("school.pot");
    await updateTranslations(path);
    expect(await read()).toBe(first);
  });

  test("keeps a translator's work, and marks what has changed or gone", async () => {
    const own = `# By Jo\n${entry("", "Last-Translator: Jo\n")}# Ask Kim\n${GERMAN.slice(GERMAN.indexOf("msgid"))}`;
    const { path, read } = await schoolWith(own.replaceAll("\n", "\r\n"));
    const before = compiled(SCHOOL, path).languages[1]?.texts;
    await updateTranslations(path);
    expect(compiled(SCHOOL, path).languages[1]?.texts).toEqual(before);

    await writeFile(path, SCHOOL.replace("Give {title} a fee", "Give it a fee").replace("| question | text | |\n", ""));
    expect(await updateTranslations(path)).toMatchObject([{ fuzzy: 1 }]);
    expect(await read()).not.toMatch(/[^\r]\n/);
    const text = (await read()).replaceAll("\r", "");
    expect(text).toMatch(/^# By Jo\n.*Last-Translator: Jo.*# Ask Kim\n/s);
    expect(text).toContain(
      `#, fuzzy\n#| msgid "Give {title} a fee first."\n${entry("Give it a fee first.", "{title} braucht erst eine Gebühr.")}`,
    );
    expect(text).toContain('#~ msgid "Question"\n#~ msgstr "Frage"');
    await updateTranslations(path);
    expect((await read()).replaceAll("\r", "")).toBe(text);

    await writeFile(path, SCHOOL);
    expect(await updateTranslations(path)).toMatchObject([{ fuzzy: 0 }]);
    expect(compiled(SCHOOL, path).languages[1]?.texts).toEqual(before);
  });

  test("adds Ninefold's own sentences for a language that it lacks", async () => {
    const path = await specificationFile(SCHOOL.replace('("en", "de")', '("nl", "de")'));
    const files = await updateTranslations(path);
    const [dutch, german] = await Promise.all(files.map(({ file }) => readFile(file, "utf8")));
    expect([dutch, german].map((text) => [text.includes("ninefold:write.required"), text.includes("Evening")])).toEqual(
      [
        [true, false],
        [false, true],
      ],
    );
  });

  test("names the file and the line of a mistake, and leaves a file that it cannot read alone", async () => {
    const holed = await schoolWith(entry("Thank you", "{email}"));
    const { status, stderr } = await ninefold(["translations", holed.path]);
    const line = (await holed.read()).split("\n").indexOf('msgstr "{email}"') + 1;
    expect([status, stderr]).toEqual([1, expect.stringContaining(`${holed.poPath}:${line}:1: error: The original`)]);

    const broken = await schoolWith("<<<<<<< HEAD\n");
    await expect(updateTranslations(broken.path)).rejects.toThrow("app.de.po:1: This entry cannot be read.");
    expect(await broken.read()).toBe("<<<<<<< HEAD\n");
    const single = await specificationFile(SCHOOL.replace(/^\| LANGUAGES.*\n/m, ""));
    await expect(updateTranslations(single)).rejects.toThrow("has one language");
  });

  test("has nothing to add to the German example, which `init` copies under the new name", async () => {
    const path = join(await freshDirectory(), "expenses.md");
    await ninefold(["init", path, "--from", "expenses"]);
    expect(await updateTranslations(path)).toMatchObject([{ fuzzy: 0, untranslated: 0, obsolete: 0 }]);
    const renamed = join(dirname(path), "claims.md");
    await ninefold(["init", renamed, "--from", "expenses"]);
    expect(await readFile(renamed.replace(/md$/, "de.po"))).toEqual(await readFile("examples/expenses.de.po"));
  });
});

test("--watch takes up a file of translations once it is there", async () => {
  const { path, poPath } = await schoolWith(undefined);
  const url = await new Child(["run", path, "--demo", "--watch", "--port", "0"]).url();
  const name = async () => (await new Client(url, { "accept-language": "de" }).ok("GET /api/app")).name;
  expect(await name()).toBe("Evening school");
  const saved = async () => {
    // The watcher compares with what it first found, which may be later than the first save.
    await writeFile(poPath, GERMAN);
    return name();
  };
  await expect.poll(saved, { timeout: 30_000, interval: 500 }).toBe("Abendschule");
});
