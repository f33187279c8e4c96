import type { FieldError, Problem } from "../../protocol/wire.ts";
import type { Words } from "../words/en.ts";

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

export const isOffline = (error: unknown): boolean => error instanceof Unreachable;

export const hasCode = (error: unknown, code: string): boolean => error instanceof Refused && error.code === code;

export const isAbout = (error: unknown, field: string): boolean =>
  error instanceof Refused && error.errors.some((one) => one.field === field);

/** Any failure as sentences for people, each with its field where it has one. */
export function errorsOf(error: unknown, words: Words): readonly FieldError[] {
  if (error instanceof Refused) return error.errors;
  return [{ code: "", field: null, message: isOffline(error) ? words.common.unreachable : words.common.unexpected }];
}

export const messageOf = (error: unknown, words: Words): string =>
  [...new Set(errorsOf(error, words).map(({ message }) => message))].join(" ");
