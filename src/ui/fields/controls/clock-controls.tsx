import { type ReactNode, useRef, useState } from "react";
import { useWords } from "../../words/use-words.ts";
import { shownDuration, typedDuration } from "../format/duration-text.ts";
import { type ControlProps, usePendingInput } from "./control-props.ts";

/** A browser calls a half-typed time empty, and sends no `input` event until it is whole. */
export function TimeControl(props: ControlProps): ReactNode {
  const { value, onChange, onEdit, input } = props;
  const words = useWords();
  const ref = useRef<HTMLInputElement>(null);
  const isPending = (): boolean => ref.current?.validity.badInput === true;
  usePendingInput(props, { isPending, finish: () => (isPending() ? words.form.incompleteTime : undefined) });
  return (
    <input
      {...input}
      ref={ref}
      type="time"
      className="input"
      value={String(value ?? "")}
      onChange={({ target }) => onChange(target.value)}
      onKeyUp={({ key }) => key.length === 1 && onEdit()}
    />
  );
}

/** It keeps the full keyboard on a phone, whose number pads have no colon. */
export function DurationControl(props: ControlProps): ReactNode {
  const { value, onChange, input } = props;
  const words = useWords();
  const [typed, setTyped] = useState<string>();
  const isUnreadable = useRef(false);
  usePendingInput(props, {
    isPending: () => isUnreadable.current,
    finish: () => (isUnreadable.current ? words.form.notADuration : undefined),
  });
  return (
    <input
      {...input}
      className="input numeric"
      autoComplete="off"
      autoCapitalize="none"
      placeholder={words.form.durationPlaceholder}
      value={typed ?? shownDuration(String(value ?? ""))}
      onChange={({ target }) => {
        setTyped(target.value);
        const duration = typedDuration(target.value);
        isUnreadable.current = duration === undefined && target.value.trim() !== "";
        onChange(duration ?? "");
      }}
      onBlur={() => isUnreadable.current || setTyped(undefined)}
    />
  );
}
