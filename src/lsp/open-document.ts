import type { Folder } from "../model/folder.ts";
import type { Model } from "../model/model.ts";
import { type Notice, renameNotices } from "./changes/fixes.ts";
import { Revision } from "./revision.ts";

/** A document from when it is opened until it is closed. */
export class OpenDocument {
  readonly #folder: () => Folder | undefined;
  #text = "";
  #revision: Revision | undefined;
  #notices: readonly Notice[] | undefined;
  /** Stored data is likely to have the names of one of these. Versions with errors do not count, as they never ran. */
  #asOpened: Model | undefined;
  #asSaved: Model | undefined;

  constructor(folder: () => Folder | undefined) {
    this.#folder = folder;
  }

  change(text: string): void {
    this.#text = text;
    this.#notices = undefined;
    if (this.#revision === undefined) this.#asOpened = this.#runnable;
  }

  saved(): void {
    this.#asSaved = this.#runnable ?? this.#asSaved;
    this.#asOpened ??= this.#asSaved;
  }

  get revision(): Revision {
    if (this.#revision?.source.text !== this.#text)
      this.#revision = new Revision(this.#text, this.#revision, this.#folder());
    return this.#revision;
  }

  get notices(): readonly Notice[] {
    const { model, source, compilation, folder } = this.revision;
    const earlier = [this.#asSaved, this.#asOpened].filter((version) => version !== undefined);
    this.#notices ??= model?.source === source.text ? renameNotices(earlier, model, !compilation.ok, folder) : [];
    return this.#notices;
  }

  get #runnable(): Model | undefined {
    const { compilation } = this.revision;
    return compilation.ok ? compilation.model : undefined;
  }
}
