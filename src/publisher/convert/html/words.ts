// Finds a text's words, which are runs of letters and digits. All of a site's text passes through here twice, so it
// uses a lookup table and not a regular expression.

const UNKNOWN = 0;
const IN_WORD = 1;
const BETWEEN_WORDS = 2;

/** The kind of each code point, filled in when it is first seen. */
const kinds = new Uint8Array(0x110000);

function learnKind(code: number): number {
  kinds[code] = /[\p{L}\p{N}]/u.test(String.fromCodePoint(code)) ? IN_WORD : BETWEEN_WORDS;
  return kinds[code];
}

/** Calls `visit` with the bounds of each word. */
function eachWord(text: string, visit: (start: number, end: number) => void): void {
  let start = -1;
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at) ?? 0;
    const kind = kinds[code] === UNKNOWN ? learnKind(code) : kinds[code];
    if (kind === IN_WORD) {
      if (start === -1) start = at;
    } else if (start !== -1) {
      visit(start, at);
      start = -1;
    }
    if (code > 0xffff) at++;
  }
  if (start !== -1) visit(start, text.length);
}

export function wordCount(text: string): number {
  let count = 0;
  eachWord(text, () => void count++);
  return count;
}

/** Each search that starts over may read the whole copy, so after this many its words are put in a set. */
const MAX_RESTARTS = 50;

/**
 * Tells whether words are in a copy. A word that inline markup had split, or that runs into its neighbour, is part of a
 * longer one there, and counts too.
 */
export class WordFinder {
  readonly #copy: string;
  /** A copy has nearly all words in the order of its page, so each search begins where the last one ended. */
  #from = 0;
  #restarts = 0;
  #words: Set<string> | undefined;

  constructor(copy: string) {
    this.#copy = copy;
  }

  hasWordsOf(text: string): boolean {
    let hasAll = true;
    eachWord(text, (start, end) => {
      hasAll &&= this.#has(text.slice(start, end));
    });
    return hasAll;
  }

  #has(word: string): boolean {
    if (this.#restarts > MAX_RESTARTS) return this.#allWords().has(word) || this.#copy.includes(word);
    let at = this.#copy.indexOf(word, this.#from);
    if (at === -1) {
      this.#restarts++;
      at = this.#copy.indexOf(word);
    }
    if (at !== -1) this.#from = at + word.length;
    return at !== -1;
  }

  #allWords(): Set<string> {
    if (this.#words) return this.#words;
    const words = new Set<string>();
    eachWord(this.#copy, (start, end) => words.add(this.#copy.slice(start, end)));
    this.#words = words;
    return words;
  }
}
