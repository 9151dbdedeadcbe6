import { compareText } from "../../core/json.ts";
import { loadStemmers, stemmerLanguage } from "../analysis/languages.ts";
import type { SearchDocument } from "../layout/document.ts";
import {
  type DirectoryRow,
  INDEX_VERSION,
  type ListedPage,
  type Manifest,
  type Pieces,
  SHARDS,
  type StandingRun,
} from "../layout/pieces.ts";
import { encodePostings } from "../layout/postings.ts";
import type { Standing } from "../organize/standing.ts";
import { type Chunk, directoryOf, type PieceStore, splitBySize } from "./chunks.ts";
import { type Counted, type CountInput, type DocumentCounts, TermCounter } from "./counts.ts";
import { type IndexedDocument, postingsOf } from "./impacts.ts";
import { storePageLists } from "./page-lists.ts";
import { type KeptParts, storeTexts } from "./texts.ts";
import { Vocabulary } from "./vocabulary.ts";

export interface IndexInput {
  /** In the site's own order. */
  readonly pages: readonly { readonly listing: Omit<ListedPage, "order">; readonly document: SearchDocument }[];
  readonly entries: readonly SearchDocument[];
  readonly standings: ReadonlyMap<SearchDocument, Standing>;
  readonly mainLanguage: string;
}

/** The size of each kind of piece, in characters. A search fetches a few of terms. */
const PIECE_SIZES = { terms: 8000, words: 16_000 };

/** One document's counts, and the language that they were made for. */
interface Prepared {
  readonly language: string;
  readonly counts: DocumentCounts;
}

/** Estimates the length of a row's JSON. */
function pairSize([key, value]: readonly [string, string | number]): number {
  return 8 + key.length + String(value).length;
}

/** Counts the terms of documents, and yields each input with its result, in order. */
export type CountAll = (inputs: readonly CountInput[]) => AsyncIterable<readonly [CountInput, Counted]>;

async function* countOnThisThread(inputs: readonly CountInput[]): ReturnType<CountAll> {
  const counter = new TermCounter(await loadStemmers(inputs.map(({ language }) => language)));
  for (const input of inputs) yield [input, counter.count(input)];
}

function standingRuns(documents: readonly SearchDocument[], standings: IndexInput["standings"]): StandingRun[] {
  const numbers = new Map(documents.map((document, number) => [document, number]));
  const runs: StandingRun[] = [];
  let previous = "";
  for (const [first, document] of documents.entries()) {
    const { language = "", isOld, canonical, sameAs } = standings.get(document) ?? {};
    const run = {
      language,
      old: isOld || undefined,
      alternate: canonical !== undefined || undefined,
      same_as: sameAs && (numbers.get(sameAs) ?? first) - first,
    } as const;
    if (JSON.stringify(run) !== previous) runs.push({ first, ...run });
    previous = JSON.stringify(run);
  }
  return runs;
}

/** Builds indexes. It caches its work on each document object, so a rebuild counts only the documents that changed. */
export class Indexer {
  readonly #vocabulary = new Vocabulary();
  readonly #prepared = new WeakMap<SearchDocument, Prepared>();
  readonly #parts: KeptParts | undefined;

  /** One that is used only once keeps less in memory. */
  constructor({ isUsedOnce = false } = {}) {
    this.#parts = isUsedOnce ? undefined : new WeakMap();
  }

  async index(input: IndexInput, store: PieceStore, countAll: CountAll = countOnThisThread): Promise<Manifest> {
    const { standings } = input;
    const pages = input.pages
      .map(({ listing, document }, order) => ({ listing: { order, ...listing }, document }))
      .sort((a, b) => compareText(a.listing.url, b.listing.url));
    const documents = [...pages.map(({ document }) => document), ...input.entries];
    const texts = storeTexts(documents, standings, store, this.#parts);
    await this.#count(documents, standings, countAll);
    const { main, others } = this.#sortIntoShards(documents, standings);
    const termPieces = splitShards(this.#termRows(main), this.#termRows(others), PIECE_SIZES.terms);
    const termRows = termPieces.map(({ firstRow, rows }): DirectoryRow<string> => [firstRow[0], store("terms", rows)]);
    const wordPieces = splitShards(this.#wordRows(main), this.#wordRows(others), PIECE_SIZES.words);
    const wordRows = wordPieces.map(({ firstRow, rows }): DirectoryRow<string> => [firstRow[0], store("words", rows)]);
    const listings = pages.map(({ listing }) => listing);
    return {
      version: INDEX_VERSION,
      documents: documents.length,
      page_count: pages.length,
      language: input.mainLanguage,
      main_documents: main.length,
      standings: main.length < documents.length ? store("standings", standingRuns(documents, standings)) : undefined,
      terms: directoryOf(termRows, store),
      words: directoryOf(wordRows, store),
      texts,
      ...storePageLists(listings, store),
    };
  }

  #sortIntoShards(
    documents: readonly SearchDocument[],
    standings: IndexInput["standings"],
  ): { main: IndexedDocument[]; others: IndexedDocument[] } {
    const main: IndexedDocument[] = [];
    const others: IndexedDocument[] = [];
    const greatestPrior = [...standings.values()].reduce((greatest, { prior }) => Math.max(greatest, prior), 0);
    for (const [number, document] of documents.entries()) {
      const { sameAs, isMain, prior = 1 } = standings.get(document) ?? {};
      const prepared = this.#prepared.get(document);
      if (sameAs || !prepared) continue;
      (isMain ? main : others).push({ number, counts: prepared.counts, prior: prior / greatestPrior });
    }
    return { main, others };
  }

  /** Counts the documents that are new, or whose language has changed. One that equals another needs no counts. */
  async #count(
    documents: readonly SearchDocument[],
    standings: IndexInput["standings"],
    countAll: CountAll,
  ): Promise<void> {
    const inputs = documents.flatMap((document) => {
      const { language: tag = "", sameAs } = standings.get(document) ?? {};
      const language = stemmerLanguage(tag);
      return sameAs || this.#prepared.get(document)?.language === language ? [] : { document, language };
    });
    const translate = this.#vocabulary.translator();
    for await (const [{ document, language }, counted] of countAll(inputs))
      this.#prepared.set(document, { language, counts: translate(counted) });
  }

  #termRows(documents: readonly IndexedDocument[]): Pieces["terms"] {
    if (documents.length === 0) return [];
    const { terms } = this.#vocabulary;
    const { texts } = terms;
    const postings = encodePostings(texts.length, postingsOf(documents));
    return terms
      .sorted()
      .map((term) => [texts[term] ?? "", postings(term)] as const)
      .filter((row) => row[1] !== "");
  }

  #wordRows(documents: readonly IndexedDocument[]): Pieces["words"] {
    if (documents.length === 0) return [];
    const { spellings } = this.#vocabulary;
    const { texts } = spellings;
    const uses = new Int32Array(texts.length);
    for (const { counts } of documents)
      for (const spelling of counts.spellings) uses[spelling] = (uses[spelling] ?? 0) + 1;
    return spellings
      .sorted()
      .map((spelling) => [texts[spelling] ?? "", uses[spelling] ?? 0] as const)
      .filter((row) => row[1] > 0);
  }
}

/** Cuts the rows of both shards into pieces, in the order of their keys. The pieces that few searches need are larger. */
function splitShards<Value extends string | number>(
  main: readonly (readonly [string, Value])[],
  others: readonly (readonly [string, Value])[],
  size: number,
): Chunk<readonly [string, Value]>[] {
  const prefixed = others.map(([key, value]) => [SHARDS.others + key, value] as const);
  return [...splitBySize(prefixed, size * 2, pairSize), ...splitBySize(main, size, pairSize)];
}
