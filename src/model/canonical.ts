import { printExpr } from "../expr/print.ts";
import { isExpr } from "../expr/walk.ts";
import { LANGUAGES } from "./language.ts";
import { LOOK_CONSTANTS } from "./look.ts";
import { memoize } from "./lookup.ts";
import type { Model } from "./model.ts";

/** Members that only say where something is written, or are prose or looks, or follow from an expression as `mixed` does. */
const NOT_PROGRAM: ReadonlySet<string> = new Set([
  "span",
  "line",
  "purpose",
  "description",
  "notes",
  "mixed",
  "colour",
  "colours",
  "plural",
  "control",
]);

/**
 * Any part of a Model as text that depends on its meaning alone. Members are sorted and those that are switched off
 * are left out, so a release that adds an option changes the text of no specification that does without it.
 */
export function canonicalPrint(part: unknown, ignored?: ReadonlySet<string>): string {
  if (isExpr(part)) return printExpr(part) + (part.type.kind === "duration" ? ` in ${part.type.unit}` : "");
  if (typeof part !== "object" || part === null) return typeof part === "string" ? JSON.stringify(part) : String(part);
  if (Array.isArray(part) || part instanceof Map || part instanceof Set)
    return `[${[...part].map((item) => canonicalPrint(item, ignored))}]`;
  // Outside the parts of a template, which have a `kind`, `text` quotes the source.
  const counts = (name: string): boolean =>
    !NOT_PROGRAM.has(name) && !ignored?.has(name) && (name !== "text" || "kind" in part);
  const members = Object.entries(part).filter(([name, value]) => counts(name) && !isOff(value));
  return `{${members.map(([name, value]) => `${name}:${canonicalPrint(value, ignored)}`).sort()}}`;
}

/** An empty set is not: it stands for none where its absence stands for all. */
const isOff = (value: unknown): boolean =>
  value === undefined ||
  value === false ||
  (Array.isArray(value) && value.length === 0) ||
  (value instanceof Map && value.size === 0);

/** Equal for two specifications that behave alike: spacing, brackets, prose, examples, the look and languages play no part. */
export const programOf = memoize((model: Model): string => {
  // Options follow from the constants, of which a later release may have more built in.
  const constants = [...model.constants.values()].filter(
    ({ name, builtIn, line }) => line > 0 && !(builtIn && [...LOOK_CONSTANTS, LANGUAGES].includes(name)),
  );
  const { source: _source, examples: _examples, open: _open, options: _options, look: _look, ...program } = model;
  return canonicalPrint({
    ...program,
    constants,
    functions: undefined,
    components: undefined,
    languages: undefined,
    phrases: undefined,
    application: model.application.transitions,
  });
});
