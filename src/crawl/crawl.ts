import { setTimeout as sleep } from "node:timers/promises";
import type { Fetcher } from "../core/fetcher.ts";
import { Failure } from "../core/problem.ts";
import { REQUEST_TIMEOUT_MS } from "../format/limits.ts";
import type { SiteInfo } from "../publisher/site/site.ts";
import { FRESH_MS } from "../reader/files/file-cache.ts";
import { Area, keyOf } from "./area.ts";
import { CrawlCache } from "./cache.ts";
import { Pages } from "./pages.ts";
import { Pass, type PassOptions } from "./pass.ts";
import type { CrawledPage } from "./record.ts";
import * as refusals from "./refusals.ts";
import { MAX_REDIRECTS, Visitor } from "./visitor.ts";

export interface CrawlOptions extends Pick<PassOptions, "onProgress"> {
  /** The site's address, with no final slash. */
  readonly address: string;
  /** The address as the user gave it, which may name a page. */
  readonly start: string;
  readonly fetcher: Fetcher;
  /** The fetcher sends these. Here they only choose the cache. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly maxPages?: number;
}

const DEFAULT_MAX_PAGES = 1000;
/** In a long session, a search starts a new pass once the last is this old. */
const PASS_AGAIN_MS = 10 * 60_000;
/** An interrupted pass is resumed, and a finished one is trusted for a first answer, within this time. */
const DAY_MS = 24 * 60 * 60_000;
/** How long a search waits for a pass, by what the cache had. The rest of its ten seconds is for indexing. */
const WAIT_MS = { nothing: 6000, somePages: 2000, recentPass: 300 };
/** Looking for agent files on a slow host takes time too, so the wait also ends this long after the call began. */
const LONGEST_CALL_MS = 7000;

/** Reads a site that publishes no agent files: single pages on request, and the whole of it in the background. */
export class Crawl {
  readonly area: Area;
  readonly pages: Pages;
  readonly maxPages: number;
  /** The latest pass, if one has begun. */
  pass: Pass | undefined;
  isRunning = false;
  readonly #options: CrawlOptions;
  readonly #visitor: Visitor;
  readonly #cache: CrawlCache;
  #running: Promise<void> | undefined;
  #cacheRead: Promise<void> | undefined;
  #finishedAt = 0;
  #answerBy = 0;

  static async open(options: CrawlOptions): Promise<Crawl> {
    const cache = new CrawlCache(options.address, options.headers ?? {});
    const area = new Area(options.address);
    const visitor = new Visitor(area, options.fetcher);
    return new Crawl(options, area, visitor, cache, new Pages(area, visitor, cache, await cache.readState()));
  }

  private constructor(options: CrawlOptions, area: Area, visitor: Visitor, cache: CrawlCache, pages: Pages) {
    this.#options = options;
    this.area = area;
    this.#visitor = visitor;
    this.#cache = cache;
    this.pages = pages;
    this.maxPages = options.maxPages ?? DEFAULT_MAX_PAGES;
  }

  get info(): SiteInfo {
    const { address } = this.area;
    return (
      this.pages.state.survey?.site ?? { title: new URL(address).host, description: null, url: address, lang: "en" }
    );
  }

  /** The crawl delay that the site asks for. */
  get delayMs(): number {
    return this.#visitor.gate.delayMs;
  }

  get start(): URL {
    const { address, start } = this.#options;
    return new URL(start === address ? `${address}/` : start);
  }

  /** Fetches one page, or takes it from the cache if that is fresh. It throws a Failure that says why there is none. */
  async read(url: URL): Promise<CrawledPage> {
    if (this.#visitor.gate.waitMs > REQUEST_TIMEOUT_MS) throw refusals.paused(url, this.#visitor.gate.waitMs);
    // The fetch goes on if it is late, so that a second call finds the page.
    const late = sleep(REQUEST_TIMEOUT_MS + 1000, undefined, { ref: false });
    const page = await Promise.race([this.#read(url), late]);
    if (!page) throw refusals.paused(url, this.#visitor.gate.waitMs);
    return page;
  }

  /** Starts a pass unless one is under way or recent. It resolves when that ends. */
  complete(): Promise<void> {
    if (!this.#running || (!this.isRunning && Date.now() - this.#finishedAt > PASS_AGAIN_MS)) {
      this.isRunning = true;
      this.#running = this.#runPass().finally(() => {
        this.isRunning = false;
      });
    }
    return this.#running;
  }

  /** Like `complete`, but it waits only as long as a search that began at `askedAt` can. */
  async advance(askedAt: number): Promise<void> {
    const running = this.complete();
    // A fault that comes after this call has been answered is met again by the next pass.
    running.catch(() => {});
    await this.#cacheRead;
    const waitMs = Math.min(this.#answerBy, askedAt + LONGEST_CALL_MS) - Date.now();
    await Promise.race([running, sleep(Math.max(0, waitMs), undefined, { ref: false })]);
    await this.pages.survey();
  }

  close(): void {
    this.#visitor.gate.close();
  }

  async #read(first: URL): Promise<CrawledPage> {
    const options = { isUrgent: true, mayLeaveArea: !this.area.holds(first) };
    let url = first;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const { outcome } = await this.pages.load(url, Date.now() - FRESH_MS, options);
      if (outcome.kind === "page") return outcome;
      if (outcome.kind === "no_page") throw new Failure(outcome.problem);
      url = new URL(outcome.target);
    }
    throw refusals.endlessRedirect(first);
  }

  async #readCache(): Promise<void> {
    for (const record of await this.#cache.readRecords()) {
      if (!this.pages.records.has(keyOf(new URL(record.address)))) this.pages.remember(record);
    }
  }

  async #runPass(): Promise<void> {
    const now = Date.now();
    const { passStartedAt = 0, surveyed = 0, stoppedAtPages = Infinity } = this.pages.state;
    // A crawl that stopped at a lower --max-pages is not finished under this one.
    const finishedAt = stoppedAtPages < this.maxPages ? undefined : this.pages.state.finishedAt;
    const isResumed = now - passStartedAt < DAY_MS;
    const cached = isResumed && surveyed > 0 ? "somePages" : "nothing";
    this.#answerBy = now + WAIT_MS[now - (finishedAt ?? 0) < DAY_MS ? "recentPass" : cached];
    this.#cacheRead ??= this.#readCache();
    await this.#cacheRead;
    if (this.pass) this.#visitor.forgetRobots();

    const since = isResumed ? passStartedAt : now;
    await this.pages.changeState({ passStartedAt: since, finishedAt });
    const { headers = {}, onProgress, address } = this.#options;
    const pass = new Pass(this.area, this.#visitor, this.pages, {
      maxPages: this.maxPages,
      hasCredential: Object.keys(headers).length > 0,
      starts: [this.start, new URL(`${address}/`)],
      since,
      onProgress,
    });
    this.pass = pass;
    const pruned = this.#cache.prune();
    await pass.run();
    await this.pages.survey();
    const hasPages = [...this.pages.records.values()].some(({ outcome }) => outcome.kind === "page");
    // A pass that found nothing is made again by the next search, since a wall or a fault may have gone.
    this.#finishedAt = hasPages ? Date.now() : 0;
    await this.pages.changeState({
      passStartedAt: undefined,
      finishedAt: hasPages ? Date.now() : undefined,
      stoppedAtPages: pass.stoppedBy === "pages" ? this.maxPages : undefined,
    });
    await pruned;
  }
}
