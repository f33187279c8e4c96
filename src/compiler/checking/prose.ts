import type { Report } from "../../expr/problem.ts";
import type { Span } from "../../expr/tree.ts";
import type { Phrase } from "../../model/language.ts";
import type { Template } from "../../model/template.ts";
import type { Reader } from "../reading/reader.ts";
import type { TemplateForm } from "./template-pieces.ts";
import { checkTemplate, parseTemplate, type TemplateSyntax, type TemplateUse } from "./templates.ts";

type Check = (syntax: TemplateSyntax, report: Report) => Template;

/** A template that people read, and so can be translated. */
export class Prose {
  readonly syntax: TemplateSyntax;
  readonly form: TemplateForm;
  readonly phrase: Phrase;
  /** What `phrase` leaves off at its end. */
  readonly ending: string;
  /** One text may be checked in several scopes. Its translations are then checked in each of them. */
  readonly uses: { readonly template: Template; readonly check: Check }[] = [];

  constructor(reader: Reader, span: Span, form: TemplateForm, place: string) {
    const written = reader.source.slice(span).replace(/\r\n?/g, "\n").normalize("NFC");
    const text = form === "cell" ? (reader.text(span) ?? "") : written;
    this.syntax = parseTemplate(reader, span, form);
    this.form = form;
    this.phrase = { text: text.trimEnd(), place, line: reader.lineOf(span) };
    this.ending = text.slice(this.phrase.text.length);
  }

  check(use: TemplateUse): Template {
    return this.checkWith((syntax, report) => checkTemplate(syntax, { ...use, report }), use.report);
  }

  checkWith(check: Check, report: Report): Template {
    const template = check(this.syntax, report);
    this.uses.push({ template, check });
    return template;
  }
}

/** `place` tells a translator where it is shown. */
export function declareProse(
  reader: Reader & { readonly prose: Prose[] },
  span: Span,
  form: TemplateForm,
  place: string,
): Prose {
  const prose = new Prose(reader, span, form, place);
  reader.prose.push(prose);
  return prose;
}
