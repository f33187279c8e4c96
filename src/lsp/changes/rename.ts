import { keptAligned } from "../../authoring/format.ts";
import { Page } from "../../authoring/page.ts";
import { replaced } from "../../authoring/replacements.ts";
import { attempt } from "../../compiler/compile.ts";
import { quoted } from "../../compiler/reading/wording.ts";
import type { Problem } from "../../expr/problem.ts";
import type { Span } from "../../expr/tree.ts";
import { canonicalPrint } from "../../model/canonical.ts";
import type { Folder } from "../../model/folder.ts";
import type { Model } from "../../model/model.ts";
import { Source } from "../../model/source.ts";
import { areSiblings, type Declaration, declarationsOf, declaring } from "./declarations.ts";
import { spelt, withFormerName } from "./former-names.ts";
import { type Uses, usesOf } from "./uses.ts";

/** Its message is for the author. */
export class RenameRefused extends Error {}

/** The name at the cursor, with all that a rename would change. */
export interface Renameable extends Uses {
  readonly model: Model;
  readonly folder?: Folder;
  readonly declaration: Declaration;
  /** At the cursor. */
  readonly span: Span;
}

/** `likelyLine` is where the name is thought to be declared. It only saves trying its namesakes. */
export function renameableAt(model: Model, offset: number, folder?: Folder, likelyLine?: number): Renameable {
  const page = new Page(model.source);
  const line = page.source.lineSpan(page.source.lineAt(offset));
  const isAtCursor = ({ start, end }: Span): boolean => start <= offset && offset <= end;
  const rank = (one: Declaration): number =>
    declaring(page, one).some(isAtCursor) ? 0 : one.lines.includes(likelyLine ?? -1) ? 1 : 2;
  const namesakes = declarationsOf(model)
    .filter(({ name }) => page.mentions(name, line).some(isAtCursor))
    .sort((one, other) => rank(one) - rank(other));

  for (const declaration of namesakes.filter((one) => !one.builtIn && declaring(page, one).length > 0)) {
    const uses = usesOf(page, model, declaration, folder);
    const span = uses.spans.find(isAtCursor);
    if (span === undefined) continue;
    checkRenameable(model, declaration, uses);
    return { ...uses, model, folder, declaration, span };
  }
  const builtIn = namesakes.find((one) => one.builtIn);
  throw new RenameRefused(
    builtIn
      ? `${quoted(builtIn.name)} is built in, and cannot be renamed.`
      : "Only an entity, field, state, choice, role, action, constant, call or error can be renamed.",
  );
}

function checkRenameable(model: Model, { kind, name, entity }: Declaration, { probe, standIn }: Uses): void {
  const refuse = (reason: string): never => {
    throw new RenameRefused(`${quoted(name)} cannot be renamed here. ${reason}`);
  };
  const runsOnce = model.application.transitions.some(({ action, who }) => action === name && who.kind === "once");
  if (kind === "action" && entity === model.application.name && runsOnce)
    refuse("It is taken once for each name, so it would be taken again.");
  if (kind === "constant" && model.constants.get(name)?.fallback !== undefined)
    refuse("It is the name of an environment variable too, whose value would give way to the default.");
  const [error] = probe.errors;
  if (error?.place) refuse(`${error.place.file} depends on it, at line ${error.place.line}.`);
  if (error) {
    const line = new Source(model.source).lineAt(error.span.start);
    refuse(`On line ${line} it shares a use with a namesake. Give each a row of its own first.`);
  }
  if (probe.model === undefined || meaningOf(probe.model).replaceAll(standIn, name) !== meaningOf(model))
    refuse("Under another name, some of its uses would mean something else.");
}

/** The whole text after the rename. */
export function renamed({ model, folder, declaration, spans, standIn, probe }: Renameable, typed: string): string {
  const { source } = model;
  const { kind, name: former } = declaration;
  const name = typed
    .normalize("NFC")
    .trim()
    .replace(/^"(.*)"$/, "$1");
  if (name === former) return source;
  const refuse = (reason: string): never => {
    throw new RenameRefused(`${quoted(former)} cannot become ${quoted(name)}. ${reason}`);
  };
  if (kind === "choice" ? !/^[^"\\{}|`\p{Cc}]+$/u.test(name) : spelt(name) !== name)
    refuse(kind === "choice" ? "A choice needs a name without quotes, braces or pipes." : "A name is one word.");
  if (declarationsOf(model).some((other) => areSiblings(other, declaration) && other.name === name))
    refuse(`Another ${kind} has that name.`);

  const isQuoted = ({ start, end }: Span): boolean =>
    source.charAt(start - 1) === '"' && /^\\?"/.test(source.slice(end, end + 2));
  const plain = replaced(
    source,
    spans.map((span) => ({ span, text: isQuoted(span) ? name : spelt(name) })),
  );
  const text = declaration.was ? withFormerName(plain, { ...declaration, name }, former) : plain;
  const result = attempt(text, folder);
  if (result.errors[0]) refuse(said(text, result.errors[0]));
  if (
    !result.model ||
    !probe.model ||
    meaningOf(result.model) !== meaningOf(probe.model).replaceAll(standIn, () => name)
  )
    refuse("That name already means something else where this one is used.");
  return keptAligned(source, text);
}

/** Where only the declaration has its new name: the text in which the uses have it too, if that can be told. */
export function withUsesRenamed(
  text: string,
  declaration: Declaration,
  former: string,
  folder?: Folder,
): string | undefined {
  const spans = declaring(new Page(text), declaration);
  const undone = replaced(
    text,
    spans.map((span) => ({ span, text: spelt(former) })),
  );
  const { model, errors } = attempt(undone, folder);
  if (model === undefined || errors.length > 0 || spans[0] === undefined) return undefined;
  try {
    return renamed(renameableAt(model, spans[0].start, folder), declaration.name);
  } catch (error) {
    if (error instanceof RenameRefused) return undefined;
    throw error;
  }
}

const said = (text: string, { span, message, hint, place }: Problem): string =>
  `${place ? place.file : `Line ${new Source(text).lineAt(span.start)}`}: ${message}.${hint ? ` ${hint}` : ""}`;

/** These follow from a name, or record its past. */
const FROM_NAMES: ReadonlySet<string> = new Set([
  "label",
  "slug",
  "title",
  "route",
  "confirm",
  "was",
  "renamedChoices",
]);

function meaningOf(model: Model): string {
  const { entities, application, roles, promises, invariants, panels, calls, errors, constants, examples } = model;
  const parts = [entities, application, roles, promises, invariants, panels, calls, errors, constants, examples];
  return canonicalPrint(parts, FROM_NAMES);
}
