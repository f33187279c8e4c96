import { normalize } from "../../expr/text.ts";
import { textType } from "../../expr/type.ts";
import type { Field } from "../../model/field.ts";
import { memoize } from "../../model/lookup.ts";
import { ite, type Term } from "../logic/term.ts";
import type { Context } from "./context.ts";
import { distinctOf } from "./queries.ts";
import { isItem, isList, type List, type Symbolic } from "./symbolic.ts";

/** A value that the specification has worked out, as `storable` in src/engine/storage/field-values.ts leaves it. */
export function asStored(context: Context, { type }: Field, value: Symbolic): Symbolic {
  if (isList(value)) return mayRepeat(value) ? distinctOf(context, value, type) : value;
  // The texts of a counterexample have no combining marks.
  return type.kind === "text" && context.size === undefined ? { ...value, value: inNfc(context)(value.value) } : value;
}

const mayRepeat = (list: List): boolean => list.length > 1 || list.some((part) => !isItem(part) && part.each);

/** Joining two texts can put a letter before a combining mark, and storing the result then composes the two. */
const inNfc = memoize((context: Context) => {
  const { codes, store } = context;
  const compose = (text: Term): Term => context.choose("in NFC", { sort: "Int", guess: "a function of text" }, text);
  const composed: (text: Term) => Term = memoize((text: Term) => {
    const [condition, whenTrue, whenFalse] = text.operator === "ite" ? text.args : [];
    if (condition && whenTrue && whenFalse) return ite(condition, composed(whenTrue), composed(whenFalse));
    if (text.value !== undefined) {
      const known = codes.valueOf(textType, text.value);
      return typeof known === "string" ? codes.text(normalize(known)) : text;
    }
    const result = compose(text);
    return store.columns.has(text.unknown) || text.unknown === result.unknown ? text : result;
  });
  return composed;
});
