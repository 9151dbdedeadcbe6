import { compareText, type JsonObject } from "../core/json.ts";
import { Failure } from "../core/problem.ts";
import { count, mention } from "../core/text.ts";
import { frontMatter } from "../format/copy.ts";
import { decodePath, linkTo } from "../format/paths.ts";
import { countOccurrences } from "../publisher/base/count.ts";
import { searchTextOf } from "../publisher/convert/search-text.ts";
import type { Page } from "../publisher/site/site.ts";
import { SiteWideText } from "../publisher/sources/common/site-wide-text.ts";
import { pagesWithSiteWideText } from "../publisher/sources/html-folder/source.ts";
import type { PageCatalog, PageListing, WebPage } from "../reader/catalog.ts";
import { parsePageAddress } from "../reader/pages/address.ts";
import { searcherInMemory } from "../search/in-memory.ts";
import type { SearchDocument } from "../search/layout/document.ts";
import type { Searcher } from "../search/query/searcher.ts";
import { Indexer } from "../search/write/indexer.ts";
import { keyOf } from "./area.ts";
import type { Crawl } from "./crawl.ts";
import type { CrawledPage, CrawlRecord } from "./record.ts";

/** The pages that a crawl had at one moment. */
interface Snapshot {
  readonly version: number;
  /** In the order of their URLs. The first has the site-wide text. */
  readonly pages: readonly Page[];
  searcher?: Promise<Searcher>;
}

/** What was found when the site was asked for its agent files. */
export interface Absence {
  readonly failure: Failure;
  readonly hasFallback: boolean;
}

const UNREAD: Readonly<Record<string, string>> = {
  drawn_by_script: "drawn by a script",
  sign_in_wall: "behind a sign-in",
  bot_challenge: "behind a bot challenge",
};

/** Answers the page tools from a crawl. It keeps its index for as long as the crawl finds nothing new. */
export class CrawledSite {
  readonly #crawl: Crawl;
  readonly #indexer = new Indexer();
  readonly #documents = new WeakMap<Page, SearchDocument>();
  #snapshot: Snapshot | undefined;

  constructor(crawl: Crawl) {
    this.#crawl = crawl;
  }

  /** What one tool call uses. It hands `note` a sentence on how much of the site an answer covers. */
  catalog({ failure: absence, hasFallback }: Absence, askedAt: number, note: (text: string) => void): PageCatalog {
    const crawled = async (): Promise<Snapshot> => {
      await this.#crawl.advance(askedAt).catch((error) => this.#explain(absence, error));
      const snapshot = this.#current();
      if (snapshot.pages.length === 0 && !this.#crawl.isRunning) await this.#explainEmptyPass(absence);
      note(this.#coverageNote(snapshot));
      return snapshot;
    };
    return {
      offers: { media: false, actions: false },
      list: async () => (await crawled()).pages,
      listAtHand: async () => this.#current().pages,
      search: async (request) => (await this.#searcherFor(await crawled())).search(request),
      find: (given) => this.#find(given),
      copyOf: async (url) => {
        const crawled = await this.#read(url);
        if (hasFallback) await this.#refuseIfFallback(crawled.page);
        return this.#copyOf(crawled);
      },
      describe: () => this.#describe(absence),
    };
  }

  /** Says both why the site has no agent files and why its pages are no way round that. */
  #explain(absence: Failure, error: unknown): never {
    throw error instanceof Failure ? new Failure([...error.problems, ...absence.problems]) : error;
  }

  #readStart(absence: Failure): Promise<CrawledPage> {
    return this.#crawl.read(this.#crawl.start).catch((error) => this.#explain(absence, error));
  }

  /** Says why a pass found no page. It has just asked for the first one, and to ask again could take as long. */
  async #explainEmptyPass(absence: Failure): Promise<void> {
    const outcome = this.#crawl.pages.records.get(keyOf(this.#crawl.start))?.outcome;
    if (outcome?.kind === "no_page") this.#explain(absence, new Failure(outcome.problem));
    await this.#readStart(absence);
  }

  async #find(given: string): Promise<{ url: string; section?: string }> {
    const { area } = this.#crawl;
    const { paths, section } = parsePageAddress(given, [area.address]);
    const query = /^[^#?]*(\?[^#]*)/.exec(given.trim())?.[1] ?? "";
    const candidates = paths.filter((path) => !/[?#]/.test(path)).map((path) => decodePath(path) + query);
    // Links in copies begin with the base path and hits do not, so a known page decides, and failing that the host.
    const known = new Set(this.#current().pages.map(({ url }) => url));
    const knownUrl = candidates.find((url) => known.has(url));
    const [withBase = given, withoutBase = given] = [candidates[0], candidates.at(-1)];
    if (knownUrl || withBase === withoutBase) return { url: knownUrl ?? withBase, section };
    const isOnlyWithBase = (await this.#isMissing(withoutBase)) && !(await this.#isMissing(withBase));
    return { url: isOnlyWithBase ? withBase : withoutBase, section };
  }

  async #isMissing(pageUrl: string): Promise<boolean> {
    try {
      await this.#read(pageUrl);
      return false;
    } catch (error) {
      if (error instanceof Failure && error.problems[0]?.code === "unknown_page") return true;
      throw error;
    }
  }

  #recordOf(pageUrl: string): CrawlRecord | undefined {
    const records = [...this.#crawl.pages.records.values()];
    return records.find(({ outcome }) => outcome.kind === "page" && outcome.page.url === pageUrl);
  }

  #read(pageUrl: string): Promise<CrawledPage> {
    const { area } = this.#crawl;
    // A page is asked for as it was linked, since a host may serve /a/index.html and not /a/.
    const record = this.#recordOf(pageUrl);
    const url = record ? new URL(record.address) : area.addressOf(pageUrl);
    if (url && area.holds(url)) return this.#crawl.read(url);
    throw new Failure({
      code: "invalid_page_url",
      message: `${mention(pageUrl)} is not on this site.`,
      hint: "Use search.",
    });
  }

  /** Some hosts answer every unknown address with their home page, which must not pass for the page that was meant. */
  async #refuseIfFallback({ url, title, markdown }: Page): Promise<void> {
    const home = await this.#crawl.read(this.#crawl.start).catch(() => undefined);
    if (!home || home.page.url === url) return;
    // A page with no title is named after its address, so equal bodies may give different copies.
    const hasSameBody = this.#recordOf(url)?.hash === this.#recordOf(home.page.url)?.hash;
    if (!hasSameBody && (home.page.title !== title || home.page.markdown !== markdown)) return;
    const message = `The host answers ${mention(url)} with its fallback page, which is the home page.`;
    throw new Failure({ code: "fallback_page", message, hint: "Use search or list_pages." });
  }

  async readLinked(pathOnHost: string): Promise<WebPage> {
    const crawled = await this.#crawl.read(new URL(linkTo(pathOnHost), this.#crawl.area.origin));
    return { copy: this.#copyOf(crawled), document: this.#documentOf(crawled.page) };
  }

  #copyOf({ page, losses }: CrawledPage): string {
    const { url, title, description, date, markdown } =
      this.#current().pages.find((known) => known.url === page.url) ?? page;
    const address = this.#crawl.area.addressOf(url)?.href;
    // An agent must not take a part of a page for the whole. A PDF's copy says so itself.
    const missing = losses
      .filter((loss) => !markdown.includes(loss))
      .map((loss) => `\n\n> Missing from this copy: ${loss}`);
    return `${frontMatter({ title, url: address, description, date })}${markdown}${missing.join("")}\n`;
  }

  #documentOf(page: Page): SearchDocument {
    const document = this.#documents.get(page) ?? searchTextOf(page, this.#crawl.info).document;
    this.#documents.set(page, document);
    return document;
  }

  #current(): Snapshot {
    const { version, records } = this.#crawl.pages;
    if (this.#snapshot?.version === version) return this.#snapshot;
    const found = [...records.values()].flatMap(({ outcome }) => (outcome.kind === "page" ? [outcome] : []));
    found.sort((a, b) => compareText(a.page.url, b.page.url));
    const siteWide = new SiteWideText();
    for (const { siteWideText = "" } of found) siteWide.add(siteWideText);
    this.#snapshot = { version, pages: pagesWithSiteWideText(found, siteWide.toMarkdown()) };
    return this.#snapshot;
  }

  #searcherFor(snapshot: Snapshot): Promise<Searcher> {
    const indexed = (page: Page): { listing: PageListing; document: SearchDocument } => ({
      listing: { url: page.url, title: page.title },
      document: this.#documentOf(page),
    });
    snapshot.searcher ??= searcherInMemory(
      { pages: snapshot.pages.map(indexed), entries: [] },
      this.#crawl.info.lang,
      this.#indexer,
    );
    return snapshot.searcher;
  }

  /** Counts the addresses at which a visitor would see text and the crawl did not, by the reason. */
  #unread(): Map<string, number> {
    const outcomes = [...this.#crawl.pages.records.values()].map(({ outcome }) => outcome);
    const problems = outcomes.flatMap((outcome) =>
      outcome.kind === "no_page" && outcome.isLoss ? outcome.problem : [],
    );
    return countOccurrences(problems.map(({ code }) => UNREAD[code] ?? "failed"));
  }

  #progress(): string {
    const { pass, isRunning, maxPages, pages } = this.#crawl;
    if (!pass) return "The first search or list_pages starts the crawl.";
    if (isRunning && pages.state.finishedAt)
      return `They are being checked for changes${pages.state.stoppedAtPages ? ", and the site has more than --max-pages" : ""}.`;
    if (isRunning) return `The crawl goes on, with ${pass.waiting} more found so far. Ask again later to cover more.`;
    if (!pass.stoppedBy) return "The crawl is complete.";
    const limit = pass.stoppedBy === "pages" ? `--max-pages (${maxPages})` : "its limit on size";
    return `It stopped at ${limit}, with at least ${pass.waiting} more left.`;
  }

  #coverageNote({ pages }: Snapshot): string {
    const { pass, isRunning, delayMs } = this.#crawl;
    const sentences = [
      `The site has no agent files, so this comes from a crawl of ${count(pages.length, "page")}.`,
      this.#progress(),
    ];
    if (isRunning && delayMs >= 1000) sentences.push(`The site asks for ${delayMs / 1000} s between requests.`);
    const unread = [...this.#unread()].map(([reason, amount]) => `${amount} ${reason}`);
    if (pass?.trapsAvoided) unread.push(`${pass.trapsAvoided} that seemed to be calendars or repeats`);
    if (unread.length > 0) sentences.push(`Not read: ${unread.join(", ")}.`);
    return sentences.join(" ");
  }

  async #describe(absence: Failure): Promise<JsonObject> {
    if (this.#current().pages.length === 0) await this.#readStart(absence);
    await this.#crawl.pages.survey();
    const snapshot = this.#current();
    const { pass, isRunning, info } = this.#crawl;
    const complete = pass !== undefined && !isRunning && pass.stoppedBy === undefined;
    const coverage = {
      pages: snapshot.pages.length,
      crawling: isRunning,
      complete,
      note: this.#coverageNote(snapshot),
    };
    return { site: { ...info }, source: "crawl", coverage };
  }
}
