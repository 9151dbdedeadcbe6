import { setImmediate } from "node:timers/promises";

const ITEMS_BETWEEN_PAUSES = 200;

/** `map`, with pauses. Node frees the Markdown parser's native memory only when the event loop turns. */
export async function mapWithPauses<Item, Result>(
  items: readonly Item[],
  make: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) if (results.push(make(item)) % ITEMS_BETWEEN_PAUSES === 0) await setImmediate();
  return results;
}
