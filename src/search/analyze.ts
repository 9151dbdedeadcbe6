import { stem } from "porter2";
import { STOP_WORDS } from "./stop-words.ts";

/** Called with each term and where its word lies in the text. */
export type TermVisitor = (term: string, start: number, end: number) => void;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const WORD = String.raw`[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`;
/** A run of a script with no spaces, or words joined as an identifier: max_connections, os.path, C++. */
const TOKEN = new RegExp(
  String.raw`([${UNSPACED}]+)|${WORD}(?:(?:[._\-]|::)${WORD})*(?:(?:\+\+|#)(?![\p{L}\p{N}]))?`,
  "gv",
);
const MAX_WORD_LENGTH = 100;
const MAX_REMEMBERED_WORDS = 200_000;

function fold(word: string): string {
  return word
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll("ß", "ss")
    .normalize();
}

/** Turns text into the terms that are indexed and searched. */
export class Analyzer {
  readonly #isEnglish: boolean;
  readonly #termsByWord = new Map<string, readonly string[]>();

  constructor(lang: string) {
    this.#isEnglish = /^en\b/i.test(lang);
  }

  eachTerm(text: string, visit: TermVisitor): void {
    for (const { 0: token, 1: unspaced, index } of text.matchAll(TOKEN)) {
      if (unspaced) this.#eachGram(unspaced, index, visit);
      else if (token.length <= MAX_WORD_LENGTH)
        for (const term of this.#termsOf(token)) visit(term, index, index + token.length);
    }
  }

  /** A query's distinct terms. Stop words count only when there is nothing else. */
  queryTerms(query: string): string[] {
    const all = new Set<string>();
    const telling = new Set<string>();
    this.eachTerm(query, (term, start, end) => {
      const alone = !new RegExp(`[${UNSPACED}]`, "v").test(
        query.slice(Math.max(0, start - 1), start) + query.slice(end, end + 1),
      );
      // Within a longer run only pairs count, or 自転車 would match 自家製.
      if (!alone && [...term].length === 1) return;
      all.add(term);
      if (!(this.#isEnglish && STOP_WORDS.has(query.slice(start, end).toLowerCase()))) telling.add(term);
    });
    return [...(telling.size > 0 ? telling : all)];
  }

  /** Each character and each pair of neighbours, since finding words in these scripts needs a dictionary. */
  #eachGram(run: string, offset: number, visit: TermVisitor): void {
    let previous = "";
    let at = offset;
    for (const character of run) {
      visit(character.normalize("NFKC"), at, at + character.length);
      if (previous) visit((previous + character).normalize("NFKC"), at - previous.length, at + character.length);
      previous = character;
      at += character.length;
    }
  }

  /** An identifier counts whole, and by its parts. */
  #termsOf(word: string): readonly string[] {
    const known = this.#termsByWord.get(word);
    if (known) return known;
    const folded = fold(word);
    const parts = folded.split(/[._:-]+/).map((part) => (this.#isEnglish && /^[a-z]+$/.test(part) ? stem(part) : part));
    const terms = parts.length > 1 ? [folded, ...parts] : parts;
    if (this.#termsByWord.size >= MAX_REMEMBERED_WORDS) this.#termsByWord.clear();
    this.#termsByWord.set(word, terms);
    return terms;
  }
}
