import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { cataloguePaths, readCatalogue } from "../../scripts/catalogues.mjs";
import { ENGLISH } from "../../src/messages/english.ts";
import { formatMessage } from "../../src/messages/format.ts";
import { about, andList, commaList, msg, verbatim } from "../../src/messages/message.ts";
import { SOURCE, wordingOf, wordingProblem } from "../../src/messages/product-words.ts";

test("every English sentence parses, and no apostrophe in it hides a parameter", () => {
  for (const [id, pattern] of SOURCE) {
    expect(wordingProblem(id, pattern), id).toBeUndefined();
    expect(pattern, id).not.toMatch(/'[{}<#']/);
  }
});

describe.each(cataloguePaths().map(readCatalogue))("$language", ({ language, headers, note, entries }) => {
  test("names its language, and says that a model wrote it", () => {
    expect(headers.Language).toBe(language);
    expect(note).toContain("model-written");
  });

  test("has no entry whose English is gone or has changed", () => {
    const stale = entries.filter(({ id, source }) => SOURCE.get(id) !== source).map(({ id }) => id);
    expect(stale, "Run `npm run catalogues`").toEqual([]);
  });

  test("has valid ICU, with the holes of the English", () => {
    const problems = entries
      .filter(({ text, isFuzzy }) => text !== "" && !isFuzzy)
      .map(({ id, text }) => ({ id, problem: wordingProblem(id, text) }));
    expect(problems.filter(({ problem }) => problem !== undefined)).toEqual([]);
  });
});

test("every message is used", () => {
  const source = readdirSync("src", { recursive: true, encoding: "utf8" })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => readFileSync(`src/${file}`, "utf8"))
    .join("\n");
  // An entry of a catalogue has a colon straight after its id.
  const named = new Set(source.match(/(?<=")[a-z][\w.-]*(?="(?!:))/g));
  const computed = [...source.matchAll(/msg\(`(.*?)`/g)].map(
    ([, id = ""]) => new RegExp(`^${id.replace(/\$\{.*?\}/g, "[\\w-]+")}$`),
  );
  const unused = Object.keys(ENGLISH).filter((id) => !named.has(id) && !computed.some((ids) => ids.test(id)));
  expect(unused).toEqual([]);
});

test("a user's text is never read as a pattern", () => {
  const text = " {text} '{' <lower>A</lower> # ";
  expect(formatMessage(verbatim(text))).toBe(text);
  expect(formatMessage(msg("read.forbidden", { entity: { label: text } }))).toBe(`You may not read ${text} records.`);
});

test("a message is plain data, whatever it is about", () => {
  const field = { label: "Amount", largest: 10n };
  const message = about(field, msg("value.choice", { options: commaList([field, "b"]) }));
  expect(formatMessage(JSON.parse(JSON.stringify(message)))).toBe("Amount must be one of Amount, b.");
});

test("a label in the middle of a sentence loses its capital, but an abbreviation keeps them", () => {
  const fields = andList([{ label: "VAT number" }, { label: "Country" }]);
  expect(formatMessage(msg("write.notUnique", { entity: { label: "Customer" }, fields }))).toBe(
    "Another customer already has the same VAT number and country.",
  );
});

const invitation = msg("mail.invitation.subject", { app: "Desk" });

test("a region falls back to its language, and a language that is not shipped to English", () => {
  expect(formatMessage(invitation, "de-AT")).toBe("Einladung zu Desk");
  expect(formatMessage(invitation, "sv")).toBe("You are invited to Desk");
});

function worded(entries: Record<string, string>) {
  const problems: string[] = [];
  const given = Object.entries(entries).map(([context, text]) => ({ context, text }));
  return { wording: wordingOf(given, (_entry, problem) => problems.push(problem)), problems };
}

test("an application rewords a sentence, or adds a language with plurals of its own", () => {
  const { wording, problems } = worded({
    "ninefold:mail.invitation.subject": "Servus bei {app}",
    "ninefold:mail.reset.subject": "",
    "ninefold:http.range": "{size, plural, one {# bajt} few {# bajty} other {# bajtów}}",
    "entity Claim": "Antrag",
  });
  expect(problems).toEqual([]);
  expect(formatMessage(invitation, { tag: "de-AT", wording })).toBe("Servus bei Desk");
  expect(formatMessage(invitation, "de-AT")).toBe("Einladung zu Desk");
  const reset = msg("mail.reset.subject", { app: "Desk" });
  expect(formatMessage(reset, { tag: "de-AT", wording })).toBe("Neues Passwort für Desk");
  expect([1, 3, 5].map((size) => formatMessage(msg("http.range", { size }), { tag: "pl", wording }))).toEqual([
    "1 bajt",
    "3 bajty",
    "5 bajtów",
  ]);
});

test.each([
  ["mail.invitation.subjekt", "Hallo", "has no sentence `mail.invitation.subjekt`"],
  ["mail.invitation.subject", "Hallo {app", "not a valid ICU message"],
  ["mail.invitation.subject", "Hallo {app} {name}", "has no {name}"],
  ["mail.invitation.subject", "Invitation d'{app}", "lacks {app}"],
  ["mail.invitation.subject", "<b>{app}</b>", "no tag <b>"],
  ["mail.invitation.subject", "{app, date}", "never a date"],
  ["mail.invitation.subject", "{app, plural, other {#}}", "{app} is text"],
  ["http.range", "{size, plural, one {#}}", "not a valid ICU message"],
])("an application's %s as “%s” is reported and not used", (id, text, problem) => {
  expect(worded({ [`ninefold:${id}`]: text })).toEqual({
    wording: new Map(),
    problems: [expect.stringContaining(problem)],
  });
});
