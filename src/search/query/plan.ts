import type { Stem } from "../analysis/languages.ts";
import { formsOf, type WordForm } from "../analysis/terms.ts";
import { eachWord, fold, IDEOGRAPHS, UNSPACED_LETTERS } from "../analysis/words.ts";
import { MAX_IMPACT, type Postings } from "../layout/postings.ts";
import { correctionsFor, mayBeMistyped } from "./spelling.ts";
import { STOP_WORDS, WEAK_WORDS } from "./stop-words.ts";
import type { StoredIndex } from "./stored-index.ts";

/** One word of a query, found by any of its terms. */
export interface Clause {
  readonly terms: readonly string[];
  readonly postings: Postings;
  /** How much a match adds to a document's score. */
  readonly weight: number;
  /** The position of its word in the query. */
  readonly position: number;
  /** A word of a phrase, which a hit must have. */
  readonly isRequired: boolean;
}

export interface Query {
  /** The whole query, as `phraseForm` returns it. */
  readonly text: string;
  readonly clauses: readonly Clause[];
  readonly phrases: readonly string[];
  /** Words that the site lacks, with what was searched for instead. */
  readonly corrections: ReadonlyMap<string, readonly string[]>;
}

const MAX_WORDS = 100;
const MAX_CORRECTED_WORDS = 5;
/** If the site has an identifier whole, its parts count for less, and the whole adds a little. */
const PART_WEIGHT = 0.8;
const WHOLE_WEIGHT = 0.3;
const CORRECTION_WEIGHT = 0.7;
const WEAK_WEIGHT = 0.4;
const REPEAT_WEIGHT = 0.5;
const PRIOR = { documents: 3, impact: 0.45 };

const SCRIPT_WITHOUT_SPACES = new RegExp(`${IDEOGRAPHS.source}|${UNSPACED_LETTERS.source}`, "gu");

/**
 * Folds a text and puts a space around each word, so that `includes` tests whether one text has another as a phrase.
 */
export function phraseForm(text: string): string {
  const apart = fold(text).replace(SCRIPT_WITHOUT_SPACES, " $& ");
  return ` ${apart} `.replace(/(?:(?!(?<=\p{L}\+?)\+|(?<=\b\p{L})#)[^\p{L}\p{N}\p{M}])+/gu, " ");
}

interface QueryWord {
  readonly written: string;
  readonly position: number;
  readonly isQuoted: boolean;
}

/** Within a run of ideographs only bigrams count, or else 自転車 would match 自家製. */
function isSingleIdeographInRun(query: string, start: number, end: number): boolean {
  const written = query.slice(start, end);
  if (!IDEOGRAPHS.test(written) || [...fold(written)].length !== 1) return false;
  const before = [...query.slice(0, start)].at(-1) ?? "";
  const after = [...query.slice(end)].at(0) ?? "";
  return IDEOGRAPHS.test(before + after);
}

function tokenize(query: string, quoted: readonly RegExpExecArray[]): QueryWord[] {
  const words: QueryWord[] = [];
  eachWord(query, (start, end) => {
    if (isSingleIdeographInRun(query, start, end)) return;
    const isQuoted = quoted.some((match) => match.index < start && start < match.index + match[0].length);
    words.push({ written: query.slice(start, end), position: words.length, isQuoted });
  });
  return words;
}

/** Drops stop words, unless the query, or its quoted part, has no other words. */
function withoutStopWords(words: readonly QueryWord[], query: string): QueryWord[] {
  const isKeyword = ({ written }: QueryWord): boolean => {
    // Among lowercase words, a stop word in capitals is a name, such as IT or WHERE.
    const isName = /^[A-Z]{2,}$/.test(written) && /[a-z]/.test(query);
    return isName || !STOP_WORDS.has(written.toLowerCase());
  };
  const hasKeyword = words.some(isKeyword);
  const hasQuotedKeyword = words.some((word) => word.isQuoted && isKeyword(word));
  return words.filter((word) => {
    if (isKeyword(word)) return true;
    return word.isQuoted ? !hasQuotedKeyword : !hasKeyword;
  });
}

/** The documents that have any of the terms, each with its greatest impact. */
function unionOf(all: readonly Postings[]): Postings {
  const found = all.filter(({ documents }) => documents.length > 0);
  if (found.length === 1 && found[0]) return found[0];
  const best = new Map<number, number>();
  for (const { documents, impacts } of found)
    for (const [at, document] of documents.entries())
      best.set(document, Math.max(best.get(document) ?? 0, impacts[at] ?? 0));
  const documents = Int32Array.from(best.keys()).sort();
  return { documents, impacts: Uint8Array.from(documents, (document) => best.get(document) ?? MAX_IMPACT) };
}

/**
 * A word's average impact. Pages repeat the words that name their subject, so a word that is only ever used in
 * passing, such as "permanently", counts for less however rare it is.
 */
function prominence({ impacts }: Postings): number {
  let sum = 0;
  for (let at = 0; at < impacts.length; at++) sum += impacts[at] ?? 0;
  // A few average documents are added in, so that a rare word is not judged on one page.
  return (sum / MAX_IMPACT + PRIOR.impact * PRIOR.documents) / (impacts.length + PRIOR.documents);
}

function hasDocuments({ postings }: Clause): boolean {
  return postings.documents.length > 0;
}

/** Turns the words of one query into clauses, and records the spelling corrections that it made. */
class ClauseBuilder {
  readonly corrections = new Map<string, readonly string[]>();
  readonly #index: StoredIndex;
  readonly #stems: readonly (Stem | undefined)[];

  constructor(index: StoredIndex, stems: readonly (Stem | undefined)[]) {
    this.#index = index;
    this.#stems = stems;
  }

  /** An identifier gets a clause for the whole, if the site has it, and then clauses for its parts. */
  async clausesOf(word: QueryWord): Promise<Clause[]> {
    const forms = this.#formsOf(word.written);
    const identifier = forms.find(({ kind }) => kind === "identifier");
    const whole = identifier ? [await this.#clause(word, identifier.terms, WHOLE_WEIGHT)].filter(hasDocuments) : [];
    const boost = whole.length > 0 ? PART_WEIGHT : 1;
    const parts = forms.filter(({ kind }) => kind === "part");
    const partClauses = await Promise.all(parts.map((part) => this.#partClauses(word, part, forms, boost)));
    return [...whole, ...partClauses.flat()];
  }

  /** Looks for the part as written, then for a correction of it, and last for its subwords. */
  async #partClauses(word: QueryWord, part: WordForm, forms: readonly WordForm[], boost: number): Promise<Clause[]> {
    const exact = await this.#clause(word, part.terms, boost, word.isQuoted);
    if (hasDocuments(exact) || word.isQuoted) return [exact];

    if (mayBeMistyped(part.spelling) && this.corrections.size < MAX_CORRECTED_WORDS) {
      const corrections = await this.#correct(part.spelling);
      const terms = corrections.flatMap((correction) => this.#formsOf(correction)[0]?.terms ?? []);
      if (corrections.length > 0) return [await this.#clause(word, terms, CORRECTION_WEIGHT)];
    }

    const partEnd = part.offset + part.spelling.length;
    const subwords = forms.filter(
      ({ kind, offset }) => kind === "subword" && offset >= part.offset && offset < partEnd,
    );
    return Promise.all(subwords.map(({ terms }) => this.#clause(word, terms, PART_WEIGHT)));
  }

  async #correct(spelling: string): Promise<string[]> {
    // Words are corrected concurrently, so this one must count towards the limit before anything is awaited.
    this.corrections.set(spelling, []);
    const corrections = correctionsFor(spelling, await this.#index.wordsNear([...spelling].slice(0, 2)));
    this.corrections.set(spelling, corrections);
    return corrections;
  }

  /** A query's language is unknown, so each form gets its terms in every language of the site. */
  #formsOf(written: string): WordForm[] {
    const [first = [], ...others] = this.#stems.map((stem) => formsOf(written, stem));
    return first.map((form, at) => ({
      ...form,
      terms: [...form.terms, ...others.flatMap((forms) => forms[at]?.terms ?? [])],
    }));
  }

  async #clause(word: QueryWord, allTerms: readonly string[], boost: number, isRequired = false): Promise<Clause> {
    const { documents, languages } = this.#index.manifest;
    const terms = [...new Set(allTerms)];
    const postings = unionOf(await Promise.all(terms.map((term) => this.#index.postings(term))));
    const documentFrequency = postings.documents.length;
    const idf = Math.log(1 + (documents - documentFrequency + 0.5) / (documentFrequency + 0.5));
    const isWeak = languages.includes("en") && WEAK_WORDS.has(word.written.toLowerCase());
    const weight = boost * (isWeak ? WEAK_WEIGHT : 1) * idf * prominence(postings);
    return { terms, postings, weight, position: word.position, isRequired };
  }
}

/** Merges the clauses of a repeated word, and drops optional clauses that no document matches. */
function distinctClauses(clauses: readonly Clause[]): Clause[] {
  const distinct = new Map<string, Clause>();
  for (const clause of clauses) {
    const key = clause.terms.join(" ");
    const earlier = distinct.get(key);
    if (earlier) {
      const weight = earlier.weight + clause.weight * REPEAT_WEIGHT;
      distinct.set(key, { ...earlier, weight, isRequired: earlier.isRequired || clause.isRequired });
    } else if (clause.isRequired || hasDocuments(clause)) {
      distinct.set(key, clause);
    }
  }
  return [...distinct.values()];
}

/** Works out what to look for. `stems` has one stemmer for each language of the site. */
export async function planQuery(
  text: string,
  index: StoredIndex,
  stems: readonly (Stem | undefined)[],
): Promise<Query> {
  const quoted = [...text.matchAll(/["“„«「]([^"“”«»「」]+)["”“»」]/g)];
  const allWords = tokenize(text, quoted);
  const words = index.manifest.languages.includes("en") ? withoutStopWords(allWords, text) : allWords;
  const builder = new ClauseBuilder(index, stems);
  const clauses = await Promise.all(words.slice(0, MAX_WORDS).map((word) => builder.clausesOf(word)));
  return {
    text: phraseForm(text),
    clauses: distinctClauses(clauses.flat()).slice(0, MAX_WORDS),
    phrases: quoted.map(([, phrase = ""]) => phraseForm(phrase)).filter((phrase) => phrase.trim()),
    corrections: new Map([...builder.corrections].filter(([, instead]) => instead.length > 0).sort()),
  };
}
