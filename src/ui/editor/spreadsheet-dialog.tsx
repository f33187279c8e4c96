import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { SpreadsheetDraft, SpreadsheetOutcome } from "../../protocol/editor.ts";
import { Button } from "../kit/button.tsx";
import { ask } from "./api.ts";
import { Modal, Notice, Sentences } from "./parts.tsx";
import type { Workbench } from "./workbench.ts";

/** Hears of files that are dropped on the page, and says whether any is being held over it. */
export function useFileDrop(onDrop: (files: readonly File[]) => void): boolean {
  const [isOver, setIsOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    function follow(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Otherwise the browser would open the file, or the text view paste it.
      event.preventDefault();
      event.stopPropagation();
      setIsOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") onDrop([...event.dataTransfer.files]);
    }
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, follow, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, [onDrop]);
  return isOver;
}

interface SpreadsheetDialogProps {
  readonly workbench: Workbench;
  readonly files: readonly File[];
  readonly onImported: (outcome: SpreadsheetOutcome) => void;
  readonly onClose: () => void;
}

export function SpreadsheetDialog({ workbench, files, onImported, onClose }: SpreadsheetDialogProps): ReactNode {
  const [{ base, server }] = useState(workbench.snapshot);
  const [names, sizes] = [files.map(({ name }) => name).join("/"), files.map(({ size }) => size).join("/")];
  const [query, body] = [new URLSearchParams({ names, sizes, base: base.version }), new Blob([...files])];
  const draft = useQuery({
    queryKey: ["spreadsheet", String(query)],
    queryFn: () => ask<SpreadsheetDraft>(`spreadsheet/draft?${query}`, body),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const adding = useMutation({ mutationFn: () => workbench.importSpreadsheet(query, body), onSuccess: onImported });
  // Until the next render, a second click would still find the button enabled.
  const isSent = useRef(false);
  function add(): void {
    if (!isSent.current) adding.mutate();
    isSent.current = true;
  }
  const error = adding.error ?? draft.error;
  return (
    <Modal title={`Add ${files.length === 1 ? names : `${files.length} files`}`} onClose={onClose}>
      {draft.isPending && <p className="muted">Reading…</p>}
      {draft.data?.entities.map(({ name, fields }) => (
        <div key={name} className="grid drafted">
          <h3>{name}</h3>
          <table>
            <thead>
              <tr>
                <th>Column</th>
                <th>Field</th>
                <th>Type</th>
              </tr>
            </thead>
            <tbody>
              {fields.map((field) => (
                <tr key={field.name}>
                  <td>{field.column}</td>
                  <td>{field.name}</td>
                  <td>{field.type}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      ))}
      {draft.data && <Sentences texts={draft.data.notes} />}
      {server.isDemo && <Notice tone="amber">This is a demo, so the rows last only until the next save.</Notice>}
      {error && (
        <Notice tone="red">
          <p className="paragraphs">{error.message}</p>
        </Notice>
      )}
      <div className="button-row">
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" disabled={!draft.data || !adding.isIdle} onClick={add}>
          {adding.isPending ? "Adding…" : `Add with ${draft.data?.entities[1] ? "their" : "its"} rows`}
        </Button>
      </div>
    </Modal>
  );
}
