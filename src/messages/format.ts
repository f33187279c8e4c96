import { LABELS } from "./en/labels.ts";
import { ENGLISH } from "./english.ts";
import { type Language, phraseKey, type Translation, translationOf } from "./language.ts";
import type { Labelled, Message, MessageId, Param } from "./message.ts";
import { isPlain, listText, type Sentence, sentenceOf } from "./sentence.ts";

/** By locale and pattern. Both come from catalogues and specifications, never from a request, so it stays small. */
const sentences = new Map<string, Sentence>();

function compiled({ pattern, locale }: Translation): Sentence {
  const key = `${locale} ${pattern}`;
  const sentence = sentences.get(key) ?? sentenceOf(pattern, locale);
  sentences.set(key, sentence);
  return sentence;
}

/**
 * Puts a message into words, in English where the language lacks it. Call it only where text leaves the program: in an
 * answer, a mail, a terminal or the log. A bare tag stands for the shipped words of that language.
 */
export function formatMessage({ id, params }: Message, language: Language | string = "en"): string {
  const translation = translationOf(id, ENGLISH[id] ?? id, typeof language === "string" ? { tag: language } : language);
  const { pattern, locale } = translation;
  if (isPlain(pattern)) return pattern;

  const argumentOf = (param: Param | boolean): string | number => {
    if (typeof param !== "object") return typeof param === "boolean" ? String(param) : param;
    if ("label" in param) return labelIn(language, param);
    if ("params" in param) return formatMessage(param, language);
    const items = param.items.map((item) => String(argumentOf(item)));
    return listText(items, param.type, locale);
  };
  const values = Object.fromEntries(Object.entries(params).map(([name, param]) => [name, argumentOf(param)]));
  const text = compiled(translation)({ subject: "", ...values });
  return pattern.startsWith("{subject}") ? text.trimStart() : text;
}

const BUILT_IN = new Map(
  Object.entries(LABELS).map(([id, label]): [string, Message] => [label, { id: id as MessageId, params: {} }]),
);

/** What the specification does not declare, such as a `User`'s email, has its label in the catalogue. */
export function labelIn(language: Language | string, { label, sense }: Labelled): string {
  const own = typeof language === "string" ? undefined : language.texts?.get(phraseKey(label, sense));
  const builtIn = sense === undefined ? BUILT_IN.get(label) : undefined;
  return own ?? (builtIn ? formatMessage(builtIn, language) : label);
}

/** An error that a user may be told of. Its `message` is in English, for logs, and is put together only if read. */
export class MessageError extends Error {
  readonly #reason: Message;

  constructor(reason: Message, options?: ErrorOptions) {
    super(undefined, options);
    this.#reason = reason;
  }

  get reason(): Message {
    return this.#reason;
  }

  override get message(): string {
    return formatMessage(this.reason);
  }
}
