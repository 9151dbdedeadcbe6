import { MAX_IMPACT, type PostingSource, type PostingVisitor, WHOLE_DOCUMENT } from "../layout/postings.ts";
import { type DocumentCounts, FIELDS_UNIT, IN_FIELDS, IN_TEXT, TEXT_UNIT } from "./counts.ts";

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
function roundedAverage(total: number, count: number): number {
  return 2 ** (Math.round(Math.log2((total + 1) / count) * 8) / 8);
}

function usualLengths(documents: readonly IndexedDocument[]): typeof B {
  const totals = { document: 0, section: 0 };
  let sectionCount = 0;
  for (const { counts } of documents) {
    for (const [stretch, length] of counts.lengths.entries()) totals[stretch === 0 ? "document" : "section"] += length;
    sectionCount += counts.lengths.length - 1;
  }
  return {
    document: roundedAverage(totals.document, documents.length),
    section: roundedAverage(totals.section, sectionCount),
  };
}

/** Each impact already allows for its text's length and its page's prior, so a search needs no table of those. */
export function postingsOf(documents: readonly IndexedDocument[]): PostingSource {
  const usual = usualLengths(documents);
  return (visit: PostingVisitor) => {
    for (const { number, counts, prior } of documents) {
      const { terms, sums, ends, lengths } = counts;
      let at = 0;
      for (let stretch = 0; stretch < ends.length; stretch++) {
        const kind = stretch === 0 ? "document" : "section";
        const lengthNorm = 1 - B[kind] + (B[kind] * (lengths[stretch] ?? 0)) / usual[kind];
        for (const end = ends[stretch] ?? 0; at < end; at++) {
          const inText = (sums[at * 2 + IN_TEXT] ?? 0) * TEXT_UNIT;
          const frequency = (sums[at * 2 + IN_FIELDS] ?? 0) * FIELDS_UNIT + inText / lengthNorm;
          const impact = Math.ceil((MAX_IMPACT * prior * frequency) / (frequency + K1));
          visit(terms[at] ?? 0, number, WHOLE_DOCUMENT + stretch, impact);
        }
      }
    }
  };
}
