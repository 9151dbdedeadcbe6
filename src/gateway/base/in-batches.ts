import { setImmediate } from "node:timers/promises";

const BATCH_SIZE = 200;

/** Maps a list that can be long, and lets other calls be served between its batches. */
export async function mapInBatches<Item, Result>(
  items: readonly Item[],
  map: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    if (results.push(map(item)) % BATCH_SIZE === 0) await setImmediate();
  }
  return results;
}
