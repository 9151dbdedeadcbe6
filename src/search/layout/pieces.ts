// The index is a manifest and pieces of four kinds. Each kind is one sorted list, cut into pieces of about equal size.

export const INDEX_VERSION = 1;

export interface Section {
  readonly id: string;
  /** Where its heading begins and ends in the text. */
  readonly start: number;
  readonly end: number;
}

/** A page, or an entry that has no page. */
export interface SearchDocument {
  readonly url: string | null;
  readonly collection?: string;
  readonly slug?: string;
  readonly title: string;
  readonly description: string;
  readonly language: string;
  readonly text: string;
  readonly sections: readonly Section[];
}

export interface ListedPage {
  readonly url: string;
  readonly title: string;
  readonly description?: string | null;
  /** Its position in the site's own order. */
  readonly order: number;
}

export interface Pieces {
  /** Terms, each with its postings. */
  readonly terms: readonly (readonly [string, string])[];
  /** Spellings, each with a count of its uses. */
  readonly words: readonly (readonly [string, number])[];
  /** Documents by number: pages in the order of their URLs, then entries. */
  readonly texts: readonly SearchDocument[];
  /** Pages by number. */
  readonly pages: readonly ListedPage[];
}

export type PieceKind = keyof Pieces;

/** For each piece, the first key in it and its name. */
export type Directory<Key> = readonly (readonly [Key, string, ...number[]])[];

export interface Manifest {
  readonly version: number;
  readonly documents: number;
  readonly page_count: number;
  readonly languages: readonly string[];
  readonly terms: Directory<string>;
  readonly words: Directory<string>;
  readonly texts: Directory<number>;
  /** Each row has a third item, which is the document number of the piece's first page. */
  readonly pages: Directory<string>;
}

/** Binary search in rows sorted by their first item. Returns the index of the last row not after `key`, or -1. */
export function floorIndex<Key>(rows: readonly (readonly [Key, ...unknown[]])[], key: Key): number {
  let low = 0;
  let high = rows.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((rows[middle]?.[0] ?? key) <= key) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
