// Gives each catalogue an entry for every English sentence, and drops the others. A translation whose English has
// changed is kept, but marked as fuzzy.
import { writeFileSync } from "node:fs";
import { build } from "esbuild";
import { po } from "gettext-parser";
import { cataloguePaths, readCatalogue } from "./catalogues.mjs";
import { root } from "./project.mjs";

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: ["src/messages/product-words.ts"],
  bundle: true,
  format: "esm",
  write: false,
});
const bundle = Buffer.from(outputFiles[0].contents).toString("base64");
const { PRODUCT_CONTEXT, SOURCE } = await import(`data:text/javascript;base64,${bundle}`);

function updated(language, source, old) {
  if (language === "en" && (!old || old.text === old.source)) return { text: source };
  if (!old?.text) return { text: "", comments: old?.comments };
  if (old.source === source) return old;
  return {
    text: old.text,
    comments: { ...old.comments, flag: "fuzzy", previous: `msgid ${JSON.stringify(old.source)}` },
  };
}

for (const path of cataloguePaths()) {
  const { language, headers, note, entries } = readCatalogue(path);
  const known = new Map(entries.map((entry) => [entry.id, entry]));
  const translations = { "": { "": { msgid: "", msgstr: [], comments: { translator: note } } } };
  let open = 0;
  for (const id of [...SOURCE.keys()].sort()) {
    const [msgctxt, msgid] = [PRODUCT_CONTEXT + id, SOURCE.get(id)];
    const { text, comments } = updated(language, msgid, known.get(id));
    translations[msgctxt] = { [msgid]: { msgctxt, msgid, msgstr: [text], comments } };
    if (text === "" || comments?.flag?.includes("fuzzy")) open++;
  }
  writeFileSync(path, po.compile({ charset: "utf-8", headers, translations }, { foldLength: 0 }));
  console.log(`${language}.po: ${open} of ${SOURCE.size} to translate`);
}
