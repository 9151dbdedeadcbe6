import { LRUCache } from "lru-cache";
import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import {
  type Directory,
  type DirectoryRow,
  type DocumentPart,
  floorIndex,
  type ListedPage,
  type Manifest,
  type OrderRow,
  type PieceLoader,
  type Pieces,
  type StandingRun,
  type StoredSection,
} from "../layout/pieces.ts";
import { decodePostings, documentOf, NO_POSTINGS, type Postings, sectionOf } from "../layout/postings.ts";

const CACHED_POSTINGS = 1_500_000;
/** Sorts after every text that has the same start. */
export const LAST = "\uffff";

export function damagedIndex(reason: string): Failure {
  return new Failure({
    code: "damaged_file",
    message: `The site's search index is damaged: ${reason}.`,
    hint: "Its owner must build and deploy it again.",
  });
}

/** The rows whose pieces may hold keys from `from` to `to`. */
function rowsBetween<Key>(rows: readonly DirectoryRow<Key>[], from: Key, to: Key): readonly DirectoryRow<Key>[] {
  return rows.slice(Math.max(0, floorIndex(rows, from)), floorIndex(rows, to) + 1);
}

/** The decoded postings of one version of an index, by their keys. */
export type PostingsCache = LRUCache<string, Postings>;

export function newPostingsCache(): PostingsCache {
  return new LRUCache({ maxSize: CACHED_POSTINGS, sizeCalculation: ({ slots }) => slots.length + 50 });
}

/** Looks things up in one version of an index, and loads only the pieces that hold them. */
export class StoredIndex {
  readonly manifest: Manifest;
  readonly #load: PieceLoader;
  readonly #postings: PostingsCache;

  constructor(manifest: Manifest, load: PieceLoader, postings = newPostingsCache()) {
    this.manifest = manifest;
    this.#load = load;
    this.#postings = postings;
  }

  async postings(key: string): Promise<Postings> {
    const cached = this.#postings.get(key);
    if (cached) return cached;
    const [row] = await this.#rows(this.manifest.terms, key, key);
    const terms = row ? await this.#load("terms", row[1]) : [];
    const [found, text = ""] = terms[floorIndex(terms, key)] ?? [];
    const postings = found === key ? decodePostings(text, this.manifest.documents, this.manifest.version) : NO_POSTINGS;
    if (!postings) throw damagedIndex(`the pages for ${mention(key)} cannot be read`);
    this.#postings.set(key, postings);
    return postings;
  }

  /** The keys of the terms that begin with a prefix, as far as the first few pieces have them. */
  async keysFrom(prefix: string, maxPieces: number): Promise<string[]> {
    const rows = (await this.#rows(this.manifest.terms, prefix, prefix + LAST)).slice(0, maxPieces);
    const pieces = await Promise.all(rows.map(([, name]) => this.#load("terms", name)));
    return pieces.flatMap((terms) => terms.map(([key]) => key).filter((key) => key.startsWith(prefix)));
  }

  /** The pieces of spellings that hold the keys from `from` to `to`. */
  async words(from: string, to: string): Promise<Pieces["words"]> {
    const rows = await this.#rows(this.manifest.words, from, to);
    return (await Promise.all(rows.map(([, name]) => this.#load("words", name)))).flat();
  }

  /** The part of a document that holds a slot. */
  async part(slot: number): Promise<DocumentPart> {
    const [row] = await this.#rows(this.manifest.texts, slot, slot);
    const part = row && (await this.#load("texts", row[1]))[documentOf(slot) - documentOf(row[0])];
    if (!part) throw damagedIndex(`it lacks the text of page ${documentOf(slot)}`);
    return part;
  }

  async section(slot: number): Promise<{ part: DocumentPart; section: StoredSection }> {
    const part = await this.part(slot);
    const section = part.sections[sectionOf(slot) - part.first];
    if (!section) throw damagedIndex(`it lacks a section of page ${documentOf(slot)}`);
    return { part, section };
  }

  async standings(): Promise<readonly StandingRun[]> {
    const { standings, language } = this.manifest;
    return standings ? this.#load("standings", standings) : [{ first: 0, language }];
  }

  /** The pages whose URLs begin with a prefix, in the site's own order. */
  async pages(prefix: string): Promise<ListedPage[]> {
    const pages = await this.pagesAround(prefix, prefix + LAST);
    return pages.filter(({ url }) => url.startsWith(prefix)).sort((a, b) => a.order - b.order);
  }

  async hasPage(url: string): Promise<boolean> {
    return (await this.pagesAround(url, url)).some((page) => page.url === url);
  }

  /** How many pages have a URL that sorts before this text. */
  async pagesBefore(url: string): Promise<number> {
    const [row] = await this.#rows(this.manifest.pages, url, url);
    if (!row) return 0;
    return (row[2] ?? 0) + (await this.#load("pages", row[1])).filter((page) => page.url < url).length;
  }

  /** The pages of the pieces that hold the URLs from `from` to `to`. */
  async pagesAround(from: string, to: string): Promise<ListedPage[]> {
    const rows = await this.#rows(this.manifest.pages, from, to);
    return (await Promise.all(rows.map(([, name]) => this.pagesIn(name)))).flat();
  }

  /** How many pieces `pages` loads for a prefix. */
  async piecesUnder(prefix: string): Promise<number> {
    return (await this.#rows(this.manifest.pages, prefix, prefix + LAST)).length;
  }

  /** The pieces of pages in the site's own order, if the index has them. */
  async order(): Promise<readonly OrderRow[] | undefined> {
    const { order } = this.manifest;
    return order === undefined ? undefined : this.#load("order", order.rows);
  }

  pagesIn(piece: string): Promise<readonly ListedPage[]> {
    return this.#load("pages", piece);
  }

  async #rows<Key extends string | number>(
    { rows, nested }: Directory<Key>,
    from: Key,
    to: Key,
  ): Promise<readonly DirectoryRow<Key>[]> {
    const found = rowsBetween(rows, from, to);
    if (!nested) return found;
    const pieces = await Promise.all(found.map(([, name]) => this.#load("directory", name)));
    return rowsBetween(pieces.flat() as DirectoryRow<Key>[], from, to);
  }
}
