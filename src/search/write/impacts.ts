import { MAX_IMPACT, type PostingSource, type PostingVisitor, WHOLE_DOCUMENT } from "../layout/postings.ts";
import { type DocumentCounts, IN_FIELDS, IN_TEXT, type TermCounts } from "./counts.ts";

/** A document that has postings of its own. */
export interface IndexedDocument {
  readonly number: number;
  readonly counts: DocumentCounts;
  /** A factor for its impacts, of at most 1. */
  readonly prior: number;
}

// The parameters of BM25. K1 sets how soon repeats stop counting, and B how much a long text is penalized.
const K1 = 1.6;
const B = { document: 0.75, section: 0.5 };

/** The average is rounded, or else an edit to one page would change every piece. */
function averageLength(all: readonly TermCounts[]): number {
  const total = all.reduce((sum, { length }) => sum + length, 1);
  return 2 ** (Math.round(Math.log2(total / all.length) * 8) / 8);
}

/** Each impact already allows for its text's length and its page's prior, so a search needs no table of those. */
export function postingsOf(documents: readonly IndexedDocument[]): PostingSource {
  const usualDocument = averageLength(documents.map(({ counts }) => counts.whole));
  const usualSection = averageLength(documents.flatMap(({ counts }) => counts.sections));
  return (visit: PostingVisitor) => {
    for (const { number, counts, prior } of documents) {
      const visitAll = (section: number, { terms, sums, length }: TermCounts, b: number, usual: number): void => {
        const lengthNorm = 1 - b + (b * length) / usual;
        for (let at = 0; at < terms.length; at++) {
          const frequency = (sums[at * 2 + IN_FIELDS] ?? 0) + (sums[at * 2 + IN_TEXT] ?? 0) / lengthNorm;
          visit(terms[at] ?? 0, number, section, Math.ceil((MAX_IMPACT * prior * frequency) / (frequency + K1)));
        }
      };
      visitAll(WHOLE_DOCUMENT, counts.whole, B.document, usualDocument);
      for (const [section, inSection] of counts.sections.entries())
        visitAll(section, inSection, B.section, usualSection);
    }
  };
}
