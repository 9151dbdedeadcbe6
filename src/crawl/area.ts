import { basePathOf, decodePath, isSitePath, linkTo } from "../format/paths.ts";

/**
 * These only say who is asking or where they came from, so the page is the same without them. A short `sid`, or a `ref`
 * with a digit, may well name a story or a product.
 */
const TRACKING_PARAMETER =
  /^(?:(?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|phpsessid|jsessionid|replytocom|share)(?:=.*)?|(?:sid|session_?id)=.{16,}|ref=\D*)$/i;
/** Its case counts, since a manual may have both index.html and Index.html. */
const INDEX_FILE = /(?<=\/)index\.html?$/;

/** The part of the web that a crawl keeps to: one origin, and the path that the user gave. */
export class Area {
  /** The site's address, with no final slash. */
  readonly address: string;
  readonly origin: string;
  readonly #basePath: string;

  constructor(address: string) {
    this.address = address;
    this.origin = new URL(address).origin;
    this.#basePath = basePathOf(address);
  }

  /** Resolves an address to its plainest form. There is none if it leads to another origin. */
  resolve(address: string, from: string): URL | undefined {
    const url = URL.parse(address, from);
    if (url?.origin !== this.origin || url.username || url.password) return undefined;
    url.hash = "";
    url.pathname = url.pathname.replace(/;jsessionid=[^/]*/i, "");
    const parameters = url.search.slice(1).split("&");
    url.search = parameters.filter((pair) => pair && !TRACKING_PARAMETER.test(pair)).join("&");
    return isSitePath(decodePath(url.pathname)) ? url : undefined;
  }

  holds({ pathname }: URL): boolean {
    return `${decodePath(pathname)}/`.startsWith(`${this.#basePath}/`);
  }

  /** The URL by which tools name a page: its path within the site, with any query. */
  pageUrlOf(url: URL): string {
    const path = decodePath(url.pathname).replace(INDEX_FILE, "");
    return ((this.holds(url) ? path.slice(this.#basePath.length) : path) || "/") + url.search;
  }

  addressOf(pageUrl: string): URL | undefined {
    const [, path = "", query = ""] = /^([^?]*)(.*)$/s.exec(pageUrl) ?? [];
    return this.resolve(this.address + linkTo(path).replaceAll("%2B", "+") + query, this.address);
  }
}

/** One key for the addresses that hosts treat as one page: `/a`, `/a/` and `/a/index.html`, with a query in any order. */
export function keyOf({ pathname, search }: URL): string {
  const path = decodePath(pathname).replace(INDEX_FILE, "").replace(/\/$/, "");
  return `${path}?${search.slice(1).split("&").sort().join("&")}`;
}
