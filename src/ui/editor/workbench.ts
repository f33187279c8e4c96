import { isolateHistory } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { keptAligned } from "../../authoring/format.ts";
import type { EditorState, PlanView, SavedFile, SaveOutcome, SpreadsheetOutcome } from "../../protocol/editor.ts";
import { ask, messageOf } from "./api.ts";
import { type Change, changesBetween, combined } from "./changes.ts";
import { KeptText } from "./kept-text.ts";
import { type Findings, findingsFor } from "./language.ts";
import { editing, showing } from "./text-extensions.ts";

const POLL_MS = 1000;
const PAUSE_MS = 200;
const ATTEMPTS = 10;

export interface Snapshot {
  readonly server: EditorState;
  readonly doc: Text;
  readonly text: string;
  /** The file that the text started from. */
  readonly base: SavedFile;
  /** The file as it is now, where it and the text have both changed. */
  readonly conflict?: SavedFile;
  /** They may be of an earlier text. */
  readonly findings?: Findings;
  /** The migration that a save is waiting on. */
  readonly asking?: PlanView;
  /** Why the server does not answer. */
  readonly trouble?: string;
  readonly notice?: { readonly tone: "red" | "green" | "amber"; readonly lines: readonly string[] };
  /** The entities that the last save renamed. */
  readonly moved?: Extract<SaveOutcome, { status: "saved" }>["moved"];
  readonly isSaving?: boolean;
  /** A reload would lose the text. */
  readonly isUnkept?: boolean;
}

/** The text being edited, and how it stands to the file. Grids and the text view both change it through `view`. */
export class Workbench {
  readonly view: EditorView;
  readonly #kept: KeptText;
  readonly #listeners = new Set<() => void>();
  #snapshot: Snapshot;
  #pause: number | undefined;
  /** Whatever reads or writes the file takes its turn, so that no answer is older than the one before it. */
  #last: Promise<unknown> = Promise.resolve();

  static async open(): Promise<Workbench> {
    const { file, ...server } = await ask<Required<EditorState>>("state");
    return new Workbench(server, file);
  }

  private constructor(server: EditorState, file: SavedFile) {
    this.#kept = new KeptText(server.path);
    const { text, base } = this.#kept.restore() ?? { text: file.text, base: file };
    const listener = EditorView.updateListener.of(({ docChanged }) => docChanged && this.#changed());
    this.view = new EditorView({ doc: text, extensions: [showing("Specification"), editing, listener] });
    this.#snapshot = { server, doc: this.view.state.doc, text, base };
    this.#meet(file);
    this.#inspectSoon();
    // Another tab may have had the language server's attention.
    window.addEventListener("focus", () => this.#snapshot.findings?.promises ?? this.#inspectSoon());
    void this.#pollForEver();
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  readonly snapshot = (): Snapshot => this.#snapshot;

  /** Does nothing if the text has moved on from the one that the changes are for. */
  apply(doc: Text, changes: readonly Change[]): void {
    if (doc === this.view.state.doc) this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  replaceText(text: string): void {
    this.apply(this.#snapshot.doc, changesBetween(this.#snapshot.text, text));
  }

  tell(notice: Snapshot["notice"]): void {
    this.#set({ notice });
  }

  readonly fail = (error: unknown): void => this.tell({ tone: "red", lines: messageOf(error).split("\n") });

  async save(consent?: string): Promise<void> {
    this.#set({ isSaving: true, notice: undefined });
    await this.#inTurn(async () => {
      const { text, base } = this.#snapshot;
      this.#conclude(await ask<SaveOutcome>("save", { text, base: base.version, consent }));
      await this.#poll();
    }).catch((error) => {
      this.dismissPlan();
      this.fail(error);
    });
    this.#set({ isSaving: false });
  }

  dismissPlan(): void {
    this.#set({ asking: undefined });
  }

  /** Settles a conflict. Undo brings the author's text back. */
  resolve(how: "combine" | "take"): void {
    const { conflict, base, text } = this.#snapshot;
    if (conflict === undefined) return;
    this.#rebase(
      conflict,
      how === "take" ? conflict.text : keptAligned(text, combined(base.text, conflict.text, text)),
    );
  }

  importSpreadsheet(query: URLSearchParams, files: Blob): Promise<SpreadsheetOutcome> {
    return this.#inTurn(async () => {
      const outcome = await ask<SpreadsheetOutcome>(`spreadsheet?${query}`, files);
      this.#meet(outcome.file);
      return outcome;
    });
  }

  #conclude(outcome: SaveOutcome): void {
    this.#set({ asking: outcome.status === "plan" ? outcome.plan : undefined });
    if (outcome.status === "conflict") this.#meet(outcome.file);
    if (outcome.status === "errors") this.fail("Not saved, because the text has errors. It is kept in this browser.");
    if (outcome.status !== "saved") return;
    this.#rebase(outcome.file, this.#snapshot.text);
    this.#set({ moved: outcome.moved });
    const { steps = [], warnings = [] } = outcome.plan ?? {};
    const lines = [...outcome.outdated, ...warnings, ...steps];
    const isOutdated = outcome.outdated.length > 0;
    const lead = isOutdated ? "Saved, but other files need a look:" : "Saved, and the data has followed:";
    if (lines.length > 0)
      this.tell({ tone: isOutdated || warnings.length > 0 ? "amber" : "green", lines: [lead, ...lines] });
  }

  /** Takes note of the file as it is now. */
  #meet(file: SavedFile): void {
    const { text, base } = this.#snapshot;
    if (file.text === base.text) this.#rebase(file, text);
    else if (text === base.text || text === file.text) this.#rebase(file, file.text);
    else this.#set({ conflict: file });
  }

  #rebase(base: SavedFile, text: string): void {
    this.#set({ base, conflict: undefined });
    if (text === this.#snapshot.text) this.#changed();
    else this.replaceText(text);
  }

  #changed(): void {
    const { doc } = this.view.state;
    const [text, { base }] = [doc.toString(), this.#snapshot];
    this.#set({ doc, text, isUnkept: !this.#kept.keep(text === base.text ? undefined : { text, base }) });
    this.#inspectSoon();
  }

  #inspectSoon(): void {
    clearTimeout(this.#pause);
    // The poll tells of a server that is away, and asks again once it is back.
    this.#pause = window.setTimeout(() => void this.#inspect().catch(() => undefined), PAUSE_MS);
  }

  async #inspect(): Promise<void> {
    const { doc } = this.#snapshot;
    for (const thoroughly of [false, true]) {
      let findings: Findings | undefined;
      // A late question about an earlier text displaces this one. So does another tab, which must not go on for ever.
      for (let attempt = 0; attempt < ATTEMPTS && !findings && doc === this.#snapshot.doc; attempt++) {
        findings = await findingsFor(doc, thoroughly);
      }
      if (findings === undefined || doc !== this.#snapshot.doc) return;
      this.#set({ findings });
      const diagnostics = findings.problems.map(({ fixes, ...problem }) => ({
        ...problem,
        actions: fixes.map(({ title, changes }) => ({ name: title, apply: () => this.apply(doc, changes) })),
      }));
      this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
      if (findings.problems.some(({ severity }) => severity === "error")) return;
    }
  }

  async #pollForEver(): Promise<void> {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      await this.#inTurn(() => this.#poll());
    }
  }

  async #poll(): Promise<void> {
    const { base, conflict, trouble } = this.#snapshot;
    try {
      const { file, ...server } = await ask<EditorState>(`state?known=${(conflict ?? base).version}`);
      const isNews = trouble !== undefined || JSON.stringify(server) !== JSON.stringify(this.#snapshot.server);
      if (isNews) this.#set({ server, trouble: undefined });
      if (isNews) this.#inspectSoon();
      // A save that failed for the same reason has said so too.
      if (trouble !== undefined && this.#snapshot.notice?.lines[0] === trouble) this.tell(undefined);
      if (file) this.#meet(file);
    } catch (error) {
      this.#set({ trouble: messageOf(error) });
    }
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = Promise.allSettled([result]);
    return result;
  }

  #set(changes: Partial<Snapshot>): void {
    this.#snapshot = { ...this.#snapshot, ...changes };
    for (const listener of this.#listeners) listener();
  }
}
