import type { Dispatcher } from "undici";
import { messageOf } from "../core/problem.ts";
import { VERSION } from "../core/version.ts";
import { decompress } from "./decompress.ts";
import { type AddressPolicy, AddressRefused } from "./guard.ts";

export interface HttpRequest {
  readonly method: "GET" | "POST";
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  /** Reading stops here, counted after decompression. */
  readonly maxBytes: number;
  /** For the whole exchange, so that a host cannot hold it open by dripping bytes. */
  readonly timeoutMs: number;
  /** Opens a connection for this request alone. An idle one that the host is just closing would leave it in doubt. */
  readonly freshConnection?: boolean;
}

export interface HttpAnswer {
  readonly kind: "answered";
  readonly status: number;
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
  /** Why `body` is not all of it. */
  readonly cut?: "too_large" | "timeout" | "broken";
}

export type HttpResult =
  | HttpAnswer
  /** No byte of the request was written. */
  | { readonly kind: "not_sent"; readonly reason: string; readonly refused: boolean }
  /** The request may have arrived. */
  | { readonly kind: "no_answer"; readonly reason: string };

export class ResponseTooLarge extends RangeError {}

/** Makes each request once, and follows no redirects. */
export class HttpClient {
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

  /** For a library that wants `fetch`. It has the same guard and follows no redirects, and a body past `maxBytes` breaks off. */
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

  /** Loaded on first use: most sessions on a local site never make a request. */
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
        // Called just before the first byte is written. A connection that opens after we said "not sent" stays unused.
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
