// What the editor's page and its server say to each other. Text has `\n` between its lines, whatever the file has.

export const EDITOR_PATH = "/_/edit";

/** The specification's file as it is on disk. */
export interface SavedFile {
  readonly text: string;
  /** Changes with its bytes. */
  readonly version: string;
}

export interface EditorState {
  readonly path: string;
  /** The application's name. */
  readonly name: string;
  /** Changes whenever another version starts to run. */
  readonly served: string;
  readonly isDemo: boolean;
  /** Left out where the page has that version already. */
  readonly file?: SavedFile;
  /** Why the file is not what is being served, if it is not. */
  readonly unserved: readonly string[];
}

/** A migration, in sentences. */
export interface PlanView {
  readonly steps: readonly string[];
  readonly losses: readonly string[];
  readonly obstacles: readonly string[];
  readonly warnings: readonly string[];
  /** A save that names this gives up these losses, and no others. */
  readonly consent: string;
}

/** Only `saved` has changed anything. */
export type SaveOutcome =
  | {
      readonly status: "saved";
      readonly file: SavedFile;
      readonly plan?: PlanView;
      /** Own code and translations that still have a name which this save has changed, in sentences. */
      readonly outdated: readonly string[];
      /** The slugs of renamed entities, as they were and as they are. */
      readonly moved: readonly (readonly [string, string])[];
    }
  | { readonly status: "conflict"; readonly file: SavedFile }
  | { readonly status: "errors" }
  | { readonly status: "plan"; readonly plan: PlanView };

export interface PromiseView {
  readonly line: number;
  readonly result: "proven" | "broken" | "unknown";
}

export interface ExampleView {
  readonly name: string;
  readonly line: number;
  readonly failure?: {
    readonly line: number;
    readonly step: string;
    readonly expected: string;
    readonly actual: string;
  };
}

export interface SampleView {
  /** What it adds, with whatever it brings along. */
  readonly summary: string;
  /** The whole specification with it. */
  readonly text: string;
}

export interface SpreadsheetDraft {
  readonly entities: readonly {
    readonly name: string;
    readonly fields: readonly { readonly column: string; readonly name: string; readonly type: string }[];
  }[];
  /** What was assumed or left out. */
  readonly notes: readonly string[];
}

export interface SpreadsheetOutcome {
  readonly file: SavedFile;
  readonly imported: readonly { readonly entity: string; readonly slug: string; readonly rows: number }[];
}
