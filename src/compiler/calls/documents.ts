import { thisRecord, variable } from "../../expr/build.ts";
import type { Scope } from "../../expr/check/scope.ts";
import type { Span } from "../../expr/tree.ts";
import { entityOf, fileType, isImageFormat } from "../../expr/type.ts";
import type { Delivery, OutgoingCall } from "../../model/call.ts";
import { type DocumentLayout, RENDERED_FILE } from "../../model/document.ts";
import type { Template } from "../../model/template.ts";
import type { Context } from "../checking/context.ts";
import { declareProse } from "../checking/prose.ts";
import { styleSheet } from "../checking/template-pieces.ts";
import type { TemplateUse } from "../checking/templates.ts";
import { findSettable } from "../checking/writability.ts";
import { plainField } from "../entities/built-in-fields.ts";
import { quoted } from "../reading/wording.ts";
import type { CallDraft } from "./declarations.ts";
import { checkMarkup } from "./markup.ts";
import { pageFormatIn } from "./page-format.ts";

const MARKUPS: ReadonlyMap<string, DocumentLayout["markup"]> = new Map([
  ["", "markdown"],
  ["markdown", "markdown"],
  ["md", "markdown"],
  ["html", "html"],
]);

export function compileDocument(context: Context, draft: CallDraft, scope: Scope): Delivery {
  const use: TemplateUse = { scope, report: context.report, forPeople: true, link: true };
  const of = `of the document ${draft.name.text}`;
  const inCell = (cell: Span | undefined, printed?: "footer"): Template | undefined =>
    cell && declareProse(context, cell, "cell", `${printed ? "Footer" : "File name"} ${of}`).check({ ...use, printed });
  const page = pageFormatIn(context, draft.get("Page"));
  const footerCell = draft.get("Footer");
  if (footerCell && page.labels) {
    const hint = "Put its text into the label.";
    context.report({ code: "misplaced-setting", message: "A sheet of labels has no footer", hint, span: footerCell });
  }
  const { markup, span, css } = fencesOf(context, draft);
  const place = `Body ${of}, in ${markup === "html" ? "HTML" : "Markdown"}`;
  const body = span ? declareProse(context, span, markup, place).check({ ...use, printed: "body" }) : [];
  if (span) checkMarkup(context, markup, body, span);
  return {
    kind: "document",
    name: draft.name.text,
    fileName: inCell(draft.need("Document", "It is the file's name, such as `Invoice {number}.pdf`.")) ?? [],
    markup,
    body,
    css,
    footer: inCell(footerCell, "footer"),
    page,
    keepIn: keepingField(context, draft),
  };
}

function fencesOf(context: Context, { group, name }: CallDraft) {
  const fences = group.fences.map((fence) => ({ ...fence, language: context.code(fence.info).toLowerCase() }));
  const [body, second] = fences.filter(({ language }) => language !== "css");
  const markup = MARKUPS.get(body?.language ?? "");
  const report = (message: string, hint: string, span: Span): void =>
    context.report({ code: "bad-body", message, hint, span });
  if (body === undefined) {
    report(
      "This document has no body",
      "Put it after the table, in a fenced block of `markdown` or `html`.",
      name.span,
    );
  } else if (second !== undefined) {
    report("This document has a body already", "Beside its body it can have only a block of `css`.", second.body);
  } else if (markup === undefined) {
    report(`A document cannot be written in ${quoted(body.language)}`, "Write `markdown` or `html`.", body.info);
  }
  const css = fences.flatMap((fence) => (fence.language === "css" ? styleSheet(context, fence.body) : [])).join("\n");
  return { markup: markup ?? "markdown", span: body?.body, css };
}

function keepingField(context: Context, draft: CallDraft): string | undefined {
  const name = context.whole(draft.get("Keep in"), (stream) => stream.expectName("a field"));
  if (name === undefined || !draft.need("For", "It names the entity that has the field under `Keep in`."))
    return undefined;
  const entity = context.entities.get((draft.record && entityOf(draft.record)) ?? "");
  const field = entity && findSettable(context, entity, name);
  if (field === undefined || (field.type.kind === "file" && !isImageFormat(field.format))) return field?.name;
  const message = `${quoted(field.name)} cannot hold a PDF`;
  const hint = "Name a field of the type `file`.";
  if (field.type.kind !== "invalid") context.report({ code: "bad-setting", message, hint, span: name.span });
  return undefined;
}

/** `Keep in` is the first effect of a success, so that it is planned, checked and proved like any other. */
export function withKeeping(context: Context, draft: CallDraft, call: OutgoingCall): OutgoingCall {
  const span = draft.get("Keep in");
  if (call.kind !== "document" || call.keepIn === undefined || call.entity === undefined || !span) return call;
  const [line, value] = [context.lineOf(span), { ...variable(fileType, `reply.${RENDERED_FILE}`), span }];
  const keep = { kind: "set", record: thisRecord(call.entity), field: call.keepIn, value, span, line } as const;
  return { ...call, reply: [plainField(RENDERED_FILE, fileType, { line })], onSuccess: [keep, ...call.onSuccess] };
}
