// Some languages join words into one, such as Kürbissuppe. A compound is found by its first part through its term, and
// by its last part through the same term backwards. Both are then the start of a key, so no dictionary is needed.

import type { WordForm } from "./terms.ts";

const COMPOUNDING_LANGUAGES = new Set(["da", "de", "fi", "hu", "nl", "no", "sv"]);
const MIN_PART_LENGTH = 3;
/** Many words begin with the same three letters by chance. */
const MIN_FIRST_PART_LENGTH = 4;
/** No word has this character, so it keeps the reversed terms apart from the others. */
const REVERSED = "<";

export function hasCompounds(language: string): boolean {
  return COMPOUNDING_LANGUAGES.has(language);
}

/** A stemmer cuts a short word less than a long one, so the spelling is reversed too. */
function reversedKeys({ kind, spelling, terms }: WordForm, minLength: number): string[] {
  if (kind !== "part" || !/^\p{L}+$/u.test(spelling)) return [];
  const keys = [...new Set([spelling, ...terms])].filter(({ length }) => length >= minLength);
  return keys.map((key) => REVERSED + [...key].reverse().join(""));
}

/** The further terms under which the index stores a word that is long enough to be a compound. */
export function compoundTerms(form: WordForm): string[] {
  return reversedKeys(form, MIN_PART_LENGTH * 2);
}

/** How the terms begin of the compounds that have this word as their first or last part. */
export function compoundPrefixes(form: WordForm): string[] {
  const reversed = reversedKeys(form, MIN_PART_LENGTH);
  if (reversed.length === 0) return [];
  return [...form.terms.filter(({ length }) => length >= MIN_FIRST_PART_LENGTH), ...reversed];
}

/** Whether a term that begins with the prefix has room for another part. "Preis" is no kind of "Eis". */
export function isCompoundOf(prefix: string, term: string): boolean {
  return term.length - prefix.length >= MIN_PART_LENGTH;
}
