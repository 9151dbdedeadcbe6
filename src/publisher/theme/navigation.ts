import { posix } from "node:path";

/** A page or a folder, as navigation shows it. */
export interface Place {
  readonly url: string;
  readonly title: string;
  readonly description?: string;
}

export function parentOf(url: string): string {
  return posix.join(url, "../");
}

/** Lists the URLs of the folders above a page, from the top down. */
export function foldersAbove(url: string): string[] {
  return url === "/" ? [] : [...foldersAbove(parentOf(url)), parentOf(url)];
}

/** A site's public pages as a tree of folders. */
export class Navigation {
  /** The folders that have no page of their own. */
  readonly bareFolders: Place[] = [];
  readonly #places = new Map<string, Place>();
  readonly #children = new Map<string, Place[]>();

  constructor(siteTitle: string, pages: readonly Place[]) {
    for (const page of pages) this.#places.set(page.url, page);
    for (const url of ["/", ...pages.flatMap((page) => foldersAbove(page.url))]) {
      if (this.#places.has(url)) continue;
      // Hugo keeps a folder's title in its _index.md.
      const title = this.#places.get(`${url}_index/`)?.title ?? posix.basename(url);
      const folder = { url, title: url === "/" ? siteTitle : title };
      this.#places.set(url, folder);
      this.bareFolders.push(folder);
    }

    // Pages follow their files' names, which is how authors order them: 2-setup comes before 10-faq.
    const { compare } = new Intl.Collator("en", { numeric: true });
    for (const place of [...this.#places.values()].sort((a, b) => compare(a.url, b.url))) {
      if (place.url === "/") continue;
      const siblings = this.#children.get(parentOf(place.url)) ?? [];
      siblings.push(place);
      this.#children.set(parentOf(place.url), siblings);
    }
  }

  /** The folders above a page, from the top down. */
  trailTo(url: string): Place[] {
    return foldersAbove(url).flatMap((folder) => this.#places.get(folder) ?? []);
  }

  childrenOf(url: string): readonly Place[] {
    return this.#children.get(url) ?? [];
  }
}
