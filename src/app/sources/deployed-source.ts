import type { Fetcher } from "../../core/fetcher.ts";
import type { Absence, CrawledSite } from "../../crawl/catalog.ts";
import type { Crawl, CrawlOptions } from "../../crawl/crawl.ts";
import { ANY_ADDRESS } from "../../net/guard.ts";
import { HttpClient } from "../../net/http-client.ts";
import type { WebPages } from "../../reader/catalog.ts";
import { FRESH_MS } from "../../reader/files/file-cache.ts";
import { siteRootOf, WebSource } from "../../reader/files/web-source.ts";
import type { FileSource, SiteFiles } from "../../reader/source.ts";
import { OddAnswers } from "./odd-answers.ts";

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

/** Loads the crawler, which a site that publishes agent files never needs. */
export async function openCrawl(
  address: string,
  fetcher: Fetcher,
  options: DeployedOptions & Pick<CrawlOptions, "onProgress">,
): Promise<Crawl> {
  const { Crawl } = await import("../../crawl/crawl.ts");
  const root = siteRootOf(address);
  return Crawl.open({
    ...options,
    address: root,
    start: /\.txt$/.test(address) ? root : new URL(address).href,
    fetcher,
  });
}

/** Reads a deployed site's agent files. */
export function publishedSource(address: string, headers?: DeployedOptions["headers"]): WebSource {
  return new WebSource(address, siteFetcher(address, headers));
}

/** Reads a deployed site: its agent files, or its web pages if it has none. */
class DeployedSource implements FileSource {
  readonly location: string;
  readonly #published: WebSource;
  readonly #oddAnswers: OddAnswers;
  readonly #openCrawl: () => Promise<Crawl>;
  #crawl: Crawl | undefined;
  #crawled: Promise<CrawledSite> | undefined;
  /** Why the site has no agent files, and when that was found. */
  #absence: (Absence & { readonly foundAt: number }) | undefined;

  constructor(address: string, options: DeployedOptions) {
    const fetcher = siteFetcher(address, options.headers);
    this.#published = new WebSource(address, fetcher);
    this.location = this.#published.location;
    this.#oddAnswers = new OddAnswers(this.location, fetcher);
    this.#openCrawl = () => openCrawl(address, fetcher, options);
  }

  use<T>(answer: (files: SiteFiles) => Promise<T>): Promise<T> {
    // Agent files are not looked for during a crawl, since those requests would come on top of its limits.
    const isRecent = Date.now() - (this.#absence?.foundAt ?? 0) < FRESH_MS;
    const known = isRecent || this.#crawl?.isRunning ? this.#absence : undefined;
    const askedAt = Date.now();
    const notes: string[] = [];
    const webPages = async (): Promise<WebPages> => {
      const site = await this.#crawledSite();
      return {
        read: (path) => site.readLinked(path),
        catalog: (failure, hasFallback) => {
          this.#absence = known ?? { failure, hasFallback, foundAt: Date.now() };
          return site.catalog(this.#absence, askedAt, (note) => notes.splice(0, 1, note));
        },
      };
    };
    return this.#published.use((files) =>
      answer({
        ...files,
        notes,
        webPages,
        read: async (path) => (known ? undefined : this.#oddAnswers.read(files, path)),
      }),
    );
  }

  watchActions(listener: () => void): () => void {
    return this.#published.watchActions(listener);
  }

  close(): Promise<void> {
    this.#crawl?.close();
    return this.#published.close();
  }

  #crawledSite(): Promise<CrawledSite> {
    this.#crawled ??= Promise.all([import("../../crawl/catalog.ts"), this.#openCrawl()]).then(
      ([{ CrawledSite }, crawl]) => {
        this.#crawl = crawl;
        return new CrawledSite(crawl);
      },
    );
    return this.#crawled;
  }
}

export function deployedSource(address: string, options: DeployedOptions = {}): FileSource {
  return new DeployedSource(address, options);
}
