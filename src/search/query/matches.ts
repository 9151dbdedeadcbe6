import type { Lexicon } from "../analysis/lexicon.ts";
import type { Searchable } from "../layout/pieces.ts";
import { type Clause, comparable } from "./plan.ts";

/** A document with the terms of its text in order, ready for any query. */
export interface Analysed {
  readonly document: Searchable;
  readonly terms: Int32Array;
  readonly starts: Int32Array;
  /** As `comparable` gives it. */
  readonly title: string;
}

/** Where a query's words stand in a text, in order. The two lists run side by side. */
export interface Matches {
  readonly clauses: number[];
  readonly starts: number[];
}

export function analyse(document: Searchable, lexicon: Lexicon): Analysed {
  const [terms, starts]: [number[], number[]] = [[], []];
  const known = lexicon.termsOfWords;
  lexicon.eachWord(document.text, document.language, (word, start) => {
    for (let at = known.starts[word] ?? 0; at < (known.starts[word + 1] ?? 0); at += 3) {
      terms.push(known.values[at] ?? 0);
      starts.push(start + (known.values[at + 1] ?? 0));
    }
  });
  return { document, terms: new Int32Array(terms), starts: new Int32Array(starts), title: comparable(document.title) };
}

/** Gives a function that finds the clauses in any text that the lexicon has already analysed. */
export function matcherFor(clauses: readonly Clause[], lexicon: Lexicon): (analysed: Analysed) => Matches {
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

/** Where each phrase first stands in the text, or -1 if only in the title or description. Nothing if one is absent. */
export function findPhrases({ document, title }: Analysed, phrases: readonly string[]): number[] | undefined {
  const { text, description } = document;
  const whole = comparable(text);
  if (!phrases.every((phrase) => [whole, title, comparable(description)].some((field) => field.includes(phrase))))
    return undefined;
  // Folding moves offsets, so the place is found by halving the text itself.
  return phrases.map((phrase) => {
    if (!whole.includes(phrase)) return -1;
    let [low, high] = [0, text.length];
    const reach = phrase.length * 4 + 20;
    while (high - low > reach * 3) {
      const middle = (low + high) >> 1;
      if (comparable(text.slice(low, middle + reach)).includes(phrase)) high = middle + reach;
      else low = middle;
    }
    while (low < high && comparable(text.slice(low + 1, high)).includes(phrase)) low++;
    return low;
  });
}
