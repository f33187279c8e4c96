import { formatInstant } from "../../expr/time.ts";
import { valueText } from "../../expr/value-types.ts";
import { LINK_PAGE } from "../../protocol/links.ts";
import type { Printout } from "../context/printer.ts";
import type { Writer } from "./template.ts";

/** What a call will say, fixed at the commit that asked for it. It is stored as JSON, and holds no secret. */
export type CallContent =
  | {
      readonly kind: "http";
      readonly method: string;
      readonly url: OpenText;
      readonly headers: readonly { readonly name: string; readonly value: OpenText }[];
      /** JSON. Absent without `Sends`. */
      readonly body?: OpenText;
      /** How that is written when it is sent, if not as it is. */
      readonly sendsAs?: "form";
    }
  | ({
      readonly kind: "email";
      readonly users: readonly number[];
      readonly addresses: readonly string[];
      readonly files: readonly string[];
      /** For those of the addresses that read another language than the first of them. */
      readonly translations?: readonly (MailWording & { readonly addresses: readonly string[] })[];
    } & MailWording)
  | DocumentContent
  | {
      readonly kind: "notify";
      readonly users: readonly number[];
      readonly subject: OpenText;
      readonly page?: string;
      /** For those of the users who read another language than the first of them. */
      readonly translations?: readonly { readonly users: readonly number[]; readonly subject: OpenText }[];
    }
  | { readonly kind: "code"; readonly body: OpenText };

/** All of a mail that follows its reader's language. */
export interface MailWording {
  readonly subject: OpenText;
  readonly body: OpenText;
  /** They are rendered when it is sent. */
  readonly documents?: readonly DocumentContent[];
}

/** Its images are the ids of files. `language` is a tag, and absent for the specification's own. */
export type DocumentContent = { readonly kind: "document"; readonly language?: string } & Printout<OpenText, string>;

export const documentsIn = (content: CallContent): readonly DocumentContent[] =>
  content.kind === "document" ? [content] : (content.kind === "email" && content.documents) || [];

/** Those of all its languages, each once. */
export function everyDocumentIn(content: CallContent): DocumentContent[] {
  const translations = (content.kind === "email" && content.translations) || [];
  if (translations.length === 0) return [...documentsIn(content)];
  const all = [...documentsIn(content), ...translations.flatMap(({ documents = [] }) => documents)];
  return [...new Map(all.map((document) => [JSON.stringify(document), document])).values()];
}

const piecesIn = ({ body, footer = [] }: DocumentContent) =>
  [...body, ...footer].filter((piece) => typeof piece !== "string");

/** The stored files that the call needs in order to be made. */
export function filesOf(content: CallContent): string[] {
  const images = everyDocumentIn(content)
    .flatMap(piecesIn)
    .flatMap((piece) => (piece.kind === "image" ? piece.image : []));
  return [...new Set([...(content.kind === "email" ? content.files : []), ...images])];
}

/** Text with gaps that are closed only when the call is made: secrets, links, and the public address of a page. */
export type OpenText = readonly (string | Gap)[];

export type Gap = { readonly landing: Landing } & (
  | { readonly secret: string }
  | { readonly page: string }
  | { readonly link: string }
);

/** Where a value lands, which decides how it is escaped. */
export type Landing = (typeof LANDINGS)[number];

export const LANDINGS = ["verbatim", "line", "url", "header", "json"] as const;

const LINE_BREAKS = /[\p{Cc}\u2028\u2029]+/gu;

export function escaped(text: string, landing: Landing): string {
  switch (landing) {
    case "verbatim":
      return text;
    case "line":
      return text.replace(LINE_BREAKS, " ");
    case "url":
      // `.` and `..` are the two values that a path takes for directions.
      return /^\.\.?$/.test(text) ? text.replaceAll(".", "%2E") : encodeURIComponent(text.toWellFormed());
    case "header":
      return escaped(text, "line").replace(/[^ -~]+/gu, (foreign) => escaped(foreign, "url"));
    case "json":
      return JSON.stringify(text).slice(1, -1);
  }
}

/** A program reads instants in RFC 3339, not by the wall clock. */
export const forPrograms: Writer = (type, value, { timeZone }) =>
  type.kind === "datetime" && typeof value === "number" ? formatInstant(value) : valueText(type, value, timeZone);

/** For showing a call to people: a secret appears as its name, and a link without its token. */
export function shown(text: OpenText, showLink: LinkWriter = () => `${LINK_PAGE}#…`): string {
  const filled = (gap: Gap): string =>
    "secret" in gap ? `{${gap.secret}}` : "page" in gap ? gap.page : showLink(gap.link);
  return text.map((part) => (typeof part === "string" ? part : filled(part))).join("");
}

export type LinkWriter = (value: string) => string;

/** A call of the same kind that says nothing. */
export function emptied(content: CallContent): CallContent {
  switch (content.kind) {
    case "http":
      return { kind: "http", method: content.method, url: [], headers: [] };
    case "email":
      return { kind: "email", users: [], addresses: [], subject: [], body: [], files: [] };
    case "notify":
      return { kind: "notify", users: [], subject: [] };
    case "code":
      return { kind: "code", body: [] };
    case "document":
      return { kind: "document", fileName: [], markup: content.markup, css: "", page: content.page, body: [] };
  }
}

/** All that a call says, without the names by which it is stored. */
export function wordsOf(content: CallContent): string[] {
  switch (content.kind) {
    case "http":
      return [content.url, ...content.headers.map(({ value }) => value), content.body ?? []].map((text) => shown(text));
    case "email":
      return [...content.addresses, ...content.files, shown(content.subject), shown(content.body)];
    case "notify":
      return [shown(content.subject)];
    case "code":
      return [shown(content.body)];
    case "document":
      return [content.fileName, ...piecesIn(content).map((piece) => ("text" in piece ? piece.text : []))].map((text) =>
        shown(text),
      );
  }
}
