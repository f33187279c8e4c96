import { ENGLISH } from "./english.ts";
import { formatMessage } from "./format.ts";
import { baseOf, type Language, translationOf } from "./language.ts";
import { type Message, type MessageId, verbatim } from "./message.ts";

// Why a call, a mail or a timer went wrong is stored in English. It is one text for the log, the terminal and all
// readers, and older databases hold nothing else. So it is recognised again when someone of another language reads it.

const STORED = /^(?:call|document|mail|timer|transport)\./;

/** Another system's text can be of any length, and a sentence with several holes takes more than linear time. */
const LONGEST = 600;

const HOLE = /\{(\w+)\}/g;

let forms: { id: MessageId; pattern: RegExp }[] | undefined;

/** Of the sentences whose holes are plain, with the most particular first. */
const knownForms = (): NonNullable<typeof forms> =>
  (forms ??= Object.entries(ENGLISH)
    .filter(([id]) => STORED.test(id))
    .map(([id, source]) => ({
      id: id as MessageId,
      parts: translationOf(id, source, { tag: "en" }).pattern.split(HOLE),
    }))
    .filter(({ parts }) => !/[{<]/.test(parts.join("")))
    .sort(
      (one, other) =>
        Number(other.parts[0] === "") - Number(one.parts[0] === "") ||
        other.parts.join("").length - one.parts.join("").length,
    )
    .map(({ id, parts }) => {
      const pieces = parts.map((part, at) => (at % 2 === 1 ? `(?<${part}>.+)` : part.replace(/[^\w\s]/g, "\\$&")));
      return { id, pattern: new RegExp(`^${pieces.join("")}$`, "s") };
    }));

function recognised(text: string): Message | undefined {
  for (const { id, pattern } of text.length > LONGEST ? [] : knownForms()) {
    const match = pattern.exec(text);
    if (match === null) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) => [
      name,
      (name === "cause" && recognised(value)) || value,
    ]);
    return { id, params: Object.fromEntries(params) };
  }
  return undefined;
}

/** What is no sentence of Ninefold's stays as it is. */
export function storedTextIn<Text extends string | null | undefined>(language: Language, text: Text): Text | string {
  if (!text || (baseOf(language.tag) === "en" && !language.wording?.size)) return text;
  return formatMessage(recognised(text) ?? verbatim(text), language);
}
