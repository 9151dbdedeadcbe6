// The index is a manifest and pieces. Most kinds of piece are one sorted list, cut into pieces of about equal size.
// docs/search.md has the format.

export const INDEX_VERSION = 2;

/** One section's text, or a stretch of a long one. */
export interface StoredSection {
  /** Absent for the text before a page's first section. */
  readonly id?: string;
  /** The headings that lead to it, with its own last. */
  readonly path?: readonly string[];
  /** What follows its heading. */
  readonly text: string;
  /** The words that come next, if it has too few of its own for a snippet. */
  readonly next?: string;
}

/** A document, or as many of its sections as fit in one piece. A page that equals another has no sections. */
export interface DocumentPart {
  /** Null for an entry that has no page. */
  readonly url: string | null;
  readonly collection?: string;
  readonly slug?: string;
  readonly title: string;
  readonly description?: string;
  /** The language of its stemmer. */
  readonly language: string;
  /** The number of its first section in the document. */
  readonly first: number;
  readonly sections: readonly StoredSection[];
}

export interface ListedPage {
  readonly url: string;
  readonly title: string;
  readonly description?: string | null;
  /** Its position in the site's own order. */
  readonly order: number;
}

/** A piece of pages that follow each other in the site's own order: its name, their number, and their least and greatest URL. */
export type OrderRow = readonly [name: string, count: number, least: string, greatest: string];

/** Says where a run of documents stands in the site. It lasts until the next run. */
export interface StandingRun {
  readonly first: number;
  readonly language: string;
  /** They belong to a version that is not the current one. */
  readonly old?: true;
  /** They name another page as the canonical one. */
  readonly alternate?: true;
  /** They equal the documents this many numbers on, and have no postings of their own. */
  readonly same_as?: number;
}

/** A piece's first key, and its name. A row for pages ends with the document number of the first of them. */
export type DirectoryRow<Key> = readonly [Key, string, ...number[]];

/** Lists the pieces of one kind. A long list is `nested`: its rows name pieces that hold the real rows. */
export interface Directory<Key> {
  readonly rows: readonly DirectoryRow<Key>[];
  readonly nested: boolean;
}

export interface Pieces {
  /** Terms, each with its postings. */
  readonly terms: readonly (readonly [string, string])[];
  /** Spellings, each with a count of its uses. */
  readonly words: readonly (readonly [string, number])[];
  /** Documents by number: pages in the order of their URLs, then entries. */
  readonly texts: readonly DocumentPart[];
  /** Pages by number, or in the site's own order if a row of `order` names the piece. */
  readonly pages: readonly ListedPage[];
  readonly order: readonly OrderRow[];
  readonly standings: readonly StandingRun[];
  readonly directory: readonly DirectoryRow<string | number>[];
}

export type PieceKind = keyof Pieces;

/** Gets a piece, checked to be of its kind. */
export type PieceLoader = <Kind extends PieceKind>(kind: Kind, name: string) => Promise<Pieces[Kind]>;

export interface Manifest {
  readonly version: number;
  readonly documents: number;
  readonly page_count: number;
  /** The site's main language. */
  readonly language: string;
  /** How many documents are in the main shard. */
  readonly main_documents: number;
  /** Names the piece of that kind. It is absent if all documents are in the main shard. */
  readonly standings?: string;
  readonly terms: Directory<string>;
  readonly words: Directory<string>;
  /** Its keys are the slots of sections. */
  readonly texts: Directory<number>;
  readonly pages: Directory<string>;
  /** Names the piece of that kind, and the first piece that it names. Without it, a list is put in order from `pages`. */
  readonly order?: { readonly rows: string; readonly first: string };
}

/**
 * Terms and spellings are kept in two shards, so that a usual search fetches nothing of translations and old versions.
 * Each value is what that shard's keys begin with.
 */
export const SHARDS = { main: "", others: " " } as const;
export type Shard = keyof typeof SHARDS;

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
