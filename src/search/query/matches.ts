import type { Lexicon } from "../analysis/lexicon.ts";
import type { SearchDocument } from "../layout/pieces.ts";
import { type Clause, phraseForm } from "./plan.ts";

/** A document with the terms of its text in order, ready for any query. */
export interface AnalysedDocument {
  readonly document: SearchDocument;
  readonly terms: Int32Array;
  readonly starts: Int32Array;
  /** The title, as `phraseForm` returns it. */
  readonly title: string;
}

/** The occurrences of a query's words in a text, in order. Match `n` is of `clauses[n]`, and begins at `starts[n]`. */
export interface Matches {
  readonly clauses: number[];
  readonly starts: number[];
}

export function analyse(document: SearchDocument, lexicon: Lexicon): AnalysedDocument {
  const terms: number[] = [];
  const starts: number[] = [];
  const known = lexicon.termsOfWords;
  lexicon.eachWord(document.text, document.language, (word, start) => {
    for (let at = known.starts[word] ?? 0; at < (known.starts[word + 1] ?? 0); at += 3) {
      terms.push(known.values[at] ?? 0);
      starts.push(start + (known.values[at + 1] ?? 0));
    }
  });
  return { document, terms: new Int32Array(terms), starts: new Int32Array(starts), title: phraseForm(document.title) };
}

/** Returns a function that finds the clauses in any text that the lexicon has already analysed. */
export function matcherFor(clauses: readonly Clause[], lexicon: Lexicon): (analysed: AnalysedDocument) => Matches {
  // By term, the index of its clause plus one. Zero means that the query does not have the term.
  const clauseOfTerm = new Uint8Array(lexicon.terms.texts.length);
  for (const [clause, { terms }] of clauses.entries())
    for (const term of terms) {
      const number = lexicon.terms.find(term);
      if (number !== undefined) clauseOfTerm[number] = clause + 1;
    }
  return ({ terms, starts }) => {
    const matches: Matches = { clauses: [], starts: [] };
    for (let at = 0; at < terms.length; at++) {
      const clause = clauseOfTerm[terms[at] ?? 0];
      if (!clause) continue;
      matches.clauses.push(clause - 1);
      matches.starts.push(starts[at] ?? 0);
    }
    return matches;
  };
}

/** Folding changes offsets, so the phrase is found by bisecting the original text. */
function offsetOfPhrase(text: string, phrase: string): number {
  const overlap = phrase.length * 4 + 20;
  let low = 0;
  let high = text.length;
  while (high - low > overlap * 3) {
    const middle = (low + high) >> 1;
    if (phraseForm(text.slice(low, middle + overlap)).includes(phrase)) high = middle + overlap;
    else low = middle;
  }
  while (low < high && phraseForm(text.slice(low + 1, high)).includes(phrase)) low++;
  return low;
}

/**
 * Returns the first offset of each phrase in the text, or -1 for one that only the title or description has.
 * Returns undefined if the document lacks any of the phrases.
 */
export function findPhrases({ document, title }: AnalysedDocument, phrases: readonly string[]): number[] | undefined {
  const body = phraseForm(document.text);
  const fields = [body, title, phraseForm(document.description)];
  const hasAll = phrases.every((phrase) => fields.some((field) => field.includes(phrase)));
  if (!hasAll) return undefined;
  return phrases.map((phrase) => (body.includes(phrase) ? offsetOfPhrase(document.text, phrase) : -1));
}
