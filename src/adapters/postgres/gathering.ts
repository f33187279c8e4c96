import { whenIdle } from "../statement.ts";

/** Small enough that the server works on one group while this process works on another. */
const MOST_IN_GROUP = 16;

/** While a group is under way, new writes gather until it ends, though for no longer than this. */
const GATHER_MS = 5;

/** After a group has been rolled back, the writes that follow are likely to clash as well. */
const APART_MS = 2_000;

/** Decides which writes go together. An idle server sends each at once. */
export class Gathering<Item> {
  readonly #run: (group: readonly Item[]) => Promise<boolean>;
  readonly #waiting: Item[] = [];
  #running = 0;
  #timer: NodeJS.Timeout | undefined;
  #apartUntil = 0;

  /** `run` tells whether going together did no harm. */
  constructor(run: (group: readonly Item[]) => Promise<boolean>) {
    this.#run = run;
  }

  add(item: Item): void {
    const waiting = this.#waiting.push(item);
    if (waiting === MOST_IN_GROUP) this.#release();
    if (waiting > 1) return;
    if (this.#running === 0 || this.#isApart) whenIdle(this.#release);
    else this.#timer = setTimeout(this.#release, GATHER_MS);
  }

  get #isApart(): boolean {
    return performance.now() < this.#apartUntil;
  }

  readonly #release = (): void => {
    clearTimeout(this.#timer);
    const size = this.#isApart ? 1 : MOST_IN_GROUP;
    while (this.#waiting.length > 0) void this.#start(this.#waiting.splice(0, size));
  };

  async #start(group: readonly Item[]): Promise<void> {
    this.#running++;
    if (!(await this.#run(group))) this.#apartUntil = performance.now() + APART_MS;
    if (--this.#running === 0) this.#release();
  }
}
