// An index of version 1 has postings and texts only for whole pages. Its postings choose the best pages, and those
// are indexed again in memory, which gives their sections.

import { foldAccents } from "./analysis/fold.ts";
import { loadStemmers, type Stem } from "./analysis/languages.ts";
import { formsOf, termsOf, type WordForm } from "./analysis/terms.ts";
import { indexInMemory } from "./in-memory.ts";
import type { SearchDocument } from "./layout/document.ts";
import { type DirectoryRow, floorIndex, type PieceLoader } from "./layout/pieces.ts";
import { reachOf } from "./query/coverage.ts";
import { RERANK_DEPTH } from "./query/hits.ts";
import { type ParsedQuery, parseQuery, phraseForm, withoutPhrases } from "./query/parse.ts";
import { MAX_PHRASE_CHECKS } from "./query/phrases.ts";
import { analyserFor, planQuery, type Query } from "./query/plan.ts";
import { bestDocuments } from "./query/rank.ts";
import { Scope } from "./query/scope.ts";
import type { Searcher, SearchRequest, SearchResult } from "./query/searcher.ts";
import { damagedIndex, type PostingsCache, StoredIndex } from "./query/stored-index.ts";

export interface Version1Manifest {
  readonly version: 1;
  readonly documents: number;
  readonly page_count: number;
  /** The languages of its stemmers. */
  readonly languages: readonly string[];
  readonly terms: readonly DirectoryRow<string>[];
  readonly words: readonly DirectoryRow<string>[];
  /** Its keys are document numbers. */
  readonly texts: readonly DirectoryRow<number>[];
  readonly pages: readonly DirectoryRow<string>[];
}

type TextLoader = (name: string) => Promise<readonly SearchDocument[]>;

/** Version 1 kept the joiners of an identifier, and did not fold variant letters. */
function formsInBothVersions(word: string, stem: Stem | undefined): WordForm[] {
  return formsOf(word, stem).map((form) => {
    const isWhole = form.kind === "identifier" || form.kind === "number";
    const earlier = isWhole ? [foldAccents(form.written)] : termsOf(form.written, stem, foldAccents);
    return { ...form, terms: [...form.terms, ...earlier] };
  });
}

export class Version1Searcher implements Pick<Searcher, "index" | "search"> {
  readonly index: StoredIndex;
  readonly #manifest: Version1Manifest;
  readonly #loadTexts: TextLoader;

  constructor(manifest: Version1Manifest, load: PieceLoader, loadTexts: TextLoader, postings: PostingsCache) {
    const { version, documents, page_count, terms, words, pages } = manifest;
    this.#manifest = manifest;
    this.#loadTexts = loadTexts;
    this.index = new StoredIndex(
      {
        version,
        documents,
        page_count,
        language: "",
        main_documents: documents,
        terms: { rows: terms, nested: false },
        words: { rows: words, nested: false },
        texts: { rows: [], nested: false },
        pages: { rows: pages, nested: false },
      },
      load,
      postings,
    );
  }

  /** It does not know its pages' languages, so it ignores `language`. */
  async search({ queries, prefix, limit }: SearchRequest): Promise<SearchResult> {
    const { languages } = this.#manifest;
    const scope = new Scope(this.index, { ...(await reachOf(this.index, { prefix })).usual, languages });
    const analyse = analyserFor(languages, await loadStemmers(languages), formsInBothVersions);
    const plan = (query: ParsedQuery): Promise<Query> => planQuery(query, scope, analyse);
    const parsed = queries.map((query) => parseQuery(query, languages.includes("en")));
    const wanted = Math.max(limit, RERANK_DEPTH);
    const found = await Promise.all(
      parsed.map(async (query) => {
        const best = await this.#bestPages(await plan(query), wanted);
        return best.length > 0 ? best : this.#bestPages(await plan(withoutPhrases(query)), wanted);
      }),
    );

    const documents = [...new Set(found.flat())];
    const standings = new Map(
      documents.map((document) => [document, { language: document.language, isOld: false, isMain: true, prior: 1 }]),
    );
    const best = await indexInMemory({ pages: [], entries: documents, standings, mainLanguage: "" });
    const coverage = { size: documents.length, languages, shards: ["main"] as const };
    const inBest = new Scope(best.index, coverage);
    // Each word keeps the weight that it has in the whole site.
    const planInBest = async (asked: ParsedQuery): Promise<Query> => {
      const query = await plan(asked);
      const clauses = query.clauses.map(async (clause) => ({
        ...clause,
        postings: await inBest.postings(clause.terms),
      }));
      return { ...query, clauses: await Promise.all(clauses) };
    };
    return best.answer(parsed, planInBest, coverage, limit);
  }

  async #bestPages(query: Query, wanted: number): Promise<SearchDocument[]> {
    const { phrases } = query;
    const limit = phrases.length > 0 ? MAX_PHRASE_CHECKS : wanted;
    const numbers = [...bestDocuments(query, this.#manifest.documents, limit).keys()];
    const hasPhrases = ({ title, description, text }: SearchDocument): boolean =>
      phrases.every((phrase) => [title, description, text].some((field) => phraseForm(field).includes(phrase)));
    const best: SearchDocument[] = [];
    for (let next = 0; next < numbers.length && best.length < wanted; next += wanted) {
      const batch = await Promise.all(numbers.slice(next, next + wanted).map((number) => this.#document(number)));
      best.push(...batch.filter(hasPhrases));
    }
    return best;
  }

  async #document(number: number): Promise<SearchDocument> {
    const { texts } = this.#manifest;
    const [first = 0, name] = texts[floorIndex(texts, number)] ?? [];
    const document = name === undefined ? undefined : (await this.#loadTexts(name))[number - first];
    if (!document) throw damagedIndex(`it lacks the text of page ${number}`);
    return document;
  }
}
