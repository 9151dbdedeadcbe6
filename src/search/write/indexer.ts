import { compareText } from "../../core/json.ts";
import { loadStemmers, type Stem } from "../analysis/languages.ts";
import { Lexicon, type Numbering } from "../analysis/lexicon.ts";
import {
  INDEX_VERSION,
  type ListedPage,
  type Manifest,
  type PieceKind,
  type Pieces,
  type Searchable,
} from "../layout/pieces.ts";
import { encodePostings, MAX_IMPACT } from "../layout/postings.ts";
import { Counter, type Counts, IN_FIELDS, IN_TEXT } from "./counts.ts";

/** Keeps a piece somewhere, and gives its name. */
export type PieceStore = <Kind extends PieceKind>(kind: Kind, piece: Pieces[Kind]) => string;

export interface IndexInput {
  /** In the site's own order. */
  readonly pages: readonly { readonly listing: Omit<ListedPage, "order">; readonly document: Searchable }[];
  readonly entries: readonly Searchable[];
}

// BM25: how soon repeats stop counting, and how much a text's length dilutes them.
const K1 = 1.6;
const B = 0.75;
/** In characters. A search fetches a few pieces of terms and a dozen of texts; the others it seldom needs. */
const PIECE_SIZES = { terms: 24_000, words: 60_000, texts: 40_000, pages: 100_000 };

/** Cuts rows into pieces. A row that is larger than a piece gets its own. */
function cut<Row>(
  rows: readonly Row[],
  size: number,
  sizeOf: (row: Row) => number,
): { first: Row; place: number; rows: Row[] }[] {
  const pieces: { first: Row; place: number; rows: Row[] }[] = [];
  let room = 0;
  for (const [place, row] of rows.entries()) {
    const needed = sizeOf(row);
    if (needed > room) {
      pieces.push({ first: row, place, rows: [] });
      room = size;
    }
    pieces.at(-1)?.rows.push(row);
    room -= needed;
  }
  return pieces;
}

/** Gives the numbers in the order of their texts. Sorting again is quick, because nearly all are in order by then. */
function sorter({ texts }: Numbering): () => readonly number[] {
  const numbers: number[] = [];
  return () => {
    while (numbers.length < texts.length) numbers.push(numbers.length);
    return numbers.sort((a, b) => compareText(texts[a] ?? "", texts[b] ?? ""));
  };
}

/** Makes indexes. Given a document object again it does not count it again, and the result is the same. */
export class Indexer {
  readonly #stemmers = new Map<string, Stem>();
  readonly #lexicon = new Lexicon(this.#stemmers);
  readonly #counter = new Counter(this.#lexicon);
  readonly #counted = new WeakMap<Searchable, Counts>();
  readonly #sortedTerms = sorter(this.#lexicon.terms);
  readonly #sortedSpellings = sorter(this.#lexicon.spellings);

  async index(input: IndexInput, store: PieceStore): Promise<Manifest> {
    const pages = input.pages
      .map(({ listing, document }, order) => ({ listing: { ...listing, order }, document }))
      .sort((a, b) => compareText(a.listing.url, b.listing.url));
    const documents = [...pages.map(({ document }) => document), ...input.entries];
    const languages = [...new Set(documents.map(({ language }) => language))].sort();
    for (const [language, stem] of await loadStemmers(languages)) this.#stemmers.set(language, stem);

    const texts = cut(
      documents,
      PIECE_SIZES.texts,
      ({ text, sections }) => 200 + text.length + sections.length * 50,
    ).map(({ place, rows }) => [place, store("texts", rows)] as const);
    const listings = cut(
      pages.map(({ listing }) => listing),
      PIECE_SIZES.pages,
      ({ url, title, description }) => 50 + url.length + title.length + (description?.length ?? 0),
    );
    const counts = documents.map((document) => this.#countsOf(document));
    return {
      version: INDEX_VERSION,
      documents: documents.length,
      page_count: pages.length,
      languages,
      terms: cut(this.#terms(counts), PIECE_SIZES.terms, (row) => 8 + row[0].length + row[1].length).map(
        ({ first, rows }) => [first[0], store("terms", rows)],
      ),
      words: cut(this.#words(counts), PIECE_SIZES.words, (row) => 8 + row[0].length).map(({ first, rows }) => [
        first[0],
        store("words", rows),
      ]),
      texts,
      pages: listings.map(({ first, place, rows }) => [first.url, store("pages", rows), place]),
    };
  }

  #countsOf(document: Searchable): Counts {
    const counts = this.#counted.get(document) ?? this.#counter.count(document);
    this.#counted.set(document, counts);
    return counts;
  }

  /** Lengths are worked into the impacts here, so that a search needs no table of them. */
  #terms(all: readonly Counts[]): Pieces["terms"] {
    const { texts } = this.#lexicon.terms;
    const total = all.reduce((sum, { length }) => sum + length, 1);
    // Rounded, or an edit to one page would change every piece.
    const usualLength = 2 ** (Math.round(Math.log2(total / all.length) * 8) / 8);
    const postingsOf = encodePostings(texts.length, (visit) => {
      for (const [document, { terms, sums, length }] of all.entries()) {
        const dilution = 1 - B + (B * length) / usualLength;
        for (let at = 0; at < terms.length; at++) {
          const found = (sums[at * 2 + IN_FIELDS] ?? 0) + (sums[at * 2 + IN_TEXT] ?? 0) / dilution;
          visit(terms[at] ?? 0, document, Math.ceil((MAX_IMPACT * found) / (found + K1)));
        }
      }
    });
    return this.#sortedTerms()
      .map((term) => [texts[term] ?? "", postingsOf(term)] as const)
      .filter((row) => row[1] !== "");
  }

  #words(all: readonly Counts[]): Pieces["words"] {
    const { texts } = this.#lexicon.spellings;
    const uses = new Int32Array(texts.length);
    for (const { spellings } of all) for (const spelling of spellings) uses[spelling] = (uses[spelling] ?? 0) + 1;
    return this.#sortedSpellings()
      .map((spelling) => [texts[spelling] ?? "", uses[spelling] ?? 0] as const)
      .filter((row) => row[1] > 0);
  }
}
