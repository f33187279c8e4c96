import type { ModulePlace } from "../expr/own-function.ts";
import { Source } from "../model/source.ts";
import type { Diagnostic } from "./reading/diagnostics.ts";
import { graphemesOf, graphemeWidth, widthOf } from "./text-width.ts";

/** Table rows run long, so only this many columns around the spot are shown. */
const WINDOW = 100;
const LEAD = 30;

const STYLES = { error: "1;31", warning: "1;33", strong: "1", faint: "2" } as const;

/** The diagnostic as several lines, with the source line and the spot marked. It does not end in a line break. */
export function renderDiagnostic(
  diagnostic: Diagnostic,
  source: string | Source,
  fileName: string,
  { colour = false }: { readonly colour?: boolean } = {},
): string {
  if (diagnostic.place) return renderInModule(diagnostic, diagnostic.place, colour);
  const { severity, code, message, hint, line, column } = diagnostic;
  const paint = (style: keyof typeof STYLES, text: string): string =>
    colour ? `\u001b[${STYLES[style]}m${text}\u001b[0m` : text;
  const { shown, indent, width } = excerptOf(typeof source === "string" ? new Source(source) : source, diagnostic);
  const margin = " ".repeat(String(line).length);
  const lines = [
    `${fileName}:${line}:${column}: ${paint(severity, severity)}: ${paint("strong", printable(message))} ${paint("faint", `[${code}]`)}`,
    ...(shown === "" ? [] : [` ${paint("faint", `${line} │`)} ${shown}`]),
    ...(shown === ""
      ? []
      : [` ${margin} ${paint("faint", "│")} ${" ".repeat(indent)}${paint(severity, "^".repeat(width))}`]),
    ...(hint === undefined ? [] : [` ${margin} ${paint("faint", "=")} ${printable(hint)}`]),
  ];
  return lines.join("\n");
}

function renderInModule(
  diagnostic: Diagnostic,
  { file, line, column, lineText }: ModulePlace,
  colour: boolean,
): string {
  const start = line - 1 + column - 1;
  const there = { ...diagnostic, place: undefined, line, column, span: { start, end: start } };
  return renderDiagnostic(there, "\n".repeat(line - 1) + lineText, file, { colour });
}

function excerptOf(source: Source, { line, span }: Diagnostic): { shown: string; indent: number; width: number } {
  const whole = source.lineSpan(line);
  const start = Math.max(whole.start, Math.min(span.start, whole.end));
  const end = Math.max(start, Math.min(span.end, whole.end));
  // No character is narrower than nothing or longer than a few units, so more than this is never needed.
  const reach = WINDOW * 8;
  const cut = (from: number, to: number): string[] => graphemesOf(printable(source.text.slice(from, to)));
  const before = cut(Math.max(whole.start, start - reach), start);
  const spot = cut(start, Math.min(end, start + reach));
  const after = cut(end, Math.min(whole.end, end + reach));

  const room = Math.max(LEAD, WINDOW - widthOf(spot) - Math.min(LEAD, widthOf(after)));
  const left = fitting(before.toReversed(), room).reverse();
  const marked = fitting(spot, WINDOW - widthOf(left));
  const right = marked.length < spot.length ? [] : fitting(after, WINDOW - widthOf(left) - widthOf(marked));
  const [opening, closing] = [left.length < before.length, marked.length + right.length < spot.length + after.length];
  return {
    shown: `${opening ? "…" : ""}${[...left, ...marked, ...right].join("")}${closing ? "…" : ""}`.trimEnd(),
    indent: Number(opening) + widthOf(left),
    width: Math.max(1, widthOf(marked)),
  };
}

/** Control characters in a specification must not reach the terminal. */
const printable = (text: string): string =>
  text.replace(/[\t\r\n]/g, " ").replace(/[\p{Cc}\p{Cs}\u202A-\u202E\u2066-\u2069]/gu, "\uFFFD");

function fitting(graphemes: readonly string[], room: number): string[] {
  let used = 0;
  return graphemes.filter((grapheme) => {
    used += graphemeWidth(grapheme);
    return used <= room;
  });
}
