import { CircleAlert, CircleCheck, Info } from "lucide-react";
import { type ReactNode, useId } from "react";

// The application's own notice and dialog take their words from its catalogues, which this page does not load.

const ICONS = { red: CircleAlert, amber: Info, green: CircleCheck };

export function Notice({
  tone,
  children,
}: {
  readonly tone: keyof typeof ICONS;
  readonly children: ReactNode;
}): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "red" ? "alert" : "status"}>
      <Icon aria-hidden />
      <div>{children}</div>
    </div>
  );
}

function showModal(dialog: HTMLDialogElement): () => void {
  dialog.showModal();
  return () => dialog.close();
}

interface ModalProps {
  readonly title: string;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

export function Modal({ title, onClose, children }: ModalProps): ReactNode {
  const titleId = useId();
  return (
    <dialog ref={showModal} className="dialog raised" data-wide aria-labelledby={titleId} onCancel={onClose}>
      <div className="stack">
        <h2 id={titleId}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

/** Shows what stands between backticks as code. */
export const Sentence = ({ text }: { readonly text: string }): ReactNode =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part));

export const Sentences = ({ texts }: { readonly texts: readonly string[] }): ReactNode => (
  <ul className="sentences">
    {[...new Set(texts)].map((text) => (
      <li key={text}>
        <Sentence text={text} />
      </li>
    ))}
  </ul>
);
