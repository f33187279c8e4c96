import fc from "fast-check";
import { examples } from "./specification.ts";

const JUNK = [
  ...'|;,:.()[]{}"`\\=<>#-*?\n\t\0',
  "\n\n",
  "<br>",
  "<!--",
  "```",
  "\uD800",
  "😀",
  "__proto__",
  "empty",
  " for ",
];

type Edit = readonly [kind: number, place: number, other: number, junk: string];

/** Replaces, repeats or removes a line, a cell or a word, or puts junk beside it. */
function mutate(source: string, [kind, place, other, junk]: Edit): string {
  const pieces = source.split([/(?=\n)/, /(?=\|)/, /\b/][kind % 3] ?? "");
  const [own = "", foreign = ""] = [pieces[place % pieces.length], pieces[other % pieces.length]];
  return pieces.with(place % pieces.length, [foreign, own + foreign, "", own + junk][kind % 4] ?? "").join("");
}

const place = fc.noBias(fc.nat(1_000_000));
const edits = fc.array(fc.tuple(fc.nat(11), place, place, fc.constantFrom(...JUNK)), { minLength: 1, maxLength: 3 });

/** The text with one to three mistakes. */
export const damaged = (text: string): fc.Arbitrary<string> => edits.map((changes) => changes.reduce(mutate, text));

export const damagedExample = fc.oneof(...examples.map(({ source }) => damaged(source)));
