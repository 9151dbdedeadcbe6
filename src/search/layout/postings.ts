// A term's postings are stored as text, because static hosts compress JSON but not binary files. Each character holds
// six bits. A document is written as the gap from the previous document, then one character for its impact. The gap is
// a varint: five bits to a character, with the sixth bit set if more follow.

/** The documents that have a term, in rising order, each with its impact: the term's BM25 score there, from 0 to 63. */
export interface Postings {
  readonly documents: Int32Array;
  readonly impacts: Uint8Array;
}

export const MAX_IMPACT = 63;
export const NO_POSTINGS: Postings = { documents: new Int32Array(), impacts: new Uint8Array() };

const CODES = new TextEncoder().encode("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
const VALUES = new Int8Array(128).fill(-1);
for (const [value, code] of CODES.entries()) VALUES[code] = value;

function gapLength(gap: number): number {
  return Math.floor((31 - Math.clz32(gap | 1)) / 5) + 1;
}

/** Calls back with every posting of every term, in the order of the documents. */
export type PostingSource = (visit: (term: number, document: number, impact: number) => void) => void;

/** Encodes all terms at once, in one pass to measure and one to write. Returns a lookup from a term to its postings. */
export function encodePostings(termCount: number, eachPosting: PostingSource): (term: number) => string {
  const previous = new Int32Array(termCount).fill(-1);
  const starts = new Uint32Array(termCount + 1);
  eachPosting((term, document) => {
    starts[term + 1] = (starts[term + 1] ?? 0) + gapLength(document - (previous[term] ?? 0) - 1) + 1;
    previous[term] = document;
  });
  for (let term = 1; term <= termCount; term++) starts[term] = (starts[term] ?? 0) + (starts[term - 1] ?? 0);

  const bytes = new Uint8Array(starts[termCount] ?? 0);
  const ends = starts.slice();
  previous.fill(-1);
  eachPosting((term, document, impact) => {
    let at = ends[term] ?? 0;
    let gap = document - (previous[term] ?? 0) - 1;
    for (; gap >= 32; gap >>= 5) bytes[at++] = CODES[32 | (gap & 31)] ?? 0;
    bytes[at] = CODES[gap] ?? 0;
    bytes[at + 1] = CODES[impact] ?? 0;
    ends[term] = at + 2;
    previous[term] = document;
  });
  const all = new TextDecoder().decode(bytes);
  return (term) => all.slice(starts[term], ends[term]);
}

/** Returns undefined if the text is not valid postings for an index with this many documents. */
export function decodePostings(text: string, documentCount: number): Postings | undefined {
  const documents = new Int32Array(text.length >> 1);
  const impacts = new Uint8Array(documents.length);
  let count = 0;
  let document = -1;
  let at = 0;
  const next = (): number => VALUES[text.charCodeAt(at++)] ?? -1;
  while (at < text.length) {
    let gap = 0;
    let value = 32;
    for (let shift = 0; value >= 32 && shift < 30; shift += 5) {
      value = next();
      gap |= (value & 31) << shift;
    }
    const impact = next();
    document += gap + 1;
    const isMalformed = value < 0 || value >= 32 || impact < 0;
    if (isMalformed || document >= documentCount) return undefined;
    documents[count] = document;
    impacts[count++] = impact;
  }
  return { documents: documents.subarray(0, count), impacts: impacts.subarray(0, count) };
}
