import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bypassesIn } from "./bypasses.ts";

/** What runs for users. The rest speaks to authors and operators, in English. */
const FOR_USERS = /^src\/(?:ui|engine|features|service|http|protocol|expr|model|plan|sql|adapters)\//;

/** These hold sentences for authors, operators or the readers of the API's description beside their other work. */
const WITH_OTHER_READERS = [
  /^src\/(?:service|http|protocol|expr|model)\//,
  /^src\/adapters\/(?!transports\/(?!proxies))/,
  /^src\/features\/(?:examples|scenarios|exploring|import\/draft)\//,
];

/** For the author of a specification or a component, and in the language of its keywords. */
const FOR_AUTHORS = ["src/ui/own/error-text.ts", "src/ui/screens/home/section-headings.ts", "src/ui/editor/"];

/** The same in every language: formats, a key, some JSON, and the titles that HTTP gives its statuses. */
const NAMES = ["CSV", "JSON", "Excel (XLSX)", "⌘K", '[{"name": "Ada"}]', "Forbidden", "Bad Request"];

test("no text that users read bypasses the catalogues", () => {
  const files = readdirSync("src", { recursive: true, encoding: "utf8" })
    .map((file) => `src/${file.replaceAll("\\", "/")}`)
    .filter(
      (file) => /\.tsx?$/.test(file) && FOR_USERS.test(file) && !FOR_AUTHORS.some((start) => file.startsWith(start)),
    );
  expect(files.length).toBeGreaterThan(500);
  const found = files.flatMap((file) =>
    bypassesIn(file, readFileSync(file, "utf8"), { sentences: !WITH_OTHER_READERS.some((some) => some.test(file)) }),
  );
  const words = found.filter((line) => !NAMES.some((name) => line.endsWith(`: ${name}`)));
  expect(words, "See “Add a word” in CONTRIBUTING.md").toEqual([]);
});

const planted = (source: string): string[] => bypassesIn("src/ui/planted.tsx", source, { sentences: true });

test.each([
  ["<b>Save</b>", "Save"],
  ["<b>{count} left</b>", "left"],
  ['<b>{isNew ? "new" : words.old}</b>', "new"],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is source text
  ["<b>{`${done} of ${all}`}</b>", "… of …"],
  ['<a aria-label="Close" />', "Close"],
  ['<Field hint={hint ?? "Optional"} />', "Optional"],
  ['const tabs = [{ label: "Timers" }];', "Timers"],
  ['toast("Saved");', "Saved"],
  ['const why = "That did not work.";', "That did not work."],
  ['throw refused("NOT_FOUND", verbatim("No such thing"));', "No such thing"],
  ['throw new InvalidValue(msg("value.choice", { options: "a or b" }));', "a or b"],
  ['about({ label: "Amount" }, message);', "Amount"],
])("a literal is found in %s", (source, text) => {
  expect(planted(source)).toEqual([`src/ui/planted.tsx:1: ${text}`]);
});

test.each([
  '<b className="page stack" title={words.save}>{count} · {kind === "Enter" && words.yes}</b>',
  'msg("cell.dateOrder", { way: "dmy", row });',
  'throw new Error("This is a bug.");',
  'log.warn("A call failed.");',
])("none is found in %s", (source) => {
  expect(planted(source)).toEqual([]);
});
