import { createHash } from "node:crypto";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, parse, relative, sep } from "node:path";
import type { ModuleFault } from "../../expr/own-function.ts";
import type { Folder, FolderFile } from "../../model/folder.ts";
import { componentsBeside } from "../components.ts";
import { modulesBeside } from "../functions/modules.ts";
import { isFuzzy, readPo } from "./po.ts";

/** Hears of each file whose change could alter the outcome, and whether it is a component that needs it. */
export type OnFile = (path: string, forComponent?: boolean) => void;

/** What lies beside a specification. */
export function folderOf(specification: string, onFile?: OnFile): Folder {
  const folder = dirname(specification);
  return {
    module: modulesBeside(specification, onFile),
    locate: (path) => join(folder, path),
    component: componentsBeside(specification, (file) => onFile?.(file, true)),
    file: (path, mostBytes) => fileIn(folder, path, mostBytes, onFile) ?? missing(path),
    translations(tag) {
      const file = readTranslations(specification, tag, onFile);
      if (file === undefined || "message" in file) return file;
      const live = file.entries.filter(({ obsolete }) => !obsolete);
      return live.map((entry) => (isFuzzy(entry) || !entry.translation.trim() ? { ...entry, translation: "" } : entry));
    },
  };
}

const MOST_TRANSLATION_BYTES = 16 * 2 ** 20;

/** `NAME.de.po` beside `NAME.md`. */
export const translationsPath = (specification: string, tag: string): string =>
  join(dirname(specification), `${parse(specification).name}.${tag}.po`);

/** Nothing if there is no such file. */
export function readTranslations(
  specification: string,
  tag: string,
  onFile?: OnFile,
): ReturnType<typeof readPo> | undefined {
  const path = translationsPath(specification, tag);
  const file = fileIn(dirname(path), basename(path), MOST_TRANSLATION_BYTES, onFile);
  return file && "bytes" in file ? readPo(file.bytes, path) : file;
}

function fileIn(
  folder: string,
  path: string,
  mostBytes: number,
  onFile?: OnFile,
): FolderFile | ModuleFault | undefined {
  const file = join(folder, path);
  if (isAbsolute(path) || leaves(folder, file)) return outside(path);
  if (path.includes("\0")) return undefined;
  onFile?.(file);
  try {
    return leaves(realpathSync(folder), realpathSync(file)) ? outside(path) : read(folder, path, mostBytes);
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
    return { message: `\`${path}\` cannot be read (${error.code})` };
  }
}

function read(folder: string, path: string, mostBytes: number): FolderFile | ModuleFault {
  const file = join(folder, path);
  const stats = statSync(file);
  if (!stats.isFile()) return { message: `\`${path}\` is not a file` };
  if (stats.size > mostBytes) return { message: `\`${path}\` is larger than ${mostBytes / 2 ** 20} MB` };
  const bytes = readFileSync(file);
  const digest = createHash("sha256").update(bytes).digest("hex");
  return { path: relative(folder, file).replaceAll(sep, "/"), bytes, digest };
}

function leaves(folder: string, file: string): boolean {
  const way = relative(folder, file);
  return isAbsolute(way) || way.split(sep)[0] === "..";
}

const missing = (path: string): ModuleFault => ({
  message: `There is no file \`${path}\``,
  hint: "The path starts from the specification's folder.",
});

const outside = (path: string): ModuleFault => ({
  message: `\`${path}\` is outside the specification's folder`,
  hint: "Copy the file into that folder, or one below it, and give the path from there.",
});
