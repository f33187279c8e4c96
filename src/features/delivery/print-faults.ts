import { type Message, msg } from "../../messages/message.ts";

function causeOf({ params: { cause } }: Message): Message | undefined {
  return typeof cause === "object" && "params" in cause ? cause : undefined;
}

/** The part of a call's error that says why a document could not be made, if it has one. */
export const printFaultIn = (error: Message | null | undefined): Message | undefined =>
  error ? (error.id === "document.unmade" ? error : printFaultIn(causeOf(error))) : undefined;

/** For someone who may not read the document. The characters that no font has may be a whole name. */
export function withoutCharacters(error: Message): Message {
  if (error.id === "document.glyphs") return msg("document.someGlyph");
  const cause = causeOf(error);
  return cause ? { ...error, params: { ...error.params, cause: withoutCharacters(cause) } } : error;
}
