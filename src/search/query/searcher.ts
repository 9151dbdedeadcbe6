import { LRUCache } from "lru-cache";
import { loadStemmers, type Stemmers } from "../analysis/languages.ts";
import { Lexicon } from "../analysis/lexicon.ts";
import { bestCandidates, type Candidate } from "./candidates.ts";
import { type Analysed, analyse, findPhrases, matcherFor } from "./matches.ts";
import { bestPassage, closeness } from "./passage.ts";
import { planQuery, type Query } from "./plan.ts";
import { densestStart, snippetAt } from "./snippet.ts";
import type { StoredIndex } from "./stored-index.ts";

export interface SearchRequest {
  readonly query: string;
  readonly limit: number;
  /** Only pages whose URLs begin with this. */
  readonly prefix?: string;
}

export type Hit = {
  readonly url: string | null;
  readonly collection?: string;
  readonly slug?: string;
  readonly title: string;
  readonly snippet: string;
  readonly section?: string;
};

export interface Found {
  readonly hits: readonly Hit[];
  readonly guesses: Query["guesses"];
  /** Set if only this many of the pages with a phrase's words were read for the phrase itself. */
  readonly gaveUpAfter?: number;
}

interface Read extends Candidate {
  readonly analysed: Analysed;
  /** Where the query's first phrase stands. */
  readonly phraseAt?: number;
}

/** The best this many by the index are read, and ranked again. It does not follow the limit, so the order does not either. */
const READ_DEPTH = 12;
const MAX_READ_FOR_PHRASE = 600;
/** What reading a document adds to its score. */
const WEIGHTS = { passage: 0.15, closeness: 0.15, exactTitle: 0.5 };
const CACHED_CHARACTERS = 16_000_000;
/** Each term takes memory for as long as the lexicon lives. */
const MAX_KNOWN_TERMS = 300_000;

/** The texts that have been read, analysed by one lexicon. */
class Shelf {
  readonly lexicon: Lexicon;
  readonly #index: StoredIndex;
  readonly #read = new LRUCache<number, Analysed>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ document }) => document.text.length + 500,
  });

  constructor(index: StoredIndex, stemmers: Stemmers) {
    this.#index = index;
    this.lexicon = new Lexicon(stemmers);
  }

  async read(candidate: Candidate): Promise<Read> {
    const number = candidate.document;
    const analysed = this.#read.get(number) ?? analyse(await this.#index.document(number), this.lexicon);
    this.#read.set(number, analysed);
    return { document: number, score: candidate.score, analysed };
  }
}

/** Searches one version of an index: it picks documents by their postings, then reads the best for order and sections. */
export class Searcher {
  readonly index: StoredIndex;
  #stemmers: Stemmers | undefined;
  #shelf: Shelf | undefined;

  constructor(index: StoredIndex) {
    this.index = index;
  }

  async search({ query: text, limit, prefix }: SearchRequest): Promise<Found> {
    const { languages, documents } = this.index.manifest;
    const stemmers = this.#stemmers ?? (await loadStemmers(languages));
    this.#stemmers = stemmers;
    if (!this.#shelf || this.#shelf.lexicon.terms.texts.length > MAX_KNOWN_TERMS)
      this.#shelf = new Shelf(this.index, stemmers);
    const shelf = this.#shelf;

    const [query, from, to] = await Promise.all([
      planQuery(
        text.normalize(),
        this.index,
        languages.map((language) => stemmers.get(language)),
      ),
      prefix ? this.index.pagesBefore(prefix) : 0,
      prefix ? this.index.pagesBefore(`${prefix}\uffff`) : documents,
    ]);
    const wanted = Math.max(limit, READ_DEPTH);
    const hasPhrases = query.phrases.length > 0;
    const candidates = bestCandidates(
      query.clauses,
      { from, to: Math.min(to, documents) },
      hasPhrases ? MAX_READ_FOR_PHRASE : wanted,
    );
    const read = hasPhrases
      ? await withPhrases(candidates, query.phrases, wanted, shelf)
      : await Promise.all(candidates.map((candidate) => shelf.read(candidate)));
    return {
      hits: rankedHits(read, query, shelf.lexicon, limit),
      guesses: query.guesses,
      gaveUpAfter: candidates.length === MAX_READ_FOR_PHRASE && read.length < limit ? MAX_READ_FOR_PHRASE : undefined,
    };
  }
}

/** Postings do not say where words stand, so documents are read, best first, until enough have the phrases. */
async function withPhrases(
  candidates: readonly Candidate[],
  phrases: readonly string[],
  wanted: number,
  shelf: Shelf,
): Promise<Read[]> {
  const having: Read[] = [];
  for (let next = 0; next < candidates.length && having.length < wanted; next += READ_DEPTH) {
    for (const read of await Promise.all(
      candidates.slice(next, next + READ_DEPTH).map((candidate) => shelf.read(candidate)),
    )) {
      const places = findPhrases(read.analysed, phrases);
      if (places) having.push({ ...read, phraseAt: places.find((place) => place >= 0) });
    }
  }
  return having.slice(0, wanted);
}

function rankedHits(read: readonly Read[], { text, clauses }: Query, lexicon: Lexicon, limit: number): Hit[] {
  const match = matcherFor(clauses, lexicon);
  const fullScore = clauses.reduce((sum, { weight }) => sum + weight, 0);
  const scored = read.map(({ analysed, score, phraseAt }, place) => {
    const { document } = analysed;
    const matches = match(analysed);
    const passage = bestPassage(document, matches, clauses, phraseAt);
    const bonus =
      WEIGHTS.passage * passage.score +
      WEIGHTS.closeness * closeness(matches, clauses) +
      (analysed.title === text ? WEIGHTS.exactTitle * fullScore : 0);
    return { document, matches, passage, phraseAt, score: place < READ_DEPTH ? score + bonus : score };
  });
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ document: { url, collection, slug, title, description, text: whole }, matches, passage, phraseAt }) => ({
      url,
      collection,
      slug,
      title,
      section: passage.section,
      snippet:
        matches.starts.length === 0 && description
          ? snippetAt(description, { ...passage, end: description.length }, 0)
          : snippetAt(whole, passage, phraseAt ?? densestStart(passage, matches, clauses)),
    }));
}
