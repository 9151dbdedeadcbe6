import { LRUCache } from "lru-cache";
import type { Stemmers } from "../analysis/languages.ts";
import { Lexicon } from "../analysis/lexicon.ts";
import type { DocumentPart, StoredSection } from "../layout/pieces.ts";
import type { StoredIndex } from "./stored-index.ts";

/** A section with the terms of its text in order, ready for any query. */
export interface LoadedSection {
  readonly part: DocumentPart;
  readonly stored: StoredSection;
  /** Its own heading, or the title if it has none. */
  readonly heading: string;
  /** Its heading and then its text. */
  readonly text: string;
  /** Where its text begins, after the heading. */
  readonly bodyStart: number;
  readonly terms: Int32Array;
  readonly starts: Int32Array;
}

const CACHED_CHARACTERS = 2_000_000;
/** Each term takes memory for as long as the lexicon lives. */
const MAX_KNOWN_TERMS = 100_000;

/** Loads and analyses sections, and caches them. Term ids belong to one lexicon, so the two are replaced together. */
export class SectionCache {
  readonly lexicon: Lexicon;
  readonly #sections = new LRUCache<number, LoadedSection>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + 500,
  });

  constructor(stemmers: Stemmers) {
    this.lexicon = new Lexicon(stemmers);
  }

  get isFull(): boolean {
    return this.lexicon.terms.texts.length > MAX_KNOWN_TERMS;
  }

  async load(index: StoredIndex, slot: number): Promise<LoadedSection> {
    const cached = this.#sections.get(slot);
    if (cached) return cached;
    const { part, section: stored } = await index.section(slot);
    const heading = stored.path?.at(-1) ?? part.title;
    const text = `${heading} ${stored.text}`;
    const terms: number[] = [];
    const starts: number[] = [];
    const known = this.lexicon.termsOfWords;
    this.lexicon.eachWord(text, part.language, (word, start) => {
      for (let at = known.starts[word] ?? 0; at < (known.starts[word + 1] ?? 0); at += 3) {
        terms.push(known.values[at] ?? 0);
        starts.push(start + (known.values[at + 1] ?? 0));
      }
    });
    const bodyStart = heading.length + 1;
    const loaded = {
      part,
      stored,
      heading,
      text,
      bodyStart,
      terms: new Int32Array(terms),
      starts: new Int32Array(starts),
    };
    this.#sections.set(slot, loaded);
    return loaded;
  }
}
