import type { Dispatcher } from "undici";
import type { FetchAnswer, Fetcher, FetchFailure, FetchRequest } from "../core/fetcher.ts";
import { messageOf } from "../core/problem.ts";
import { VERSION } from "../core/version.ts";
import { decompress } from "./decompress.ts";
import { type AddressPolicy, AddressRefused } from "./guard.ts";

export interface HttpRequest extends Omit<FetchRequest, "method"> {
  readonly method: string;
  /**
   * Opens a connection for this request alone. If the host closed a reused connection at the same moment, we could not
   * tell whether the request had arrived.
   */
  readonly freshConnection?: boolean;
}

export interface HttpAnswer extends FetchAnswer {
  readonly body: Buffer;
}

export type HttpResult = HttpAnswer | FetchFailure;

export class ResponseTooLarge extends RangeError {}

/** Makes each request once, and follows no redirects. */
export class HttpClient implements Fetcher {
  readonly #policy: AddressPolicy;
  readonly #connectionsPerHost: number | undefined;
  readonly #maxIdleMs: number | undefined;
  #pool: Promise<Dispatcher> | undefined;
  /** The pools of the requests in flight that have a connection of their own. */
  readonly #singleUsePools = new Set<Promise<Dispatcher>>();

  /**
   * Requests beyond `connectionsPerHost` wait their turn, within their own time limit.
   * A connection that has been idle for `maxIdleMs` is closed, whatever the host says that it allows.
   */
  constructor(policy: AddressPolicy, connectionsPerHost?: number, maxIdleMs?: number) {
    this.#maxIdleMs = maxIdleMs;
    this.#connectionsPerHost = connectionsPerHost;
    this.#policy = policy;
  }

  async request(request: HttpRequest): Promise<HttpResult> {
    const result = request.freshConnection
      ? await this.#exchangeAlone(request)
      : await exchange(await this.#openPool(), request);
    if (result.kind !== "answered") return result;
    const plain = await decompress(result.body, result.headers["content-encoding"], request.maxBytes);
    return { ...result, body: plain.body, cut: result.cut ?? plain.cut };
  }

  /** A `fetch` for libraries that need one. It uses the same guard, follows no redirects, and fails past `maxBytes`. */
  async fetch(url: string | URL, init: RequestInit, maxBytes: number): Promise<Response> {
    const { fetch } = await import("undici");
    const headers = [...new Headers(init.headers)];
    const {
      body,
      status,
      headers: answered,
    } = await fetch(url, { ...(init as object), headers, redirect: "error", dispatcher: await this.#openPool() });
    let received = 0;
    const capped = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, controller) => {
        received += chunk.length;
        if (received > maxBytes) throw new ResponseTooLarge(`the response is larger than ${maxBytes} bytes`);
        controller.enqueue(chunk);
      },
    });
    return new Response(body?.pipeThrough(capped) ?? null, { status, headers: [...answered] });
  }

  async #exchangeAlone(request: HttpRequest): Promise<HttpResult> {
    const pool = this.#newPool();
    this.#singleUsePools.add(pool);
    try {
      return await exchange(await pool, { ...request, headers: { ...request.headers, connection: "close" } });
    } finally {
      this.#singleUsePools.delete(pool);
      await (await pool).destroy();
    }
  }

  #openPool(): Promise<Dispatcher> {
    this.#pool ??= this.#newPool();
    return this.#pool;
  }

  /** undici is loaded on first use, because most sessions on a local site never make a request. */
  async #newPool(): Promise<Dispatcher> {
    const { guardedPool } = await import("./connections.ts");
    return guardedPool(this.#policy, this.#connectionsPerHost, this.#maxIdleMs);
  }

  async close(): Promise<void> {
    for (const pool of [this.#pool, ...this.#singleUsePools]) await (await pool)?.destroy();
  }
}

function exchange(pool: Dispatcher, request: HttpRequest): Promise<HttpResult> {
  const { method, url, body, maxBytes, timeoutMs } = request;
  return new Promise((resolve) => {
    let started: Dispatcher.DispatchController | undefined;
    let head: Pick<HttpAnswer, "status" | "headers"> | undefined;
    let settled = false;
    let received = 0;
    const chunks: Buffer[] = [];

    const settle = (cut?: HttpAnswer["cut"], error?: Error): void => {
      if (settled) return;
      settled = true;
      clearTimeout(deadline);
      const reason = error ? messageOf(error) : `nothing came within ${timeoutMs / 1000} seconds`;
      if (head) resolve({ kind: "answered", ...head, body: Buffer.concat(chunks, Math.min(received, maxBytes)), cut });
      else if (started) resolve({ kind: "no_answer", reason });
      else resolve({ kind: "not_sent", reason, refused: error instanceof AddressRefused });
      if (cut && !error) started?.abort(new Error(cut));
    };
    const deadline = setTimeout(settle, timeoutMs, "timeout");

    const headers = { "user-agent": `foyer/${VERSION}`, ...request.headers };
    pool.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body },
      {
        // This runs just before the first byte is written. If we have already reported "not sent", it must stay
        // unsent.
        onRequestStart: (controller) => {
          if (settled) controller.abort(new Error("given up"));
          else started = controller;
        },
        onResponseStart: (_controller, status, raw) => {
          if (status < 200) return;
          head = {
            status,
            headers: Object.fromEntries(Object.entries(raw).map(([name, value]) => [name, String(value)])),
          };
        },
        onResponseData: (_controller, chunk) => {
          chunks.push(chunk);
          received += chunk.length;
          if (received > maxBytes) settle("too_large");
        },
        onResponseEnd: () => settle(),
        onResponseError: (_controller, error) => settle("broken", error),
      },
    );
  });
}
