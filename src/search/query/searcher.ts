import { loadStemmers, type Stem } from "../analysis/languages.ts";
import { documentOf } from "../layout/postings.ts";
import { countSetAside, type Filter, mainCoverage, reachOf, widened } from "./coverage.ts";
import { type Hit, HitPicker, RERANK_DEPTH, type Wording } from "./hits.ts";
import { type ParsedQuery, parseQuery, withoutPhrases } from "./parse.ts";
import { MAX_PHRASE_CHECKS, withPhrases } from "./phrases.ts";
import { analyserFor, lookUp, planQuery, type Query, type QueryAnalyser } from "./plan.ts";
import { combine, scoreSections } from "./rank.ts";
import { type Coverage, Scope } from "./scope.ts";
import { SectionCache } from "./sections.ts";
import type { StoredIndex } from "./stored-index.ts";

export interface SearchRequest extends Filter {
  /** One question, in one wording or several. */
  readonly queries: readonly string[];
  readonly limit: number;
}

export interface SearchResult {
  readonly hits: readonly Hit[];
  readonly corrections: Query["corrections"];
  /** Set if the search stopped looking for a phrase after this many sections. */
  readonly gaveUpAfter?: number;
  /** Whether a quoted phrase was not found, so that its words were sought instead. */
  readonly droppedPhrase: boolean;
  /** Whether only the start of a query was used. */
  readonly wasCut: boolean;
  /** The words that only other languages or versions have, whose pages were therefore searched too. */
  readonly foundElsewhere: readonly string[];
  /** If there are fewer hits than were wanted, how many pages were passed over for their language or version. */
  readonly setAside?: number;
}

/** Looks up the words of one wording. */
type Planner = (query: ParsedQuery) => Promise<Query>;

/** The sections of this many pages are scored. */
const CANDIDATE_DOCUMENTS = 100;

/** What searches of one version of an index keep for the next. It holds no promise, so any request may share it. */
export class SearchCache {
  readonly stemmers = new Map<string, Stem>();
  #sections = new SectionCache(this.stemmers);

  sections(): SectionCache {
    if (this.#sections.isFull) this.#sections = new SectionCache(this.stemmers);
    return this.#sections;
  }
}

/** Searches one version of an index. It ranks sections by their postings, and then reads the best. */
export class Searcher {
  readonly index: StoredIndex;
  readonly #cache: SearchCache;

  constructor(index: StoredIndex, cache = new SearchCache()) {
    this.index = index;
    this.#cache = cache;
  }

  async search(request: SearchRequest): Promise<SearchResult> {
    const isFiltered = request.prefix || request.language;
    const usual = isFiltered ? (await reachOf(this.index, request)).usual : mainCoverage(this.index);
    const parsed = request.queries.map((query) => parseQuery(query, usual.languages.includes("en")));
    const { coverage, foundElsewhere } = await this.#widenIfNeeded(parsed, usual, request);
    const scope = new Scope(this.index, coverage);
    const analyse = await this.#analyserFor(coverage);
    const result = await this.answer(parsed, (query) => planQuery(query, scope, analyse), coverage, request.limit);
    const isShort = result.hits.length < request.limit && foundElsewhere.length === 0;
    return { ...result, foundElsewhere, setAside: isShort ? await countSetAside(this.index, request) : undefined };
  }

  /** Ranks and reads sections for queries that `plan` looks up. */
  async answer(
    parsed: readonly ParsedQuery[],
    plan: Planner,
    coverage: Coverage,
    limit: number,
  ): Promise<SearchResult> {
    await this.#loadStemmers(coverage);
    const cache = this.#cache.sections();
    const wordings = await Promise.all(
      parsed.map((asked) => this.#score(asked, plan, Math.max(limit, RERANK_DEPTH), cache)),
    );
    const scores = combine(wordings.map((wording) => wording.scores));
    return {
      hits: await new HitPicker(this.index, cache, coverage, wordings).pick(scores, limit),
      corrections: new Map(wordings.flatMap(({ query }) => [...query.corrections])),
      gaveUpAfter: wordings.some(({ gaveUp }) => gaveUp) ? MAX_PHRASE_CHECKS : undefined,
      droppedPhrase: wordings.some(({ droppedPhrase }) => droppedPhrase),
      wasCut: parsed.some(({ wasCut }) => wasCut),
      foundElsewhere: [],
    };
  }

  /** Scores the sections that have a wording's phrases, or if there are none, those that have its words. */
  async #score(
    asked: ParsedQuery,
    plan: Planner,
    pagesWanted: number,
    cache: SectionCache,
  ): Promise<Wording & { gaveUp: boolean; droppedPhrase: boolean }> {
    const { documents } = this.index.manifest;
    const hasPhrases = asked.phrases.length > 0;
    let gaveUp = false;
    if (hasPhrases) {
      const query = await plan(asked);
      const candidates = scoreSections(query, documents, MAX_PHRASE_CHECKS);
      const checked = await withPhrases(candidates, query.phrases, pagesWanted, (slot) => cache.load(this.index, slot));
      if (checked.scores.size > 0) return { query, ...checked, droppedPhrase: false };
      gaveUp = checked.gaveUp;
    }
    const query = await plan(withoutPhrases(asked));
    return { query, scores: scoreSections(query, documents, CANDIDATE_DOCUMENTS), gaveUp, droppedPhrase: hasPhrases };
  }

  /** If the usual pages lack a word that other languages or versions have, adds the pages that have it. */
  async #widenIfNeeded(
    parsed: readonly ParsedQuery[],
    usual: Coverage,
    filter: Filter,
  ): Promise<{ coverage: Coverage; foundElsewhere: string[] }> {
    const unchanged = { coverage: usual, foundElsewhere: [] };
    if (!this.index.manifest.standings) return unchanged;
    const words = [...new Set(parsed.flatMap((query) => query.words.map(({ written }) => written)))];
    const inUsual = await this.#documentsWith(words, usual);
    const missing = words.filter((word) => !inUsual.has(word));
    if (missing.length === 0) return unchanged;
    const reach = await reachOf(this.index, filter);
    const elsewhere = await this.#documentsWith(missing, reach.widest);
    if (elsewhere.size === 0) return unchanged;
    return { coverage: widened(reach, [...elsewhere.values()].flat()), foundElsewhere: [...elsewhere.keys()] };
  }

  /** For each word that the covered pages have, their numbers. */
  async #documentsWith(words: readonly string[], coverage: Coverage): Promise<Map<string, readonly number[]>> {
    const scope = new Scope(this.index, coverage);
    const analyse = await this.#analyserFor(coverage);
    const found = await Promise.all(
      words.map(async (word) => {
        const [whole] = analyse(word);
        const slots = whole ? (await lookUp(whole, scope)).postings.slots : [];
        return [word, [...new Set(Array.from(slots, documentOf))]] as const;
      }),
    );
    return new Map(found.filter(([, documents]) => documents.length > 0));
  }

  async #analyserFor(coverage: Coverage): Promise<QueryAnalyser> {
    await this.#loadStemmers(coverage);
    return analyserFor(coverage.languages, this.#cache.stemmers);
  }

  async #loadStemmers({ languages }: Coverage): Promise<void> {
    const needed = languages.filter((language) => !this.#cache.stemmers.has(language));
    for (const [language, stem] of await loadStemmers(needed)) this.#cache.stemmers.set(language, stem);
  }
}
