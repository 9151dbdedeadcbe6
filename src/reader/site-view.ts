import type { Json, JsonObject } from "../core/json.ts";
import { Failure } from "../core/problem.ts";
import { nearest, suggest } from "../core/suggest.ts";
import { mention } from "../core/text.ts";
import { type Action, readPublishedAction } from "../format/action.ts";
import { type ActionsFile, actionsIn } from "../format/actions-file.ts";
import { MAX_ACTIONS } from "../format/limits.ts";
import * as paths from "../format/paths.ts";
import * as shapes from "../format/shapes.ts";
import { Outline } from "../search/organize/outline.ts";
import { type ListPart, type ListWindow, partOf } from "../search/query/page-list.ts";
import type { SearchRequest, SearchResult } from "../search/query/searcher.ts";
import type { PageCatalog, PageListing } from "./catalog.ts";
import { readDataParts, readPiece, retryIfRedeployed } from "./files/piece-files.ts";
import { memoize, orMissing, readJson, readOptionalJson } from "./files/published.ts";
import { type PageAddress, parsePageAddress } from "./pages/address.ts";
import { indexedPages } from "./pages/indexed-pages.ts";
import { LlmsPages } from "./pages/llms-pages.ts";
import { searchJsonPages } from "./pages/search-json-pages.ts";
import type { SiteFiles } from "./source.ts";

export interface SiteActions {
  readonly actions: readonly Action[];
  /** Why each of the others cannot be used. */
  readonly unusable: readonly string[];
}

/** If a site has no index, search fetches at most this many of its collections. */
const MAX_SEARCHED_COLLECTIONS = 20;
const NO_CONTENT: shapes.ContentIndex = { site: {}, collections: [], data: [] };
const COUNT_ONLY: ListWindow = { offset: 0, limit: 0, bytes: 0 };

function nearestUrls(path: string, pages: readonly PageListing[]): string[] {
  const urls = pages.map(({ url }) => url);
  return nearest(path, urls, 3);
}

/** The URLs that a path most often stands for, the likeliest first. */
function likelyUrls(path: string): string[] {
  const key = paths.pageKey(path);
  return [path, path.replace(/(?<=\.html?)\.md$/, ""), `${key}/`, `${key}.html`];
}

const pagesByKey = memoize((records: readonly PageListing[]) => {
  const safe = records.filter(({ url }) => paths.isSitePath(url));
  return new Map([
    ...safe.map((record) => [paths.pageKey(record.url), record] as const),
    ...safe.map((record) => [record.url, record] as const),
  ]);
});

const NO_ACTIONS: ActionsFile = { actions: [] };

export const actionsOf = memoize((file: ActionsFile): SiteActions => {
  const items = actionsIn(file);
  const actions = new Map<string, Action>();
  const unusable = items.length > MAX_ACTIONS ? [`All after the first ${MAX_ACTIONS}.`] : [];
  for (const action of items.slice(0, MAX_ACTIONS).map(readPublishedAction)) {
    if (typeof action === "string") unusable.push(action);
    else if (actions.has(action.name)) unusable.push(`${mention(action.name)}: a second action has this name.`);
    else actions.set(action.name, action);
  }
  return { actions: [...actions.values()], unusable };
});

/** Answers questions about a published site. */
export class SiteView {
  readonly #files: SiteFiles;
  readonly #location: string;
  #pages: Promise<PageCatalog> | undefined;

  constructor(files: SiteFiles, location: string) {
    this.#files = files;
    this.#location = location;
  }

  async content(): Promise<shapes.ContentIndex> {
    const content = await this.#contentFile();
    // Early versions of Mira publish no content.json. Opening the pages throws if there is no site here at all.
    if (!content) await this.#catalog();
    return content ?? NO_CONTENT;
  }

  async pageCount(): Promise<number> {
    const catalog = await this.#catalog();
    return (await catalog.count?.()) ?? (await catalog.listAtHand())?.length ?? 0;
  }

  async pagesUnder(given: string, window: ListWindow): Promise<ListPart<PageListing>> {
    return this.#pagesAt(await this.#prefixOf(given), window);
  }

  async hasPagesUnder(given: string): Promise<boolean> {
    return (await this.pagesUnder(given, COUNT_ONLY)).total > 0;
  }

  async #pagesAt(prefix: string, window: ListWindow): Promise<ListPart<PageListing>> {
    const catalog = await this.#catalog();
    if (catalog.listUnder) return catalog.listUnder(prefix, window);
    const all = await catalog.list();
    return partOf(prefix === "/" ? all : all.filter(({ url }) => paths.decodePath(url).startsWith(prefix)), window);
  }

  /** The URLs most like one that the site lacks. Of a large site, only those that sort near it are compared. */
  async urlsLike(path: string): Promise<string[]> {
    const catalog = await this.#catalog();
    const candidates = await (catalog.listNear?.(path.startsWith("/") ? path : `/${path}`) ?? catalog.list());
    return nearestUrls(path, candidates);
  }

  async search({ prefix: given, ...request }: SearchRequest): Promise<SearchResult> {
    const prefix = given ? await this.#prefixOf(given) : "/";
    return (await this.#catalog()).search(prefix === "/" ? request : { ...request, prefix });
  }

  /** Turns a prefix given as a path or a full address into the start of a page's URL. */
  async #prefixOf(given: string): Promise<string> {
    if (/^https?:/.test(given)) return (await this.#addressOf(given)).paths.at(-1) ?? "/";
    const path = paths.decodePath(given.startsWith("/") ? given : `/${given}`);
    const base = paths.basePathOf((await this.content()).site.url);
    if (base === "" || !path.startsWith(`${base}/`)) return path;
    // A site at /docs/ may also have pages below a /docs/ of its own, and those come first.
    const hasOwnPages = (await this.#pagesAt(path, COUNT_ONLY)).total > 0;
    return hasOwnPages ? path : path.slice(base.length);
  }

  async #addressOf(given: string): Promise<PageAddress> {
    const { site } = await this.content();
    return parsePageAddress(
      given,
      [site.url ?? "", this.#location].filter((url) => /^https?:/.test(url)),
    );
  }

  /** Extra fields for site_info, for a site of which only a part can be read or searched. */
  async coverage(): Promise<JsonObject> {
    const catalog = await this.#catalog();
    return (await catalog.describe?.()) ?? {};
  }

  /** The site's languages, versions and top folders, if content.json lacks them and its pages are at hand. */
  async outline(): Promise<JsonObject> {
    const content = await this.content();
    const listed = content.languages ? undefined : await (await this.#catalog()).listAtHand();
    if (!listed) return {};
    const language = content.site.lang ?? "en";
    const pages = listed.map(({ url, title, lang }) => ({
      url,
      title,
      language: lang ?? language,
    }));
    return new Outline(pages, language).summary();
  }

  #contentFile(): Promise<shapes.ContentIndex | undefined> {
    return readOptionalJson(this.#files, paths.CONTENT_PATH, shapes.contentFile);
  }

  #catalog(): Promise<PageCatalog> {
    this.#pages ??= this.#openCatalog();
    return this.#pages;
  }

  /** Uses the best form that the site has: the index, then search.json, then llms.txt, and last its HTML. */
  async #openCatalog(): Promise<PageCatalog> {
    const files = this.#files;
    const content = await this.#contentFile();
    const indexed = content?.search_index ? await indexedPages(files) : undefined;
    if (indexed) return indexed;
    const records = await readJson(files, paths.SEARCH_PATH, shapes.searchFile).catch(orMissing);
    if (records && !(records instanceof Failure))
      return searchJsonPages(files, records, content ?? NO_CONTENT, () => this.#readableCollections());
    const llms = await files.read(paths.LLMS_PATH).catch(orMissing);
    // An llms.txt that names /_mira/ is ours or Mira's, and then the fault is the host's.
    if (llms && !(llms instanceof Failure) && !llms.text.includes(paths.SEARCH_PATH)) {
      return LlmsPages.open(files, llms, /^https?:/.test(this.#location) ? this.#location : "https://site.invalid");
    }
    const advice = await files.adviceOnMissing(paths.SEARCH_PATH);
    const absence = new Failure({
      code: "not_a_site",
      message: records?.message ?? `${this.#location} has no ${paths.SEARCH_PATH}.`,
      hint: advice,
    });
    const publishesSomething = content !== undefined || (llms !== undefined && !(llms instanceof Failure));
    if (publishesSomething || !files.webPages) throw absence;
    return (await files.webPages()).catalog(absence, records?.problems[0]?.code === "fallback_page");
  }

  /** The page that an agent means, and the section that its address names. */
  async findPage(given: string): Promise<{ url: string; section?: string }> {
    const address = await this.#addressOf(given);
    const catalog = await this.#catalog();
    if (catalog.find) return catalog.find(given);
    // Most addresses are a page's URL or that of its copy, and can be found without the list of all pages.
    for (const url of new Set(address.paths.flatMap(likelyUrls)))
      if (await catalog.has?.(url)) return { url, section: url === given ? undefined : address.section };
    const [records, { redirects = {} }] = await Promise.all([catalog.list(), this.content()]);
    const byKey = pagesByKey(records);
    const page = address.paths.map((path) => byKey.get(path) ?? byKey.get(paths.pageKey(path))).find(Boolean);
    if (page) return { url: page.url, section: page.url === given ? undefined : address.section };

    const keys = address.paths.map(paths.pageKey);
    const [, target] = Object.entries(redirects).find(([from]) => keys.includes(paths.pageKey(from))) ?? [];
    if (target)
      throw new Failure({
        code: "moved_page",
        message: `${mention(given)} only redirects to ${mention(target)}.`,
        hint: "Read that instead.",
      });
    const near = nearestUrls(address.paths.at(-1) ?? given, records).map(mention);
    const hint = near.length > 0 ? `The nearest are ${near.join(", ")}. Or use search.` : "The site has no pages.";
    throw new Failure({ code: "unknown_page", message: `There is no page ${mention(given)}.`, hint });
  }

  async copyOf(pageUrl: string): Promise<string> {
    return (await this.#catalog()).copyOf(pageUrl);
  }

  async entries(name: string): Promise<readonly JsonObject[]> {
    return retryIfRedeployed(this.#files, paths.CONTENT_PATH, async () => {
      await this.#checkListed("collection", name, "collections");
      const parts = (await this.content()).collections.find((collection) => collection.name === name)?.parts;
      if (!parts)
        return this.#required(await readJson(this.#files, paths.collectionPath(name), shapes.collectionFile), name);
      const all: (readonly JsonObject[])[] = [];
      for (const part of parts) all.push(await readPiece(this.#files, part, shapes.collectionFile));
      return all.flat();
    });
  }

  /** Skips any collection that cannot be read, so that search still works. list_entries reports why. */
  async #readableCollections(): Promise<Map<string, readonly JsonObject[]>> {
    const collections = new Map<string, readonly JsonObject[]>();
    for (const { name, parts } of (await this.content()).collections.slice(0, MAX_SEARCHED_COLLECTIONS)) {
      if (parts) continue;
      try {
        collections.set(name, await this.entries(name));
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
      }
    }
    return collections;
  }

  async data(name: string): Promise<Json> {
    return retryIfRedeployed(this.#files, paths.CONTENT_PATH, async () => {
      const { data } = await this.content();
      // A file called opening-hours.yaml is published as opening_hours.
      const published = data.some((item) => item.name === name) ? name : name.replaceAll("-", "_");
      await this.#checkListed("data file", published, "data");
      const parts = data.find((item) => item.name === published)?.parts;
      if (parts) return readDataParts(this.#files, parts, paths.dataPath(published));
      return this.#required(await readJson(this.#files, paths.dataPath(published), shapes.dataFile), name);
    });
  }

  async media(): Promise<readonly JsonObject[]> {
    if ((await this.content()).media === null || !(await this.#catalog()).offers.media) return [];
    return (await readOptionalJson(this.#files, paths.MEDIA_PATH, shapes.mediaFile)) ?? [];
  }

  async actions(): Promise<SiteActions> {
    const content = await this.#contentFile();
    if (content?.actions === null) return actionsOf(NO_ACTIONS);
    const file = await readOptionalJson(this.#files, paths.ACTIONS_PATH, shapes.actionsFile);
    const isOffered = file && (content || (await this.#catalog()).offers.actions);
    return actionsOf(isOffered ? file : NO_ACTIONS);
  }

  async #checkListed(noun: string, name: string, list: "collections" | "data"): Promise<void> {
    const names = (await this.content())[list].map((item) => item.name).filter(paths.isContentName);
    if (names.includes(name)) return;
    throw new Failure({
      code: "unknown_name",
      message: `The site has no ${noun} ${mention(name)}.`,
      hint: suggest(name, names),
    });
  }

  #required<T>(value: T | undefined, name: string): T {
    if (value !== undefined) return value;
    const message = `The site lists ${mention(name)}, but its file is missing.`;
    throw new Failure({ code: "missing_file", message, hint: "A deploy may be under way. Try again in a minute." });
  }
}
