import type { ModuleFault, ModuleLoader, ModulePlace } from "../expr/own-function.ts";
import type { ComponentLoader } from "./component.ts";

/** How the compiler, which does no I/O, comes by what lies beside a specification. Paths start from its folder. */
export interface Folder {
  readonly module: ModuleLoader;
  /** For a command that shows no page. It may be given an old version, from a backup or from git, without its files. */
  readonly lookIsOptional?: boolean;
  /** Its path as the terminal should show it. */
  locate(path: string): string;
  readonly component: ComponentLoader;
  /** Refuses a file that is outside the folder, or has more than `mostBytes`. */
  file(path: string, mostBytes: number): FolderFile | ModuleFault;
  /** `NAME.TAG.po`, if there is one. */
  translations(tag: string): readonly TranslationEntry[] | ModuleFault | undefined;
}

/** An entry of a PO file that is not obsolete. */
export interface TranslationEntry {
  readonly context?: string;
  readonly original: string;
  /** Empty unless it is translated and not marked as fuzzy. */
  readonly translation: string;
  /** Of its `msgstr`. */
  readonly place: ModulePlace;
}

export interface FolderFile {
  /** From the specification's folder, with `/` between its parts and none that is `.` or `..`. */
  readonly path: string;
  readonly bytes: Uint8Array;
  /** Changes with the bytes. */
  readonly digest: string;
}

/** For a specification that is only text. */
export const NO_FOLDER: Folder = {
  module: () => ({ message: "Modules are found only beside a specification that is in a file" }),
  locate: (path) => path,
  component: () => ({ message: "Components are found only beside a specification that is in a file" }),
  file: () => ({ message: "Files are found only beside a specification that is in a file" }),
  translations: () => undefined,
};
