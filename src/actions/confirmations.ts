import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";

const LIFETIME_MS = 10 * 60_000;
const MAX_OPEN = 1000;

/** One-time confirmations, each for one exact request. */
export class Confirmations {
  readonly #open = new LRUCache<string, { identity: string; expiresAt: number }>({ max: MAX_OPEN });

  issue(identity: string): string {
    const token = randomBytes(16).toString("hex");
    // Expiry uses the wall clock, which keeps running while a laptop sleeps.
    this.#open.set(token, { identity, expiresAt: Date.now() + LIFETIME_MS });
    return token;
  }

  /** Consumes the token, whatever the result. This is synchronous, so two calls cannot both be accepted. */
  redeem(token: string, identity: string): "accepted" | "not_open" | "other_request" {
    const open = this.#open.get(token);
    this.#open.delete(token);
    if (!open || Date.now() >= open.expiresAt) return "not_open";
    return open.identity === identity ? "accepted" : "other_request";
  }
}
