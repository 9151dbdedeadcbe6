import { compoundPrefixes, hasCompounds, isCompoundOf } from "../analysis/compounds.ts";
import type { Stemmers } from "../analysis/languages.ts";
import { formsOf, type WordForm } from "../analysis/terms.ts";
import { MAX_IMPACT, type Postings, sectionOf, unionOf, WHOLE_DOCUMENT } from "../layout/postings.ts";
import { MAX_QUERY_WORDS, type ParsedQuery, type QueryWord } from "./parse.ts";
import type { Scope } from "./scope.ts";
import { correctionsFor, mayBeMistyped, splitsOf } from "./spelling.ts";
import { WEAK_WORDS } from "./stop-words.ts";

/** One word of a query, found by any of its terms. */
export interface Clause {
  readonly terms: readonly string[];
  readonly postings: Postings;
  /** How much a match adds to a score. */
  readonly weight: number;
  /** The position of its word in the query. */
  readonly position: number;
  /** The indexes of the phrases that cannot match without it. */
  readonly phrases: readonly number[];
}

export interface Query extends Pick<ParsedQuery, "text" | "phrases"> {
  readonly clauses: readonly Clause[];
  /** Words that the site lacks, with what was searched for instead. */
  readonly corrections: ReadonlyMap<string, readonly string[]>;
}

/** Lists every way to find a word of a query. */
export type QueryAnalyser = (word: string) => WordForm[];

const MAX_CORRECTED_WORDS = 5;
/** If the site has an identifier whole, its parts count for less, and the whole adds a little. */
const IDENTIFIER_WEIGHTS = { whole: 0.3, part: 0.8 };
/** The groups of a number say little by themselves. */
const NUMBER_WEIGHTS = { whole: 1, part: 0.3 };
const COMPOUND_WEIGHT = 0.6;
const CORRECTION_WEIGHT = 0.7;
const WEAK_WEIGHT = 0.4;
const REPEAT_WEIGHT = 0.5;
/** A few average documents are added to each word's own, so that a rare word is not judged on one page. */
const USUAL = { documents: 3, impact: 0.4 };

/** A query's language is unknown, so each form gets its terms in each of the languages. */
export function analyserFor(languages: readonly string[], stemmers: Stemmers, analyse = formsOf): QueryAnalyser {
  return (word) => {
    const [first = [], ...others] = languages.map((language) => analyse(word, stemmers.get(language)));
    return first.map((form, at) => ({
      ...form,
      terms: [...new Set([...form.terms, ...others.flatMap((forms) => forms[at]?.terms ?? [])])],
    }));
  };
}

/**
 * A word's weight is its rarity times its average impact. Pages repeat the words that name their subject, so a word
 * that is only ever used in passing, such as "permanently", counts for less however rare it is.
 */
function weightOf({ slots, impacts }: Postings, documentCount: number): number {
  let documents = 0;
  let sum = 0;
  for (let at = 0; at < slots.length; at++) {
    if (sectionOf(slots[at] ?? 0) !== WHOLE_DOCUMENT) continue;
    documents++;
    sum += impacts[at] ?? 0;
  }
  const rarity = Math.log(1 + (Math.max(0, documentCount - documents) + 0.5) / (documents + 0.5));
  return (rarity * (sum / MAX_IMPACT + USUAL.impact * USUAL.documents)) / (documents + USUAL.documents);
}

function hasMatches({ postings }: Clause): boolean {
  return postings.slots.length > 0;
}

/** Finds a form's terms and postings. In a language that has compounds, those that it is a part of count too. */
export async function lookUp(form: WordForm, scope: Scope): Promise<Pick<Clause, "terms" | "postings">> {
  const prefixes = scope.coverage.languages.some(hasCompounds) ? compoundPrefixes(form) : [];
  const compoundsFrom = async (prefix: string): Promise<string[]> =>
    (await scope.termsFrom(prefix)).filter((term) => isCompoundOf(prefix, term));
  const [exact, found] = await Promise.all([scope.postings(form.terms), Promise.all(prefixes.map(compoundsFrom))]);
  const compounds = [...new Set(found.flat())];
  const { slots, impacts } = await scope.postings(compounds);
  const weaker = { slots, impacts: impacts.map((impact) => Math.ceil(impact * COMPOUND_WEIGHT)) };
  return { terms: [...form.terms, ...compounds], postings: unionOf([exact, weaker]) };
}

/** Turns the words of one query into clauses, and records the spelling corrections that it made. */
class ClauseBuilder {
  readonly corrections = new Map<string, readonly string[]>();
  readonly #scope: Scope;
  readonly #analyse: QueryAnalyser;

  constructor(scope: Scope, analyse: QueryAnalyser) {
    this.#scope = scope;
    this.#analyse = analyse;
  }

  /** An identifier or a number gets a clause for the whole, if the site has it, and then clauses for its parts. */
  async clausesOf(word: QueryWord): Promise<Clause[]> {
    const forms = this.#analyse(word.written);
    const [first] = forms;
    const weights = first?.kind === "number" ? NUMBER_WEIGHTS : IDENTIFIER_WEIGHTS;
    const wholes = first && first.kind !== "part" ? [await this.#clause(word, first, weights.whole)] : [];
    const boost = wholes.some(hasMatches) ? weights.part : 1;
    const parts = forms.filter(({ kind }) => kind === "part");
    const partClauses = await Promise.all(parts.map((part) => this.#partClauses(word, part, forms, boost)));
    return [...wholes, ...partClauses.flat()];
  }

  /** Looks for the part as written, then for its subwords or a correction of it. */
  async #partClauses(word: QueryWord, part: WordForm, forms: readonly WordForm[], boost: number): Promise<Clause[]> {
    const exact = await this.#clause(word, part, boost);
    if (word.phrase !== undefined) return [{ ...exact, phrases: [word.phrase] }];
    if (hasMatches(exact)) return [exact];

    const mayCorrect = mayBeMistyped(part.spelling) && this.corrections.size < MAX_CORRECTED_WORDS;
    const corrected = mayCorrect ? await this.#correct(word, part) : [];
    if (corrected.length > 0) return corrected;

    const partEnd = part.offset + part.written.length;
    const subwords = forms.filter(
      ({ kind, offset }) => kind === "subword" && offset >= part.offset && offset < partEnd,
    );
    return Promise.all(subwords.map((subword) => this.#clause(word, subword, IDENTIFIER_WEIGHTS.part)));
  }

  /** Tries the site's nearest words, and then two of its words that make this one. */
  async #correct(word: QueryWord, part: WordForm): Promise<Clause[]> {
    const { spelling } = part;
    // Words are corrected concurrently, so this one must count towards the limit before anything is awaited.
    this.corrections.set(spelling, []);
    const vocabulary = await this.#scope.wordsNear([...spelling].slice(0, 2));
    const clauseFor = (words: readonly string[]): Promise<Clause> => {
      const terms = words.flatMap((known) => this.#analyse(known)[0]?.terms ?? []);
      return this.#clause(word, { ...part, kind: "subword", terms }, CORRECTION_WEIGHT);
    };
    const corrections = correctionsFor(spelling, vocabulary);
    const corrected = await clauseFor(corrections);
    if (hasMatches(corrected)) {
      this.corrections.set(spelling, corrections);
      return [corrected];
    }
    for (const halves of splitsOf(spelling, vocabulary)) {
      const clauses = await Promise.all(halves.map((half) => clauseFor([half])));
      if (!clauses.every(hasMatches)) continue;
      this.corrections.set(spelling, [halves.join(" ")]);
      return clauses;
    }
    return [];
  }

  async #clause(word: QueryWord, form: WordForm, boost: number): Promise<Clause> {
    const { size, languages } = this.#scope.coverage;
    const { terms, postings } = await lookUp(form, this.#scope);
    const isWeak = languages.includes("en") && WEAK_WORDS.has(word.written.toLowerCase());
    const weight = boost * (isWeak ? WEAK_WEIGHT : 1) * weightOf(postings, size);
    return { terms, postings, weight, position: word.position, phrases: [] };
  }
}

/** Merges the clauses of a repeated word, and drops those that match nothing and that no phrase needs. */
function distinctClauses(clauses: readonly Clause[]): Clause[] {
  const distinct = new Map<string, Clause>();
  for (const clause of clauses) {
    const key = clause.terms.join(" ");
    const earlier = distinct.get(key);
    if (earlier) {
      const weight = earlier.weight + clause.weight * REPEAT_WEIGHT;
      distinct.set(key, { ...earlier, weight, phrases: [...earlier.phrases, ...clause.phrases] });
    } else if (clause.phrases.length > 0 || hasMatches(clause)) {
      distinct.set(key, clause);
    }
  }
  return [...distinct.values()];
}

/** Works out what to look for, and fetches its postings. */
export async function planQuery(
  { text, words, phrases }: ParsedQuery,
  scope: Scope,
  analyse: QueryAnalyser,
): Promise<Query> {
  const builder = new ClauseBuilder(scope, analyse);
  const clauses = await Promise.all(words.map((word) => builder.clausesOf(word)));
  return {
    text,
    clauses: distinctClauses(clauses.flat()).slice(0, MAX_QUERY_WORDS),
    phrases,
    corrections: new Map([...builder.corrections].filter(([, instead]) => instead.length > 0).sort()),
  };
}
