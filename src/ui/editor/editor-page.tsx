import { redo, undo } from "@codemirror/commands";
import { EditorView } from "@codemirror/view";
import {
  ExternalLink,
  FileSpreadsheet,
  PanelRightClose,
  PanelRightOpen,
  PenLine,
  Redo2,
  Table2,
  Undo2,
} from "lucide-react";
import {
  type ReactNode,
  useCallback,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import { flushSync } from "react-dom";
import { type OutlineSection, outlineOf, type SectionName } from "../../authoring/outline.ts";
import type { SpreadsheetOutcome } from "../../protocol/editor.ts";
import { Button } from "../kit/button.tsx";
import { Segments } from "../kit/segments.tsx";
import { useUnloadWarning } from "../kit/use-unload-warning.ts";
import { Conflict } from "./conflict.tsx";
import { Grids } from "./grids.tsx";
import { formatting } from "./language.ts";
import { Notices } from "./notices.tsx";
import { OutlineNavigation, Sample, sectionAt } from "./outline.tsx";
import { PlanDialog } from "./plan-dialog.tsx";
import { RenameDialog } from "./rename-dialog.tsx";
import { Results } from "./results.tsx";
import { SpreadsheetDialog, useFileDrop } from "./spreadsheet-dialog.tsx";
import type { Workbench } from "./workbench.ts";

const VIEWS = [
  { value: "grids", label: "Grids" },
  { value: "text", label: "Text" },
] as const;

export function EditorPage({ workbench }: { readonly workbench: Workbench }): ReactNode {
  const { view } = workbench;
  const snapshot = useSyncExternalStore(workbench.subscribe, workbench.snapshot);
  const { server, doc, text, base, conflict, findings, asking, moved, isSaving, isUnkept } = snapshot;
  const outline = useMemo(() => outlineOf(text), [text]);
  const [chosen, setChosen] = useState<SectionName>("entities");
  const [shown, setShown] = useState<"grids" | "text">("grids");
  const [spreadsheet, setSpreadsheet] = useState<readonly File[]>();
  const [isWide, setIsWide] = useState(false);
  const [isRenaming, setIsRenaming] = useState(false);
  const application = useRef<HTMLIFrameElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const section = outline.sections.find(({ name }) => name === chosen);
  const problems = findings?.problems ?? [];
  const isUnsaved = text !== base.text;
  const maySave = !isSaving && !conflict && (isUnsaved || server.unserved.length > 0);

  const takeSpreadsheet = useCallback(
    (files: readonly File[]) => {
      if (files.length === 0) return;
      const now = workbench.snapshot();
      if (now.text === now.base.text) setSpreadsheet(files);
      else workbench.fail("Save your changes first: adding a spreadsheet saves the specification.");
    },
    [workbench],
  );
  const isDropping = useFileDrop(takeSpreadsheet);
  const mountText = useCallback((parent: HTMLDivElement | null) => parent?.append(view.dom), [view]);
  useUnloadWarning(() => !!isUnkept);

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const [key, isCommand] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
    if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (isCommand && key === "s") void (maySave && workbench.save());
    else if (isCommand && key === "z") (event.shiftKey ? redo : undo)(view);
    else if (key === "f2" && shown === "text") setIsRenaming(true);
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);

  // The record that was open would otherwise seem to have gone with its entity's name.
  useEffect(() => {
    const frame = application.current?.contentDocument?.location;
    const [, root, slug = "", ...rest] = frame?.pathname.split("/") ?? [];
    const [, next] = moved?.find(([former]) => encodeURIComponent(former) === slug) ?? [];
    if (root === "records" && next) frame?.replace(["/records", encodeURIComponent(next), ...rest].join("/"));
  }, [moved]);

  function moveTo(offset: number, y: "start" | "center"): void {
    view.dispatch({ selection: { anchor: offset }, effects: EditorView.scrollIntoView(offset, { y }) });
  }

  function choose({ name, heading }: OutlineSection): void {
    setChosen(name);
    if (heading) moveTo(heading.span.start, "start");
  }

  function showText(offset: number): void {
    flushSync(() => {
      setShown("text");
      setChosen(sectionAt(outline, offset)?.name ?? chosen);
    });
    moveTo(offset, "center");
    view.focus();
  }

  function switchTo(next: typeof shown): void {
    flushSync(() => setShown(next));
    if (next === "grids") setChosen(sectionAt(outline, view.state.selection.main.head)?.name ?? chosen);
    else if (section) choose(section);
  }

  function showImported({ imported }: SpreadsheetOutcome): void {
    const rows = imported.reduce((sum, one) => sum + one.rows, 0);
    const entities = new Intl.ListFormat("en-GB").format(imported.map(({ entity }) => entity));
    setSpreadsheet(undefined);
    setChosen("entities");
    workbench.tell({
      tone: "green",
      lines: [`Added ${entities}, with ${rows.toLocaleString("en")} ${rows === 1 ? "row" : "rows"}.`],
    });
    application.current?.contentWindow?.location.assign(`/records/${encodeURIComponent(imported[0]?.slug ?? "")}`);
  }

  const format = (): Promise<void> => formatting(doc).then((changes) => workbench.apply(doc, changes), workbench.fail);

  return (
    <div className="editor" data-dropping={isDropping || undefined} data-wide={isWide || undefined}>
      <title>{`${isUnsaved ? "• " : ""}${server.name} · Editor`}</title>
      <aside className="outline">
        <header>
          <h1>
            <button type="button" className="truncate" title="Edit the title" onClick={() => showText(0)}>
              {server.name}
            </button>
          </h1>
          <p className="caption truncate" title={server.path}>
            {server.path.split(/[\\/]/).at(-1)}
          </p>
        </header>
        <OutlineNavigation {...{ outline, problems, chosen }} onChoose={choose} />
        <button type="button" className="drop-hint" onClick={() => picker.current?.click()}>
          <FileSpreadsheet aria-hidden />
          Drop a spreadsheet to make it an entity
        </button>
        <input
          ref={picker}
          type="file"
          accept=".csv,.tsv,.txt,.xlsx,.json"
          multiple
          hidden
          onChange={({ target }) => {
            takeSpreadsheet([...(target.files ?? [])]);
            target.value = "";
          }}
        />
      </aside>
      <main>
        <div className="toolbar row">
          <Segments label="View" options={VIEWS} value={shown} onChange={switchTo} />
          <Button variant="quiet" icon={Undo2} aria-label="Undo" onClick={() => undo(view)} />
          <Button variant="quiet" icon={Redo2} aria-label="Redo" onClick={() => redo(view)} />
          <Button variant="quiet" icon={Table2} aria-label="Align the tables" onClick={format} />
          {shown === "text" && (
            <Button variant="quiet" icon={PenLine} aria-label="Rename (F2)" onClick={() => setIsRenaming(true)} />
          )}
          <span className="save-state muted" role="status">
            {isSaving ? "Saving…" : isUnsaved ? "Not saved" : "Saved"}
          </span>
          <Button
            variant="primary"
            aria-keyshortcuts="Control+S Meta+S"
            disabled={!maySave}
            onClick={() => void workbench.save()}
          >
            Save
          </Button>
          <Button
            variant="quiet"
            icon={isWide ? PanelRightOpen : PanelRightClose}
            aria-label={isWide ? "Show the application" : "Hide the application"}
            onClick={() => setIsWide(!isWide)}
          />
        </div>
        <Notices {...{ workbench, snapshot }} />
        {conflict && <Conflict workbench={workbench} onDisk={conflict.text} text={text} />}
        <div className="document" hidden={!!conflict}>
          <div ref={mountText} className="text-view" hidden={shown !== "text"} />
          {section && shown === "grids" && (
            <Grids key={chosen} {...{ workbench, outline, section, findings }} onShowText={showText} />
          )}
          {section && (
            <Sample
              {...{ section, text }}
              hasErrors={problems.some(({ severity }) => severity === "error")}
              onAdd={(grown) => workbench.replaceText(grown)}
            />
          )}
          <Results
            {...{ workbench, snapshot }}
            onShowLine={(line) => showText(doc.line(Math.min(line, doc.lines)).from)}
          />
        </div>
      </main>
      <section className="preview" aria-label="The running application" hidden={isWide}>
        <div className="toolbar row">
          <span className="dot" data-tone={snapshot.trouble || server.unserved.length > 0 ? "amber" : "green"} />
          <h2>{server.isDemo ? "Demo" : "Application"}</h2>
          <a className="button" data-variant="quiet" href="/" target="_blank" rel="noreferrer">
            <ExternalLink aria-hidden />
            Open in a new tab
          </a>
        </div>
        <iframe ref={application} title="Application" src="/" />
      </section>
      {asking && <PlanDialog {...{ workbench, snapshot }} plan={asking} />}
      {isRenaming && <RenameDialog workbench={workbench} onClose={() => setIsRenaming(false)} />}
      {spreadsheet && (
        <SpreadsheetDialog
          workbench={workbench}
          files={spreadsheet}
          onImported={showImported}
          onClose={() => setSpreadsheet(undefined)}
        />
      )}
    </div>
  );
}
