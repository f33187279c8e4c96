import { literal } from "../../expr/build.ts";
import { checkExpression, describeType } from "../../expr/check/index.ts";
import type { Scope } from "../../expr/check/scope.ts";
import { parseExpression } from "../../expr/syntax/parser.ts";
import { type Expr, type Span, USER } from "../../expr/tree.ts";
import { entityOf, itemType, textType } from "../../expr/type.ts";
import type { Call, Delivery, DocumentCall, Recipient } from "../../model/call.ts";
import type { DocumentLayout } from "../../model/document.ts";
import { ANYONE } from "../../model/permissions.ts";
import type { Template } from "../../model/template.ts";
import { type Context, isRole } from "../checking/context.ts";
import { declareProse } from "../checking/prose.ts";
import { isDefined } from "../checking/templates.ts";
import { quoted } from "../reading/wording.ts";
import type { CallDraft } from "./declarations.ts";
import { splitCell } from "./split-cell.ts";

const ADDRESS = /^[^\s@"(){}]+@[^\s@"(){}]+$/;

export function compileEmail(
  context: Context,
  draft: CallDraft,
  scope: Scope,
  calls: ReadonlyMap<string, Call>,
): Delivery {
  const attached = context.items(draft.get("Attach"), (stream) => {
    const syntax = parseExpression(stream);
    const call = syntax.kind === "name" && !isDefined(syntax.name, scope) ? calls.get(syntax.name) : undefined;
    if (call?.kind === "document") return attachedDocument(context, call, draft, syntax.span);
    const expr = checkExpression(syntax, scope, context.report);
    return isOfKind(context, expr, itemType(expr.type).kind === "file", "a file") ? expr : undefined;
  });
  return {
    kind: "email",
    to: recipientsIn(context, draft.need("Email"), scope, "addresses too"),
    subject: textForPeople(context, draft.need("Subject"), "cell", scope, `Subject of the mail ${draft.name.text}`),
    body: textForPeople(context, bodyOf(context, draft), "fence", scope, `Body of the mail ${draft.name.text}`),
    attach: attached.filter((one) => "type" in one),
    documents: attached.filter((one) => "markup" in one),
  };
}

function attachedDocument(
  context: Context,
  call: DocumentCall,
  mail: CallDraft,
  span: Span,
): DocumentLayout | undefined {
  const { name, entity, fileName, markup, body, css, footer, page } = call;
  const isForSame = entity === undefined || (mail.record && entityOf(mail.record)) === entity;
  if (isForSame) return { name, fileName, markup, body, css, footer, page };
  context.report({
    code: "call-needs-record",
    message: `${quoted(name)} is for ${entity}, but this email is not`,
    hint: `Give the email the same \`For\`. Or keep the document in a field of ${entity}, and attach that.`,
    span,
  });
  return undefined;
}

export const compileNotification = (context: Context, draft: CallDraft, scope: Scope): Delivery => ({
  kind: "notify",
  to: recipientsIn(context, draft.need("Notify"), scope, "users only"),
  subject: textForPeople(context, draft.need("Subject"), "cell", scope, `The notification ${draft.name.text}`),
});

function textForPeople(
  context: Context,
  span: Span | undefined,
  form: "cell" | "fence",
  scope: Scope,
  place: string,
): Template {
  const use = { scope, report: context.report, forPeople: true, link: true };
  return span === undefined ? [] : declareProse(context, span, form, place).check(use);
}

function bodyOf(context: Context, { group, name }: CallDraft): Span | undefined {
  const [body, second] = group.fences;
  if (body === undefined) {
    const hint = "Put it after the table, between two lines of three backticks.";
    context.diagnostics.warning({ code: "no-body", message: "This email has no body", hint, span: name.span });
  } else if (second !== undefined) {
    const hint = "Its body is the one fenced block under its heading. Put any other in a block quote.";
    context.report({ code: "bad-body", message: "This email has a body already", hint, span: second.body });
  }
  return body?.body;
}

function recipientsIn(context: Context, cell: Span | undefined, scope: Scope, takes: "users only" | "addresses too") {
  const parts = cell === undefined ? [] : splitCell(context.source, cell, /[,;]|<br ?\/?>/iy);
  return parts.flatMap((span): Recipient[] => {
    const written = context.code(span).replace(/^<(.*)>$/, "$1");
    if (/^\p{Lu}\p{Ll}\p{ID_Continue}*$/u.test(written) || context.schema.roles.includes(written)) {
      return roleRecipient(context, written, span);
    }
    const syntax = ADDRESS.test(written) ? undefined : context.whole(span, parseExpression);
    if (syntax === undefined && !ADDRESS.test(written)) return [];
    const expr = syntax ? checkExpression(syntax, scope, context.report) : { ...literal(textType, written), span };
    const fits = entityOf(expr.type) === USER || (takes === "addresses too" && itemType(expr.type).kind === "text");
    const wanted = takes === "users only" ? "a user or a role" : "a user, an address or a role";
    return isOfKind(context, expr, fits, wanted) ? [{ kind: "value", expr }] : [];
  });
}

function roleRecipient(context: Context, role: string, span: Span): Recipient[] {
  if (role !== ANYONE)
    return isRole(context, context.schema.roles, { text: role, span }) ? [{ kind: "role", role }] : [];
  const hint = "`Member` is everyone with an account.";
  context.report({ code: "bad-setting", message: "A message cannot go to `Anyone`", hint, span });
  return [];
}

function isOfKind(context: Context, expr: Expr, fits: boolean, wanted: string): boolean {
  if (fits || expr.type.kind === "invalid") return fits;
  const message = `Expected ${wanted}, but this is ${describeType(expr.type)}`;
  context.report({ code: "bad-setting", message, span: expr.span });
  return false;
}
