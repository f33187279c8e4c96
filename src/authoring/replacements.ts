import type { Span } from "../expr/tree.ts";

export interface Replacement {
  readonly span: Span;
  readonly text: string;
}

/** Their spans are in the text as it is given, and do not overlap. */
export function replaced(text: string, replacements: readonly Replacement[]): string {
  let [result, at] = ["", 0];
  for (const { span, text: next } of replacements.toSorted((one, other) => one.span.start - other.span.start)) {
    result += text.slice(at, span.start) + next;
    at = span.end;
  }
  return result + text.slice(at);
}
