import type { Stem } from "./languages.ts";
import { fold } from "./words.ts";

/**
 * One way to find a word. `Get-ChildItem` is an identifier. Its parts are `Get` and `ChildItem`, and the camel-case
 * subwords of the second are `Child` and `Item`.
 */
export interface WordForm {
  readonly kind: "identifier" | "part" | "subword";
  /** Where it begins in the word. */
  readonly offset: number;
  /** Its folded text, before stemming. */
  readonly spelling: string;
  /** The keys under which the index stores it. */
  readonly terms: readonly string[];
}

/** Matches words such as Wi-Fi and e-bike, which people also write without the hyphen. */
const COMPOUND = /^\p{L}{1,6}-\p{L}{1,8}$/u;
const CAMEL_CASE = /[a-z][A-Z]|[A-Z]{2}[a-z]{2}/;
const SUBWORD = /[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])/g;

/** A stemmer needs the accents, but people leave them out, so a word with accents is stemmed both ways. */
function termsOf(written: string, spelling: string, stem: Stem | undefined): string[] {
  if (!stem) return [spelling];
  const lower = written.toLowerCase();
  const plain = stem(spelling) || spelling;
  const accented = lower === spelling ? plain : fold(stem(lower.normalize())) || spelling;
  return plain === accented ? [plain] : [plain, accented];
}

function identifierForm(written: string, stem: Stem | undefined): WordForm {
  const spelling = fold(written);
  const terms = [spelling];
  if (COMPOUND.test(written)) terms.push(...termsOf(written.replace("-", ""), spelling.replace("-", ""), stem));
  return { kind: "identifier", offset: 0, spelling, terms };
}

function stemmedForm(kind: "part" | "subword", written: string, offset: number, stem: Stem | undefined): WordForm {
  const spelling = fold(written);
  return { kind, offset, spelling, terms: termsOf(written, spelling, stem) };
}

/** Lists every way to find a word. An ordinary word has one form, of the kind `part`. */
export function formsOf(word: string, stem: Stem | undefined): WordForm[] {
  const parts = word.split(/[._:-]/);
  const forms = parts.length > 1 ? [identifierForm(word, stem)] : [];
  let offset = 0;
  for (const part of parts) {
    if (part) forms.push(stemmedForm("part", part, offset, stem));
    if (CAMEL_CASE.test(part)) {
      for (const match of part.matchAll(SUBWORD))
        forms.push(stemmedForm("subword", match[0], offset + match.index, stem));
    }
    offset += part.length + 1;
  }
  return forms;
}
