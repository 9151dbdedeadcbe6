import { INDEX_PATH, piecePath } from "../format/paths.ts";
import type { Manifest } from "../search/layout/pieces.ts";
import { findLanguage, normalizeTag } from "../search/organize/languages.ts";
import type { Hit } from "../search/query/hits.ts";
import { Searcher } from "../search/query/searcher.ts";
import { StoredIndex } from "../search/query/stored-index.ts";

/** The script is served from /_mira/, whatever the site's base path. */
export const SITE_ROOT = import.meta.url.replace(/\/_mira\/[^/]*$/, "");

const BASE_PATH = new URL(`${SITE_ROOT}/`).pathname;

let opened: Promise<Searcher> | undefined;

async function fetchJson<T>(path: string, cache: RequestCache): Promise<T> {
  const response = await fetch(SITE_ROOT + path, { cache });
  if (!response.ok) throw new Error(`${path} answered ${response.status}.`);
  return response.json();
}

async function openIndex(): Promise<Searcher> {
  const pieces = new Map<string, Promise<never>>();
  const index = new StoredIndex(await fetchJson<Manifest>(INDEX_PATH, "no-cache"), (_kind, name) => {
    const piece = pieces.get(name) ?? fetchJson<never>(piecePath(name), "default");
    pieces.set(name, piece);
    return piece;
  });
  return new Searcher(index);
}

/** A visitor who reads a translation wants hits in that language. */
async function languageOfPage(index: StoredIndex): Promise<string | undefined> {
  const tags = [...new Set((await index.standings()).map(({ language }) => language))];
  const folders = location.pathname.slice(BASE_PATH.length).split("/").slice(0, -1).map(normalizeTag);
  return tags.find((tag) => folders.includes(tag)) ?? findLanguage(tags, document.documentElement.lang);
}

/** Searches the site's pages. After a failure it opens the index afresh, since a deploy may have replaced it. */
export async function searchSite(query: string, prefix: string, isRetry = false): Promise<readonly Hit[]> {
  opened ??= openIndex();
  const sitePrefix = prefix.startsWith(BASE_PATH) ? prefix.slice(BASE_PATH.length - 1) : prefix;
  try {
    const searcher = await opened;
    const hitsIn = async (language?: string): Promise<readonly Hit[]> =>
      (await searcher.search({ queries: [query], prefix: sitePrefix, language, limit: 8 })).hits;
    const language = await languageOfPage(searcher.index);
    const hits = await hitsIn(language);
    // A translation is often partial, and a visitor has no other way to ask for the rest.
    return hits.length === 0 && language ? await hitsIn() : hits;
  } catch (error) {
    opened = undefined;
    if (isRetry) throw error;
    return searchSite(query, prefix, true);
  }
}
