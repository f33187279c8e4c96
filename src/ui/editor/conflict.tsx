import { MergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { type ReactNode, useCallback } from "react";
import { Button } from "../kit/button.tsx";
import { Notice } from "./parts.tsx";
import { showing } from "./text-extensions.ts";
import type { Workbench } from "./workbench.ts";

const SIDES = ["The file on disk", "Your unsaved text"] as const;

interface ConflictProps {
  readonly workbench: Workbench;
  readonly onDisk: string;
  readonly text: string;
}

export function Conflict({ workbench, onDisk, text }: ConflictProps): ReactNode {
  const compare = useCallback(
    (parent: HTMLDivElement) => {
      const side = (doc: string, label: string) => ({
        doc,
        extensions: [showing(label), EditorState.readOnly.of(true)],
      });
      const view = new MergeView({ parent, a: side(onDisk, SIDES[0]), b: side(text, SIDES[1]), collapseUnchanged: {} });
      return () => view.destroy();
    },
    [onDisk, text],
  );
  return (
    <section className="conflict stack" aria-label="Conflict">
      <Notice tone="amber">
        <p>
          <strong>The file changed on disk while you were editing.</strong> Nothing has been overwritten. Combining
          keeps the changes of both, and where both changed a line, both of its versions.
        </p>
        <div className="row">
          <Button variant="primary" onClick={() => workbench.resolve("combine")}>
            Combine both
          </Button>
          <Button onClick={() => workbench.resolve("take")}>Take the file</Button>
        </div>
      </Notice>
      <div className="sides">
        <h2>{SIDES[0]}</h2>
        <h2>{SIDES[1]}</h2>
      </div>
      <div ref={compare} className="comparison" />
    </section>
  );
}
