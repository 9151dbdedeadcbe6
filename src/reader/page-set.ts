import type { JsonObject } from "../core/json.ts";
import type { Found, SearchRequest } from "../search/query/searcher.ts";

export interface PageListing {
  readonly url: string;
  readonly title: string;
  readonly description?: string | null;
}

/** A site's pages, in whichever form it publishes them. */
export interface PageSet {
  /** The same array for as long as the site is unchanged. */
  list(): Promise<readonly PageListing[]>;
  search(request: SearchRequest): Promise<Found>;
  copyOf(url: string): Promise<string>;
  /** Shortcuts, for a form that can answer without its whole list. */
  count?(): Promise<number>;
  has?(url: string): Promise<boolean>;
  listUnder?(prefix: string): Promise<readonly PageListing[]>;
  /** What site_info should add about this form. */
  describe?(): Promise<JsonObject>;
}
