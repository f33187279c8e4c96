/** Which row gave which record. Ids nearly always ascend, and a million of those take a few megabytes. */
export class Ledger {
  readonly #ids: number[] = [];
  readonly #rows: number[] = [];
  readonly #outOfOrder = new Map<number, number>();

  get size(): number {
    return this.#ids.length + this.#outOfOrder.size;
  }

  add(id: number, row: number): void {
    if (id > (this.#ids.at(-1) ?? 0)) {
      this.#ids.push(id);
      this.#rows.push(row);
    } else this.#outOfOrder.set(id, row);
  }

  rowOf(id: number): number | undefined {
    if (id > (this.#ids.at(-1) ?? 0)) return undefined;
    let [low, high] = [0, this.#ids.length - 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#ids[middle] ?? 0) < id) low = middle + 1;
      else high = middle;
    }
    return this.#ids[low] === id ? this.#rows[low] : this.#outOfOrder.get(id);
  }

  has(id: number): boolean {
    return this.rowOf(id) !== undefined;
  }

  *ids(): Generator<number> {
    yield* this.#ids;
    yield* this.#outOfOrder.keys();
  }
}

const SLICE = 1_000;

export function* inSlices<Item>(items: Iterable<Item>): Generator<Item[]> {
  let slice: Item[] = [];
  for (const item of items) {
    if (slice.push(item) < SLICE) continue;
    yield slice;
    slice = [];
  }
  if (slice.length > 0) yield slice;
}
