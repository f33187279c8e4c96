import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import type { CompletionItem } from "vscode-languageserver";
import { type Problem, WORD_BEFORE } from "./language.ts";

interface CellProps {
  readonly label: string;
  readonly text: string;
  readonly problem?: Problem;
  readonly onChange: (text: string) => void;
  /** What may stand so far into the cell, as it is after the last change. */
  readonly complete: (offset: number) => Promise<CompletionItem[]>;
  /** Asks for the cell above or below. */
  readonly onLeave: (rows: 1 | -1) => void;
}

const MOST_OFFERED = 8;
/** The server compiles the whole text to answer, so it is not asked at every key. */
const PAUSE_MS = 120;

export function Cell({ label, text, problem, onChange, complete, onLeave }: CellProps): ReactNode {
  const listId = useId();
  const input = useRef<HTMLInputElement>(null);
  const pause = useRef<number>(undefined);
  // The table keeps no space at a cell's end, and escapes its pipes. Whoever is typing should see neither happen.
  const [typed, setTyped] = useState<string>();
  const [offered, setOffered] = useState<readonly CompletionItem[]>([]);
  const [active, setActive] = useState(-1);
  const value = typed?.trim().replaceAll("\\|", "|") === text.replaceAll("\\|", "|") ? typed : text;

  function change(next: string): void {
    setTyped(next);
    setOffered([]);
    setActive(-1);
    onChange(next);
  }

  async function offer(element: HTMLInputElement): Promise<void> {
    if (document.activeElement !== element) return;
    const { value: asked, selectionStart } = element;
    const before = asked.slice(0, selectionStart ?? undefined).trimStart();
    const word = WORD_BEFORE.exec(before)?.[0] ?? "";
    const items = await complete(before.length);
    if (document.activeElement !== element || element.value !== asked) return;
    const fitting = items.filter(({ label }) => label !== word && label.toLowerCase().startsWith(word.toLowerCase()));
    setOffered(fitting.slice(0, MOST_OFFERED));
  }

  function accept({ label }: CompletionItem): void {
    const element = input.current;
    if (element === null) return;
    const end = element.selectionStart ?? 0;
    element.setRangeText(label, element.value.slice(0, end).search(WORD_BEFORE), end, "end");
    change(element.value);
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    const { key, ctrlKey, currentTarget, nativeEvent } = event;
    const [step, chosen] = [key === "ArrowUp" ? -1 : 1, offered[active]] as const;
    if (nativeEvent.isComposing) return;
    if (key === " " && ctrlKey) void offer(currentTarget);
    else if (key === "Escape") setOffered([]);
    else if (key === "Enter" && chosen) accept(chosen);
    else if (!["Enter", "ArrowUp", "ArrowDown"].includes(key)) return;
    else if (key === "Enter" || offered.length === 0) onLeave(step);
    else setActive((Math.max(active, -step) + step + offered.length) % offered.length);
    event.preventDefault();
  }

  return (
    <div className="cell" data-text={value} data-severity={problem?.severity}>
      <input
        ref={input}
        role="combobox"
        size={1}
        value={value}
        title={problem?.message}
        spellCheck={false}
        autoComplete="off"
        aria-label={label}
        aria-invalid={problem?.severity === "error"}
        aria-autocomplete="list"
        aria-expanded={offered.length > 0}
        aria-controls={listId}
        aria-activedescendant={offered[active] && `${listId}-${active}`}
        onChange={({ currentTarget }) => {
          change(currentTarget.value);
          clearTimeout(pause.current);
          pause.current = window.setTimeout(() => void offer(currentTarget), PAUSE_MS);
        }}
        onBlur={() => {
          setTyped(undefined);
          setOffered([]);
        }}
        onKeyDown={onKeyDown}
      />
      {offered.length > 0 && (
        <div id={listId} role="listbox" aria-label="Completions" className="completions raised">
          {offered.map((item, at) => (
            <div
              key={item.label}
              id={`${listId}-${at}`}
              role="option"
              tabIndex={-1}
              aria-selected={at === active}
              onMouseDown={(event) => {
                event.preventDefault();
                accept(item);
              }}
            >
              {item.label} <span className="caption truncate">{item.detail}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
