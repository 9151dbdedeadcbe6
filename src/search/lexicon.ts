import type { Stemmers } from "./languages.ts";
import { formsOf } from "./terms.ts";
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

/** A word as it is written, analysed once however often it occurs. */
export interface Word {
  readonly written: string;
  readonly terms: readonly { readonly term: number; readonly offset: number; readonly isHump: boolean }[];
  /** The spellings that a typo may be corrected to. */
  readonly spellings: readonly number[];
  /** Room for whoever is counting words, who sets it back to 0. */
  tally: number;
  /** Another word with the same hash. */
  readonly next: Word | undefined;
}

/** The words, terms and spellings seen so far. */
export class Lexicon {
  readonly terms = new Numbering();
  readonly spellings = new Numbering();
  readonly #stemmers: Stemmers;
  readonly #wordsByLanguage = new Map<string, Map<number, Word>>();
  /** Unknown to whoever wrote the text, so that they cannot make words collide. */
  readonly #seed = (Math.random() * 2 ** 32) | 0;

  constructor(stemmers: Stemmers) {
    this.#stemmers = stemmers;
  }

  eachWord(text: string, language: string, visit: (word: Word, start: number) => void): void {
    const words = this.#wordsByLanguage.get(language) ?? new Map<number, Word>();
    this.#wordsByLanguage.set(language, words);
    const seed = this.#seed;
    // Looked up by a hash of its characters, since cutting each word out of the text would cost more than all the rest.
    eachWord(text, (start, end) => {
      let hash = seed;
      for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
      hash >>= 2;
      const first = words.get(hash);
      let word = first;
      while (word && !isWrittenAt(word.written, text, start, end)) word = word.next;
      if (!word) {
        // A copy, because a slice would keep its whole page in memory.
        word = this.#analyse(` ${text.slice(start, end)}`.slice(1), language, first);
        words.set(hash, word);
      }
      visit(word, start);
    });
  }

  #analyse(written: string, language: string, next: Word | undefined): Word {
    const terms: Word["terms"][number][] = [];
    const spellings: number[] = [];
    for (const { kind, offset, spelling, terms: texts } of formsOf(written, this.#stemmers.get(language))) {
      for (const text of texts) terms.push({ term: this.terms.numberOf(text), offset, isHump: kind === "hump" });
      if (kind === "part" && /^\p{L}{4,40}$/u.test(spelling)) spellings.push(this.spellings.numberOf(spelling));
    }
    return { written, terms, spellings, tally: 0, next };
  }
}

function isWrittenAt(word: string, text: string, start: number, end: number): boolean {
  if (word.length !== end - start) return false;
  for (let at = 0; at < word.length; at++) if (word.charCodeAt(at) !== text.charCodeAt(start + at)) return false;
  return true;
}
