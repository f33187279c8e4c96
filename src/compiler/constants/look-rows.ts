import type { Span } from "../../expr/tree.ts";
import { hexOf } from "../../model/accent.ts";
import { LOOK_CONSTANTS } from "../../model/look.ts";

/** A row for `ACCENT`, `FONTS`, `LOGO`, `STYLES` or `LANGUAGES`. */
export interface LookRow {
  /** Absent unless the value is fixed text. A list has a comma between its items. */
  readonly text?: string;
  readonly span: Span;
  /** Whether any expression that has been checked so far names it. */
  isUsed(): boolean;
}

/** A colour or a path needs no quotes there, since neither could be an expression. */
export function isBareLookValue(name: string, written: string): boolean {
  if (!LOOK_CONSTANTS.includes(name) || written.includes('"')) return false;
  if (name !== "ACCENT") return /^\.{0,2}\/|^[^\s()]+\.[a-z]\w*(?:$|,)/i.test(written);
  return written.startsWith("#") || (/\p{Ll}/u.test(written) && hexOf(written) !== undefined);
}
