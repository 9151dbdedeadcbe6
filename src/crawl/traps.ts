// Some links lead on for ever, as a calendar's do, and some do more than show a page.

import { decodePath } from "../format/paths.ts";

const NOT_A_PAGE =
  /\.(?:a?png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|mov|avi|web[ma]|ogg|wav|zip|[tg]z|tgz|bz2|xz|7z|rar|tar|dmg|exe|msi|deb|rpm|apk|iso|jar|whl|css|map|woff2?|ttf|otf|eot|xml|rss|atom|ics|csv|docx?|xlsx?|pptx?|od[tsp]|epub|txt|md|asc|sig)$/i;
/** These change something, such as a basket, though they are only links. */
const ACTING_QUERY =
  /[?&](?:add[-_]to[-_]\w+|remove[-_]\w+|_wpnonce|(?:csrf_?)?token|(?:action|do|op)=(?:add|delete|remove|edit|log-?out|unsubscribe)\w*)(?:[=&]|$)/i;
const SIGN_OUT = /(?:^|[/=])(?:log|sign)[-_]?(?:out|off)(?:$|[/.?&])/i;
const DATE = /(?<!\d)(?:1[89]|2\d)\d\d(?:[-/_]\d\d?|\d{4})(?!\d)|\b(?:year|month|week|day|date)=/i;
const MAX_ADDRESS_LENGTH = 1000;
const MAX_SEGMENT_REPEATS = 3;

/** How many pages in a row may lead to one of their own shape, where that shape has a date. */
const MAX_DATE_CHAIN = 6;
/** How many pages of one shape may have no new word, where that shape has a date or a query. */
const MAX_STALE_PAGES = 10;
/** For any other shape, how many pages in a row may have no new word. */
const MAX_STALE_CHAIN = 50;

/** How an address was reached, which says whether it is worth a visit. */
export interface Trail {
  /** How many pages of its own shape led to it, one after the other. */
  readonly chain: number;
  /** How many of the last of those had no new word. */
  readonly staleChain: number;
}

/** Addresses that differ only in their numbers or their queries have one shape. */
function shapeOf({ pathname, search }: URL): string {
  return decodePath(pathname).replace(/\d+/g, "0") + (search ? "?" : "");
}

function isDated({ pathname, search }: URL): boolean {
  return DATE.test(pathname + search);
}

/** Whether a link may lead to a page, and only reads. With a credential, a link that signs out would end its session. */
export function isWorthFollowing(url: URL, hasCredential: boolean): boolean {
  const { href, pathname, search } = url;
  const segments = pathname.split("/").filter((name) => /\D/.test(name));
  const repeats = (name: string): number => segments.filter((other) => other === name).length;
  if (href.length > MAX_ADDRESS_LENGTH || segments.some((name) => repeats(name) > MAX_SEGMENT_REPEATS)) return false;
  return (
    !NOT_A_PAGE.test(pathname) && !ACTING_QUERY.test(search) && !(hasCredential && SIGN_OUT.test(pathname + search))
  );
}

/** Watches what pages of each shape have said, to tell when more of them would say nothing new. */
export class TrapDetector {
  readonly #shapes = new Map<string, { words: Set<string>; stale: number }>();

  /** Notes a page's text, and returns whether it has a word that no other of its shape had. */
  note(url: URL, markdown: string): boolean {
    if (!/[0?]/.test(shapeOf(url))) return true;
    const shape = this.#shapes.get(shapeOf(url)) ?? { words: new Set<string>(), stale: 0 };
    this.#shapes.set(shapeOf(url), shape);
    const before = shape.words.size;
    // A word with a letter counts whole, so that part numbers are new and dates are not.
    for (const [word] of markdown.replace(/\]\([^)]*\)/g, "").matchAll(/\p{L}[\p{L}\d]*/gu)) shape.words.add(word);
    if (shape.words.size === before) shape.stale++;
    return shape.words.size > before;
  }

  trailTo(url: URL, from: URL, trail: Trail, wasNew: boolean): Trail {
    if (shapeOf(url) !== shapeOf(from)) return { chain: 0, staleChain: 0 };
    return { chain: trail.chain + 1, staleChain: wasNew ? 0 : trail.staleChain + 1 };
  }

  isTrap(url: URL, { chain, staleChain }: Trail): boolean {
    if (isDated(url) && chain > MAX_DATE_CHAIN) return true;
    if (!url.search && !isDated(url)) return staleChain > MAX_STALE_CHAIN;
    return (this.#shapes.get(shapeOf(url))?.stale ?? 0) >= MAX_STALE_PAGES;
  }
}
