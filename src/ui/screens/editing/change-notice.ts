import type { FieldView } from "../../../protocol/app.ts";
import type { Words } from "../../words/use-words.ts";

/** Says what someone else has made of a value. `unseen` is its field, if the person was not shown the value before. */
export function changeNotice(words: Words["editing"], value: string, unseen?: FieldView): string {
  if (unseen === undefined) return value === "" ? words.emptiedMeanwhile : words.changedMeanwhile({ value });
  return value === ""
    ? words.recordEmptied({ field: unseen.label })
    : words.recordChanged({ field: unseen.label, value });
}
