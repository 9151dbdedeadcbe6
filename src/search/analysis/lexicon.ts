import { compoundTerms, hasCompounds } from "./compounds.ts";
import type { Stemmers } from "./languages.ts";
import { formsOf } from "./terms.ts";
import { WordTable } from "./word-table.ts";
import { codeUnitsOf, eachWord } from "./words.ts";

/** Gives each distinct string an id, counting from 0 in the order that they are first seen. */
export class StringIds {
  readonly texts: string[] = [];
  readonly #ids = new Map<string, number>();

  find(text: string): number | undefined {
    return this.#ids.get(text);
  }

  idOf(text: string): number {
    const known = this.#ids.get(text);
    if (known !== undefined) return known;
    this.#ids.set(text, this.texts.length);
    return this.texts.push(text) - 1;
  }
}

/** A list of numbers for each word, packed into one array. That of word `n` runs from `starts[n]` to the next start. */
export interface PackedLists {
  readonly starts: number[];
  readonly values: number[];
}

/** The words, terms and spellings seen so far. A word as it is written is analysed once, however often it occurs. */
export class Lexicon {
  readonly terms = new StringIds();
  readonly spellings = new StringIds();
  /** Three numbers for each term of a word: the term's id, its offset in the word, and 1 if it is a subword. */
  readonly termsOfWords: PackedLists = { starts: [0], values: [] };
  /** The spellings that a typo may be corrected to. */
  readonly spellingsOfWords: PackedLists = { starts: [0], values: [] };
  readonly #stemmers: Stemmers;
  readonly #languages = new StringIds();
  readonly #words = new WordTable();

  constructor(stemmers: Stemmers) {
    this.#stemmers = stemmers;
  }

  get wordCount(): number {
    return this.termsOfWords.starts.length - 1;
  }

  /** Calls `visit` with the id and the offset of each word in a text. */
  eachWord(text: string, language: string, visit: (word: number, start: number) => void): void {
    const languageId = this.#languages.idOf(language);
    const units = codeUnitsOf(text);
    const visitId = (start: number, end: number): void => {
      const word = this.#words.idOf(units, start, end, languageId);
      // The space and the slice force a copy. A plain slice would keep the whole page in memory.
      if (word === this.wordCount) this.#analyse(` ${text.slice(start, end)}`.slice(1), language);
      visit(word, start);
    };
    eachWord(text, visitId, units);
  }

  #analyse(written: string, language: string): void {
    const terms = this.termsOfWords;
    const spellings = this.spellingsOfWords;
    for (const form of formsOf(written, this.#stemmers.get(language))) {
      const { kind, offset, spelling } = form;
      const texts = hasCompounds(language) ? [...form.terms, ...compoundTerms(form)] : form.terms;
      for (const text of texts) terms.values.push(this.terms.idOf(text), offset, kind === "subword" ? 1 : 0);
      if (kind === "part" && /^\p{L}{4,40}$/u.test(spelling)) spellings.values.push(this.spellings.idOf(spelling));
    }
    terms.starts.push(terms.values.length);
    spellings.starts.push(spellings.values.length);
  }
}
