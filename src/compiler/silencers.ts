import type { Problem } from "../expr/scope.ts";
import type { Span } from "../expr/tree.ts";
import type { Diagnostic } from "./diagnostics.ts";
import type { Block } from "./markdown/blocks.ts";
import type { Reader } from "./reader.ts";
import { quoted } from "./wording.ts";

/** A comment `<!-- allow CODE: reason -->`, which takes away the warnings with that code on its own line. */
export interface Silencer {
  readonly silences: string;
  readonly span: Span;
  readonly line: number;
  readonly column: number;
}

/** Backticks come first, so that prose can quote a silencer. A code has a hyphen, which keeps plain remarks out. */
const SILENCER = /`[^`\r\n]{0,500}`|<!--\s{0,9}allow\s{1,9}([a-z]{1,30}(?:-[a-z]{1,30}){1,9}) ?(?::(.{0,1000}?))?-->/g;

export function readSilencers({ source, diagnostics }: Reader, blocks: readonly Block[]): Silencer[] {
  const fences = blocks.filter((block) => block.kind === "fence");
  const silencers: Silencer[] = [];
  for (const { index: start, 0: comment, 1: silences, 2: reason = "" } of source.text.matchAll(SILENCER)) {
    if (silences === undefined) continue;
    const span = { start, end: start + comment.length };
    diagnostics.spend(fences.length + start - source.lineSpan(source.lineAt(start)).start, span);
    if (fences.some((fence) => fence.span.start <= start && start < fence.span.end)) continue;
    if (reason.trim() === "") diagnostics.warning(withoutReason(silences, span));
    silencers.push({ silences, span, line: source.lineAt(start), column: source.columnAt(start) });
  }
  return silencers;
}

const withoutReason = (silences: string, span: Span): Problem => ({
  code: "silencer-without-reason",
  message: `This comment silences ${quoted(silences)} without saying why`,
  hint: `Write \`<!-- allow ${silences}: the reason -->\`.`,
  span,
});

const covers = (silencer: Silencer, { severity, code, line }: Diagnostic): boolean =>
  severity === "warning" && line === silencer.line && code === silencer.silences && code !== "silencer-without-reason";

/** The diagnostics that no comment silences, and the comments that silence none of them. */
export function silence(
  diagnostics: readonly Diagnostic[],
  silencers: readonly Silencer[],
): { diagnostics: Diagnostic[]; idle: Silencer[] } {
  return {
    diagnostics: diagnostics.filter((diagnostic) => !silencers.some((silencer) => covers(silencer, diagnostic))),
    idle: silencers.filter((silencer) => !diagnostics.some((diagnostic) => covers(silencer, diagnostic))),
  };
}

interface Compiled {
  readonly ok: boolean;
  readonly diagnostics: readonly Diagnostic[];
  readonly silencers?: readonly Silencer[];
}

/**
 * The compiler's diagnostics together with the checker's findings, in the document's order. Only now is it known
 * whether a comment silences nothing.
 */
export function allDiagnostics(compilation: Compiled, findings: readonly Diagnostic[]): Diagnostic[] {
  if (!compilation.ok) return [...compilation.diagnostics];
  const marked = new Set(compilation.diagnostics.map(({ span }) => span.start));
  const fresh = findings.filter(({ severity, span }) => severity === "error" || !marked.has(span.start));
  const { diagnostics, idle } = silence(fresh, compilation.silencers ?? []);
  return [...compilation.diagnostics, ...diagnostics, ...idle.map(silencesNothing)].sort(
    (left, right) => left.span.start - right.span.start,
  );
}

const silencesNothing = ({ silences, ...place }: Silencer): Diagnostic => ({
  severity: "warning",
  code: "idle-silencer",
  message: `This line has no warning ${quoted(silences)} to silence`,
  hint: "Remove the comment, or put it on the row that the warning marks.",
  ...place,
});
