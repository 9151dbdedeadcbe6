// Some links lead on for ever, as a calendar's do, and some do more than show a page.

import { createHash } from "node:crypto";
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

/** A dated page with fewer new words than this is like a calendar's, and one with more is like a post. */
const NEW_WORDS_OF_A_POST = 5;
/** How many pages of one shape may have no new word, where their addresses have a date or a query. */
const MAX_STALE_PAGES = 10;

/** The last pages on the way to an address. Each number counts pages that came one after the other. */
export interface Trail {
  /** Pages with a date in their address, and few new words. */
  readonly dated: number;
  /** Pages with the very text of an earlier one. */
  readonly repeated: number;
  /** Pages that differ from an earlier one only in their numbers. */
  readonly renumbered: number;
}

const NO_TRAIL: Trail = { dated: 0, repeated: 0, renumbered: 0 };
const LONGEST_TRAIL: Trail = { dated: 6, repeated: 2, renumbered: 50 };

/** What the pages of one shape have said. */
interface Shape {
  readonly words: Set<string>;
  /** How many had no new word. */
  stale: number;
  /** What has come of each name in their queries. The empty name stands for no query. */
  readonly parameters: Map<string, { staleInARow: number; hadNewWord: boolean }>;
}

/** Addresses that differ only in their numbers or their queries have one shape. */
function shapeOf({ pathname, search }: URL): string {
  return decodePath(pathname).replace(/\d+/g, "0") + (search ? "?" : "");
}

function parametersOf({ search, searchParams }: URL): string[] {
  return search ? [...new Set(searchParams.keys())] : [""];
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

/** Watches what pages have said, to tell when more like them would say nothing new. */
export class TrapDetector {
  readonly #shapes = new Map<string, Shape>();
  readonly #textHashes = new Set<string>();

  /** Notes a page's text, and returns the trail of the links on it. */
  note(url: URL, markdown: string, trail = NO_TRAIL): Trail {
    const text = markdown.replace(/\]\([^)]*\)/g, "");
    // A word with a letter counts whole, so that part numbers are new and dates are not.
    const words = text.match(/\p{L}[\p{L}\d]*/gu) ?? [];
    const newWords = url.search || isDated(url) ? this.#noteWords(url, words) : Infinity;
    return {
      dated: isDated(url) && newWords < NEW_WORDS_OF_A_POST ? trail.dated + 1 : 0,
      repeated: this.#wasSeen(`text ${text}`) ? trail.repeated + 1 : 0,
      renumbered: this.#wasSeen(`words ${words.join(" ")}`) ? trail.renumbered + 1 : 0,
    };
  }

  isTrap(url: URL, { dated, repeated, renumbered }: Trail): boolean {
    if (isDated(url) && dated > LONGEST_TRAIL.dated) return true;
    if (repeated > LONGEST_TRAIL.repeated || renumbered > LONGEST_TRAIL.renumbered) return true;
    const shape = this.#shapes.get(shapeOf(url));
    if (!shape || shape.stale < MAX_STALE_PAGES) return false;
    // One script may serve both `?sort=` and `?id=`, so each parameter is judged by its own pages.
    return parametersOf(url).some((name) => {
      const seen = shape.parameters.get(name);
      return seen !== undefined && (!seen.hadNewWord || seen.staleInARow >= MAX_STALE_PAGES);
    });
  }

  /** Returns how many of the words no other page of that shape had. */
  #noteWords(url: URL, words: readonly string[]): number {
    const shape: Shape = this.#shapes.get(shapeOf(url)) ?? { words: new Set(), stale: 0, parameters: new Map() };
    this.#shapes.set(shapeOf(url), shape);
    const before = shape.words.size;
    for (const word of words) shape.words.add(word);
    const newWords = shape.words.size - before;
    if (newWords === 0) shape.stale++;
    for (const name of parametersOf(url)) {
      const { staleInARow = 0, hadNewWord = false } = shape.parameters.get(name) ?? {};
      shape.parameters.set(name, {
        staleInARow: newWords > 0 ? 0 : staleInARow + 1,
        // Every word of a shape's first page is new, which says nothing of its query.
        hadNewWord: hadNewWord || (newWords > 0 && before > 0),
      });
    }
    return newWords;
  }

  #wasSeen(text: string): boolean {
    const before = this.#textHashes.size;
    return this.#textHashes.add(createHash("sha256").update(text).digest("base64")).size === before;
  }
}
