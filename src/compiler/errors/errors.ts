import type { Scope } from "../../expr/check/scope.ts";
import type { Problem, Report } from "../../expr/problem.ts";
import { suggest } from "../../expr/suggest.ts";
import type { Name } from "../../expr/syntax/syntax.ts";
import type { Span } from "../../expr/tree.ts";
import { BUILT_IN_STATUS, isBuiltInCode, type Refusal } from "../../model/errors.ts";
import type { Template } from "../../model/template.ts";
import type { Context, ErrorRow } from "../checking/context.ts";
import { declaredName, isFirst } from "../checking/names.ts";
import { declareProse } from "../checking/prose.ts";
import { movedTo, scopeFor } from "../checking/scopes.ts";
import { checkTemplate, type PartSyntax, type TemplateSyntax } from "../checking/templates.ts";
import { ERRORS } from "../markdown/layouts.ts";
import type { Section } from "../markdown/section.ts";
import { rowsOf } from "../markdown/tables.ts";
import type { Reader } from "../reading/reader.ts";
import { quoted } from "../reading/wording.ts";

/** Section 8. The messages are typed later, wherever each code is used. */
export function declareErrors(reader: Reader & Pick<Context, "prose">, section: Section): Map<string, ErrorRow> {
  const errors = new Map<string, ErrorRow>();
  for (const row of rowsOf(section.tables, ERRORS)) {
    const codeCell = row.need("Code");
    if (codeCell === undefined) continue;
    const name = declaredName(reader, codeCell, "error");
    if (!isFirst(reader, name, "The error", errors.get(name.text))) continue;
    const cell = row.need("Message");
    errors.set(name.text, {
      code: name.text,
      status: statusOf(reader, name.text, row.cell("Status")),
      text: reader.text(cell) ?? "",
      message: cell && declareProse(reader, cell, "cell", `The error ${name.text}`),
      line: row.line,
    });
  }
  return errors;
}

function statusOf(reader: Reader, code: string, cell: Span | undefined): number {
  const usual = isBuiltInCode(code) ? BUILT_IN_STATUS[code] : 422;
  if (cell === undefined) return usual;
  const written = reader.code(cell);
  if (/^4\d\d$/.test(written) || written === String(usual)) return Number(written);
  const hint = `Leave it empty for ${usual}.`;
  reader.report({ code: "bad-status", message: "A status is a number from 400 to 499", hint, span: cell });
  return usual;
}

export function isErrorCode(context: Context, name: Name): boolean {
  if (context.errors.has(name.text) || isBuiltInCode(name.text)) return true;
  context.diagnostics.once(`error ${name.text}`, () => ({
    code: "unknown-error",
    message: `There is no error called ${quoted(name.text)}`,
    hint:
      suggest(name.text, [...context.errors.keys(), ...Object.keys(BUILT_IN_STATUS)]) ??
      (/^\p{Ll}/u.test(name.text)
        ? "An error's code is in capitals, and its message goes in section 8."
        : "Add it to section 8, in a table `Code | Status | Message`."),
    span: name.span,
  }));
  return false;
}

/** The error of that name, with its message typed in the scope of the condition that raises it. */
export function refusalFor(context: Context, name: Name | undefined, scope: Scope): Refusal | undefined {
  if (name === undefined || !isErrorCode(context, name)) return undefined;
  const code = name.text;
  const row = context.errors.get(code);
  if (row === undefined) return isBuiltInCode(code) ? { code, status: BUILT_IN_STATUS[code], message: [] } : undefined;

  context.diagnostics.spend(row.text.length, name.span);
  const usedAt = `${code} is used on line ${context.lineOf(name.span)}.`;
  const report = (problem: Problem): void =>
    context.report({ ...problem, hint: problem.hint === undefined ? usedAt : `${problem.hint} ${usedAt}` });
  const message = row.message?.check({ scope: movedTo(scope, "an error message"), report, forPeople: true }) ?? [];
  return { code, status: row.status, message };
}

/** Where Ninefold raises a built-in code itself it has no record, so the holes that need one are left out. */
export function rewordedErrors(context: Context): Map<string, Refusal> {
  const rows = [...context.errors.values()].filter((row) => isBuiltInCode(row.code));
  const check = (syntax: TemplateSyntax, report: Report): Template =>
    syntax.flatMap((part) => partWithoutRecord({ ...context, report }, part));
  return new Map(
    rows.map(({ code, status, message }) => [
      code,
      { code, status, message: message?.checkWith(check, context.report) ?? [] },
    ]),
  );
}

function partWithoutRecord(context: Context, part: PartSyntax): Template {
  const attempt = (entity?: string): { template: Template; problems: Problem[] } => {
    const problems: Problem[] = [];
    const scope = entity
      ? scopeFor(context.schema, "an error message", entity)
      : scopeFor(context.schema, "a constant");
    const template = checkTemplate([part], { scope, report: (problem) => problems.push(problem), forPeople: true });
    for (const { span } of problems) context.diagnostics.spend(context.schema.constantNames.length * 10, span);
    return { template, problems };
  };
  const { template, problems } = attempt();
  if (problems.length === 0) return template;
  const fitsSomewhere = context.schema.entityNames.some((entity) => attempt(entity).problems.length === 0);
  if (!fitsSomewhere) for (const problem of problems) context.report(problem);
  return [];
}
