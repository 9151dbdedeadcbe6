import { fold, spellOut } from "./fold.ts";
import type { Stem } from "./languages.ts";
import { isGroupedNumber, numberTerms, withoutTrunkPrefix } from "./numbers.ts";

/**
 * One way to find a word. `Get-ChildItem` is an identifier. Its parts are `Get` and `ChildItem`, and the camel-case
 * subwords of the second are `Child` and `Item`. `1,500` is a number, and `10MB` an identifier with two parts.
 */
export interface WordForm {
  readonly kind: "identifier" | "number" | "part" | "subword";
  readonly written: string;
  /** Where it begins in the word. */
  readonly offset: number;
  /** Its folded text, before stemming. */
  readonly spelling: string;
  /** The keys under which the index stores it. */
  readonly terms: readonly string[];
}

/** Most words are like this, and need none of the patterns below. */
const PLAIN_WORD = /^[A-Za-z][a-z]*$/;
/** A part runs to the next joiner, or Persian half space. An amount is a part of its own if a unit follows it. */
const PART = /\d+(?=(?:\p{L}{1,5}|[ck]?m[23²³])(?:$|[._:-]))|[^\u200c._:-]+/gu;
/** A joiner between digits stays, since 2.4 is not 24. */
const DROPPED_JOINER = /(?<!\d)[._:-]+|[._:-]+(?!\d)/g;
const HAS_SUBWORDS = /[a-z][A-Z]|[A-Z]{2}[a-z]{2}|^[A-Za-z]{2,}\d+$/;
const SUBWORD = /[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\d+$/g;
const VERSION = /^v(\d+(?:\.\d+)+)$/;

/** A stemmer needs the accents, but people leave them out or spell them out, so each way gives a term. */
export function termsOf(written: string, stem: Stem | undefined, foldText = fold): string[] {
  const spelling = foldText(written);
  const lower = written.toLowerCase();
  const stemmed = (word: string): string => foldText(stem?.(word) ?? word) || spelling;
  if (lower === spelling) return [stemmed(spelling)];
  const accented = lower.normalize();
  return [...new Set([spelling, accented, foldText(spellOut(accented))].map(stemmed))];
}

function formOf(kind: "part" | "subword", written: string, offset: number, stem: Stem | undefined): WordForm {
  const spelling = fold(written);
  return { kind, written, offset, spelling, terms: [...termsOf(written, stem), ...withoutTrunkPrefix(spelling)] };
}

/** The whole is stored without its joiners, so that `Node.js`, `node-js` and `nodejs` are one term. */
function identifierForm(written: string, stem: Stem | undefined): WordForm {
  const spelling = fold(written);
  const terms = termsOf(written.replace(DROPPED_JOINER, ""), stem);
  const version = VERSION.exec(spelling)?.[1];
  return { kind: "identifier", written, offset: 0, spelling, terms: version ? [...terms, version] : terms };
}

function partForms(written: string, offset: number, stem: Stem | undefined): WordForm[] {
  const subwords = HAS_SUBWORDS.test(written) ? [...written.matchAll(SUBWORD)] : [];
  return [
    formOf("part", written, offset, stem),
    ...subwords.map((match) => formOf("subword", match[0], offset + match.index, stem)),
  ];
}

/** Lists every way to find a word, the whole of it first. An ordinary word has one form, of the kind `part`. */
export function formsOf(word: string, stem: Stem | undefined): WordForm[] {
  if (PLAIN_WORD.test(word)) return [formOf("part", word, 0, stem)];
  const parts = [...word.matchAll(PART)];
  const forms = parts.flatMap((match) => partForms(match[0], match.index, stem));
  const spelling = fold(word);
  if (!isGroupedNumber(spelling)) return parts.length > 1 ? [identifierForm(word, stem), ...forms] : forms;
  const whole: WordForm = { kind: "number", written: word, offset: 0, spelling, terms: numberTerms(spelling) };
  // The tokenizer gives the groups as words of their own, unless only joiners stand between them.
  return /^[\d.-]+$/.test(spelling) ? [whole, ...forms] : [whole];
}
