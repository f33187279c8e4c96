import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Compilation } from "../../src/compiler/compile.ts";
import { renderDiagnostic } from "../../src/compiler/render.ts";
import type { Expr } from "../../src/expr/tree.ts";
import { compileFile } from "../../src/host/specification.ts";
import type { Model } from "../../src/model/model.ts";
import type { Template } from "../../src/model/template.ts";
import { example } from "../support/examples.ts";

const folder = join(import.meta.dirname, "../../examples");

/** A demo's steps are most of an example, and all alike. */
const withoutDemo = (source: string): string => source.replace(/^### Demo\n(?:(?!#).*\n)*/m, "");

/** Their proofs take seconds, and have tests of their own. */
const withoutBeRows = (source: string): string => source.replace(/^\| be .*\n/gm, "");

export const examples = readdirSync(folder)
  .filter((file) => file.endsWith(".md"))
  .map((file) => ({ file, source: withoutBeRows(withoutDemo(example(file.replace(/\.md$/, "")))) }));

/** Compiles a text that may use the modules of the examples. */
export const compileBesideExamples = (source: string): Compilation => compileFile(source, join(folder, "app.md"));

/** The header and each row are written without their outer pipes. */
export const table = (header: string, ...rows: string[]): string =>
  [header, header.replace(/[^|]+/g, "---"), ...rows].map((row) => `| ${row} |\n`).join("");

export const under = (heading: string, ...blocks: string[]): string => [`${heading}\n`, ...blocks, ""].join("\n");

/** Compiles the parts as one document, which must give neither errors nor warnings. */
export function modelOf(...parts: string[]): Model {
  const source = parts.join("\n");
  const compilation = compileBesideExamples(source);
  if (compilation.ok && compilation.diagnostics.length === 0) return compilation.model;
  throw new Error(compilation.diagnostics.map((each) => renderDiagnostic(each, source, "app.md")).join("\n"));
}

/** The source that an expression was compiled from. */
export const written = (model: Model, expr: Expr | undefined): string | undefined =>
  expr && model.source.slice(expr.span.start, expr.span.end);

/** A template with its holes in angle brackets. */
export function sketch(model: Model, template: Template | undefined): string {
  const parts = (template ?? []).map((part) => {
    if (part.kind === "repeat") return `<each ${part.variable}>${sketch(model, part.body)}</each>`;
    return part.kind === "text" ? part.text : `<${part.kind === "link" ? "link" : written(model, part.expr)}>`;
  });
  return parts.join("");
}

/** A small shop, for the sections that need something to speak of. */
export const SHOP = under(
  "## Entities",
  under(
    "### Order",
    table(
      "Field | Type | Options",
      "title | text | required",
      "owner | User | required, fixed",
      "kind | one of Retail, Trade | ",
      "placed_on | date | required",
      "due_at | datetime | required",
      "scan | file | ",
      "paid | money | system",
      "margin | money | hidden",
      "lines | Line via order | ",
      "total | = sum(lines.price) | ",
    ),
  ),
  under(
    "### Line",
    table("Field | Type | Options", "order | Order | parent", "sku | text | required", "price | money | required"),
  ),
);
