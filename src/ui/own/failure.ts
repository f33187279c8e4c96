import type { Failure } from "ninefold/ui";
import { errorsOf, messageOf, Refused } from "../kit/failure.ts";
import type { Words } from "../words/use-words.ts";

export function failureOf(error: unknown, words: Words): Failure {
  const fields = new Map<string, string>();
  for (const { field, message } of errorsOf(error, words)) {
    if (field !== null) fields.set(field, fields.has(field) ? `${fields.get(field)} ${message}` : message);
  }
  const code = error instanceof Refused ? error.code : "UNREACHABLE";
  return { code, message: messageOf(error, words), fields: Object.fromEntries(fields) };
}
