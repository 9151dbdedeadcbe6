import type { JsonObject } from "../core/json.ts";
import type { Hit } from "../search/index.ts";

export interface PageListing {
  readonly url: string;
  readonly title: string;
  readonly description?: string | null;
}

/** A site's pages, in whichever form it publishes them. */
export interface PageSet {
  /** The same array for as long as the site is unchanged. */
  list(): Promise<readonly PageListing[]>;
  search(query: string, limit: number): Promise<Hit[]>;
  copyOf(url: string): Promise<string>;
  /** What site_info should add about this form. */
  describe?(): Promise<JsonObject>;
}
