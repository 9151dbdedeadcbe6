import type { Lexicon } from "../analysis/lexicon.ts";
import type { SearchDocument } from "../layout/pieces.ts";

/** How often one document has each term. It does not depend on other documents, so it can be kept between builds. */
export interface TermCounts {
  readonly terms: Int32Array;
  /** Two for each term: its count in the text, and its weighted count in the other fields. */
  readonly sums: Float32Array;
  /** The ids of the document's spellings. One is repeated for each field and each way of writing that has it. */
  readonly spellings: Int32Array;
  /** The number of words in the text. */
  readonly length: number;
}

export const IN_TEXT = 0;
export const IN_FIELDS = 1;

/**
 * The weight of one occurrence in each field, relative to one in a text of average length. Headings count as text too.
 */
const WEIGHTS = { title: 2, description: 1, headings: 1, opening: 0.5 };
/** A subword counts for less, because `shell` says little about a page on PowerShell. */
const SUBWORD_WEIGHT = 0.25;
/** If a page's headings have more words than this, each of them counts for less. */
const USUAL_HEADING_WORDS = 20;

/** Most pages begin by saying what they are about, so the first characters count extra, and more so on a long page. */
const OPENING_LENGTH = 300;
/** A text this long gives its opening the full weight. */
const LONG_TEXT_LENGTH = 5000;

/** Counts the terms of documents. */
export class TermCounter {
  readonly #lexicon: Lexicon;
  /** By term, two sums for the document being counted: in its text, and in its other fields. */
  #sums = new Float32Array(0);
  #terms: number[] = [];
  #spellings: number[] = [];
  /** The words of the field being counted. */
  #words: number[] = [];
  /** By word, how often that field has it. */
  readonly #tallies: number[] = [];
  #length = 0;

  constructor(lexicon: Lexicon) {
    this.#lexicon = lexicon;
  }

  count({ title, description, text, sections, language }: SearchDocument): TermCounts {
    const length = this.#tallyField(text, language);
    this.#addTallies(IN_TEXT, 1);
    const headings = sections.map(({ start, end }) => text.slice(start, end)).join(" ");
    const headingWords = this.#tallyField(headings, language);
    this.#addTallies(IN_FIELDS, WEIGHTS.headings * Math.min(1, Math.sqrt(USUAL_HEADING_WORDS / headingWords)));

    this.#tallyField(title, language);
    this.#addTallies(IN_FIELDS, WEIGHTS.title);

    this.#tallyField(description, language);
    this.#addTallies(IN_FIELDS, WEIGHTS.description);

    this.#tallyField(text.slice(0, text.lastIndexOf(" ", OPENING_LENGTH) + 1), language);
    this.#addTallies(IN_FIELDS, WEIGHTS.opening * Math.min(1, text.length / LONG_TEXT_LENGTH));

    return this.#finishDocument(length);
  }

  /** Copies out the document's counts, and clears the working arrays for the next one. */
  #finishDocument(length: number): TermCounts {
    const terms = new Int32Array(this.#terms);
    const sums = new Float32Array(terms.length * 2);
    for (let at = 0; at < terms.length; at++) {
      const from = (terms[at] ?? 0) * 2;
      sums[at * 2 + IN_TEXT] = this.#sums[from + IN_TEXT] ?? 0;
      sums[at * 2 + IN_FIELDS] = this.#sums[from + IN_FIELDS] ?? 0;
      this.#sums[from + IN_TEXT] = 0;
      this.#sums[from + IN_FIELDS] = 0;
    }
    const spellings = new Int32Array(this.#spellings);
    this.#terms = [];
    this.#spellings = [];
    return { terms, sums, spellings, length };
  }

  readonly #tally = (word: number): void => {
    const tally = this.#tallies[word] ?? 0;
    if (tally === 0) this.#words.push(word);
    this.#tallies[word] = tally + 1;
    this.#length++;
  };

  /** Tallies the words of one field, and returns how many it has. */
  #tallyField(field: string, language: string): number {
    this.#length = 0;
    this.#lexicon.eachWord(field, language, this.#tally);
    const needed = this.#lexicon.terms.texts.length * 2;
    if (needed > this.#sums.length) {
      const grown = new Float32Array(needed * 2);
      grown.set(this.#sums);
      this.#sums = grown;
    }
    return this.#length;
  }

  /** Adds the tallied words to their terms' sums, and clears the tallies. */
  #addTallies(field: number, weight: number): void {
    const sums = this.#sums;
    const { termsOfWords: terms, spellingsOfWords: spellings } = this.#lexicon;
    for (const word of this.#words) {
      const weighted = (this.#tallies[word] ?? 0) * weight;
      this.#tallies[word] = 0;
      for (let at = terms.starts[word] ?? 0; at < (terms.starts[word + 1] ?? 0); at += 3) {
        const term = terms.values[at] ?? 0;
        if (sums[term * 2] === 0 && sums[term * 2 + 1] === 0) this.#terms.push(term);
        sums[term * 2 + field] = (sums[term * 2 + field] ?? 0) + weighted * (terms.values[at + 2] ? SUBWORD_WEIGHT : 1);
      }
      for (let at = spellings.starts[word] ?? 0; at < (spellings.starts[word + 1] ?? 0); at++)
        this.#spellings.push(spellings.values[at] ?? 0);
    }
    this.#words = [];
  }
}
