import type { Lexicon } from "../analysis/lexicon.ts";
import type { Searchable } from "../layout/pieces.ts";

/** What one document has of each term. It does not depend on the other documents, so it can be kept between builds. */
export interface Counts {
  readonly terms: Int32Array;
  /** Two for each term: its count in the text, and its weighted count in the other fields. */
  readonly sums: Float32Array;
  /** Once for each field and way of writing that has it. */
  readonly spellings: Int32Array;
  /** The number of words in the text. */
  readonly length: number;
}

export const IN_TEXT = 0;
export const IN_FIELDS = 1;

/** What one occurrence is worth, beside one in a text of average length. Headings are in the text as well. */
const WEIGHTS = { title: 2, description: 1, headings: 1, opening: 0.5 };
/** `shell` says little about a page on PowerShell. */
const HUMP_WEIGHT = 0.25;
/** Beyond this many, the headings of a page share their weight. */
const USUAL_HEADING_WORDS = 20;

/** Most pages begin by saying what they are about. The longer a page, the more that sets its opening apart. */
const OPENING = { length: 300, ofTextFrom: 5000 };

/** Counts the terms of documents. */
export class Counter {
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

  count({ title, description, text, sections, language }: Searchable): Counts {
    const length = this.#read(text, language);
    this.#add(IN_TEXT, 1);
    const headings = sections.map(({ start, end }) => text.slice(start, end)).join(" ");
    this.#add(
      IN_FIELDS,
      WEIGHTS.headings * Math.min(1, Math.sqrt(USUAL_HEADING_WORDS / this.#read(headings, language))),
    );
    for (const [field, weight] of [
      [title, WEIGHTS.title],
      [description, WEIGHTS.description],
      [
        text.slice(0, text.lastIndexOf(" ", OPENING.length) + 1),
        WEIGHTS.opening * Math.min(1, text.length / OPENING.ofTextFrom),
      ],
    ] as const) {
      this.#read(field, language);
      this.#add(IN_FIELDS, weight);
    }

    const terms = new Int32Array(this.#terms);
    const sums = new Float32Array(terms.length * 2);
    for (let at = 0; at < terms.length; at++) {
      const from = (terms[at] ?? 0) * 2;
      sums[at * 2 + IN_TEXT] = this.#sums[from + IN_TEXT] ?? 0;
      sums[at * 2 + IN_FIELDS] = this.#sums[from + IN_FIELDS] ?? 0;
      this.#sums[from + IN_TEXT] = this.#sums[from + IN_FIELDS] = 0;
    }
    const spellings = new Int32Array(this.#spellings);
    [this.#terms, this.#spellings] = [[], []];
    return { terms, sums, spellings, length };
  }

  readonly #tally = (word: number): void => {
    const tally = this.#tallies[word] ?? 0;
    if (tally === 0) this.#words.push(word);
    this.#tallies[word] = tally + 1;
    this.#length++;
  };

  /** Gives the field's number of words. */
  #read(field: string, language: string): number {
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

  #add(field: number, weight: number): void {
    const sums = this.#sums;
    const { termsOfWords: terms, spellingsOfWords: spellings } = this.#lexicon;
    for (const word of this.#words) {
      const worth = (this.#tallies[word] ?? 0) * weight;
      this.#tallies[word] = 0;
      for (let at = terms.starts[word] ?? 0; at < (terms.starts[word + 1] ?? 0); at += 3) {
        const term = terms.values[at] ?? 0;
        if (sums[term * 2] === 0 && sums[term * 2 + 1] === 0) this.#terms.push(term);
        sums[term * 2 + field] = (sums[term * 2 + field] ?? 0) + worth * (terms.values[at + 2] ? HUMP_WEIGHT : 1);
      }
      for (let at = spellings.starts[word] ?? 0; at < (spellings.starts[word + 1] ?? 0); at++)
        this.#spellings.push(spellings.values[at] ?? 0);
    }
    this.#words = [];
  }
}
