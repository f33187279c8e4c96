// The licences of bundled packages ask that their notices travel with every copy.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root } from "./project.mjs";

const NOTICE_FILE = /^(licen[sc]e|copying|notice|third-?party)/i;

/** The directory of the installed package that a file belongs to, if it belongs to one. */
const packageOf = (file) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file.replace(/^\0/, ""))?.[0];

/** A package without a licence file usually has the text at the end of its README. */
function licenceTexts(directory) {
  const files = readdirSync(directory, { withFileTypes: true }).filter((entry) => entry.isFile());
  const read = (pattern) =>
    files
      .filter(({ name }) => pattern.test(name))
      .map(({ name }) => readFileSync(join(directory, name), "utf8").trim());
  const own = read(NOTICE_FILE);
  return own.length > 0 ? own : read(/^readme/i).flatMap((text) => /^#+ *licen[sc]e\b.*/ims.exec(text)?.[0] ?? []);
}

function noticeOf(directory) {
  const { name, version, license } = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
  const texts = licenceTexts(directory);
  if (texts.length === 0) throw new Error(`${name} comes without a licence text, so it cannot be bundled.`);
  return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}

const COLLATION = "src/expr/collation";

const icuNotice = () => ["ICU's collation data (Unicode-3.0)", ...licenceTexts(join(root, COLLATION))].join("\n\n");

/** One text with the notice of every package that has one of these files. */
export function noticesFor(files) {
  const directories = new Set(files.flatMap((file) => packageOf(file) ?? []).map((path) => resolve(root, path)));
  const installed = [...directories].filter((directory) => existsSync(join(directory, "package.json")));
  const icu = files.some((file) => file.endsWith(`${COLLATION}/tables.json`)) ? [icuNotice()] : [];
  const notices = [...new Set([...installed.map(noticeOf), ...icu])].sort();
  return `${["This build holds parts of the following packages.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
