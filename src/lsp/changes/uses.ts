import type { Page } from "../../authoring/page.ts";
import { replaced } from "../../authoring/replacements.ts";
import { type Attempt, attempt } from "../../compiler/compile.ts";
import type { Problem } from "../../expr/problem.ts";
import type { Span } from "../../expr/tree.ts";
import type { Folder } from "../../model/folder.ts";
import type { Model } from "../../model/model.ts";
import { type Declaration, declaring } from "./declarations.ts";

// Only the compiler knows what a word means where it stands. So the declaration is given a stand-in name, and each
// mention that the compiler then cannot resolve is a use. Prose and namesakes stay as valid as they were.
// A stand-in is as long as the name, so that every span holds throughout.

export interface Uses {
  /** With the declaration's own. */
  readonly spans: readonly Span[];
  readonly standIn: string;
  /** The specification with the stand-in at each of the spans. */
  readonly probe: Attempt;
}

export function usesOf(page: Page, model: Model, declaration: Declaration, folder?: Folder): Uses {
  const { text } = page.source;
  const mentions = page.mentions(declaration.name);
  const letter = unusedLetter(text, declaration.name);
  const disguised = (name: string): string => name.replace(/^./su, (first) => letter.repeat(first.length));
  const probe = (within: string, spans: readonly Span[]): Attempt =>
    attempt(
      replaced(
        within,
        spans.map((span) => ({ span, text: disguised(page.source.slice(span)) })),
      ),
      folder,
    );

  const spans = declaring(page, declaration);
  /** Adds what the errors point to until they point to no more, and gives what is then left. */
  const follow = (within: string, intended: ReadonlySet<string>): Attempt => {
    const errorsOf = ({ errors }: Attempt): Problem[] =>
      errors.filter((error) => !intended.has(keyOf(error))).flatMap(withCauses);
    for (;;) {
      const result = probe(within, spans);
      const errors = errorsOf(result);
      const open = mentions.filter((mention) => !spans.some(({ start }) => start === mention.start));
      const marked = open.filter((mention) => errors.some(({ span }) => marks(text, span, mention)));
      const found =
        marked.length > 0 ? marked : mending(errors, open, (more) => errorsOf(probe(within, [...spans, more])));
      if (found.length === 0) return result;
      spans.push(...found);
    }
  };

  // A step that expects an error may give any field and value, so its uses show only without that expectation.
  const steps = stepsExpectingErrors(model).filter((line) =>
    mentions.some(({ start }) => page.source.lineAt(start) === line),
  );
  if (steps.length > 0) {
    const cells = steps.flatMap((line) => page.cell(line, "expect") ?? []);
    const strict = replaced(
      text,
      cells.map((span) => ({ span, text: " ".repeat(span.end - span.start) })),
    );
    follow(strict, new Set(probe(strict, []).errors.map(keyOf)));
  }
  return { probe: follow(text, new Set()), spans, standIn: disguised(declaration.name) };
}

/** Of the name's own letter case, since that tells kinds of name apart. */
function unusedLetter(text: string, name: string): string {
  const letters = /^\p{Ll}/u.test(name) ? "ƍƛƪƺ" : /^\p{Lu}/u.test(name) ? "ƢƸǮȜ" : "ǀǁǂǃ";
  return [...letters].find((letter) => !text.includes(letter)) ?? letters.charAt(0);
}

const stepsExpectingErrors = ({ examples: { given, cases } }: Model): number[] =>
  [...given, ...cases.flatMap(({ steps }) => steps)]
    .filter(({ expect }) => expect.some(({ kind }) => kind === "error"))
    .map(({ line }) => line);

const keyOf = ({ code, span }: Problem): string => `${code} ${span.start} ${span.end}`;

const withCauses = (problem: Problem): Problem[] => [problem, ...(problem.cause ? withCauses(problem.cause) : [])];

const holds = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;

const marks = (text: string, span: Span, mention: Span): boolean =>
  holds(span, mention) && /^["`*]*$/.test(text.slice(span.start, mention.start) + text.slice(mention.end, span.end));

/** Where errors mark more than the name: the first mention inside one that makes it go. */
function mending(errors: readonly Problem[], open: readonly Span[], errorsWith: (more: Span) => Problem[]): Span[] {
  for (const error of errors) {
    const mends = (mention: Span): boolean =>
      !errorsWith(mention).some((left) => keyOf(left) === keyOf(error) || left.span.start === mention.start);
    const found = open.find((mention) => holds(error.span, mention) && mends(mention));
    if (found) return [found];
  }
  return [];
}
