import { LRUCache } from "lru-cache";
import { loadStemmers, type Stemmers } from "../analysis/languages.ts";
import { Lexicon } from "../analysis/lexicon.ts";
import type { SearchDocument } from "../layout/pieces.ts";
import { bestCandidates, type Candidate } from "./candidates.ts";
import { type AnalysedDocument, analyse, findPhrases, type Matches, matcherFor } from "./matches.ts";
import { bestPassage, type Passage, proximity } from "./passage.ts";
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

export interface SearchResult {
  readonly hits: readonly Hit[];
  readonly corrections: Query["corrections"];
  /** Set if the search stopped looking for a phrase after this many candidates. */
  readonly gaveUpAfter?: number;
}

interface LoadedCandidate extends Candidate {
  readonly analysed: AnalysedDocument;
  /** The offset of the query's first phrase in the text. */
  readonly phraseAt?: number;
}

/** This many of the best candidates are loaded and reranked. It is fixed, so that `limit` never changes the order. */
const RERANK_DEPTH = 12;
const MAX_PHRASE_CANDIDATES = 600;
/** The weights of the bonuses that reranking adds to a score. */
const WEIGHTS = { passage: 0.15, proximity: 0.15, exactTitle: 0.5 };
const CACHED_CHARACTERS = 16_000_000;
/** Each term takes memory for as long as the lexicon lives. */
const MAX_KNOWN_TERMS = 300_000;

/** Loads and analyses documents, and caches them. Term ids belong to one lexicon, so the two are replaced together. */
class DocumentCache {
  readonly lexicon: Lexicon;
  readonly #index: StoredIndex;
  readonly #documents = new LRUCache<number, AnalysedDocument>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ document }) => document.text.length + 500,
  });

  constructor(index: StoredIndex, stemmers: Stemmers) {
    this.#index = index;
    this.lexicon = new Lexicon(stemmers);
  }

  async load(candidate: Candidate): Promise<LoadedCandidate> {
    const number = candidate.document;
    const analysed = this.#documents.get(number) ?? analyse(await this.#index.document(number), this.lexicon);
    this.#documents.set(number, analysed);
    return { document: number, score: candidate.score, analysed };
  }
}

/**
 * Searches one version of an index. It picks candidates by their postings, then loads the best to rerank them and to
 * find their sections and snippets.
 */
export class Searcher {
  readonly index: StoredIndex;
  #stemmers: Stemmers | undefined;
  #cache: DocumentCache | undefined;

  constructor(index: StoredIndex) {
    this.index = index;
  }

  async search({ query: text, limit, prefix }: SearchRequest): Promise<SearchResult> {
    const { languages, documents } = this.index.manifest;
    const stemmers = this.#stemmers ?? (await loadStemmers(languages));
    this.#stemmers = stemmers;
    if (!this.#cache || this.#cache.lexicon.terms.texts.length > MAX_KNOWN_TERMS)
      this.#cache = new DocumentCache(this.index, stemmers);
    const cache = this.#cache;

    const stems = languages.map((language) => stemmers.get(language));
    // Pages are numbered in the order of their URLs, so a prefix is a range of document numbers.
    const [query, from, to] = await Promise.all([
      planQuery(text.normalize(), this.index, stems),
      prefix ? this.index.pagesBefore(prefix) : 0,
      prefix ? this.index.pagesBefore(`${prefix}\uffff`) : documents,
    ]);
    const wanted = Math.max(limit, RERANK_DEPTH);
    const hasPhrases = query.phrases.length > 0;
    const candidates = bestCandidates(
      query.clauses,
      { from, to: Math.min(to, documents) },
      hasPhrases ? MAX_PHRASE_CANDIDATES : wanted,
    );
    const loaded = hasPhrases
      ? await loadWithPhrases(candidates, query.phrases, wanted, cache)
      : await Promise.all(candidates.map((candidate) => cache.load(candidate)));
    const best = rerank(loaded, query, cache.lexicon).slice(0, limit);
    return {
      hits: best.map((candidate) => hitOf(candidate, query)),
      corrections: query.corrections,
      gaveUpAfter:
        candidates.length === MAX_PHRASE_CANDIDATES && loaded.length < limit ? MAX_PHRASE_CANDIDATES : undefined,
    };
  }
}

/** Postings have no positions, so candidates are loaded, best first, until enough of them have the phrases. */
async function loadWithPhrases(
  candidates: readonly Candidate[],
  phrases: readonly string[],
  wanted: number,
  cache: DocumentCache,
): Promise<LoadedCandidate[]> {
  const matching: LoadedCandidate[] = [];
  for (let next = 0; next < candidates.length && matching.length < wanted; next += RERANK_DEPTH) {
    const batch = candidates.slice(next, next + RERANK_DEPTH);
    for (const loaded of await Promise.all(batch.map((candidate) => cache.load(candidate)))) {
      const offsets = findPhrases(loaded.analysed, phrases);
      if (offsets) matching.push({ ...loaded, phraseAt: offsets.find((offset) => offset >= 0) });
    }
  }
  return matching.slice(0, wanted);
}

interface RerankedCandidate {
  readonly document: SearchDocument;
  readonly matches: Matches;
  readonly passage: Passage;
  readonly phraseAt?: number;
  readonly score: number;
}

/** Adds bonuses for a good passage, for words that are near each other, and for an exact title. Best first. */
function rerank(
  candidates: readonly LoadedCandidate[],
  { text, clauses }: Query,
  lexicon: Lexicon,
): RerankedCandidate[] {
  const match = matcherFor(clauses, lexicon);
  const fullScore = clauses.reduce((sum, { weight }) => sum + weight, 0);
  const reranked = candidates.map(({ analysed, score, phraseAt }, rank) => {
    const { document } = analysed;
    const matches = match(analysed);
    const passage = bestPassage(document, matches, clauses, phraseAt);
    const bonus =
      WEIGHTS.passage * passage.score +
      WEIGHTS.proximity * proximity(matches, clauses) +
      (analysed.title === text ? WEIGHTS.exactTitle * fullScore : 0);
    return { document, matches, passage, phraseAt, score: rank < RERANK_DEPTH ? score + bonus : score };
  });
  return reranked.sort((a, b) => b.score - a.score);
}

function hitOf({ document, matches, passage, phraseAt }: RerankedCandidate, { clauses }: Query): Hit {
  const { url, collection, slug, title, description, text } = document;
  const showsDescription = matches.starts.length === 0 && description !== "";
  const snippet = showsDescription
    ? snippetAt(description, { ...passage, end: description.length }, 0)
    : snippetAt(text, passage, phraseAt ?? densestStart(passage, matches, clauses));
  return { url, collection, slug, title, section: passage.section, snippet };
}
