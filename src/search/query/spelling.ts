import type { Pieces } from "../layout/pieces.ts";

const MIN_CORRECTED_LENGTH = 3;
const MAX_CORRECTIONS = 3;
/** A shorter word stands inside many others by chance. */
const MIN_INNER_LENGTH = 5;
const MIN_HALF_LENGTH = 3;
const MAX_SPLITS = 4;

/** The edit distance, in which swapping two neighbours is one edit. A result over `limit` is not exact. */
function editDistance(a: string, b: string, limit: number): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return Math.abs(a.length - b.length);
  if (limit === 0 || Math.abs(a.length - b.length) > limit) return limit + 1;
  const after = (skipA: number, skipB: number): number =>
    1 + editDistance(a.slice(at + skipA), b.slice(at + skipB), limit - 1);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return Math.min(after(1, 1), after(1, 0), after(0, 1), swapped ? after(2, 2) : limit + 1);
}

export function mayBeMistyped(spelling: string): boolean {
  return spelling.length >= MIN_CORRECTED_LENGTH && /^\p{L}+$/u.test(spelling);
}

function allowedEdits(spelling: string): number {
  if (spelling.length >= 9) return 2;
  return spelling.length >= 4 ? 1 : 0;
}

/** Corrects a word that the site lacks to the site's nearest words, or to those that hold it. Commonest first. */
export function correctionsFor(spelling: string, words: Pieces["words"]): string[] {
  // The site has the word, though not in the pages that are being searched.
  if (words.some(([word]) => word === spelling)) return [];
  const limit = allowedEdits(spelling);
  const sortedLetters = (word: string): string => [...word].sort().join("");
  // One edit turns most short words into another real word, so for those only a swap counts.
  const isPlausible = (word: string): boolean => spelling.length > 4 || sortedLetters(word) === sortedLetters(spelling);
  const corrections = words.flatMap(([word, uses]) => {
    if (word.startsWith(spelling)) return [{ word, uses, edits: 1 }];
    const edits = editDistance(spelling, word, limit);
    if (edits <= limit && isPlausible(word)) return [{ word, uses, edits }];
    return spelling.length >= MIN_INNER_LENGTH && word.includes(spelling) ? [{ word, uses, edits: 2 }] : [];
  });
  const fewest = corrections.reduce((least, { edits }) => Math.min(least, edits), 2);
  return corrections
    .filter(({ edits }) => edits <= Math.max(1, fewest))
    .sort((a, b) => b.uses - a.uses || a.word.length - b.word.length)
    .slice(0, MAX_CORRECTIONS)
    .map(({ word }) => word);
}

/** Lists the ways to cut a word after one that the site has, the longest of those first. German may put an s between. */
export function splitsOf(spelling: string, words: Pieces["words"]): [string, string][] {
  return words
    .map(([word]) => word)
    .filter((word) => spelling.startsWith(word))
    .sort((a, b) => b.length - a.length)
    .flatMap((first) => {
      const rest = spelling.slice(first.length);
      return [...new Set([rest, rest.replace(/^[sn]/, "")])].map((second): [string, string] => [first, second]);
    })
    .filter(([, second]) => second.length >= MIN_HALF_LENGTH)
    .slice(0, MAX_SPLITS);
}
