// Reads the catalogues of the product's own words. The build compiles them, so nothing that runs parses them.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { po } from "gettext-parser";
import { root } from "./project.mjs";

const FOLDER = join(root, "src", "messages", "catalogues");

export const cataloguePaths = () => readdirSync(FOLDER).map((name) => join(FOLDER, name));

export function readCatalogue(path) {
  const { headers, translations } = po.parse(readFileSync(path));
  const entries = Object.values(translations)
    .flatMap(Object.values)
    .filter(({ msgid }) => msgid !== "")
    .map(({ msgctxt = "", msgid, msgstr: [text = ""], comments = {} }) => ({
      id: msgctxt.replace(/^ninefold:/, ""),
      source: msgid,
      text,
      isFuzzy: /\bfuzzy\b/.test(comments.flag ?? ""),
      comments,
    }));
  return { language: basename(path, ".po"), headers, note: translations[""][""].comments?.translator ?? "", entries };
}

/** JSON as text, so that a language which nobody asks for is never parsed. English has only what is reworded. */
export function catalogueModule(path) {
  const { language, entries } = readCatalogue(path);
  const used = entries.filter(
    ({ source, text, isFuzzy }) => text && !isFuzzy && (language !== "en" || text !== source),
  );
  return `export default ${JSON.stringify(JSON.stringify(Object.fromEntries(used.map(({ id, text }) => [id, text]))))};`;
}

export const cataloguesForEsbuild = {
  name: "catalogues",
  setup(bundler) {
    bundler.onLoad({ filter: /\.po$/ }, ({ path }) => ({ contents: catalogueModule(path) }));
  },
};
