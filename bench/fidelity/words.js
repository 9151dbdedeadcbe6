// Splits text into words, and finds one text's words in another.

/** Scripts that are written without spaces count one word to a character. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const WORD = new RegExp(String.raw`${UNSPACED}|[\p{L}\p{N}](?:(?!${UNSPACED})[\p{L}\p{N}\p{M}])*`, "gu");

/** A word is found only together with its neighbours, since "the" is in every text. */
export const PHRASE_LENGTH = 4;

/** The other text may have split a phrase into a few more words. */
const LONGEST_PHRASE = PHRASE_LENGTH + 2;

export function wordsOf(text) {
  const plain = text.normalize("NFKC").replace(/\p{Cf}/gu, "");
  return plain.toLowerCase().match(WORD) ?? [];
}

/** The short phrases of a text. They are kept without spaces, since markup leaves it unclear where spaces fall. */
export class Phrases {
  #counts = new Map();

  constructor(text) {
    const words = wordsOf(text);
    for (let start = 0; start < words.length; start++) {
      let phrase = "";
      for (const word of words.slice(start, start + LONGEST_PHRASE)) {
        phrase += word;
        this.#counts.set(phrase, (this.#counts.get(phrase) ?? 0) + 1);
      }
    }
  }

  count(words) {
    return this.#counts.get(words.join("")) ?? 0;
  }

  /** Says for each word of a passage whether it is here. A passage shorter than a phrase must be here whole. */
  find(words) {
    const length = Math.min(PHRASE_LENGTH, words.length);
    const found = words.map(() => false);
    for (let start = 0; start + length <= words.length; start++) {
      if (this.count(words.slice(start, start + length)) > 0) found.fill(true, start, start + length);
    }
    return found;
  }
}

/** The longest stretches of neighbouring items that pass a test. */
export function runsOf(items, test) {
  const runs = [[]];
  for (const item of items) {
    if (test(item)) runs.at(-1).push(item);
    else if (runs.at(-1).length > 0) runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}
