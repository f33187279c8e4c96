import { ENGLISH } from "./english.ts";
import { formatMessage } from "./format.ts";
import { baseOf, type Language, translationOf } from "./language.ts";
import { type Message, type MessageId, verbatim } from "./message.ts";

// Why a call, a mail or a timer went wrong is stored in English. It is one text for the log, the terminal and all
// readers, and older databases hold nothing else. So it is recognised again when someone of another language reads it.

const STORED = /^(?:call|document|mail|timer|transport)\./;

/** Another system's text can be of any length, and a sentence with several holes takes more than linear time. */
const LONGEST = 600;

const HOLE = /\{(\w+(?:, number)?)\}/g;

/** Ends the name of a group that holds a number, which each language groups in its own way. */
const NUMBER = "$";

const groupFor = (hole: string): string =>
  hole.includes(",") ? `(?<${hole.replace(/,.*/, "")}${NUMBER}>\\d[\\d,]*)` : `(?<${hole}>.+)`;

interface Form {
  readonly id: MessageId;
  readonly pattern: RegExp;
}

let forms: readonly Form[] | undefined;

/** Of the sentences that have words and only holes for a text or a number. One that adds to another comes before it. */
function knownForms(): Form[] {
  const sentences = Object.entries(ENGLISH)
    .filter(([id]) => STORED.test(id))
    .map(([id, source]) => ({ id: id as MessageId, text: translationOf(id, source, { tag: "en" }).pattern }))
    .filter(({ text }) => /^[^{<]*\w[^{<]*$/.test(text.replace(HOLE, "")));
  const rank = ({ text }: { text: string }): number => (text.startsWith("{") ? LONGEST : text.length);
  return sentences
    .sort((one, other) => rank(other) - rank(one))
    .map(({ id, text }) => {
      const pieces = text
        .split(HOLE)
        .map((part, at) => (at % 2 === 1 ? groupFor(part) : part.replace(/[^\w\s]/g, "\\$&")));
      return { id, pattern: new RegExp(`^${pieces.join("")}$`, "s") };
    });
}

function recognised(text: string): Message | undefined {
  forms ??= knownForms();
  for (const { id, pattern } of text.length > LONGEST ? [] : forms) {
    const match = pattern.exec(text);
    if (match === null) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) =>
      name.endsWith(NUMBER)
        ? [name.slice(0, -NUMBER.length), Number(value.replaceAll(",", ""))]
        : [name, (name === "cause" && recognised(value)) || value],
    );
    return { id, params: Object.fromEntries(params) };
  }
  return undefined;
}

/** What is no sentence of Ninefold's stays as it is. */
export function storedTextIn<Text extends string | null | undefined>(language: Language, text: Text): Text | string {
  if (!text || (baseOf(language.tag) === "en" && !language.wording?.size)) return text;
  return formatMessage(recognised(text) ?? verbatim(text), language);
}
