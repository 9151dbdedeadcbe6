import type { JsonObject } from "../../core/json.ts";
import type { SearchRequest, SearchResult } from "../../search/query/searcher.ts";

export type { SearchResult };

export interface PageListing {
  readonly url: string;
  readonly title: string;
  readonly description?: string | null;
  /** Set if it is known to differ from the site's. */
  readonly lang?: string;
}

/** Lists, searches and reads a site's pages. There is one for each form of site: an index, search.json, or llms.txt. */
export interface PageCatalog {
  /** Returns the same array for as long as the site is unchanged, so callers can cache by it. */
  list(): Promise<readonly PageListing[]>;
  search(request: SearchRequest): Promise<SearchResult>;
  copyOf(url: string): Promise<string>;
  /** These three are optional shortcuts, for a catalog that can answer without loading its whole list. */
  count?(): Promise<number>;
  has?(url: string): Promise<boolean>;
  listUnder?(prefix: string): Promise<readonly PageListing[]>;
  /** Extra fields for site_info, which say what this catalog covers. */
  describe?(): Promise<JsonObject>;
}
