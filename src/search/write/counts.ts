import type { Lexicon } from "../analysis/lexicon.ts";
import type { SearchDocument } from "../layout/document.ts";
import type { StoredSection } from "../layout/pieces.ts";

/** How often a document or a section has each term. */
export interface TermCounts {
  readonly terms: Int32Array;
  /** Two for each term: its count in the text, and its weighted count in the other fields. */
  readonly sums: Float32Array;
  /** The number of words in the text. */
  readonly length: number;
}

/** These do not depend on other documents, so they can be kept between builds. */
export interface DocumentCounts {
  readonly whole: TermCounts;
  readonly sections: readonly TermCounts[];
  /** The ids of the document's spellings. One is repeated for each way in which it is written. */
  readonly spellings: Int32Array;
}

export const IN_TEXT = 0;
export const IN_FIELDS = 1;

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

  addField(words: Words, weight: number): void {
    if (weight > 0) this.#add(words, IN_FIELDS, weight);
  }

  /** Copies out the counts, and clears the sums for the next use. */
  take(): TermCounts {
    const terms = new Int32Array(this.#terms);
    const sums = new Float32Array(terms.length * 2);
    for (let at = 0; at < terms.length; at++) {
      const from = (terms[at] ?? 0) * 2;
      sums[at * 2 + IN_TEXT] = this.#sums[from + IN_TEXT] ?? 0;
      sums[at * 2 + IN_FIELDS] = this.#sums[from + IN_FIELDS] ?? 0;
      this.#sums[from + IN_TEXT] = 0;
      this.#sums[from + IN_FIELDS] = 0;
    }
    const length = this.#length;
    this.#terms = [];
    this.#length = 0;
    return { terms, sums, length };
  }

  #add(words: Words, field: number, weight: number): void {
    const needed = this.#lexicon.terms.texts.length * 2;
    if (needed > this.#sums.length) {
      const grown = new Float32Array(needed * 2);
      grown.set(this.#sums);
      this.#sums = grown;
    }
    const sums = this.#sums;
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

/** Counts the terms of documents. Each stretch of text is split into words once, for its section and for the whole. */
export class TermCounter {
  readonly #lexicon: Lexicon;
  readonly #whole: TermSums;
  readonly #section: TermSums;
  /** By word, the number of the last document that had it. */
  readonly #lastSeen: number[] = [];
  #documentNumber = 0;
  #spellings: number[] = [];

  constructor(lexicon: Lexicon) {
    this.#lexicon = lexicon;
    this.#whole = new TermSums(lexicon);
    this.#section = new TermSums(lexicon);
  }

  count(document: SearchDocument, sections: readonly StoredSection[], language: string): DocumentCounts {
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
      this.#whole.addText(words);
      this.#section.addText(words);
      // The title is the heading of the text before the first section.
      this.#section.addField(own ?? title, SECTION_WEIGHTS.heading);
      this.#section.addField(outer.flat(), SECTION_WEIGHTS.path);
      this.#section.addField(title, SECTION_WEIGHTS.title);
      if (index === 0) this.#section.addField(description, DOCUMENT_WEIGHTS.description);
      return this.#section.take();
    });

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
    return { whole: this.#whole.take(), sections: sectionCounts, spellings: new Int32Array(this.#spellings) };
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
