import type { Expr } from "../../expr/tree.ts";
import { someNode } from "../../expr/walk.ts";

const EQUALITY = { "=": "is", "!=": "is not" };
const OF_AMOUNTS = { "<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least" };
const OF_MOMENTS = { "<": "is before", "<=": "is no later than", ">": "is after", ">=": "is no earlier than" };

/** A condition that orders both moments and amounts keeps its signs, since the text does not say which is which. */
function operatorWords(condition: Expr): Record<string, string> {
  const orders = (moments: boolean): boolean =>
    someNode(condition, (node) => {
      if (node.kind !== "compare" || node.operator in EQUALITY) return false;
      return ["date", "datetime"].includes(node.left.type.kind) === moments;
    });
  if (!orders(true)) return { ...EQUALITY, ...OF_AMOUNTS };
  return orders(false) ? EQUALITY : { ...EQUALITY, ...OF_MOMENTS };
}

/** Source text as a message may quote it. Text in quotes is left out, since it may be a password of sorts. */
export const inPlainWords = (source: string): string =>
  source
    .replace(/"(?:[^"\\]|\\.)*"/g, "“…”")
    .replaceAll("`", "")
    .replace(/(?<![\p{L}\p{N}_])this\./gu, "")
    .replace(/(?<![\p{L}\p{N}_])old\./gu, "the former ")
    .replace(/(?<=\p{L})\.(?=\p{L})/gu, "’s ")
    .replaceAll("_", " ");

/** For people who have never seen the specification: `count(lines) >= 2` is "the number of lines is at least 2". */
export function conditionInPlainWords(source: string, condition: Expr): string {
  const words = operatorWords(condition);
  const spoken = source
    .replace(/\bnot exists\(([\p{L}\p{N}_]+)\)/gu, "there are no $1")
    .replace(/\bexists\(([\p{L}\p{N}_]+)\)/gu, "there are $1")
    .replace(/\bcount\(([\p{L}\p{N}_]+)\)/gu, "the number of $1")
    .replace(/\blength\(([\p{L}\p{N}_]+)\)/gu, "the length of $1");
  return inPlainWords(spoken).replace(/ ?(!=|<=|>=|[=<>]) ?/g, (_, sign: string) => ` ${words[sign] ?? sign} `);
}
