import { RE2JS, RE2JSException } from "re2js";

/** Patterns are literals in a specification, so there are few. */
const compiled = new Map<string, RE2JS>();

function compile(pattern: string): RE2JS {
  let program = compiled.get(pattern);
  if (program === undefined) {
    program = RE2JS.compile(pattern);
    compiled.set(pattern, program);
  }
  return program;
}

/** Tests the whole text, in time that is linear in its length. */
export const matchesPattern = (text: string, pattern: string): boolean => compile(pattern).testExact(text);

/** What is wrong with the pattern, if anything. */
export function patternFault(pattern: string): string | undefined {
  try {
    compile(pattern);
    return undefined;
  } catch (error) {
    if (error instanceof RE2JSException) return error.message.replace("error parsing regexp: ", "");
    throw error;
  }
}
