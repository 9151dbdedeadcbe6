import type { Stemmers } from "../analysis/languages.ts";
import { Lexicon } from "../analysis/lexicon.ts";
import type { SearchDocument } from "../layout/document.ts";
import { storedSections } from "./sections.ts";

/**
 * How often a document has each term: first as a whole, and then in each section. These stretches share their arrays,
 * since a large site has a million of them. Counts do not depend on other documents, so they can be kept between builds.
 */
export interface DocumentCounts {
  readonly terms: Int32Array;
  /** Two for each term: its count in the text, and its weighted count in the other fields. Each is in its own unit. */
  readonly sums: Uint16Array;
  /** For each stretch, where its terms end. */
  readonly ends: readonly number[];
  /** For each stretch, the number of words in its text. */
  readonly lengths: readonly number[];
  /** The ids of the document's spellings. One is repeated for each way in which it is written. */
  readonly spellings: Int32Array;
}

export interface CountInput {
  readonly document: SearchDocument;
  /** The language of its stemmer. */
  readonly language: string;
}

/** A document's counts, in the ids of the counter that made them. */
export interface Counted {
  readonly counts: DocumentCounts;
  readonly counterId: number;
  /** The texts of the ids that this counter uses here for the first time, in order. */
  readonly newTerms: readonly string[];
  readonly newSpellings: readonly string[];
}

export const IN_TEXT = 0;
export const IN_FIELDS = 1;
export const TEXT_UNIT = 1 / 4;
export const FIELDS_UNIT = 1 / 256;
/** A score has stopped growing long before this. */
const MAX_SUM = 0xffff;

/** The weight of one occurrence in each field, relative to one in a text of average length. */
const DOCUMENT_WEIGHTS = { title: 2, description: 1, headings: 1, opening: 0.5 };
const SECTION_WEIGHTS = { heading: 3, path: 0.5, title: 0.5 };
/** A subword counts for less, because `shell` says little about a page on PowerShell. */
const SUBWORD_WEIGHT = 0.25;
/** If a page's headings have more words than this, each of them counts for less. */
const USUAL_HEADING_WORDS = 20;

/** Most pages begin by saying what they are about, so the first characters count extra, and more so on a long page. */
const OPENING_LENGTH = 300;
/** A text this long gives its opening the full weight. */
const LONG_TEXT_LENGTH = 5000;

/** The ids of a field's words, in order. */
type Words = readonly number[];

/** A stretch's terms, with two sums for each. */
interface Stretch {
  readonly terms: readonly number[];
  readonly sums: readonly number[];
  readonly length: number;
}

/** Adds up the terms of one document or section at a time. */
class TermSums {
  readonly #lexicon: Lexicon;
  /** By term, its sum in the text and its sum in the other fields. */
  #sums = new Float32Array(0);
  #terms: number[] = [];
  #length = 0;

  constructor(lexicon: Lexicon) {
    this.#lexicon = lexicon;
  }

  addText(words: Words): void {
    this.#length += words.length;
    this.#add(words, IN_TEXT, 1);
  }

  /** Adds the text of a stretch that has been counted, which is quicker than adding its words again. */
  addTextOf({ terms, sums: counted, length }: Stretch): void {
    const sums = this.#roomySums();
    this.#length += length;
    for (let at = 0; at < terms.length; at++) {
      const term = terms[at] ?? 0;
      const count = counted[at * 2 + IN_TEXT] ?? 0;
      if (count === 0) continue;
      if (sums[term * 2] === 0 && sums[term * 2 + 1] === 0) this.#terms.push(term);
      sums[term * 2 + IN_TEXT] = (sums[term * 2 + IN_TEXT] ?? 0) + count;
    }
  }

  addField(words: Words, weight: number): void {
    if (weight > 0) this.#add(words, IN_FIELDS, weight);
  }

  /** Copies out the counts, and clears the sums for the next use. */
  take(): Stretch {
    const stretch = { terms: this.#terms, sums: [] as number[], length: this.#length };
    const sums = this.#sums;
    for (const term of stretch.terms) {
      stretch.sums.push(sums[term * 2] ?? 0, sums[term * 2 + 1] ?? 0);
      sums[term * 2] = 0;
      sums[term * 2 + 1] = 0;
    }
    this.#terms = [];
    this.#length = 0;
    return stretch;
  }

  /** Returns the sums, grown to hold every term that the lexicon has by now. */
  #roomySums(): Float32Array {
    const needed = this.#lexicon.terms.texts.length * 2;
    if (needed > this.#sums.length) {
      const grown = new Float32Array(needed * 2);
      grown.set(this.#sums);
      this.#sums = grown;
    }
    return this.#sums;
  }

  #add(words: Words, field: number, weight: number): void {
    const sums = this.#roomySums();
    const { starts, values } = this.#lexicon.termsOfWords;
    for (const word of words) {
      for (let at = starts[word] ?? 0; at < (starts[word + 1] ?? 0); at += 3) {
        const term = values[at] ?? 0;
        if (sums[term * 2] === 0 && sums[term * 2 + 1] === 0) this.#terms.push(term);
        sums[term * 2 + field] = (sums[term * 2 + field] ?? 0) + weight * (values[at + 2] ? SUBWORD_WEIGHT : 1);
      }
    }
  }
}

function packed(stretches: readonly Stretch[], spellings: readonly number[]): DocumentCounts {
  const terms = new Int32Array(stretches.reduce((sum, stretch) => sum + stretch.terms.length, 0));
  const sums = new Uint16Array(terms.length * 2);
  let end = 0;
  const ends = stretches.map((stretch) => {
    terms.set(stretch.terms, end);
    for (let at = 0; at < stretch.sums.length; at++) {
      const unit = at % 2 === IN_TEXT ? TEXT_UNIT : FIELDS_UNIT;
      sums[end * 2 + at] = Math.min(MAX_SUM, Math.ceil((stretch.sums[at] ?? 0) / unit));
    }
    end += stretch.terms.length;
    return end;
  });
  return { terms, sums, ends, lengths: stretches.map(({ length }) => length), spellings: new Int32Array(spellings) };
}

/** Counts the terms of documents. Each stretch of text is split into words once, for its section and for the whole. */
export class TermCounter {
  /** Tells its ids from those of counters on other threads. */
  readonly #id = Math.random();
  readonly #lexicon: Lexicon;
  readonly #whole: TermSums;
  readonly #section: TermSums;
  /** By word, the number of the last document that had it. */
  readonly #lastSeen: number[] = [];
  #documentNumber = 0;
  #spellings: number[] = [];

  constructor(stemmers: Stemmers) {
    this.#lexicon = new Lexicon(stemmers);
    this.#whole = new TermSums(this.#lexicon);
    this.#section = new TermSums(this.#lexicon);
  }

  count({ document, language }: CountInput): Counted {
    const { terms, spellings } = this.#lexicon;
    const [knownTerms, knownSpellings] = [terms.texts.length, spellings.texts.length];
    const counts = this.#countsOf(document, language);
    const [newTerms, newSpellings] = [terms.texts.slice(knownTerms), spellings.texts.slice(knownSpellings)];
    return { counts, counterId: this.#id, newTerms, newSpellings };
  }

  #countsOf(document: SearchDocument, language: string): DocumentCounts {
    const sections = storedSections(document);
    this.#documentNumber++;
    this.#spellings = [];
    const wordsOf = (text: string): Words => this.#wordsOf(text, language);
    const title = wordsOf(document.title);
    const description = wordsOf(`${document.description} ${document.keywords ?? ""}`);
    const headings = new Map<string, Words>();
    const headingWords: Words[] = [];

    const sectionCounts = sections.map(({ id, path = [], text }, index) => {
      for (const heading of path) if (!headings.has(heading)) headings.set(heading, wordsOf(heading));
      const outer = path.map((heading) => headings.get(heading) ?? []);
      const own = outer.pop();
      const words = wordsOf(text);
      if (own && id !== sections[index - 1]?.id) headingWords.push(own);
      this.#section.addText(words);
      // The title is the heading of the text before the first section.
      this.#section.addField(own ?? title, SECTION_WEIGHTS.heading);
      for (const heading of outer) this.#section.addField(heading, SECTION_WEIGHTS.path);
      this.#section.addField(title, SECTION_WEIGHTS.title);
      if (index === 0) this.#section.addField(description, DOCUMENT_WEIGHTS.description);
      return this.#section.take();
    });

    for (const section of sectionCounts) this.#whole.addTextOf(section);
    const allHeadings = headingWords.flat();
    const { text } = document;
    const opening = wordsOf(text.slice(0, text.lastIndexOf(" ", OPENING_LENGTH) + 1));
    this.#whole.addText([...title, ...allHeadings]);
    this.#whole.addField(
      allHeadings,
      DOCUMENT_WEIGHTS.headings * Math.min(1, Math.sqrt(USUAL_HEADING_WORDS / allHeadings.length)),
    );
    this.#whole.addField(title, DOCUMENT_WEIGHTS.title);
    this.#whole.addField(description, DOCUMENT_WEIGHTS.description);
    this.#whole.addField(opening, DOCUMENT_WEIGHTS.opening * Math.min(1, text.length / LONG_TEXT_LENGTH));
    return packed([this.#whole.take(), ...sectionCounts], this.#spellings);
  }

  #wordsOf(text: string, language: string): Words {
    const words: number[] = [];
    const { starts, values } = this.#lexicon.spellingsOfWords;
    this.#lexicon.eachWord(text, language, (word) => {
      words.push(word);
      if (this.#lastSeen[word] === this.#documentNumber) return;
      this.#lastSeen[word] = this.#documentNumber;
      for (let at = starts[word] ?? 0; at < (starts[word + 1] ?? 0); at++) this.#spellings.push(values[at] ?? 0);
    });
    return words;
  }
}
