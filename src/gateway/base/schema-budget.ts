import { LRUCache } from "lru-cache";
import { tooMany } from "./errors.ts";

/** Work shorter than this is not charged, so that a pause for garbage collection counts against nobody. */
const FREE_MS = 20;
const BURST_MS = 2000;
const SHARE_OF_TIME = 0.25;

/**
 * A rate limit on the time that each principal spends in JSON Schema checks. A check blocks the node while it runs, so
 * its own time limit would not stop a caller who runs many in a row.
 */
export class SchemaBudget {
  /** For each principal, the moment at which the time that it has spent will have been earned back. */
  readonly #paidAt = new LRUCache<string, number>({ max: 20_000 });

  /** Runs `work`, and charges its time to the principal. It refuses one who has used up their share. */
  spend<T>(principalId: string, work: () => T): T {
    const started = performance.now();
    const paidAt = Math.max(started, this.#paidAt.get(principalId) ?? 0);
    const waitMs = paidAt - started - BURST_MS / SHARE_OF_TIME;
    if (waitMs > 0) {
      const seconds = Math.ceil(waitMs / 1000);
      const message = `Your requests have spent too long on schemas. Simplify the schema or send less, and try again in ${seconds} seconds.`;
      throw tooMany("rate_limit_exceeded", message, seconds);
    }
    try {
      return work();
    } finally {
      const spent = performance.now() - started;
      if (spent > FREE_MS) this.#paidAt.set(principalId, paidAt + spent / SHARE_OF_TIME);
    }
  }
}
