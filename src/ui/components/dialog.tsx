import { X } from "lucide-react";
import { type ReactNode, type RefObject, useId, useLayoutEffect, useRef } from "react";
import { useWords } from "../words/use-words.ts";
import { Button } from "./button.tsx";

interface DialogProps {
  readonly title: string;
  readonly onClose: () => void;
  readonly wide?: boolean;
  readonly children: ReactNode;
}

const FIRST_TO_FOCUS = "[data-autofocus], input:not([type=file]), textarea, select, [type=submit]";

/** Keeps a `<dialog>` open and modal for as long as it is mounted. */
export function useModal(): RefObject<HTMLDialogElement | null> {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>(FIRST_TO_FOCUS)?.focus();
    // Closing before removal hands the focus back to what opened it.
    return () => dialog?.close();
  }, []);
  return ref;
}

/** Open while it is mounted. */
export function Dialog({ title, onClose, wide, children }: DialogProps): ReactNode {
  const words = useWords();
  const ref = useModal();
  const titleId = useId();
  return (
    <dialog
      ref={ref}
      className="dialog"
      data-wide={wide || undefined}
      aria-labelledby={titleId}
      onCancel={(event) => {
        // A file input's own `cancel` event bubbles up to here.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onClose();
      }}
    >
      <div className="dialog-header">
        <h2 id={titleId}>{title}</h2>
        <Button variant="quiet" icon={X} aria-label={words.common.dismiss} onClick={onClose} />
      </div>
      {children}
    </dialog>
  );
}
