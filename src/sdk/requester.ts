import { childOf, isObject, type Json, type JsonObject } from "../core/json.ts";
import { messageOf } from "../core/problem.ts";
import { backoffMs, sleep } from "./backoff.ts";

export interface ClientOptions {
  /** The gateway's address, without /v1. */
  readonly url: string;
  readonly apiKey: string;
  /** How often to repeat a request that is safe to repeat. Default: 5. */
  readonly retries?: number;
}

/** The gateway refused a request, or could not be reached. In the second case `status` is 0. */
export class GatewayError extends Error {
  override readonly name = "GatewayError";
  readonly status: number;
  readonly code: string;
  readonly details: JsonObject;
  /** For an invocation: repeat it with this key, and it will not run twice. */
  idempotencyKey: string | undefined;

  constructor(status: number, code: string, message: string, details: JsonObject = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.details = details;
  }
}

export interface RequestOptions {
  readonly query?: object;
  readonly body?: object;
  readonly idempotencyKey?: string;
  readonly traceparent?: string;
  /** Whether the request is safe to repeat although it is a POST with no key header. */
  readonly repeatable?: boolean;
  readonly signal?: AbortSignal;
}

/** This is longer than the gateway ever holds a request. */
const ATTEMPT_TIMEOUT_MS = 150_000;

function errorOf(status: number, text: string): GatewayError {
  let error: Json | undefined;
  try {
    error = childOf(JSON.parse(text), "error");
  } catch {
    // The body is not JSON, as with a proxy's own error page.
  }
  if (!isObject(error))
    return new GatewayError(
      status,
      "unexpected_response",
      `HTTP ${status} came back, and not from a gateway. Check the address.`,
    );
  return new GatewayError(
    status,
    String(error.code),
    String(error.message),
    isObject(error.details) ? error.details : {},
  );
}

/**
 * Refuses a value that a header cannot carry. The error from `fetch` would not name the header, and can quote the key.
 */
function checkHeader(name: string, value: string | undefined): void {
  if (/[^\t -~\xa0-\xff]/.test(value ?? ""))
    throw new GatewayError(400, "bad_request", `The ${name} holds a character that a header cannot carry. Use ASCII.`);
}

/** Makes API requests, and repeats only those that cannot take effect twice. */
export class Requester {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    if (!URL.canParse(options.url) || !/^https?:/.test(options.url))
      throw new TypeError("url must be the gateway's address, such as http://127.0.0.1:8787.");
    if (!options.apiKey) throw new TypeError("apiKey is missing.");
    this.#options = options;
  }

  async send<Reply>(method: string, path: string, options: RequestOptions = {}): Promise<Reply> {
    const { retries = 5, apiKey } = this.#options;
    checkHeader("API key", apiKey.trim());
    checkHeader("idempotency key", options.idempotencyKey);
    checkHeader("traceparent", options.traceparent);
    const repeatable = method === "GET" || options.idempotencyKey !== undefined || options.repeatable;
    for (let attempt = 1; ; attempt++) {
      const result = await this.#attempt(method, path, options);
      if ("reply" in result) return result.reply as Reply;
      const { error, waitMs } = result;
      error.idempotencyKey = options.idempotencyKey;
      const isRetryable = error.status === 429 || (repeatable && [0, 500, 502, 503, 504].includes(error.status));
      if (!isRetryable || attempt > retries) throw error;
      await sleep(Math.min(60_000, waitMs || backoffMs(attempt, 250, 10_000)), options.signal);
    }
  }

  async #attempt(
    method: string,
    path: string,
    options: RequestOptions,
  ): Promise<{ reply: unknown } | { error: GatewayError; waitMs?: number }> {
    const { query = {}, body, idempotencyKey, traceparent, signal } = options;
    const url = new URL(`${this.#options.url.replace(/\/+$/, "")}${path}`);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const request = new Request(url, {
      method,
      headers: {
        authorization: `Bearer ${this.#options.apiKey.trim()}`,
        ...(body && { "content-type": "application/json" }),
        ...(idempotencyKey !== undefined && { "idempotency-key": idempotencyKey }),
        ...(traceparent && { traceparent }),
      },
      body: body && JSON.stringify(body),
      redirect: "manual",
    });
    // Node 20 collects an AbortSignal.timeout that only AbortSignal.any refers to, and it then never fires.
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(new Error("it timed out")), ATTEMPT_TIMEOUT_MS);
    try {
      const response = await fetch(request, {
        signal: AbortSignal.any([deadline.signal, ...(signal ? [signal] : [])]),
      });
      const text = await response.text();
      if (response.ok && text === "") return { reply: undefined };
      if (response.ok && response.headers.get("content-type")?.includes("json")) return { reply: JSON.parse(text) };
      return { error: errorOf(response.status, text), waitMs: Number(response.headers.get("retry-after")) * 1000 };
    } catch (error) {
      signal?.throwIfAborted();
      // `fetch` wraps the network's error, which is the one that says what went wrong.
      const reason = messageOf(error instanceof Error && error.cause ? error.cause : error);
      return { error: new GatewayError(0, "unreachable", `The gateway at ${url.origin} gave no answer (${reason}).`) };
    } finally {
      clearTimeout(timer);
    }
  }
}
