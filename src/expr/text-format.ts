import { type Message, msg } from "../messages/message.ts";
import { dialled, phoneWords } from "./phone.ts";

/** What a text field may be declared as. The whole product, the interface included, learns it from `TEXT_FORMATS`. */
export interface TextFormatDefinition {
  /** Many lines: a larger limit and a text area, but no index and never a record's title. */
  readonly long: boolean;
  /** Two that differ only in letter case are the same, for `unique` and as the key of an import. */
  readonly ignoresCase: boolean;
  /** Absent where any text will do. */
  readonly syntax?: TextSyntax;
  readonly openApi?: { readonly format?: string; readonly contentMediaType?: string };
  /** The keyboard to offer. An input's `type` would have the browser refuse some texts that the server accepts. */
  readonly inputMode?: "email" | "url" | "tel" | "numeric";
  /** Where the text leads when it is clicked. A computed field's text may not fit the syntax. */
  readonly href?: (text: string) => string | undefined;
  /** What else the word index finds the text by, besides its own words. */
  readonly searchWords?: (text: string) => readonly string[];
}

export interface TextSyntax {
  /** The text as it is stored, or nothing if it does not fit. */
  parse(text: string): string | undefined;
  /** What a text that does not fit is refused with. */
  readonly misfit: Message;
  /** A text that fits, and another for each `digits`. Counterexamples are made of these. */
  example(digits: string): string;
  /** Nothing else looks like it, so a specification that is drafted from a file may go by the look of a column. */
  readonly distinctive: boolean;
}

// Deliberately loose: any script is welcome, but nothing that could add a second address to a mail header.
const ADDRESS_PART = String.raw`[^\s\p{Cc}@,;:<>()[\]\\".]+`;
const EMAIL = new RegExp(
  `^${ADDRESS_PART}(\\.${ADDRESS_PART})*@(localhost|${ADDRESS_PART}(\\.${ADDRESS_PART})+)$`,
  "u",
);
const LONGEST_EMAIL = 254;
const WEB_ADDRESS = /^https?:\/\/[^\s\p{Cc}]+$/iu;

export const isEmailAddress = (text: string): boolean => text.length <= LONGEST_EMAIL && EMAIL.test(text);

const DEFINITIONS = {
  text: { long: false, ignoresCase: false },
  "long text": { long: true, ignoresCase: false },
  markdown: { long: true, ignoresCase: false, openApi: { contentMediaType: "text/markdown" } },
  email: {
    long: false,
    ignoresCase: true,
    syntax: {
      parse: (text) => (isEmailAddress(text) ? text : undefined),
      misfit: msg("value.email"),
      example: (digits) => `person${digits}@example.com`,
      distinctive: true,
    },
    openApi: { format: "email" },
    inputMode: "email",
    href: (text) => `mailto:${encodeURIComponent(text).replace("%40", "@")}`,
  },
  url: {
    long: false,
    ignoresCase: false,
    syntax: {
      parse: (text) => (WEB_ADDRESS.test(text) && URL.canParse(text) ? text : undefined),
      misfit: msg("value.url"),
      example: (digits) => `https://example.com/${digits}`,
      distinctive: true,
    },
    openApi: { format: "uri" },
    inputMode: "url",
    href: (text) => (/^https?:\/\//i.test(text) ? text : undefined),
  },
  phone: {
    long: false,
    ignoresCase: false,
    syntax: {
      parse: (text) => (dialled(text) === undefined ? undefined : text),
      misfit: msg("value.phone"),
      example: (digits) => `+1 555 ${digits.padStart(4, "0")}`,
      distinctive: false,
    },
    inputMode: "tel",
    href: (text) => dialled(text)?.replace(/^/, "tel:"),
    searchWords: phoneWords,
  },
} satisfies Record<string, TextFormatDefinition>;

/** As a specification writes it. */
export type TextFormat = keyof typeof DEFINITIONS;

export const TEXT_FORMATS: Readonly<Record<TextFormat, TextFormatDefinition>> = DEFINITIONS;

export const TEXT_FORMAT_NAMES = Object.keys(DEFINITIONS) as readonly TextFormat[];

const BY_NAME: ReadonlyMap<string | undefined, TextFormatDefinition> = new Map(Object.entries(TEXT_FORMATS));

/** That of plain `text` for a field that has no text format. */
export const textFormatOf = ({ format }: { readonly format?: string }): TextFormatDefinition =>
  BY_NAME.get(format) ?? TEXT_FORMATS.text;
