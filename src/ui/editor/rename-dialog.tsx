import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Button } from "../kit/button.tsx";
import { renaming } from "./language.ts";
import { Modal, Notice } from "./parts.tsx";
import type { Workbench } from "./workbench.ts";

/** Renames what the cursor is on. */
export function RenameDialog({
  workbench,
  onClose,
}: {
  readonly workbench: Workbench;
  readonly onClose: () => void;
}): ReactNode {
  const [state] = useState(workbench.view.state);
  const { from, to } = state.wordAt(state.selection.main.head) ?? state.selection.main;
  const [name, setName] = useState(state.sliceDoc(from, to));
  const { mutate, error } = useMutation({
    async mutationFn() {
      const changes = await renaming(state.doc, from, name.trim());
      if (changes.length === 0)
        throw new Error("Put the cursor on a name that the specification declares, and give another.");
      workbench.apply(state.doc, changes);
    },
    onSuccess: onClose,
  });
  return (
    <Modal title={`Rename ${state.sliceDoc(from, to)}`} onClose={onClose}>
      <form className="stack" action={() => mutate()}>
        <input className="input" aria-label="New name" value={name} onChange={({ target }) => setName(target.value)} />
        <p className="muted">It changes wherever it is used, and stored values are kept.</p>
        {error && <Notice tone="red">{error.message}</Notice>}
        <div className="button-row">
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit">
            Rename
          </Button>
        </div>
      </form>
    </Modal>
  );
}
