import { compareText } from "../../core/json.ts";
import { loadStemmers, type Stem } from "../analysis/languages.ts";
import { Lexicon, type StringIds } from "../analysis/lexicon.ts";
import {
  INDEX_VERSION,
  type ListedPage,
  type Manifest,
  type PieceKind,
  type Pieces,
  type SearchDocument,
} from "../layout/pieces.ts";
import { encodePostings, MAX_IMPACT } from "../layout/postings.ts";
import { IN_FIELDS, IN_TEXT, TermCounter, type TermCounts } from "./counts.ts";

/** Stores a piece, and returns its name. */
export type PieceStore = <Kind extends PieceKind>(kind: Kind, piece: Pieces[Kind]) => string;

export interface IndexInput {
  /** In the site's own order. */
  readonly pages: readonly { readonly listing: Omit<ListedPage, "order">; readonly document: SearchDocument }[];
  readonly entries: readonly SearchDocument[];
}

// The parameters of BM25. K1 sets how soon repeats stop counting, and B how much a long text is penalized.
const K1 = 1.6;
const B = 0.75;
/**
 * The size of each kind of piece, in characters. A search fetches a few of terms and a dozen of texts, and rarely
 * others.
 */
const PIECE_SIZES = { terms: 24_000, words: 60_000, texts: 40_000, pages: 100_000 };

interface Chunk<Row> {
  readonly firstRow: Row;
  /** The index of its first row in the whole list. */
  readonly start: number;
  readonly rows: Row[];
}

/** Splits rows into chunks of at most `size`. A row that is larger than that gets a chunk of its own. */
function splitBySize<Row>(rows: readonly Row[], size: number, sizeOf: (row: Row) => number): Chunk<Row>[] {
  const chunks: Chunk<Row>[] = [];
  let room = 0;
  for (const [index, row] of rows.entries()) {
    const needed = sizeOf(row);
    if (needed > room) {
      chunks.push({ firstRow: row, start: index, rows: [] });
      room = size;
    }
    chunks.at(-1)?.rows.push(row);
    room -= needed;
  }
  return chunks;
}

// These estimate the length of a row's JSON.

function documentSize({ text, sections }: SearchDocument): number {
  return 200 + text.length + sections.length * 50;
}

function listingSize({ url, title, description }: ListedPage): number {
  return 50 + url.length + title.length + (description?.length ?? 0);
}

function termSize([term, postings]: Pieces["terms"][number]): number {
  return 8 + term.length + postings.length;
}

function wordSize([spelling]: Pieces["words"][number]): number {
  return 8 + spelling.length;
}

/**
 * Returns a function that lists the ids in the order of their strings. It keeps the last order, so sorting again is
 * quick.
 */
function sorter({ texts }: StringIds): () => readonly number[] {
  const ids: number[] = [];
  return () => {
    while (ids.length < texts.length) ids.push(ids.length);
    return ids.sort((a, b) => compareText(texts[a] ?? "", texts[b] ?? ""));
  };
}

/** Builds indexes. It caches each document object's counts, so a rebuild counts only the documents that changed. */
export class Indexer {
  readonly #stemmers = new Map<string, Stem>();
  readonly #lexicon = new Lexicon(this.#stemmers);
  readonly #counter = new TermCounter(this.#lexicon);
  readonly #counted = new WeakMap<SearchDocument, TermCounts>();
  readonly #sortedTerms = sorter(this.#lexicon.terms);
  readonly #sortedSpellings = sorter(this.#lexicon.spellings);

  async index(input: IndexInput, store: PieceStore): Promise<Manifest> {
    const pages = input.pages
      .map(({ listing, document }, order) => ({ listing: { ...listing, order }, document }))
      .sort((a, b) => compareText(a.listing.url, b.listing.url));
    const documents = [...pages.map(({ document }) => document), ...input.entries];
    const languages = [...new Set(documents.map(({ language }) => language))].sort();
    for (const [language, stem] of await loadStemmers(languages)) this.#stemmers.set(language, stem);

    const textChunks = splitBySize(documents, PIECE_SIZES.texts, documentSize);
    const texts = textChunks.map(({ start, rows }) => [start, store("texts", rows)] as const);
    const counts = documents.map((document) => this.#countsOf(document));
    const termChunks = splitBySize(this.#termRows(counts), PIECE_SIZES.terms, termSize);
    const wordChunks = splitBySize(this.#wordRows(counts), PIECE_SIZES.words, wordSize);
    const listings = pages.map(({ listing }) => listing);
    const pageChunks = splitBySize(listings, PIECE_SIZES.pages, listingSize);
    return {
      version: INDEX_VERSION,
      documents: documents.length,
      page_count: pages.length,
      languages,
      terms: termChunks.map(({ firstRow, rows }) => [firstRow[0], store("terms", rows)]),
      words: wordChunks.map(({ firstRow, rows }) => [firstRow[0], store("words", rows)]),
      texts,
      pages: pageChunks.map(({ firstRow, start, rows }) => [firstRow.url, store("pages", rows), start]),
    };
  }

  #countsOf(document: SearchDocument): TermCounts {
    const counts = this.#counted.get(document) ?? this.#counter.count(document);
    this.#counted.set(document, counts);
    return counts;
  }

  /** Each impact already allows for its document's length, so a search needs no table of lengths. */
  #termRows(all: readonly TermCounts[]): Pieces["terms"] {
    const { texts } = this.#lexicon.terms;
    const total = all.reduce((sum, { length }) => sum + length, 1);
    // The average is rounded, or else an edit to one page would change every piece.
    const averageLength = 2 ** (Math.round(Math.log2(total / all.length) * 8) / 8);
    const postingsOf = encodePostings(texts.length, (visit) => {
      for (const [document, { terms, sums, length }] of all.entries()) {
        const lengthNorm = 1 - B + (B * length) / averageLength;
        for (let at = 0; at < terms.length; at++) {
          const frequency = (sums[at * 2 + IN_FIELDS] ?? 0) + (sums[at * 2 + IN_TEXT] ?? 0) / lengthNorm;
          visit(terms[at] ?? 0, document, Math.ceil((MAX_IMPACT * frequency) / (frequency + K1)));
        }
      }
    });
    return this.#sortedTerms()
      .map((term) => [texts[term] ?? "", postingsOf(term)] as const)
      .filter((row) => row[1] !== "");
  }

  #wordRows(all: readonly TermCounts[]): Pieces["words"] {
    const { texts } = this.#lexicon.spellings;
    const uses = new Int32Array(texts.length);
    for (const { spellings } of all) for (const spelling of spellings) uses[spelling] = (uses[spelling] ?? 0) + 1;
    return this.#sortedSpellings()
      .map((spelling) => [texts[spelling] ?? "", uses[spelling] ?? 0] as const)
      .filter((row) => row[1] > 0);
  }
}
