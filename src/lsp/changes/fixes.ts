import { Amendment } from "../../authoring/amendment.ts";
import { Page } from "../../authoring/page.ts";
import { replaced } from "../../authoring/replacements.ts";
import { attempt } from "../../compiler/compile.ts";
import { CONSTANTS, ERRORS, GRANTS, ROLES, SECTIONS } from "../../compiler/markdown/layouts.ts";
import { quoted } from "../../compiler/reading/wording.ts";
import { isInCapitals, labelOf } from "../../expr/label.ts";
import type { Problem } from "../../expr/problem.ts";
import type { Folder } from "../../model/folder.ts";
import type { Model } from "../../model/model.ts";
import { ADMIN } from "../../model/permissions.ts";
import { withLineFeeds } from "../../model/source.ts";
import { type Declaration, declaring } from "./declarations.ts";
import { possibleRenames, spelt, withFormerName } from "./former-names.ts";
import { withUsesRenamed } from "./rename.ts";

export interface Fix {
  readonly title: string;
  /** The whole specification afterwards. */
  readonly text: string;
}

/** What could mend a problem in the model's source, the likeliest first. */
export function fixesFor(text: string, problem: Problem, model: Model | undefined, folder?: Folder): Fix[] {
  if (problem.place) return [];
  const name = text.slice(problem.span.start, problem.span.end).replaceAll("`", "").normalize("NFC");
  const addition = spelt(name) === name ? additionFor(withLineFeeds(text), problem, name, model, folder) : undefined;
  return [...respellings(text, problem), ...(addition ? [addition] : [])];
}

/** Under these codes, what a hint says to write takes the place of just what is marked. */
const DICTATING: readonly string[] = ["unexpected-character", "unknown-type"];

function respellings(text: string, { code, hint = "", span }: Problem): Fix[] {
  const [, meant = DICTATING.includes(code) ? /^Write `([^` ]+)`\.$/.exec(hint)?.[1] : undefined] =
    /^Did you mean `([^`…]+)`\?/.exec(hint) ?? [];
  if (meant === undefined) return [];
  // `a&&b` needs spaces to become `a and b`.
  const gap = (one: string, other: string): string => (/^\p{ID_Continue}{2}$/u.test(one + other) ? " " : "");
  const spaced =
    gap(text.charAt(span.start - 1), meant.charAt(0)) + meant + gap(meant.slice(-1), text.charAt(span.end));
  return [{ title: `Change to ${quoted(meant)}`, text: replaced(text, [{ span, text: spaced }]) }];
}

function additionFor(text: string, { code }: Problem, name: string, model?: Model, folder?: Folder): Fix | undefined {
  if (code === "unknown-role" && !/^\p{Ll}/u.test(name)) return newRole(text, name, model);
  if (!isInCapitals(name)) return undefined;
  if (code === "unknown-error") return newError(text, name);
  if (code === "unknown-constant") return newConstant(text, name, "secret");
  return code === "unknown-name" ? fittingConstant(text, name, folder) : undefined;
}

function newRole(text: string, name: string, model: Model | undefined): Fix {
  const amendment = new Amendment(text);
  amendment.addRows(ROLES, [{ Role: name }]);
  // A table closes the section, and with it ends the Admin's right to everything.
  if (model?.open.includes(SECTIONS.permissions.number))
    amendment.addRows(GRANTS, [{ Role: ADMIN, May: "all", Entity: [...model.entities.keys()].join(", ") }]);
  return { title: `Add the role ${quoted(name)} to section 6`, text: amendment.text };
}

function newError(text: string, name: string): Fix {
  const amendment = new Amendment(text);
  amendment.addRows(ERRORS, [{ Code: name, Message: `${labelOf(name.toLowerCase())}.` }]);
  return { title: `Add the error ${quoted(name)} to section 8`, text: amendment.text };
}

function newConstant(text: string, name: string, value: string): Fix {
  const amendment = new Amendment(text);
  amendment.addRows(CONSTANTS, [{ Name: name, Value: value }]);
  return { title: `Add the constant ${quoted(name)} to section 9, as ${quoted(value)}`, text: amendment.text };
}

/** For the author to replace. */
const FIRST_VALUES: readonly string[] = ["1", '"text"', "1 day", "true", "2000-01-01", "09:00", "env"];

/** With the first value whose type fits the constant's uses. */
function fittingConstant(text: string, name: string, folder: Folder | undefined): Fix | undefined {
  const known = new Set(attempt(text, folder).errors.map(({ message }) => message));
  const values = /_(?:KEY|SECRET|TOKEN|PASSWORD)$/.test(name) ? ["secret"] : /_URL$/.test(name) ? ["env"] : [];
  for (const value of [...values, ...FIRST_VALUES]) {
    const fix = newConstant(text, name, value);
    if (attempt(fix.text, folder).errors.every(({ message }) => known.has(message))) return fix;
  }
  return newConstant(text, name, "1");
}

/** A remark on a name that may have been changed by hand, with a fix for each name that it may have had. */
export interface Notice extends Problem {
  fixes(): Fix[];
}

const MOST_FORMER_NAMES = 5;

export function renameNotices(earlier: readonly Model[], model: Model, hasErrors: boolean, folder?: Folder): Notice[] {
  const renames = earlier.flatMap((version) => (version === model ? [] : possibleRenames(version, model)));
  if (renames.length === 0) return [];
  const page = new Page(model.source);
  function fixFor(declaration: Declaration, former: string): Fix {
    // The errors may be uses of the former name, which `was` alone would not mend.
    const text = hasErrors ? withUsesRenamed(model.source, declaration, former, folder) : undefined;
    if (text !== undefined)
      return { title: `Rename ${quoted(former)} to ${quoted(declaration.name)} everywhere, and keep its data`, text };
    return {
      title: `Add ${quoted(`was ${spelt(former)}`)}, to keep its data`,
      text: withFormerName(model.source, declaration, former),
    };
  }
  const notices = new Map<number, Notice>();
  for (const { declaration, gone } of renames) {
    const [span] = declaring(page, declaration);
    if (span === undefined || notices.has(span.start)) continue;
    notices.set(span.start, {
      code: "possible-rename",
      message: `The ${declaration.kind} ${quoted(declaration.name)} is new, and ${quoted(gone[0] ?? "")} is gone`,
      hint: "If it was renamed, add `was` to keep its stored data.",
      span,
      fixes: () => gone.slice(0, MOST_FORMER_NAMES).map((former) => fixFor(declaration, former)),
    });
  }
  return [...notices.values()];
}
