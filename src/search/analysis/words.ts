// The tokenizer. Every character of a site passes through here, so it uses a lookup table and not a regular
// expression.

import { GroupedNumbers, isDigit } from "./numbers.ts";

export type WordVisitor = (start: number, end: number) => void;

// The kinds of character. A JOINER (. _ -) stays inside a word if a letter follows it.
const UNKNOWN = 0;
const OTHER = 1;
const LETTER = 2;
const MARK = 3;
const JOINER = 4;
const IDEOGRAPH = 5;
const UNSPACED = 6;

const COLON = ":".charCodeAt(0);
const PLUS = "+".charCodeAt(0);
const HASH = "#".charCodeAt(0);
const SPACE = " ".charCodeAt(0);
const MAX_WORD_LENGTH = 100;
/** The segmenter's time grows with the square of its input. */
const MAX_SEGMENTED_LENGTH = 500;

/** Chinese, Japanese and Korean. */
export const IDEOGRAPHS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ーｰ]/u;
/** Alphabets written with no spaces. */
export const UNSPACED_LETTERS = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** The kind of each code point, filled in when it is first seen. */
const kinds = new Uint8Array(0x110000);
let segmenter: Intl.Segmenter | undefined;

function classify(character: string): number {
  if ("._-".includes(character)) return JOINER;
  if (!/[\p{L}\p{N}\p{M}\xad]|\u200c/u.test(character)) return OTHER;
  if (UNSPACED_LETTERS.test(character)) return UNSPACED;
  if (/[\p{M}\xadﾞﾟ]|\u200c/u.test(character)) return MARK;
  return IDEOGRAPHS.test(character) ? IDEOGRAPH : LETTER;
}

function kindAt(text: string, at: number): number {
  if (at >= text.length) return OTHER;
  const unit = text.charCodeAt(at);
  // Both halves of a surrogate pair have the kind of the whole.
  const isSurrogate = (unit & 0xf800) === 0xd800;
  const pairStart = unit < 0xdc00 ? at : at - 1;
  const code = isSurrogate ? (text.codePointAt(pairStart) ?? unit) : unit;
  if (kinds[code] === UNKNOWN) kinds[code] = classify(String.fromCodePoint(code));
  return kinds[code] ?? OTHER;
}

/** Finds where a word ends. An identifier counts as one word: max_connections, os.path.join, std::move, C++, C#. */
function wordEnd(text: string, start: number): number {
  for (let at = start + 1; ; at++) {
    while (at < text.length && kinds[text.charCodeAt(at)] === LETTER) at++;
    if (at >= text.length || text.charCodeAt(at) === SPACE) return at;
    const kind = kindAt(text, at);
    if (kind === LETTER || kind === MARK || (kind === JOINER && kindAt(text, at + 1) === LETTER)) continue;

    const unit = text.charCodeAt(at);
    // A single letter and #, as in C#.
    if (unit === HASH && at === start + 1 && kindAt(text, at + 1) !== LETTER) return at + 1;
    // Otherwise only :: and ++ can belong to the word.
    if ((unit !== COLON && unit !== PLUS) || text.charCodeAt(at + 1) !== unit) return at;
    const letterFollows = kindAt(text, at + 2) === LETTER;
    if (unit === PLUS) return letterFollows && !/\d/.test(text.charAt(at + 2)) ? at : at + 2;
    if (!letterFollows) return at;
    at++;
  }
}

/** Visits each character and each bigram of a run, which needs no dictionary. Returns where the run ends. */
function eachIdeograph(text: string, start: number, visit: WordVisitor): number {
  let previous = -1;
  let at = start;
  while (kindAt(text, at) === IDEOGRAPH) {
    let end = at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);
    while (kindAt(text, end) === MARK) end++;
    if (previous !== -1) visit(previous, end);
    visit(at, end);
    previous = at;
    at = end;
  }
  return at;
}

/** Splits a run of an alphabet with no spaces by the runtime's dictionary. Returns where the run ends. */
function eachSegment(text: string, start: number, visit: WordVisitor): number {
  let end = start;
  while (end - start < MAX_SEGMENTED_LENGTH && kindAt(text, end) === UNSPACED) end++;
  segmenter ??= new Intl.Segmenter("th", { granularity: "word" });
  for (const { index, segment } of segmenter.segment(text.slice(start, end)))
    visit(start + index, start + index + segment.length);
  return end;
}

/**
 * Calls `visit` with the start and end of each word, in the order of their starts. A number that is written in groups,
 * such as 1,500, is visited whole before each of its groups.
 */
export function eachWord(text: string, visit: WordVisitor): void {
  const numbers = new GroupedNumbers(text);
  for (let at = 0; at < text.length; ) {
    const kind = kindAt(text, at);
    if (kind === LETTER) {
      const end = wordEnd(text, at);
      if (isDigit(text.charCodeAt(at))) numbers.visitFrom(at, end, visit);
      if (end - at <= MAX_WORD_LENGTH) visit(at, end);
      at = end;
    } else if (kind === IDEOGRAPH) at = eachIdeograph(text, at, visit);
    else if (kind === UNSPACED) at = eachSegment(text, at, visit);
    else at++;
  }
}
