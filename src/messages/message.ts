import type { ENGLISH } from "./english.ts";
import type { Sense } from "./language.ts";

export type MessageId = keyof typeof ENGLISH;

/** Something to tell a user, not yet in any language. */
export interface Message {
  readonly id: MessageId;
  readonly params: Readonly<Record<string, Param | boolean>>;
}

/** An entity, field, state or action of the specification. It is passed whole, so that its label can be translated. */
export interface Labelled {
  readonly label: string;
  readonly sense?: Sense;
}

export interface List {
  readonly type: Intl.ListFormatType;
  readonly items: readonly Param[];
}

/** A string is shown as it is: it holds a name or a user's text, never words of ours. */
export type Param = string | number | Labelled | List | Message;

/** Of a part of the specification only the label is kept, so that a message is small and can be sent as JSON. */
function plain(param: Param): Param {
  if (typeof param !== "object" || !("label" in param)) return param;
  const sense = "action" in param ? "action" : "final" in param ? "state or choice" : param.sense;
  return sense ? { label: param.label, sense } : { label: param.label };
}

const list =
  (type: Intl.ListFormatType) =>
  (items: readonly Param[]): List => ({ type, items: items.map(plain) });

/** `a, b and c` */
export const andList = list("conjunction");

/** `a, b or c` */
export const orList = list("disjunction");

/** `a, b, c` */
export const commaList = list("unit");

/** Every brace of an ICU pattern leads from text into an argument, or back. */
type AfterClosing<Part, InText> = Part extends `${string}}${infer Rest}`
  ? AfterClosing<Rest, InText extends true ? false : true>
  : InText;

type Argument<Head, Value> = Head extends `${infer Name}, ${infer Kind}`
  ? Record<Name, Kind extends `select,${string}` ? string | boolean : number>
  : Head extends "subject"
    ? unknown
    : Record<Head & string, Value>;

/** The parameters that an ICU pattern names, except for `subject`, which `about` fills in. */
export type ParamsOf<Pattern, Value = Param, InText = true> = Pattern extends `${infer Before}{${infer Rest}`
  ? AfterClosing<Before, InText> extends true
    ? (Rest extends `${infer Head}}${string}` ? Argument<Head, Value> : never) & ParamsOf<Rest, Value, false>
    : ParamsOf<Rest, Value>
  : unknown;

type Params<Id extends MessageId> = ParamsOf<(typeof ENGLISH)[Id]>;

export function msg<Id extends MessageId>(id: Id, ...params: unknown extends Params<Id> ? [] : [Params<Id>]): Message;
export function msg(id: MessageId, params: unknown = {}): Message {
  const entries = Object.entries(params as Record<string, Param>);
  return { id, params: Object.fromEntries(entries.map(([name, param]) => [name, plain(param)])) };
}

/** Whoever finds a value wrong seldom knows what it is the value of. This names that, as the sentence's subject. */
export const about = (subject: Param, { id, params }: Message): Message => ({
  id,
  params: { ...params, subject: plain(subject) },
});

/** Text that is not ours to translate: an author's, another system's, or what was stored. */
export const verbatim = (text: string): Message => msg("verbatim", { text });

/** One sentence after another. */
export const followedBy = (first: Message, second: Message | undefined): Message =>
  second === undefined ? first : msg("sentences", { first, second });

/** Any number of them. They are joined by halves, so that thousands nest no deeper than a dozen. */
export function sentences(messages: readonly Message[]): Message {
  if (messages.length < 2) return messages[0] ?? verbatim("");
  const half = Math.ceil(messages.length / 2);
  return followedBy(sentences(messages.slice(0, half)), sentences(messages.slice(half)));
}
