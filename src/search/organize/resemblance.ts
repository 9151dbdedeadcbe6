// Folder names and titles mislead: lessons 1.1 and 1.2 both have "Exercises", and /it/ may be the IT department.
// These tests compare the pages' words. A reader that has only a list of pages cannot make them, so there they pass.

import type { PageFacts } from "./folders.ts";

/** This much of a page, and this many pages of a folder, are enough to judge by. */
const SAMPLE = { characters: 2000, pages: 40 };
/** A revision keeps at least this share of the words that either page has. */
const MIN_SHARED_WORDS = 0.5;
/** A text's commonest words are those that any text in its language has. */
const COMMONEST_WORDS = 10;

/** Pages that have the same path in two folders. */
export type PagePair = readonly [PageFacts, PageFacts];

function wordsOf({ text = "" }: PageFacts): string[] {
  const start = text.slice(0, SAMPLE.characters).toLowerCase();
  return start.match(/\p{sc=Han}|[^\P{L}\p{sc=Han}]+/gu) ?? [];
}

/** Picks pairs from the whole length of the list. */
export function sampleOf(pairs: readonly PagePair[]): PagePair[] {
  const step = Math.ceil(pairs.length / SAMPLE.pages);
  return pairs.filter((_, index) => index % step === 0);
}

export function hasText({ text }: PageFacts): boolean {
  return text !== undefined;
}

/** Whether two pages have mostly the same words. */
export function isRevision([a, b]: PagePair): boolean {
  const known = new Set(wordsOf(a));
  const words = new Set(wordsOf(b));
  const shared = [...words].filter((word) => known.has(word)).length;
  return shared >= (known.size + words.size - shared) * MIN_SHARED_WORDS;
}

/** Whether the first pages of the pairs are in another language than the second. A third will do, since translators lag. */
export function areTranslations(pairs: readonly PagePair[]): boolean {
  const sample = sampleOf(pairs);
  if (!sample.flat().every(hasText)) return true;
  const original = sample.flatMap(([, page]) => wordsOf(page));
  const uses = new Map<string, number>();
  for (const word of original) uses.set(word, (uses.get(word) ?? 0) + 1);
  const byUse = [...uses].sort(([, a], [, b]) => b - a).map(([word]) => word);
  const commonest = new Set(byUse.slice(0, COMMONEST_WORDS));
  const shareIn = (words: readonly string[]): number =>
    words.filter((word) => commonest.has(word)).length / Math.max(1, words.length);
  const least = shareIn(original) / 3;
  return sample.filter(([page]) => shareIn(wordsOf(page)) < least).length * 3 >= sample.length;
}
