import { setImmediate } from "node:timers/promises";

const ITEMS_PER_TURN = 200;

/**
 * Like `map`, but yields to the event loop now and then. Only then does Node free the Markdown parser's native memory.
 */
export async function mapYielding<Item, Result>(
  items: readonly Item[],
  make: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    results.push(make(item));
    if (results.length % ITEMS_PER_TURN === 0) await setImmediate();
  }
  return results;
}
