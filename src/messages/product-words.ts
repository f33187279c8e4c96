import { type MessageFormatElement, parse, TYPE } from "@formatjs/icu-messageformat-parser";
import { ENGLISH } from "./english.ts";
import { INTERFACE } from "./interface.ts";
import type { Catalogue } from "./language.ts";

/** An entry of a PO file is for the product's own words if its `msgctxt` is this and then the id. */
export const PRODUCT_CONTEXT = "ninefold:";

const flattened = (id: string, part: string | object): [string, string][] =>
  typeof part === "string"
    ? [[id, part]]
    : Object.entries(part).flatMap(([name, one]) => flattened(`${id}.${name}`, one));

/** What the browser says, in English, by id. */
export const INTERFACE_SOURCE: Catalogue = new Map(flattened("ui", INTERFACE));

/** All that the product says, in English, by id. */
export const SOURCE: Catalogue = new Map([...Object.entries(ENGLISH), ...INTERFACE_SOURCE]);

/** By name, whether the sentence needs a number there. */
function holesOf(elements: readonly MessageFormatElement[], holes = new Map<string, boolean>()): Map<string, boolean> {
  for (const element of elements) {
    if (element.type === TYPE.literal || element.type === TYPE.pound) continue;
    if (element.type === TYPE.date || element.type === TYPE.time) throw new Error("A hole is never a date or a time.");
    if (element.type === TYPE.tag) {
      if (element.value !== "lower") throw new Error(`There is no tag <${element.value}>, only <lower>.`);
      holesOf(element.children, holes);
      continue;
    }
    const needsNumber = element.type === TYPE.number || element.type === TYPE.plural;
    holes.set(element.value, needsNumber || holes.get(element.value) === true);
    if ("options" in element) for (const { value } of Object.values(element.options)) holesOf(value, holes);
  }
  return holes;
}

const braced = (names: readonly string[]): string => names.map((name) => `{${name}}`).join(", ");

/** Why this cannot stand for the product's sentence of that id. It is for translators, and so in English. */
export function wordingProblem(id: string, pattern: string): string | undefined {
  const source = SOURCE.get(id);
  if (source === undefined) return `Ninefold has no sentence \`${id}\`.`;
  const wanted = holesOf(parse(source));
  let given: Map<string, boolean>;
  try {
    given = holesOf(parse(pattern));
  } catch (error) {
    const { message } = error as Error;
    return error instanceof SyntaxError ? `This is not a valid ICU message (${message}).` : message;
  }
  const unknown = [...given.keys()].filter((name) => !wanted.has(name));
  if (unknown.length > 0) return `The English sentence has no ${braced(unknown)}.`;
  const missing = [...wanted.keys()].filter((name) => !given.has(name));
  if (missing.length > 0) return `It lacks ${braced(missing)}. An apostrophe before a brace hides it: write ’ there.`;
  const texts = [...given.keys()].filter((name) => given.get(name) && !wanted.get(name));
  return texts.length > 0 ? `${braced(texts)} is text, so it takes neither \`plural\` nor \`number\`.` : undefined;
}

export interface WordingEntry {
  /** The `msgctxt`. */
  readonly context: string;
  /** The `msgstr`. */
  readonly text: string;
}

/** What an application's PO file says in place of the product's words. Its other entries are passed over. */
export function wordingOf<Entry extends WordingEntry>(
  entries: Iterable<Entry>,
  report: (entry: Entry, problem: string) => void,
): Catalogue {
  const wording = new Map<string, string>();
  for (const entry of entries) {
    if (!entry.context.startsWith(PRODUCT_CONTEXT) || entry.text === "") continue;
    const id = entry.context.slice(PRODUCT_CONTEXT.length);
    const problem = wordingProblem(id, entry.text);
    if (problem === undefined) wording.set(id, entry.text);
    else report(entry, problem);
  }
  return wording;
}
