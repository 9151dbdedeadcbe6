import type { JsonObject } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { basePathOf, decodePath, isSitePath, LLMS_FULL_PATH, LLMS_PATH, pageKey } from "../../format/paths.ts";
import { searcherInMemory } from "../../search/in-memory.ts";
import type { Searcher, SearchRequest, SearchResult } from "../../search/query/searcher.ts";
import { pageDocument } from "../../search/write/documents.ts";
import type { PageCatalog, PageListing, WebPage } from "../catalog.ts";
import { memoize } from "../files/published.ts";
import type { SiteFile, SiteFiles } from "../source.ts";
import { type FullPart, parseLlms, roughSearchTextOf, splitFull } from "./llms-text.ts";

/** Limits on what a search fetches of the files that llms.txt links. */
const FETCH_LIMITS = { files: 200, characters: 16 * 1024 * 1024, milliseconds: 8000, concurrency: 4 };
const MAX_PAGES = 20_000;

interface LlmsPage extends PageListing {
  /** The path of the page's Markdown from the host's root, if llms.txt links that. */
  readonly markdownPath?: string;
  /** The path of the web page or PDF from the host's root, if llms.txt links that instead. */
  readonly webPath?: string;
  /** Its part of llms-full.txt, if that has one. */
  readonly text?: string;
}

/** A page's text. One that was converted from HTML or a PDF comes with what search needs of it. */
type PageText = string | WebPage;

function copyIn(text: PageText | undefined): string | undefined {
  return typeof text === "object" ? text.copy : text;
}

interface Outline {
  readonly site: JsonObject;
  readonly pages: readonly LlmsPage[];
  readonly linksElsewhere: number;
  /** The last index built in memory, with the texts that it was built from. */
  latest?: { readonly texts: readonly (string | undefined)[]; readonly searcher: Promise<Searcher> };
}

/** Returns a link's path from the host's root, or undefined if it leads to another origin. */
function pathOnHost(href: string | undefined, address: string): string | undefined {
  if (href === undefined) return undefined;
  const url = URL.parse(href, `${address}/`);
  if (url?.origin !== new URL(address).origin) return undefined;
  const path = decodePath(url.pathname);
  return isSitePath(path) ? path : undefined;
}

/** Returns a function that finds a linked page's part of llms-full.txt, by its path or else by its title. */
function partFinder(
  parts: readonly FullPart[],
  address: string,
): (path: string, title: string) => FullPart | undefined {
  const byKey = new Map<string, FullPart>();
  const titleUses = new Map<string, number>();
  // The loop runs backwards, so that the first part with a key wins.
  for (const part of parts.toReversed()) {
    const title = part.title.toLowerCase();
    byKey.set(title, part);
    byKey.set(pageKey(pathOnHost(part.href, address) ?? "?"), part);
    titleUses.set(title, (titleUses.get(title) ?? 0) + 1);
  }
  return (path, title) => {
    // A title counts only if it is unique, or else one page's text could pass for another's.
    const isUnique = titleUses.get(title.toLowerCase()) === 1;
    return byKey.get(pageKey(path)) ?? (isUnique ? byKey.get(title.toLowerCase()) : undefined);
  };
}

/** Lists llms.txt itself, then the pages that it links, then the pages that only llms-full.txt has. */
function outlineOf(llms: string, full: string, address: string): Outline {
  const { links, ...site } = parseLlms(llms);
  const base = basePathOf(address);
  const urlOf = (path: string): string => (path.startsWith(`${base}/`) ? path.slice(base.length) : path);
  const parts = splitFull(full);
  const findPart = partFinder(parts, address);
  const unusedParts = new Set(parts);

  const pages = new Map<string, LlmsPage>();
  pages.set(LLMS_PATH, { url: LLMS_PATH, title: site.title ?? "llms.txt", description: site.description, text: llms });
  for (const { title, href, description } of links.slice(0, MAX_PAGES)) {
    const path = pathOnHost(href, address);
    if (!path) continue;
    const url = urlOf(path);
    if (pages.has(url) || url === LLMS_FULL_PATH) continue;
    const part = findPart(path, title);
    const text = part && unusedParts.has(part) ? part.text : undefined;
    if (part) unusedParts.delete(part);
    const isMarkdown = /\.(?:mdx?|markdown|txt)$/i.test(path);
    pages.set(url, { url, title, description, text, [isMarkdown ? "markdownPath" : "webPath"]: path });
  }
  for (const { id, title, text, href } of [...unusedParts].slice(0, MAX_PAGES)) {
    const ownUrl = urlOf(pathOnHost(href, address) ?? LLMS_PATH);
    const url = pages.has(ownUrl) ? `${LLMS_FULL_PATH}/${id}` : ownUrl;
    const hasBody = text.trim().includes("\n");
    if (hasBody) pages.set(url, { url, title, description: null, text });
  }
  return {
    site: { ...site, url: address },
    pages: [...pages.values()],
    linksElsewhere: links.filter(({ href }) => !pathOnHost(href, address)).length,
  };
}

/** Reads llms-full.txt. `status` is for site_info: "read", "absent", or why it could not be read. */
async function readFullFile(files: SiteFiles): Promise<{ file?: SiteFile; status: string }> {
  try {
    const file = await files.read(LLMS_FULL_PATH);
    return { file, status: file ? "read" : "absent" };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const [problem] = error.problems;
    return { status: problem && problem.code !== "fallback_page" ? problem.message : "absent" };
  }
}

/** Removes list items that are links. llms.txt names every page, so with them it would match every query. */
function withoutLinkItems(llms: string): string {
  return llms.replace(/^\s*[-*] .*\]\(.*/gm, "");
}

const NO_FILE: SiteFile = { text: "" };
/** Holds one outline for each pair of versions of llms.txt and llms-full.txt. */
const outlines = memoize((_llms: SiteFile) => memoize((_full: SiteFile): { outline?: Outline } => ({})));

/** Pages of a site that has only llms.txt: those that it links on its own origin, and those in llms-full.txt. */
export class LlmsPages implements PageCatalog {
  readonly offers = { media: false, actions: true };

  readonly #files: SiteFiles;
  readonly #outline: Outline;
  readonly #fullFileStatus: string;

  static async open(files: SiteFiles, llms: SiteFile, address: string): Promise<LlmsPages> {
    const { file, status } = await readFullFile(files);
    const cached = outlines(llms)(file ?? NO_FILE);
    cached.outline ??= outlineOf(llms.text, file?.text ?? "", address);
    return new LlmsPages(files, cached.outline, status);
  }

  private constructor(files: SiteFiles, outline: Outline, fullFileStatus: string) {
    this.#files = files;
    this.#outline = outline;
    this.#fullFileStatus = fullFileStatus;
  }

  async list(): Promise<readonly PageListing[]> {
    return this.#outline.pages;
  }

  listAtHand(): Promise<readonly PageListing[]> {
    return this.list();
  }

  async search(request: SearchRequest): Promise<SearchResult> {
    const loaded = await this.#loadTexts();
    const texts = loaded.map(copyIn);
    const outline = this.#outline;
    if (!outline.latest?.texts.every((text, index) => text === texts[index])) {
      const pages = outline.pages.map(({ url, title, description }, index) => {
        const isLinkList = url === LLMS_PATH && outline.pages.length > 1;
        const text = isLinkList ? withoutLinkItems(texts[index] ?? "") : texts[index];
        const listing = { url, title, description };
        const converted = loaded[index];
        if (typeof converted === "object") return { listing, document: { ...converted.document, url } };
        return { listing, document: pageDocument({ ...listing, ...roughSearchTextOf(text ?? description ?? "") }, {}) };
      });
      outline.latest = { texts, searcher: searcherInMemory({ pages, entries: [] }, "en") };
    }
    return (await outline.latest.searcher).search(request);
  }

  async copyOf(url: string): Promise<string> {
    const { markdownPath, webPath, text } = this.#outline.pages.find((page) => page.url === url) ?? {};
    try {
      const file = markdownPath === undefined ? undefined : await this.#files.readOnHost(markdownPath);
      if (file) return file.text;
    } catch (error) {
      // The page's part of llms-full.txt can stand in for a file that cannot be read.
      if (!text) throw error;
    }
    if (text !== undefined) return text;
    if (webPath && this.#files.webPages) return (await (await this.#files.webPages()).read(webPath)).copy;
    const message = markdownPath
      ? `llms.txt links ${mention(url)}, but the host has no such file.`
      : `llms.txt links ${mention(url)} as a web page, and the site has no Markdown of it.`;
    throw new Failure({ code: "no_copy", message, hint: "Open it with a browser or a fetch tool, if you have one." });
  }

  async describe(): Promise<JsonObject> {
    const { site, pages, linksElsewhere } = this.#outline;
    const covered = (await this.#loadTexts()).filter((text) => text !== undefined).length;
    const note =
      "This site has only llms.txt, so there are no collections, data, media or actions. " +
      `Search covers the text of ${covered} of its ${pages.length} pages, and only the titles and notes of any others. It fetches at most ${FETCH_LIMITS.files} files and 16 MB.`;
    return {
      site,
      source: "llms.txt",
      coverage: {
        pages: pages.length,
        searched_in_full: covered,
        llms_full: this.#fullFileStatus,
        links_to_other_hosts: linksElsewhere,
        note,
      },
    };
  }

  /** Returns each page's text, and fetches linked files for as long as the limits allow. */
  async #loadTexts(): Promise<(PageText | undefined)[]> {
    const { pages } = this.#outline;
    const texts: (PageText | undefined)[] = pages.map(({ text }) => text);
    const canFetch = ({ markdownPath, webPath, text }: LlmsPage): boolean =>
      text === undefined && (markdownPath ?? (this.#files.webPages && webPath)) !== undefined;
    const wanted = [...pages.entries()].filter(([, page]) => canFetch(page)).slice(0, FETCH_LIMITS.files);
    let size = 0;
    const fetchNext = async (queue: typeof wanted): Promise<void> => {
      for (let next = queue.shift(); next && size < FETCH_LIMITS.characters; next = queue.shift()) {
        const [index, page] = next;
        // A link that fails is skipped, and read_page reports why. A file that was too large still counts as
        // downloaded.
        texts[index] = await this.#fetchText(page).catch((error) => {
          if (error instanceof Failure && error.problems[0]?.code === "file_too_large")
            size += FETCH_LIMITS.characters / 2;
          return undefined;
        });
        size += copyIn(texts[index])?.length ?? 0;
      }
    };
    // Web pages come second, since their stylesheets would come on top of the requests for Markdown.
    const fetchAll = async (): Promise<void> => {
      for (const kind of ["markdownPath", "webPath"] as const) {
        const queue = wanted.filter(([, page]) => page[kind] !== undefined);
        await Promise.all(Array.from({ length: FETCH_LIMITS.concurrency }, () => fetchNext(queue)));
      }
    };
    let timer: ReturnType<typeof setTimeout> | undefined;
    const deadline = new Promise((resolve) => {
      timer = setTimeout(resolve, FETCH_LIMITS.milliseconds);
    });
    // What is still on its way at the deadline is cached when it comes, and the next search has it.
    await Promise.race([fetchAll(), deadline]);
    clearTimeout(timer);
    return [...texts];
  }

  async #fetchText({ markdownPath, webPath = "" }: LlmsPage): Promise<PageText | undefined> {
    if (markdownPath) return (await this.#files.readOnHost(markdownPath))?.text;
    return (await this.#files.webPages?.())?.read(webPath);
  }
}
