import type { Fetcher } from "../../core/fetcher.ts";
import { ANY_ADDRESS } from "../../net/guard.ts";
import { HttpClient } from "../../net/http-client.ts";
import { WebSource } from "../../reader/files/web-source.ts";

export interface DeployedOptions {
  /** Sent with each request to the site's origin, and to no other. */
  readonly headers?: Readonly<Record<string, string>>;
  /** The most pages that a crawl fetches. */
  readonly maxPages?: number;
}

/** A site's manifest says how many pieces an answer needs, and must not decide how many sockets open. */
const MAX_CONNECTIONS = 32;

/** Makes the client for one site. The user typed the address, so it may be a private one. */
export function siteFetcher(address: string, headers: DeployedOptions["headers"] = {}): Fetcher {
  const client = new HttpClient(ANY_ADDRESS, MAX_CONNECTIONS);
  const origin = URL.parse(address)?.origin;
  const own = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  return {
    request: (request) =>
      client.request(request.url.origin === origin ? { ...request, headers: { ...request.headers, ...own } } : request),
    close: () => client.close(),
  };
}

/** Reads a deployed site through Node's HTTP client. */
export function deployedSource(address: string, { headers }: DeployedOptions = {}): WebSource {
  return new WebSource(address, siteFetcher(address, headers));
}
