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

/**
 * Copies a text's UTF-16 code units. A loop that reads a string meets all of the engine's kinds of string, and takes
 * five times as long as one that reads an array. Two zeros follow, so that looking ahead needs no check.
 */
export function codeUnitsOf(text: string): Uint16Array {
  const { length } = text;
  const units = new Uint16Array(length + 2);
  for (let at = 0; at < length; at++) units[at] = String.prototype.charCodeAt.call(text, at);
  return units;
}

/** Both halves of a surrogate pair give the code point of the whole. */
function codePointAt(units: Uint16Array, at: number): number {
  const unit = units[at] ?? 0;
  if ((unit & 0xf800) !== 0xd800) return unit;
  const pairStart = unit < 0xdc00 ? at : at - 1;
  return String.fromCharCode(units[pairStart] ?? unit, units[pairStart + 1] ?? 0).codePointAt(0) ?? unit;
}

function kindAt(units: Uint16Array, at: number): number {
  const code = codePointAt(units, at);
  if (kinds[code] === UNKNOWN) kinds[code] = classify(String.fromCodePoint(code));
  return kinds[code] ?? OTHER;
}

/** Finds where a word ends. An identifier counts as one word: max_connections, os.path.join, std::move, C++, C#. */
function wordEnd(units: Uint16Array, start: number): number {
  for (let at = start + 1; ; at++) {
    while (kinds[units[at] ?? 0] === LETTER) at++;
    const unit = units[at];
    if (unit === SPACE) return at;
    const kind = kindAt(units, at);
    if (kind === LETTER || kind === MARK || (kind === JOINER && kindAt(units, at + 1) === LETTER)) continue;

    // A single letter and #, as in C#.
    if (unit === HASH && at === start + 1 && kindAt(units, at + 1) !== LETTER) return at + 1;
    // Otherwise only :: and ++ can belong to the word.
    if ((unit !== COLON && unit !== PLUS) || units[at + 1] !== unit) return at;
    const letterFollows = kindAt(units, at + 2) === LETTER;
    if (unit === PLUS) return letterFollows && !/\d/.test(String.fromCharCode(units[at + 2] ?? 0)) ? at : at + 2;
    if (!letterFollows) return at;
    at++;
  }
}

/** Visits each character and each bigram of a run, which needs no dictionary. Returns where the run ends. */
function eachIdeograph(units: Uint16Array, start: number, visit: WordVisitor): number {
  let previous = -1;
  let at = start;
  while (kindAt(units, at) === IDEOGRAPH) {
    let end = at + (codePointAt(units, at) > 0xffff ? 2 : 1);
    while (kindAt(units, end) === MARK) end++;
    if (previous !== -1) visit(previous, end);
    visit(at, end);
    previous = at;
    at = end;
  }
  return at;
}

/** Splits a run of an alphabet with no spaces by the runtime's dictionary. Returns where the run ends. */
function eachSegment(text: string, units: Uint16Array, start: number, visit: WordVisitor): number {
  let end = start;
  while (end - start < MAX_SEGMENTED_LENGTH && kindAt(units, end) === UNSPACED) end++;
  segmenter ??= new Intl.Segmenter("th", { granularity: "word" });
  for (const { index, segment } of segmenter.segment(text.slice(start, end)))
    visit(start + index, start + index + segment.length);
  return end;
}

/**
 * Calls `visit` with the start and end of each word, in the order of their starts. A number that is written in groups,
 * such as 1,500, is visited whole before each of its groups.
 */
export function eachWord(text: string, visit: WordVisitor, units = codeUnitsOf(text)): void {
  const numbers = new GroupedNumbers(text);
  const { length } = text;
  for (let at = 0; at < length; ) {
    const kind = kindAt(units, at);
    if (kind === LETTER) {
      const end = wordEnd(units, at);
      if (isDigit(units[at] ?? 0)) numbers.visitFrom(at, end, visit);
      if (end - at <= MAX_WORD_LENGTH) visit(at, end);
      at = end;
    } else if (kind === IDEOGRAPH) at = eachIdeograph(units, at, visit);
    else if (kind === UNSPACED) at = eachSegment(text, units, at, visit);
    else at++;
  }
}
