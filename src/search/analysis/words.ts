// Finds the words of a text. Every character of a site passes through here, so it is a loop over a table, not a pattern.

export type WordVisitor = (start: number, end: number) => void;

const UNKNOWN = 0;
const OTHER = 1;
const LETTER = 2;
const MARK = 3;
const JOINER = 4;
const IDEOGRAPH = 5;
const UNSPACED = 6;
const [COLON, PLUS, HASH] = [":", "+", "#"].map((sign) => sign.charCodeAt(0));
const MAX_WORD_LENGTH = 100;
/** The segmenter's time grows with the square of its input. */
const MAX_SEGMENTED_LENGTH = 500;

/** Chinese, Japanese and Korean. */
export const IDEOGRAPHS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ーｰ]/u;
/** Alphabets written with no spaces. */
export const UNSPACED_LETTERS = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

const kinds = new Uint8Array(0x110000);
let segmenter: Intl.Segmenter | undefined;

function learnKind(code: number): number {
  const character = String.fromCodePoint(code);
  if (!/[\p{L}\p{N}\p{M}\xad]|\u200c/u.test(character)) kinds[code] = "._-".includes(character) ? JOINER : OTHER;
  else if (UNSPACED_LETTERS.test(character)) kinds[code] = UNSPACED;
  else if (/[\p{M}\xadﾞﾟ]|\u200c/u.test(character)) kinds[code] = MARK;
  else kinds[code] = IDEOGRAPHS.test(character) ? IDEOGRAPH : LETTER;
  return kinds[code] ?? OTHER;
}

function kindAt(text: string, at: number): number {
  if (at >= text.length) return OTHER;
  const unit = text.charCodeAt(at);
  // Both halves of a surrogate pair have the kind of the whole.
  const code = (unit & 0xf800) === 0xd800 ? (text.codePointAt(unit < 0xdc00 ? at : at - 1) ?? unit) : unit;
  const kind = kinds[code] ?? OTHER;
  return kind === UNKNOWN ? learnKind(code) : kind;
}

/** An identifier is one word: max_connections, os.path.join, std::move, C++. */
function wordEnd(text: string, start: number): number {
  for (let at = start + 1; ; at++) {
    while (at < text.length && kinds[text.charCodeAt(at)] === LETTER) at++;
    if (at >= text.length || text.charCodeAt(at) === 32) return at;
    const kind = kindAt(text, at);
    if (kind === LETTER || kind === MARK || (kind === JOINER && kindAt(text, at + 1) === LETTER)) continue;

    const unit = text.charCodeAt(at);
    if (unit === HASH && at === start + 1 && kindAt(text, at + 1) !== LETTER) return at + 1;
    if ((unit !== COLON && unit !== PLUS) || text.charCodeAt(at + 1) !== unit) return at;
    const goesOn = kindAt(text, at + 2) === LETTER;
    if (unit === PLUS) return goesOn && !/\d/.test(text.charAt(at + 2)) ? at : at + 2;
    if (!goesOn) return at;
    at++;
  }
}

/** Each character and each pair of neighbours, which needs no dictionary and so misses no name. */
function eachIdeograph(text: string, start: number, visit: WordVisitor): number {
  let [previous, at] = [-1, start];
  while (kindAt(text, at) === IDEOGRAPH) {
    let end = at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);
    while (kindAt(text, end) === MARK) end++;
    if (previous !== -1) visit(previous, end);
    visit(at, end);
    [previous, at] = [at, end];
  }
  return at;
}

function eachSegment(text: string, start: number, visit: WordVisitor): number {
  let end = start;
  while (end - start < MAX_SEGMENTED_LENGTH && kindAt(text, end) === UNSPACED) end++;
  segmenter ??= new Intl.Segmenter("th", { granularity: "word" });
  for (const { index, segment } of segmenter.segment(text.slice(start, end)))
    visit(start + index, start + index + segment.length);
  return end;
}

export function eachWord(text: string, visit: WordVisitor): void {
  for (let at = 0; at < text.length; ) {
    const kind = kindAt(text, at);
    if (kind === LETTER) {
      const end = wordEnd(text, at);
      if (end - at <= MAX_WORD_LENGTH) visit(at, end);
      at = end;
    } else if (kind === IDEOGRAPH) at = eachIdeograph(text, at, visit);
    else if (kind === UNSPACED) at = eachSegment(text, at, visit);
    else at++;
  }
}

const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  æ: "ae",
  œ: "oe",
  ё: "е",
  ς: "σ",
};

/** Without case, width or accents. In scripts where a mark makes another letter, it stays. */
export function fold(text: string): string {
  if (!/\P{ASCII}/u.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}])\p{Mn}+|\p{DI}/gu, "")
    .normalize()
    .replace(/[ßøłđıæœёς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}
