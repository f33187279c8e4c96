import { expect, test } from "vitest";
import { wordsAsset } from "../../src/features/words/words-file.ts";
import type { Language } from "../../src/messages/language.ts";
import type { AppView } from "../../src/protocol/app.ts";
import { wordsOf } from "../../src/ui/words/words.ts";
import { compiled, startApplication } from "../support/application.ts";
import { serveSite } from "../support/server.ts";

const wordsIn = (language: Language, locale = language.tag) => wordsOf(JSON.parse(wordsAsset(language).json), locale);

test.each([
  ["en", ["0 results", "1 result", "12,345 results"]],
  ["de-AT", ["0 Einträge", "1 Eintrag", "12\u00a0345 Einträge"]],
  ["fr", ["0 résultat", "1 résultat", "12\u202f345 résultats"]],
  ["es", ["0 resultados", "1 resultado", "12.345 resultados"]],
])("%s has its own plurals and numbers", (tag, expected) => {
  expect([0, 1, 12345].map((count) => wordsIn({ tag }).list.count({ count }))).toEqual(expected);
});

test("what is not translated keeps the plurals of English, and the reader's numbers", () => {
  const wording = new Map([["ui.common.save", "Сохранить"]]);
  const words = wordsIn({ tag: "ru", wording }, "de");
  expect([words.common.save, words.common.cancel]).toEqual(["Сохранить", "Cancel"]);
  // Russian takes the singular here.
  expect(words.list.count({ count: 1021 })).toBe("1.021 results");
});

test("alternatives are joined as the language has it, and a user's text stays text", () => {
  expect(wordsIn({ tag: "de" }).record.next({ states: ["A", "{b}", "<c>"] })).toBe("Danach: A, {b} oder <c>");
});

test("the server sends the words of one language, under a name that changes with them", async () => {
  const model = compiled("# Desk\n");
  const serve = async (wording: Record<string, string>) => {
    const language = { ...model.languages[0], tag: "fr", wording: new Map(Object.entries(wording)) };
    const { app } = await startApplication({ ...model, languages: [language] }, "sqlite");
    const { url } = await serveSite({ app });
    return { url, words: ((await (await fetch(`${url}/api/app`)).json()) as AppView).words };
  };
  const [usual, reworded] = [await serve({}), await serve({ "ui.common.tryAgain": "'</script>' $& encore" })];

  const answer = await fetch(usual.url + usual.words);
  expect(answer.headers.get("cache-control")).toContain("immutable");
  const text = await answer.text();
  expect(text).toContain("Enregistrer");
  expect(text).not.toMatch(/Speichern|Guardar|"Save"/);
  expect((await fetch(usual.url + reworded.words)).status).toBe(404);

  const page = await (await fetch(reworded.url)).text();
  expect(page).toContain('<html lang="fr">');
  const [, first = ""] = /id="first-words">(.*?)<\/script>/.exec(page) ?? [];
  expect(wordsOf(JSON.parse(first), "fr").common.tryAgain).toBe("</script> $& encore");
});
