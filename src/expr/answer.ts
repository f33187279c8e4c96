import type { Answer } from "./world.ts";

// Most of a write needs nothing that is not at hand, and an `await` for each part of it would cost more than the part.
// These go on at once where they can. So what uses them may throw as well as reject, which its caller's `await` hides.

export const andThen = <Given, Result>(
  answer: Answer<Given>,
  next: (given: Given) => Answer<Result>,
): Answer<Result> => (answer instanceof Promise ? answer.then(next) : next(answer));

/** Visits each item once the one before it is done. */
export function inTurn<Item>(items: readonly Item[], visit: (item: Item) => Answer<unknown>): Answer<void> {
  for (let index = 0; index < items.length; index++) {
    const pending = visit(items[index] as Item);
    if (pending instanceof Promise) return finishInTurn(pending, items, index + 1, visit);
  }
}

async function finishInTurn<Item>(
  pending: Promise<unknown>,
  items: readonly Item[],
  start: number,
  visit: (item: Item) => Answer<unknown>,
): Promise<void> {
  await pending;
  for (let index = start; index < items.length; index++) {
    const next = visit(items[index] as Item);
    if (next instanceof Promise) await next;
  }
}

/** Works out each item's result once the one before it is known. */
export function mapInTurn<Item, Result>(items: readonly Item[], map: (item: Item) => Answer<Result>): Answer<Result[]> {
  const results: Result[] = [];
  const keep = (result: Result): number => results.push(result);
  const pending = inTurn(items, (item) => andThen(map(item), keep));
  return pending instanceof Promise ? pending.then(() => results) : results;
}

/** Tests each item in turn, and none after the first that passes. */
export function someInTurn<Item>(items: readonly Item[], test: (item: Item) => Answer<boolean>): Answer<boolean> {
  for (let index = 0; index < items.length; index++) {
    const passes = test(items[index] as Item);
    if (passes instanceof Promise) return finishSome(passes, items, index + 1, test);
    if (passes) return true;
  }
  return false;
}

async function finishSome<Item>(
  pending: Promise<boolean>,
  items: readonly Item[],
  start: number,
  test: (item: Item) => Answer<boolean>,
): Promise<boolean> {
  let passes = await pending;
  for (let index = start; !passes && index < items.length; index++) {
    const next = test(items[index] as Item);
    passes = next instanceof Promise ? await next : next;
  }
  return passes;
}
