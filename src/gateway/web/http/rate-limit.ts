import { LRUCache } from "lru-cache";
import { type ApiError, tooMany } from "../../base/errors.ts";

const WINDOW_MS = 60_000;

function rateLimited(limit: number, waitMs: number, scope: string): ApiError {
  const seconds = Math.max(1, Math.ceil(waitMs / 1000));
  const message = `The limit of ${limit} requests a minute is used up. Try again in ${seconds} seconds.`;
  return tooMany("rate_limit_exceeded", message, seconds, {
    "x-ratelimit-limit": String(limit),
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": String(Math.ceil((Date.now() + waitMs) / 1000)),
    "x-ratelimit-scope": scope,
    "x-ratelimit-policy": `${limit};w=60`,
  });
}

/** Counts on this node only, because a shared count would cost every request a write. */
export class RateLimit {
  readonly #limit: number;
  readonly #scope: string;
  readonly #windows = new LRUCache<string, { used: number; resetsAt: number }>({ max: 20_000 });

  constructor(perMinute: number, scope: string) {
    this.#limit = perMinute;
    this.#scope = scope;
  }

  take(who: string): void {
    if (this.#limit === 0) return;
    // Unlike the time of day, this clock cannot be set.
    const now = performance.now();
    let window = this.#windows.get(who);
    if (!window || window.resetsAt <= now) {
      window = { used: 0, resetsAt: now + WINDOW_MS };
      this.#windows.set(who, window);
    }
    if (++window.used > this.#limit) throw rateLimited(this.#limit, window.resetsAt - now, this.#scope);
  }
}
