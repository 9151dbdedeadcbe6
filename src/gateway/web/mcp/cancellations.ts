import type { ServerResponse } from "node:http";
import { childOf, type Json } from "../../../core/json.ts";
import type { Caller } from "../../access/callers.ts";

/**
 * Knows which requests their clients have given up on: by closing the connection or, in the older protocol, by a
 * notification.
 */
export class Cancellations {
  /** The requests in flight, by key and request id. */
  readonly #open = new Map<string, { isCancelled: boolean }>();

  /** Takes note of a message, and returns the function that tells whether its answer is no longer awaited. */
  track({ keyId }: Caller, message: Json | undefined, response: ServerResponse): () => boolean {
    if (childOf(message, "method") === "notifications/cancelled") {
      const cancelled = this.#open.get(`${keyId} ${JSON.stringify(childOf(childOf(message, "params"), "requestId"))}`);
      if (cancelled) cancelled.isCancelled = true;
    }
    const name = `${keyId} ${JSON.stringify(childOf(message, "id"))}`;
    const request = { isCancelled: false };
    this.#open.set(name, request);
    response.once("close", () => {
      if (this.#open.get(name) === request) this.#open.delete(name);
    });
    return () => request.isCancelled || response.destroyed;
  }
}
