import { ENGLISH } from "./english.ts";
import { formatMessage } from "./format.ts";
import { type Message, verbatim } from "./message.ts";

// Why a call, a mail or a timer went wrong is stored as a message, so that each reader gets it in their language.

export const storedMessage = ({ id, params }: Message): string => JSON.stringify({ id, params });

/** Format 1 stored plain text. That comes back as it is, like a message that no longer fits its sentence. */
export function messageFrom(stored: string): Message {
  try {
    const message = JSON.parse(stored) as Message;
    formatMessage(message);
    return Object.hasOwn(ENGLISH, message.id) ? message : verbatim(stored);
  } catch {
    return verbatim(stored);
  }
}
