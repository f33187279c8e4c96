import { PencilLine } from "lucide-react";
import type { ReactNode } from "react";
import { EDITOR_PATH } from "../../../protocol/editor.ts";
import { useApp } from "../../data/app-context.ts";
import { useWords } from "../../words/use-words.ts";

/** The editor is a page of its own. In its frame, the application is beside it already. */
export function EditorLink({ inNavigation }: { readonly inNavigation?: boolean }): ReactNode {
  const [{ mayEdit }, words] = [useApp(), useWords()];
  if (!mayEdit || window.top !== window) return null;
  const link = (
    <a className={inNavigation ? "nav-item" : "button"} data-variant="primary" href={EDITOR_PATH}>
      <PencilLine aria-hidden />
      {inNavigation ? words.shell.editor : words.shell.openEditor}
    </a>
  );
  return inNavigation ? link : <p>{link}</p>;
}
