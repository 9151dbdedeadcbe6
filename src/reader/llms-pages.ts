import type { JsonObject } from "../core/json.ts";
import { Failure } from "../core/problem.ts";
import { mention } from "../core/text.ts";
import { basePathOf, decodePath, isSitePath, LLMS_FULL_PATH, LLMS_PATH } from "../format/paths.ts";
import { searcherInMemory } from "../search/in-memory.ts";
import type { Found, Searcher, SearchRequest } from "../search/query/searcher.ts";
import { pageDocument } from "../search/write/documents.ts";
import { type FullPart, parseLlms, splitFull, wordsOf } from "./llms-text.ts";
import type { PageListing, PageSet } from "./page-set.ts";
import { pageKey } from "./pages.ts";
import { memoize } from "./published.ts";
import type { SiteFile, SiteFiles } from "./source.ts";

/** The most that search fetches of the files that llms.txt links. */
const BOUND = { files: 200, characters: 16 * 1024 * 1024, milliseconds: 15_000, atOnce: 6 };
const MAX_PAGES = 20_000;

interface LlmsPage extends PageListing {
  /** From the host's root, if llms.txt links the page's Markdown. */
  readonly linked?: string;
  /** Its part of llms-full.txt, if that has one. */
  readonly text?: string;
}

interface Outline {
  readonly site: JsonObject;
  readonly pages: readonly LlmsPage[];
  readonly linksElsewhere: number;
  latest?: { readonly texts: readonly (string | undefined)[]; readonly searcher: Promise<Searcher> };
}

function outlineOf(llms: string, full: string, address: string): Outline {
  const { links, ...site } = parseLlms(llms);
  const base = basePathOf(address);
  const hostPath = (href: string | undefined): string | undefined => {
    const url = href === undefined ? null : URL.parse(href, `${address}/`);
    return url?.origin === new URL(address).origin && isSitePath(decodePath(url.pathname))
      ? decodePath(url.pathname)
      : undefined;
  };
  const parts = new Set(splitFull(full));
  const partsBy = new Map(
    [...parts].toReversed().flatMap(
      (part) =>
        [
          [part.title.toLowerCase(), part],
          [pageKey(hostPath(part.href) ?? "?"), part],
        ] as [string, FullPart][],
    ),
  );
  const titleUses = new Map<string, number>();
  for (const { title } of parts) titleUses.set(title.toLowerCase(), (titleUses.get(title.toLowerCase()) ?? 0) + 1);

  const pages = new Map<string, LlmsPage>([
    [LLMS_PATH, { url: LLMS_PATH, title: site.title ?? "llms.txt", description: site.description, text: llms }],
  ]);
  const urlOf = (path: string): string => (path.startsWith(`${base}/`) ? path.slice(base.length) : path);
  for (const { title, href, description } of links.slice(0, MAX_PAGES)) {
    const path = hostPath(href);
    if (!path || pages.has(urlOf(path)) || urlOf(path) === LLMS_FULL_PATH) continue;
    // By title only where no other page has it, or one page's text would pass for another's.
    const part =
      partsBy.get(pageKey(path)) ??
      (titleUses.get(title.toLowerCase()) === 1 ? partsBy.get(title.toLowerCase()) : undefined);
    const text = part && parts.delete(part) ? part.text : undefined;
    pages.set(urlOf(path), {
      url: urlOf(path),
      title,
      description,
      text,
      linked: /\.(?:mdx?|markdown|txt)$/i.test(path) ? path : undefined,
    });
  }
  for (const { id, title, text, href } of [...parts].slice(0, MAX_PAGES)) {
    const own = urlOf(hostPath(href) ?? LLMS_PATH);
    const url = pages.has(own) ? `${LLMS_FULL_PATH}/${id}` : own;
    if (text.trim().includes("\n")) pages.set(url, { url, title, description: null, text });
  }
  return {
    site: { ...site, url: address },
    pages: [...pages.values()],
    linksElsewhere: links.filter(({ href }) => !hostPath(href)).length,
  };
}

const NO_FILE: SiteFile = { text: "" };
const outlines = memoize((_llms: SiteFile) => memoize((_full: SiteFile): { outline?: Outline } => ({})));

/** Pages of a site that has only llms.txt: those that it links on its own origin, and those in llms-full.txt. */
export class LlmsPages implements PageSet {
  readonly #files: SiteFiles;
  readonly #outline: Outline;
  readonly #fullFile: string;

  static async open(files: SiteFiles, llms: SiteFile, address: string): Promise<LlmsPages> {
    const full = await files
      .read(LLMS_FULL_PATH)
      .catch((error) => (error instanceof Failure ? error : Promise.reject(error)));
    const file = full instanceof Failure ? undefined : full;
    const kept = outlines(llms)(file ?? NO_FILE);
    kept.outline ??= outlineOf(llms.text, file?.text ?? "", address);
    const fault = full instanceof Failure ? full.problems[0] : undefined;
    return new LlmsPages(
      files,
      kept.outline,
      file ? "read" : fault && fault.code !== "fallback_page" ? fault.message : "absent",
    );
  }

  private constructor(files: SiteFiles, outline: Outline, fullFile: string) {
    this.#files = files;
    this.#outline = outline;
    this.#fullFile = fullFile;
  }

  async list(): Promise<readonly PageListing[]> {
    return this.#outline.pages;
  }

  async search(request: SearchRequest): Promise<Found> {
    const texts = await this.#gather();
    const outline = this.#outline;
    if (!outline.latest?.texts.every((text, index) => text === texts[index])) {
      // llms.txt itself names every page, and would match every query.
      const pages = outline.pages.map(({ url, title, description }, index) => {
        const text =
          index === 0 && outline.pages.length > 1 ? (texts[0] ?? "").replace(/^\s*[-*] .*\]\(.*/gm, "") : texts[index];
        const listing = { url, title, description };
        return { listing, document: pageDocument({ ...listing, ...wordsOf(text ?? description ?? "") }, {}) };
      });
      outline.latest = { texts, searcher: searcherInMemory({ pages, entries: [] }) };
    }
    return (await outline.latest.searcher).search(request);
  }

  async copyOf(url: string): Promise<string> {
    const { linked, text } = this.#outline.pages.find((page) => page.url === url) ?? {};
    const fetched =
      linked === undefined
        ? undefined
        : await this.#files.readOnHost(linked).catch((error) => (text ? undefined : Promise.reject(error)));
    const copy = fetched?.text ?? text;
    if (copy !== undefined) return copy;
    const message = linked
      ? `llms.txt links ${mention(url)}, but the host has no such file.`
      : `llms.txt links ${mention(url)} as a web page, and the site has no Markdown of it.`;
    throw new Failure({ code: "no_copy", message, hint: "Open it with a browser or a fetch tool, if you have one." });
  }

  async describe(): Promise<JsonObject> {
    const { site, pages, linksElsewhere } = this.#outline;
    const covered = (await this.#gather()).filter((text) => text !== undefined).length;
    const note =
      "This site has only llms.txt, so there are no collections, data, media or actions. " +
      `Search covers the text of ${covered} of its ${pages.length} pages, and only the titles and notes of any others. It fetches at most ${BOUND.files} files and 16 MB.`;
    return {
      site,
      source: "llms.txt",
      coverage: {
        pages: pages.length,
        searched_in_full: covered,
        llms_full: this.#fullFile,
        links_to_other_hosts: linksElsewhere,
        note,
      },
    };
  }

  /** Each page's text, as far as the bound allows. */
  async #gather(): Promise<(string | undefined)[]> {
    const texts = this.#outline.pages.map(({ text }) => text);
    const wanted = this.#outline.pages
      .flatMap(({ linked, text }, index) => (linked && text === undefined ? [{ linked, index }] : []))
      .slice(0, BOUND.files);
    const deadline = performance.now() + BOUND.milliseconds;
    let size = 0;
    const fetchNext = async (): Promise<void> => {
      for (
        let next = wanted.shift();
        next && size < BOUND.characters && performance.now() < deadline;
        next = wanted.shift()
      ) {
        // One bad link costs only its own page. read_page tells what is wrong with it.
        const text = await this.#files.readOnHost(next.linked).then(
          (file) => file?.text,
          (error) => {
            if (error instanceof Failure && error.problems[0]?.code === "file_too_large") size += BOUND.characters / 2;
            return undefined;
          },
        );
        size += text?.length ?? 0;
        texts[next.index] = text;
      }
    };
    await Promise.all(Array.from({ length: BOUND.atOnce }, fetchNext));
    return texts;
  }
}
