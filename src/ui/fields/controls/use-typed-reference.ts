import { useRef, useState } from "react";
import { messageOf } from "../../kit/failure.ts";
import { useWords } from "../../words/use-words.ts";
import { type ControlProps, usePendingInput } from "./control-props.ts";
import { type PickerOption, soleMatch } from "./picker-options.ts";
import type { FindOptions } from "./use-picker.ts";

export interface TypedReference {
  /** What has been typed in place of the chosen record's name. It stays until it has led to a record. */
  readonly text: string | undefined;
  setText(text: string | undefined): void;
  /** Takes the record that the text can only mean, or answers why there is none. */
  resolve(): Promise<string | undefined>;
  /** The same, but frees the input at once, since a scanner may be typing the next code before the answer is there. */
  resolveAside(): Promise<string | undefined>;
}

export function useTypedReference(
  props: ControlProps,
  find: FindOptions,
  take: (option: PickerOption) => void,
): TypedReference {
  const words = useWords();
  const [text, setShown] = useState<string>();
  // Look-ups outlive the render that started them.
  const live = useRef({ text, lookUps: new Set<Promise<unknown>>() }).current;

  function setText(next: string | undefined): void {
    live.text = next;
    setShown(next);
    props.onEdit();
  }

  async function lookUp(typed: string): Promise<PickerOption | string> {
    const q = typed.trim();
    try {
      const page = await find(q);
      return (
        soleMatch(page) ??
        (page.options.length === 0 ? words.form.noMatchFor({ typed: q }) : words.form.severalMatch({ typed: q }))
      );
    } catch (error) {
      return messageOf(error, words);
    }
  }

  async function resolve(): Promise<string | undefined> {
    await Promise.all(live.lookUps);
    const typed = live.text;
    if (!typed?.trim()) return undefined;
    const found = await lookUp(typed);
    // The person has picked one meanwhile, or typed on.
    if (live.text !== typed) return undefined;
    if (typeof found === "string") return found;
    take(found);
    setText(undefined);
    return undefined;
  }

  function resolveAside(): Promise<string | undefined> {
    const typed = live.text ?? "";
    const work = lookUp(typed).then((found) => {
      live.lookUps.delete(work);
      if (typeof found !== "string") return void take(found);
      setText(`${typed} ${live.text ?? ""}`.trim());
      return found;
    });
    live.lookUps.add(work);
    setText(undefined);
    return work;
  }

  usePendingInput(props, { isPending: () => !!live.text?.trim() || live.lookUps.size > 0, finish: resolve });
  return { text, setText, resolve, resolveAside };
}
