import { eachWord } from "../analysis/words.ts";
import { phraseForm } from "./parse.ts";
import { groupByDocument, type RankedSection, type SectionScores } from "./rank.ts";
import type { LoadedSection } from "./sections.ts";

// Postings have no positions, so a phrase is checked by reading the sections that have its words, best first.

export const MAX_PHRASE_CHECKS = 600;
const DOCUMENTS_AT_ONCE = 12;
const SECTIONS_AT_ONCE = 3;

function phrasesIn({ part, stored, text }: LoadedSection, phrases: readonly string[]): string[] {
  const pageFields = stored.id === undefined ? [part.description ?? ""] : [];
  const fields = [text, ...pageFields].map(phraseForm);
  return phrases.filter((phrase) => fields.some((field) => field.includes(phrase)));
}

/** Keeps the sections that have a phrase, of the first `wanted` documents that have them all. */
export async function withPhrases(
  scores: SectionScores,
  phrases: readonly string[],
  wanted: number,
  load: (slot: number) => Promise<LoadedSection>,
): Promise<{ scores: SectionScores; gaveUp: boolean }> {
  let checks = 0;
  const matchingSections = async (sections: readonly RankedSection[]): Promise<RankedSection[]> => {
    const matching: RankedSection[] = [];
    const missing = new Set(phrases);
    for (let next = 0; next < sections.length && missing.size > 0; next += SECTIONS_AT_ONCE) {
      if (next >= MAX_PHRASE_CHECKS) break;
      const batch = sections.slice(next, next + SECTIONS_AT_ONCE);
      checks += batch.length;
      for (const [at, loaded] of (await Promise.all(batch.map(({ slot }) => load(slot)))).entries()) {
        const found = phrasesIn(loaded, phrases);
        for (const phrase of found) missing.delete(phrase);
        if (found.length > 0) matching.push(...batch.slice(at, at + 1));
      }
    }
    return missing.size === 0 ? matching : [];
  };

  const documents = groupByDocument(scores);
  const kept: RankedSection[][] = [];
  for (let next = 0; next < documents.length && kept.length < wanted; next += DOCUMENTS_AT_ONCE) {
    if (checks >= MAX_PHRASE_CHECKS) break;
    const batch = await Promise.all(documents.slice(next, next + DOCUMENTS_AT_ONCE).map(matchingSections));
    kept.push(...batch.filter(({ length }) => length > 0));
  }
  return {
    scores: new Map(kept.flat().map(({ slot, score }) => [slot, score])),
    gaveUp: checks >= MAX_PHRASE_CHECKS && kept.length < wanted,
  };
}

/** Returns where a phrase last stands in a text, if it does. Folding changes offsets, so this bisects the original. */
export function offsetOfPhrase(text: string, phrase: string): number | undefined {
  const standsFrom = (offset = 0): boolean => phraseForm(text.slice(offset)).includes(phrase);
  if (!standsFrom(0)) return undefined;
  const wordStarts = [0];
  eachWord(text, (start) => wordStarts.push(start));
  let low = 0;
  let high = wordStarts.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (standsFrom(wordStarts[middle])) low = middle;
    else high = middle - 1;
  }
  return wordStarts[low];
}
