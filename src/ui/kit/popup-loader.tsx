import { createContext, type ReactNode, type RefObject, use, useEffect, useRef, useState } from "react";
import { useWords } from "../words/use-words.ts";
import { Button, type ButtonProps } from "./button.tsx";
import { toast } from "./toasts.tsx";

// Menus and popovers, with what positions them, weigh as much as a fifth of the first page, which shows only their buttons.

type Parts = typeof import("./popup-parts.ts");

let loaded: Parts | undefined;

async function load(): Promise<Parts> {
  loaded = await import("./popup-parts.ts");
  return loaded;
}

/** Fetches them at the first sign of a person, so that they are there by the time one is opened. */
export function prefetchPopups(): void {
  // A failure is reported when a popup is needed.
  const prefetch = (): void => void load().catch(() => undefined);
  for (const type of ["pointermove", "pointerdown", "keydown"]) addEventListener(type, prefetch, { once: true });
}

const PartsContext = createContext<Parts | undefined>(undefined);

/** For what is drawn inside a `PopupLoader`. */
export function usePopupParts(): Parts {
  const parts = use(PartsContext);
  if (parts === undefined) throw new Error("A part of a popup was drawn outside one");
  return parts;
}

interface PopupLoaderProps {
  /** Stands in for the popup's own button until it is pressed. Without one, the popup is needed at once. */
  readonly standIn?: {
    readonly button: ButtonProps;
    readonly opens: "menu" | "dialog";
    /** The button that takes its place. */
    readonly trigger: RefObject<HTMLButtonElement | null>;
  };
  readonly children: ReactNode;
}

export function PopupLoader({ standIn, children }: PopupLoaderProps): ReactNode {
  const words = useWords();
  // Even once its code is there, a popup is slow to set up, and most are never opened.
  const [parts, setParts] = useState(standIn ? undefined : loaded);
  const press = useRef<Event>(undefined);
  const trigger = standIn?.trigger;

  function need(event?: Event): void {
    press.current = event;
    if (loaded) setParts(loaded);
    else load().then(setParts, () => toast(words.common.unreachable, "failure"));
  }

  useEffect(() => {
    if (parts === undefined && trigger === undefined) need();
    if (parts === undefined || press.current === undefined) return;
    const event = press.current;
    press.current = undefined;
    trigger?.current?.focus();
    trigger?.current?.dispatchEvent(event);
  });

  if (parts) return <PartsContext value={parts}>{children}</PartsContext>;
  if (standIn === undefined) return null;
  return (
    <Button
      {...standIn.button}
      aria-haspopup={standIn.opens}
      aria-expanded={false}
      onClick={({ detail }) => need(new MouseEvent("click", { detail, bubbles: true, cancelable: true }))}
      onKeyDown={(event) => {
        if (standIn.opens !== "menu" || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
        event.preventDefault();
        need(new KeyboardEvent("keydown", { key: event.key, bubbles: true, cancelable: true }));
      }}
    />
  );
}
