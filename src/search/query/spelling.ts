import type { Pieces } from "../layout/pieces.ts";

const MIN_UNFINISHED_LENGTH = 3;
const MAX_GUESSES = 3;

/** Edits between two words, where swapping neighbours is one. Anything past `limit` is only known to be past it. */
function editsBetween(a: string, b: string, limit: number): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return Math.abs(a.length - b.length);
  if (limit === 0 || Math.abs(a.length - b.length) > limit) return limit + 1;
  const after = (skipA: number, skipB: number): number =>
    1 + editsBetween(a.slice(at + skipA), b.slice(at + skipB), limit - 1);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return Math.min(after(1, 1), after(1, 0), after(0, 1), swapped ? after(2, 2) : limit + 1);
}

export function mayBeMistyped(spelling: string): boolean {
  return spelling.length >= MIN_UNFINISHED_LENGTH && /^\p{L}+$/u.test(spelling);
}

/** What a word that the site lacks may stand for: the nearest of its words, and those that it begins. Commonest first. */
export function guessesFor(spelling: string, words: Pieces["words"]): string[] {
  // One edit turns most short words into another real word, so there only a swap counts.
  const limit = spelling.length >= 9 ? 2 : spelling.length >= 4 ? 1 : 0;
  const letters = (word: string): string => [...word].sort().join("");
  const isPlausible = (word: string): boolean => spelling.length > 4 || letters(word) === letters(spelling);
  const guesses = words.flatMap(([word, uses]) => {
    const edits = word.startsWith(spelling) ? 1 : editsBetween(spelling, word, limit);
    return word.startsWith(spelling) || (edits <= limit && isPlausible(word)) ? [{ word, uses, edits }] : [];
  });
  const fewest = guesses.reduce((least, { edits }) => Math.min(least, edits), 2);
  return guesses
    .filter(({ edits }) => edits <= Math.max(1, fewest))
    .sort((a, b) => b.uses - a.uses || a.word.length - b.word.length)
    .slice(0, MAX_GUESSES)
    .map(({ word }) => word);
}
