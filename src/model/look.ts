import type { FolderFile } from "./folder.ts";

/** How the application looks. It is no part of the program, so changing it needs no migration. */
export interface Look {
  /** `ACCENT`, as `#rrggbb`. */
  readonly accent?: string;
  /** An SVG, PNG or JPEG. */
  readonly logo?: MediaFile;
  /** The file that `STYLES` names, then all that it refers to. */
  readonly styles: readonly MediaFile[];
  /** For documents. */
  readonly fonts: readonly FolderFile[];
  /** By route. */
  readonly pages: ReadonlyMap<string, PageLook>;
}

export interface PageLook {
  readonly name?: string;
  /** Stands in for `routeLabel`. Only a relabelled Model has it. */
  readonly routeLabel?: string;
  /** Its group in the navigation. */
  readonly menu?: string;
  readonly icon?: IconShapes;
}

/** The SVG elements of an icon, each as its tag and its attributes. */
export type IconShapes = readonly (readonly [string, Readonly<Record<string, string | number | undefined>>])[];

export interface MediaFile extends FolderFile {
  readonly mediaType: string;
}

/** The constants that set it. */
export const LOOK_CONSTANTS: readonly string[] = ["ACCENT", "FONTS", "LOGO", "STYLES"];
