import type { Stemmers } from "./languages.ts";
import { formsOf } from "./terms.ts";
import { WordTable } from "./word-table.ts";
import { eachWord } from "./words.ts";

/** Numbers texts in the order that they are first seen. */
export class Numbering {
  readonly texts: string[] = [];
  readonly #numbers = new Map<string, number>();

  find(text: string): number | undefined {
    return this.#numbers.get(text);
  }

  numberOf(text: string): number {
    const known = this.#numbers.get(text);
    if (known !== undefined) return known;
    this.#numbers.set(text, this.texts.length);
    return this.texts.push(text) - 1;
  }
}

/** A list of numbers for each word, end to end. A word's list runs from its start to the next word's. */
export interface Lists {
  readonly starts: number[];
  readonly values: number[];
}

/** The words, terms and spellings seen so far. A word as it is written is analysed once, however often it occurs. */
export class Lexicon {
  readonly terms = new Numbering();
  readonly spellings = new Numbering();
  /** Three numbers for each term of a word: the term, where it begins in the word, and 1 for a hump. */
  readonly termsOfWords: Lists = { starts: [0], values: [] };
  /** The spellings that a typo may be corrected to. */
  readonly spellingsOfWords: Lists = { starts: [0], values: [] };
  readonly #stemmers: Stemmers;
  readonly #languages = new Numbering();
  readonly #words = new WordTable();

  constructor(stemmers: Stemmers) {
    this.#stemmers = stemmers;
  }

  get wordCount(): number {
    return this.termsOfWords.starts.length - 1;
  }

  eachWord(text: string, language: string, visit: (word: number, start: number) => void): void {
    const group = this.#languages.numberOf(language);
    eachWord(text, (start, end) => {
      const word = this.#words.numberOf(text, start, end, group);
      // A copy, because a slice would keep its whole page in memory.
      if (word === this.wordCount) this.#analyse(` ${text.slice(start, end)}`.slice(1), language);
      visit(word, start);
    });
  }

  #analyse(written: string, language: string): void {
    const [terms, spellings] = [this.termsOfWords, this.spellingsOfWords];
    for (const { kind, offset, spelling, terms: texts } of formsOf(written, this.#stemmers.get(language))) {
      for (const text of texts) terms.values.push(this.terms.numberOf(text), offset, kind === "hump" ? 1 : 0);
      if (kind === "part" && /^\p{L}{4,40}$/u.test(spelling)) spellings.values.push(this.spellings.numberOf(spelling));
    }
    terms.starts.push(terms.values.length);
    spellings.starts.push(spellings.values.length);
  }
}
