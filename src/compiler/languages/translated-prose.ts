import { printSelection, printSyntax } from "../../expr/syntax/print.ts";
import type { Template } from "../../model/template.ts";
import { checkMarkup } from "../calls/markup.ts";
import type { Prose } from "../checking/prose.ts";
import { type PartSyntax, parseTemplate, type TemplateSyntax } from "../checking/templates.ts";
import type { Diagnostic } from "../reading/diagnostics.ts";
import { createReader } from "../reading/reader.ts";
import { quoted } from "../reading/wording.ts";

type Finding = Pick<Diagnostic, "severity" | "code" | "message" | "hint">;

const MISTAKE = { code: "bad-translation", severity: "error" } as const;

type Hole = Exclude<PartSyntax, { kind: "text" }>;

/**
 * The translation of each use of a text. Its holes are only looked up among the original's, and never compiled
 * themselves. So it cannot show more than the original, and what is proved of that holds for it too.
 */
export function translateProse(
  original: Prose,
  translation: string,
): { templates: Map<Template, Template>; problems: Finding[] } {
  const { form } = original;
  const isMarkup = form === "html" || form === "markdown";
  const text = (isMarkup ? withoutNewTags(translation, original.phrase.text) : translation).trimEnd();
  // As in a fenced block, the text starts on a line of its own.
  const reader = createReader(`\n${text}${original.ending}`);
  const span = { start: 1, end: reader.source.text.length };
  const written = parseTemplate(reader, span, form);
  const matcher = new HoleMatcher();
  const syntax = reader.diagnostics.errorCount === 0 ? matcher.match(written, original.syntax, []) : undefined;

  const templates = new Map<Template, Template>();
  for (const { template, check } of syntax && matcher.unknown.size === 0 ? original.uses : []) {
    const translated = check(syntax ?? [], reader.report);
    if (isMarkup) checkMarkup(reader, form, translated, span);
    templates.set(template, translated);
  }
  const problems = reader.diagnostics.list().map(({ severity, code, message, hint }): Finding => {
    return severity === "error" ? { ...MISTAKE, message, hint } : { severity, code, message, hint };
  });
  const known = holesIn(original.syntax);
  const missing = known.filter((hole) => !holesIn(written).includes(hole));
  if (matcher.unknown.size > 0) problems.push(unknownHoles([...matcher.unknown], known));
  else if (syntax && missing.length > 0) {
    const message = `This translation leaves out ${listed(missing)}`;
    problems.push({ severity: "warning", code: "missing-hole", message, hint: "Its readers will not see that value." });
  }
  if (problems.some(({ severity }) => severity === "error")) templates.clear();
  return { templates, problems };
}

/** Puts the original's holes in the place of a translation's. */
class HoleMatcher {
  readonly unknown = new Set<string>();

  /** A value may move into a block, but not out of one, which would show it where the original does not. */
  match(written: TemplateSyntax, original: TemplateSyntax, outer: readonly Hole[]): TemplateSyntax {
    const holes = [...original.filter((part) => part.kind !== "text"), ...outer];
    const values = holes.filter(({ kind }) => kind === "hole");
    return written.flatMap((part): PartSyntax[] => {
      if (part.kind === "text") return [part];
      const twins = holes.filter((hole) => spelling(hole) === spelling(part));
      const [twin] = twins;
      const bodies = twins.flatMap((one) => ("body" in one ? one.body : []));
      if (twin?.kind === "hole") return [twin];
      if (twin?.kind === "if" && part.kind === "if") {
        const otherwise = twins.flatMap((one) => ("otherwise" in one ? one.otherwise : []));
        return [
          {
            ...twin,
            body: this.match(part.body, bodies, values),
            otherwise: this.match(part.otherwise, otherwise, values),
          },
        ];
      }
      if (twin?.kind === "repeat" && part.kind === "repeat") {
        // Inside the loop, its variable's name means something else.
        const unshadowed = values.filter(
          (hole) =>
            !spelling(hole)
              .split(/\P{ID_Continue}/u)
              .includes(twin.selection.variable.text),
        );
        return [{ ...twin, body: this.match(part.body, bodies, unshadowed) }];
      }
      this.unknown.add(spelling(part));
      return [];
    });
  }
}

function spelling(hole: Hole): string {
  if (hole.kind === "hole") return `{${printSyntax(hole.syntax)}}`;
  return hole.kind === "if" ? `{if ${printSyntax(hole.condition)}}` : `{for ${printSelection(hole.selection)}}`;
}

function holesIn(syntax: TemplateSyntax): string[] {
  const holes = syntax.flatMap((part) => {
    if (part.kind === "text") return [];
    if (part.kind === "hole") return spelling(part);
    return [spelling(part), ...holesIn(part.body), ...(part.kind === "if" ? holesIn(part.otherwise) : [])];
  });
  return [...new Set(holes)];
}

const listed = (holes: readonly string[]): string => new Intl.ListFormat("en-GB").format(holes.map(quoted));

function unknownHoles(unknown: readonly string[], known: readonly string[]): Finding {
  const added = unknown.filter((hole) => !known.includes(hole));
  if (added.length === 0) {
    const message = `The original has ${listed(unknown)} in another \`{if …}\`, \`{else}\` or \`{for …}\``;
    return { ...MISTAKE, message, hint: "Keep each hole in its block." };
  }
  const hint =
    known.length > 0
      ? `Holes are not translated. It has ${listed(known)}.`
      : "It has none. A brace that is only a brace is written `\\{`.";
  return { ...MISTAKE, message: `The original has no hole ${listed(added)}`, hint };
}

const TAG_STARTS = /<\/?([a-z][a-z\d-]*|[!?])/gi;

/** An element that the author does not use is printed as the text that it is. */
function withoutNewTags(translation: string, original: string): string {
  const used = new Set([...original.matchAll(TAG_STARTS)].map(([, name]) => name?.toLowerCase()));
  return translation.replace(TAG_STARTS, (start, name: string) =>
    used.has(name.toLowerCase()) ? start : `&lt;${start.slice(1)}`,
  );
}
