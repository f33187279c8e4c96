import type { FieldError, Problem } from "../../protocol/wire.ts";
import type { Words } from "../words/use-words.ts";

/** The server answered, and said no. */
export class Refused extends Error {
  readonly status: number;
  readonly code: string;
  readonly errors: readonly FieldError[];

  constructor({ status, code, detail, errors }: Problem) {
    super(detail);
    this.status = status;
    this.code = code;
    this.errors = errors.length > 0 ? errors : [{ code, field: null, message: detail }];
  }
}

/** No answer came from the application, so a write may or may not have happened. */
export class Unreachable extends Error {}

/** A write was held back, since an earlier attempt with other values got no answer and was, or may be, stored. */
export class EarlierAttempt extends Error {
  readonly outcome: "stored" | "unknown";

  constructor(outcome: "stored" | "unknown") {
    super(`An earlier attempt's outcome: ${outcome}`);
    this.outcome = outcome;
  }
}

/** What was asked for does not exist, or is not the caller's to see. */
export const isOutOfReach = (error: unknown): boolean =>
  ["NOT_FOUND", "FORBIDDEN"].some((code) => hasCode(error, code));

export const isOffline = (error: unknown): boolean => error instanceof Unreachable;

export const hasCode = (error: unknown, code: string): boolean => error instanceof Refused && error.code === code;

export const isAbout = (error: unknown, field: string): boolean =>
  error instanceof Refused && error.errors.some((one) => one.field === field);

/** Any failure as sentences for people, each with its field where it has one. */
export function errorsOf(error: unknown, words: Words): readonly FieldError[] {
  if (error instanceof Refused) return error.errors;
  if (error instanceof EarlierAttempt)
    return [{ code: "", field: null, message: words.form.earlierAttempt[error.outcome] }];
  return [{ code: "", field: null, message: isOffline(error) ? words.common.unreachable : words.common.unexpected }];
}

export const messageOf = (error: unknown, words: Words): string =>
  [...new Set(errorsOf(error, words).map(({ message }) => message))].join(" ");
