export interface FetchRequest {
  readonly method: "GET" | "POST";
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  /** The most bytes of the response to read, counted after decompression. */
  readonly maxBytes: number;
  /** The limit for the whole exchange, so that a host cannot hold it open by sending bytes slowly. */
  readonly timeoutMs: number;
}

export interface FetchAnswer {
  readonly kind: "answered";
  readonly status: number;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Uint8Array;
  /** If the body is incomplete, this says why. */
  readonly cut?: "too_large" | "timeout" | "broken";
}

export type FetchFailure =
  /** No byte of the request was written. `refused` means that the address guard stopped it. */
  | { readonly kind: "not_sent"; readonly reason: string; readonly refused: boolean }
  /** The request may have arrived. */
  | { readonly kind: "no_answer"; readonly reason: string };

export type FetchResult = FetchAnswer | FetchFailure;

/** The wait that a host asks for in Retry-After, which holds seconds or a date. */
export function requestedPauseMs(result: FetchResult): number {
  const asked = result.kind === "answered" ? (result.headers["retry-after"] ?? "") : "";
  return /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now() || 0;
}

/** Whether the same request may succeed a little later. */
export function isTransient(result: FetchResult): boolean {
  if (result.kind !== "answered") return true;
  if (result.status === 200) return result.cut === "broken";
  return result.status >= 500 || result.status === 408 || result.status === 429;
}

/** Makes each HTTP request once, and follows no redirects. The reader is handed one, so that it runs on any runtime. */
export interface Fetcher {
  request(request: FetchRequest): Promise<FetchResult>;
  close(): Promise<void>;
}
