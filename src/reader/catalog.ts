import type { JsonObject } from "../core/json.ts";
import type { Failure } from "../core/problem.ts";
import type { SearchDocument } from "../search/layout/document.ts";
import type { ListPart, ListWindow } from "../search/query/page-list.ts";
import type { SearchRequest, SearchResult } from "../search/query/searcher.ts";

export type { SearchResult };

export interface PageListing {
  readonly url: string;
  readonly title: string;
  readonly description?: string | null;
  /** Set if it is known to differ from the site's. */
  readonly lang?: string;
}

/** Lists, searches and reads a site's pages. There is one for each form of site: an index, search.json, llms.txt or HTML. */
export interface PageCatalog {
  /** Which other agent files count beside these pages. Any site may have a file of such a name for its own ends. */
  readonly offers: { readonly media: boolean; readonly actions: boolean };
  /** Returns the same array for as long as the site is unchanged, so callers can cache by it. */
  list(): Promise<readonly PageListing[]>;
  /** The pages that can be listed with no crawl and no large download. It is undefined if that rules out the list. */
  listAtHand(): Promise<readonly PageListing[] | undefined>;
  search(request: SearchRequest): Promise<SearchResult>;
  copyOf(url: string): Promise<string>;
  /** These four are optional shortcuts, for a catalog that can answer without loading its whole list. */
  count?(): Promise<number>;
  has?(url: string): Promise<boolean>;
  listUnder?(prefix: string, window: ListWindow): Promise<ListPart<PageListing>>;
  listNear?(url: string): Promise<readonly PageListing[]>;
  /** For a catalog that finds its pages as it goes: the one that an address means. */
  find?(given: string): Promise<{ url: string; section?: string }>;
  /** Extra fields for site_info, which say what this catalog covers. */
  describe?(): Promise<JsonObject>;
}

export interface WebPage {
  readonly copy: string;
  readonly document: SearchDocument;
}

/** Reads a deployed site's HTML pages and PDFs, where it publishes nothing better. */
export interface WebPages {
  read(pathOnHost: string): Promise<WebPage>;
  /**
   * The whole site, by a crawl. `absence` says why it has no agent files, for when its pages cannot be read either.
   * `hasFallback` says that its host answers with a page for files that it lacks.
   */
  catalog(absence: Failure, hasFallback: boolean): PageCatalog;
}
