import { LRUCache } from "lru-cache";
import type { Caller } from "../access/callers.ts";
import { tooMany } from "./errors.ts";

/** Shorter work is left to the rate limit, and a pause for garbage collection counts against nobody. */
const FREE_MS = 20;
const BURST_MS = 2000;
const SHARE_OF_TIME = 0.25;

/** Each check has a time limit, but it blocks the node while it runs. This keeps one caller from running them back to back. */
export class SchemaBudget {
  /** By principal: when the time that it has spent is paid off. */
  readonly #paidAt = new LRUCache<string, number>({ max: 20_000 });

  spend<T>({ id, driver }: Caller, work: () => T): T {
    const who = driver?.id ?? id;
    const started = performance.now();
    const paidAt = Math.max(started, this.#paidAt.get(who) ?? 0);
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
      if (spent > FREE_MS) this.#paidAt.set(who, paidAt + spent / SHARE_OF_TIME);
    }
  }
}
