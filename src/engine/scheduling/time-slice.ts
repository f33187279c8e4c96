import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { andThen, inTurn } from "../../expr/answer.ts";
import type { Answer } from "../../expr/world.ts";

/** A request takes several turns of the event loop, and long work gets a slice in each of them. */
const SLICE_MS = 0.5;

const ITEMS_PER_CHECK = 32;
const ROUNDS_PER_CHECK = 8;
const ITEMS_PER_CHUNK = 256;

let slice: { readonly endsAt: number; readonly over: Promise<void> } | undefined;

/**
 * Await it in each round of a long loop. Awaiting alone lets no other request in, and SQLite answers without waiting.
 * It gives a promise only once this turn of the event loop has had its share of such work.
 */
export function yieldIfDue(): Promise<void> | undefined {
  const now = performance.now();
  slice ??= {
    endsAt: now + SLICE_MS,
    over: nextTurn().then(() => {
      slice = undefined;
    }),
  };
  return now > slice.endsAt ? slice.over : undefined;
}

/** For a loop over as many items as one write may touch, whose rounds are too short to ask the time in each. */
export async function eachInSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % ITEMS_PER_CHECK === 0) await yieldIfDue();
  }
}

/** Like `inTurn`, for such a loop whose rounds may have to wait. */
export function inTurnInSlices<Item>(items: readonly Item[], visit: (item: Item) => Answer<unknown>): Answer<void> {
  let count = 0;
  return inTurn(items, (item) => (++count % ROUNDS_PER_CHECK === 0 ? andThen(visit(item), yieldIfDue) : visit(item)));
}

export function mapInSlices<Item, Result>(items: Iterable<Item>, map: (item: Item) => Result): Answer<Result[]> {
  if (Array.isArray(items) && items.length < ITEMS_PER_CHECK) return items.map((item) => map(item));
  const results: Result[] = [];
  return eachInSlices(items, (item) => results.push(map(item))).then(() => results);
}

/**
 * For a loop that builds something for each item and then is done with it. Building it for all at once would keep it
 * alive through many garbage collections, whose pauses grow with what survives.
 */
export function eachChunk<Item>(items: readonly Item[], visit: (chunk: readonly Item[]) => Answer<void>): Answer<void> {
  return items.length <= ITEMS_PER_CHUNK ? visit(items) : inChunks(items, visit);
}

async function inChunks<Item>(items: readonly Item[], visit: (chunk: readonly Item[]) => Answer<void>): Promise<void> {
  for (let start = 0; start < items.length; start += ITEMS_PER_CHUNK) {
    await visit(items.slice(start, start + ITEMS_PER_CHUNK));
    await yieldIfDue();
  }
}

/**
 * Like `yieldIfDue`, for work that takes seconds anyway. It rests after each slice, so that a request of several turns
 * meets one slice rather than one in each turn.
 */
export function withRests(): typeof yieldIfDue {
  let restedAt = performance.now();
  return () => {
    if (performance.now() - restedAt < SLICE_MS / 2) return undefined;
    return sleep(1).then(() => {
      restedAt = performance.now();
    });
  };
}
