import { type Area, keyOf } from "./area.ts";
import { Frontier, type Target } from "./frontier.ts";
import type { Pages } from "./pages.ts";
import type { CrawlRecord } from "./record.ts";
import { pagesInSitemaps } from "./sitemaps.ts";
import { isWorthFollowing, TrapDetector } from "./traps.ts";
import type { Visitor } from "./visitor.ts";

export interface PassOptions {
  readonly maxPages: number;
  readonly hasCredential: boolean;
  /** The pages to begin with. */
  readonly starts: readonly URL[];
  /** A page that was checked at this time or later is not asked for again, which is how a pass resumes. */
  readonly since: number;
  onProgress?(visited: number, found: number): void;
}

/** One of the four requests at once is left free for a page that an agent asks for. */
const WORKERS = 3;
const MAX_CRAWL_BYTES = 256 * 1024 * 1024;
/** The copies are held in memory, to be searched. */
const MAX_CRAWL_CHARACTERS = 40_000_000;
/** Pages that differ only in their query are seldom a site's main ones, so they wait behind the others. */
const QUERY_DISTANCE = 2;
/** The frontier holds at most this many addresses for each page that may be visited. */
const WAITING_PER_PAGE = 50;

/** One walk over a site, from its first page and its sitemaps. */
export class Pass {
  /** How many addresses it has asked for. */
  visited = 0;
  /** How many it passed over as calendars and the like. */
  trapsAvoided = 0;
  /** The limit that stopped it, if one did. */
  stoppedBy: "pages" | "bytes" | undefined;
  readonly #area: Area;
  readonly #visitor: Visitor;
  readonly #pages: Pages;
  readonly #options: PassOptions;
  readonly #frontier = new Frontier();
  readonly #traps = new TrapDetector();
  readonly #bytesBefore: number;
  #characters = 0;

  constructor(area: Area, visitor: Visitor, pages: Pages, options: PassOptions) {
    this.#area = area;
    this.#visitor = visitor;
    this.#pages = pages;
    this.#options = options;
    this.#bytesBefore = visitor.received;
  }

  /** How many addresses it has found and not visited. */
  get waiting(): number {
    return this.#frontier.size;
  }

  async run(): Promise<void> {
    for (const url of this.#options.starts) this.#frontier.add({ url, distance: 0 });
    const running = new Set<Promise<void>>();
    const start = (work: Promise<void>): void => {
      const tracked = work.finally(() => running.delete(tracked));
      // The race below reports a fault. One that comes after that has nobody left to tell.
      tracked.catch(() => {});
      running.add(tracked);
    };
    await this.#visitor.robots();
    const fillWorkers = (): void => {
      for (let target = this.#next(running.size); target; target = this.#next(running.size)) start(this.#visit(target));
    };
    fillWorkers();
    // Under a crawl delay only one request can start at once, and that should be for the first page.
    if (this.#visitor.gate.delayMs > 0) await Promise.allSettled([...running].slice(0, 1));
    start(this.#addSitemaps());
    fillWorkers();
    while (running.size > 0) {
      await Promise.race(running);
      fillWorkers();
    }
    // What an earlier pass found, and nothing leads to any more, is no longer part of the site.
    for (const [key, { checkedAt }] of [...this.#pages.records]) {
      if (!this.#frontier.wasTaken(key) && checkedAt < this.#options.since) await this.#pages.forget(key);
    }
  }

  #next(running: number): Target | undefined {
    if (running >= WORKERS || this.waiting === 0) return undefined;
    const isFull =
      this.#visitor.received - this.#bytesBefore > MAX_CRAWL_BYTES || this.#characters > MAX_CRAWL_CHARACTERS;
    if (isFull) this.stoppedBy = "bytes";
    else this.stoppedBy = this.visited >= this.#options.maxPages ? "pages" : undefined;
    if (this.stoppedBy) return undefined;
    for (let target = this.#frontier.take(); target; target = this.#frontier.take()) {
      if (!target.trail || !this.#traps.isTrap(target.url, target.trail)) return target;
      this.trapsAvoided++;
    }
    return undefined;
  }

  async #visit(target: Target): Promise<void> {
    this.visited++;
    const record = await this.#pages.load(target.url, this.#options.since);
    if (!(await this.#visitor.allows(target.url))) this.visited--;
    this.#follow(record, target);
    this.#options.onProgress?.(this.visited, Math.min(this.visited + this.waiting, this.#options.maxPages));
  }

  #follow({ outcome, links }: CrawlRecord, { url: from, distance, trail }: Target): void {
    const addresses = outcome.kind === "redirect" ? [outcome.target] : links;
    if (outcome.kind === "page") this.#characters += outcome.page.markdown.length;
    // A listing that is marked noindex has no copy, so its links show whether it leads anywhere new.
    const text = outcome.kind === "page" ? outcome.page.markdown : addresses.join(" ");
    const onward = this.#traps.note(from, text, trail);
    for (const address of addresses) {
      const url = new URL(address);
      const steps = url.search && outcome.kind !== "redirect" ? 1 + QUERY_DISTANCE : 1;
      this.#add({ url, distance: distance + steps, trail: onward });
    }
  }

  /** A sitemap does not say how far a page is, so its depth in folders stands for that. Linked pages come first. */
  async #addSitemaps(): Promise<void> {
    const { maxPages } = this.#options;
    const depthOf = (url: URL): number => this.#area.pageUrlOf(url).split("/").filter(Boolean).length;
    const listed = (await pagesInSitemaps(this.#area, this.#visitor, maxPages)).map((url) => ({
      url,
      distance: depthOf(url) + 1,
    }));
    // Some of them may be disallowed or gone, so more are kept than can be visited.
    for (const target of listed.sort((a, b) => a.distance - b.distance).slice(0, maxPages * 2)) this.#add(target);
  }

  #add(target: Target): void {
    const { maxPages, hasCredential } = this.#options;
    const hasRoom = this.waiting < maxPages * WAITING_PER_PAGE && !this.#frontier.wasTaken(keyOf(target.url));
    if (hasRoom && isWorthFollowing(target.url, hasCredential)) this.#frontier.add(target);
  }
}
