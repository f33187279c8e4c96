import { parse as parseLosslessly } from "lossless-json";
import { type Input, NumberText } from "./json.ts";

/** What can be told of JSON without parsing it, so that limits can be checked before anything recursive sees it. */
export interface JsonSurvey {
  readonly depth: number;
  readonly values: number;
  readonly keys: number;
  /** Each number is written just as its float would be, so `JSON.parse` loses no digit. */
  readonly floatsSuffice: boolean;
}

/** A float holds any whole number of 15 digits. */
const isSmallInteger = (value: number): boolean => Number.isInteger(value) && Math.abs(value) < 1e15;

const NUMBER = /-?\d[\d.eE+-]*/y;

export function surveyJson(text: string): JsonSurvey {
  let [open, depth, values, keys, floatsSuffice] = [0, 0, 0, 0, true];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '"') at = endOfString(text, at);
    else if (character === ":") keys++;
    else if (character === ",") values++;
    else if (character === "}" || character === "]") open--;
    else if (character === "{" || character === "[") {
      values++;
      depth = Math.max(depth, ++open);
    } else if (floatsSuffice && (character === "-" || (character >= "0" && character <= "9"))) {
      NUMBER.lastIndex = at;
      const digits = NUMBER.exec(text)?.[0] ?? character;
      floatsSuffice = String(Number(digits)) === digits;
      at += digits.length - 1;
    }
  }
  return { depth, values, keys, floatsSuffice };
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/**
 * Any number but a small whole one comes as a `NumberText`, and a key with two values is a `SyntaxError`.
 * `JSON.parse` is many times quicker than a lossless parser, so its result stands where it has lost nothing.
 */
export function parseExactJson(text: string, { keys, floatsSuffice }: JsonSurvey = surveyJson(text)): Input {
  const root = { value: JSON.parse(text) as Input };
  if (floatsSuffice && restoreDigits(root) === keys + 1) return root.value;
  return parseLosslessly(text, null, (digits) => new NumberText(digits)) as Input;
}

/** Gives the number of keys at every depth. */
function restoreDigits(container: Record<string, unknown>): number {
  let keys = 0;
  // Neither loop makes a list of names, which for a large body would set off the garbage collector.
  if (Array.isArray(container)) for (let at = 0; at < container.length; at++) keys += restoreMember(container, at);
  else for (const name in container) keys += 1 + restoreMember(container, name);
  return keys;
}

function restoreMember(container: Record<string, unknown>, name: string | number): number {
  const value = container[name];
  if (typeof value === "object" && value !== null) return restoreDigits(value as Record<string, unknown>);
  if (typeof value === "number" && !isSmallInteger(value)) container[name] = new NumberText(String(value));
  return 0;
}
