import type { SavedFile } from "../../protocol/editor.ts";

export interface Unsaved {
  readonly text: string;
  /** What it started from. */
  readonly base: SavedFile;
}

/** Keeps unsaved text: for this tab, so that two tabs each get their own back, and for the browser, in case it is closed. */
export class KeptText {
  readonly #key: string;
  #own: string | null = null;

  constructor(path: string) {
    this.#key = `ninefold.unsaved.${path}`;
  }

  restore(): Unsaved | undefined {
    try {
      this.#own = sessionStorage.getItem(this.#key) ?? localStorage.getItem(this.#key);
      return this.#own === null ? undefined : JSON.parse(this.#own);
    } catch {
      return undefined;
    }
  }

  /** Says whether it could: a browser's storage may be full, or switched off. */
  keep(unsaved: Unsaved | undefined): boolean {
    try {
      const json = unsaved ? JSON.stringify(unsaved) : null;
      for (const storage of [sessionStorage, localStorage]) {
        if (json !== null) storage.setItem(this.#key, json);
        else if (storage.getItem(this.#key) === this.#own) storage.removeItem(this.#key);
      }
      this.#own = json;
      return true;
    } catch {
      return unsaved === undefined;
    }
  }
}
