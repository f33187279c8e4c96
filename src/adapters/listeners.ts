export type Listener = (message: string) => void;

/** Those in this process who listen to announcements. */
export class Listeners {
  readonly #listeners = new Set<Listener>();

  /** Returns the function that removes the listener again. */
  add(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  tell(message: string): void {
    for (const listener of this.#listeners) listener(message);
  }
}
