import { type Pieces, SHARDS, type Shard } from "../layout/pieces.ts";
import { filterPostings, type Postings, unionOf } from "../layout/postings.ts";
import { LAST, type StoredIndex } from "./stored-index.ts";

/** A vocabulary of this many pieces is loaded whole. Of a larger one, only pieces with the right initials are. */
const SMALL_VOCABULARY_PIECES = 6;
const MAX_COMPOUND_PIECES = 3;

/** Which documents a search covers. */
export interface Coverage {
  readonly size: number;
  /** The languages of their stemmers. */
  readonly languages: readonly string[];
  readonly shards: readonly Shard[];
  /**
   * Maps each covered document that has postings to the one that a hit names, which is itself or a page that equals
   * it. If it is absent, the whole of the shards is covered.
   */
  readonly shownAs?: ReadonlyMap<number, number>;
}

/** An index as one search sees it: only the terms and postings of the documents that it covers. */
export class Scope {
  readonly coverage: Coverage;
  readonly #index: StoredIndex;

  constructor(index: StoredIndex, coverage: Coverage) {
    this.#index = index;
    this.coverage = coverage;
  }

  /** The slots that have any of the terms. */
  async postings(terms: readonly string[]): Promise<Postings> {
    const { shards, shownAs } = this.coverage;
    const keys = shards.flatMap((shard) => terms.map((term) => SHARDS[shard] + term));
    const all = await Promise.all(keys.map((key) => this.#index.postings(key)));
    return unionOf(
      shownAs ? all.map((postings) => filterPostings(postings, (document) => shownAs.has(document))) : all,
    );
  }

  async termsFrom(prefix: string): Promise<string[]> {
    const inShard = async (start: string): Promise<string[]> =>
      (await this.#index.keysFrom(start + prefix, MAX_COMPOUND_PIECES)).map((key) => key.slice(start.length));
    return (await Promise.all(this.coverage.shards.map((shard) => inShard(SHARDS[shard])))).flat();
  }

  /** Loads the site's words that begin with any of these letters, and perhaps others, as candidates for a correction. */
  async wordsNear(initials: readonly string[]): Promise<Pieces["words"]> {
    const { rows, nested } = this.#index.manifest.words;
    const starts = this.coverage.shards.flatMap((shard) => initials.map((letter) => SHARDS[shard] + letter));
    const isSmall = !nested && rows.length <= SMALL_VOCABULARY_PIECES;
    const pieces = await Promise.all((isSmall ? [""] : starts).map((start) => this.#index.words(start, start + LAST)));
    const isCovered = (key: string): boolean =>
      this.coverage.shards.includes(key.startsWith(SHARDS.others) ? "others" : "main");
    const covered = pieces.flat().filter(([key]) => isCovered(key));
    return [...new Map(covered.map(([key, uses]) => [key.trimStart(), uses]))];
  }
}
