// A term's postings are stored as text, because static hosts compress JSON but not binary files. Each character holds
// six bits. A posting is a varint, with five bits to a character and the sixth set if more follow, and then one
// character for its impact. The varint is twice the gap from the previous document, or twice the gap from that
// document's previous section, plus one.

/**
 * The places that have a term, in rising order, each with its impact: the term's BM25 score there, from 0 to 63. A
 * place is a slot, which stands for a whole document or one of its sections.
 */
export interface Postings {
  readonly slots: Float64Array;
  readonly impacts: Uint8Array;
}

export const MAX_IMPACT = 63;
export const NO_POSTINGS: Postings = { slots: new Float64Array(), impacts: new Uint8Array() };

/** A document's first slot stands for all of it, and the others for its sections. */
const SLOTS_PER_DOCUMENT = 2 ** 15;
export const WHOLE_DOCUMENT = -1;

export function slotOf(document: number, section: number): number {
  return document * SLOTS_PER_DOCUMENT + section + 1;
}

export function documentOf(slot: number): number {
  return Math.floor(slot / SLOTS_PER_DOCUMENT);
}

export function sectionOf(slot: number): number {
  return slot - documentOf(slot) * SLOTS_PER_DOCUMENT - 1;
}

const CODES = new TextEncoder().encode("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
const VALUES = new Int8Array(128).fill(-1);
for (const [value, code] of CODES.entries()) VALUES[code] = value;

function varintLength(value: number): number {
  return Math.floor((31 - Math.clz32(value | 1)) / 5) + 1;
}

export type PostingVisitor = (term: number, document: number, section: number, impact: number) => void;

/** Calls back with every posting of every term, in the order of their slots. */
export type PostingSource = (visit: PostingVisitor) => void;

/** Calls back with each posting's varint and impact. */
function eachCode(
  termCount: number,
  eachPosting: PostingSource,
  visit: (term: number, varint: number, impact: number) => void,
): void {
  const lastDocument = new Int32Array(termCount).fill(-1);
  const lastSection = new Int32Array(termCount);
  eachPosting((term, document, section, impact) => {
    if (section === WHOLE_DOCUMENT) visit(term, (document - (lastDocument[term] ?? 0) - 1) * 2, impact);
    else visit(term, (section - (lastSection[term] ?? 0) - 1) * 2 + 1, impact);
    lastDocument[term] = document;
    lastSection[term] = section;
  });
}

/** Encodes all terms at once, in one pass to measure and one to write. Returns a lookup from a term to its postings. */
export function encodePostings(termCount: number, eachPosting: PostingSource): (term: number) => string {
  const starts = new Uint32Array(termCount + 1);
  eachCode(termCount, eachPosting, (term, varint) => {
    starts[term + 1] = (starts[term + 1] ?? 0) + varintLength(varint) + 1;
  });
  for (let term = 1; term <= termCount; term++) starts[term] = (starts[term] ?? 0) + (starts[term - 1] ?? 0);

  const bytes = new Uint8Array(starts[termCount] ?? 0);
  const ends = starts.slice();
  eachCode(termCount, eachPosting, (term, varint, impact) => {
    let at = ends[term] ?? 0;
    let rest = varint;
    for (; rest >= 32; rest >>= 5) bytes[at++] = CODES[32 | (rest & 31)] ?? 0;
    bytes[at] = CODES[rest] ?? 0;
    bytes[at + 1] = CODES[impact] ?? 0;
    ends[term] = at + 2;
  });
  const all = new TextDecoder().decode(bytes);
  return (term) => all.slice(starts[term], ends[term]);
}

/**
 * Returns undefined if the text is not valid postings for an index with this many documents. Version 1 has no
 * sections, so its varints are plain gaps.
 */
export function decodePostings(text: string, documentCount: number, version = 2): Postings | undefined {
  const slots = new Float64Array(text.length >> 1);
  const impacts = new Uint8Array(slots.length);
  let count = 0;
  let document = -1;
  let section = WHOLE_DOCUMENT;
  let at = 0;
  const next = (): number => VALUES[text.charCodeAt(at++)] ?? -1;
  while (at < text.length) {
    let varint = 0;
    let value = 32;
    for (let shift = 0; value >= 32 && shift < 30; shift += 5) {
      value = next();
      varint |= (value & 31) << shift;
    }
    const impact = next();
    if (version > 1 && varint & 1) {
      section += (varint >> 1) + 1;
    } else {
      document += (version > 1 ? varint >> 1 : varint) + 1;
      section = WHOLE_DOCUMENT;
    }
    const isMalformed = value < 0 || value >= 32 || impact < 0;
    const exists = document >= 0 && document < documentCount && section + 1 < SLOTS_PER_DOCUMENT;
    if (isMalformed || !exists) return undefined;
    slots[count] = slotOf(document, section);
    impacts[count++] = impact;
  }
  return { slots: slots.subarray(0, count), impacts: impacts.subarray(0, count) };
}

/** The slots that any of the lists has, each with its greatest impact. */
export function unionOf(all: readonly Postings[]): Postings {
  const found = all.filter(({ slots }) => slots.length > 0);
  if (found.length <= 1) return found[0] ?? NO_POSTINGS;
  const best = new Map<number, number>();
  for (const { slots, impacts } of found)
    for (const [at, slot] of slots.entries()) best.set(slot, Math.max(best.get(slot) ?? 0, impacts[at] ?? 0));
  const slots = Float64Array.from(best.keys()).sort();
  return { slots, impacts: Uint8Array.from(slots, (slot) => best.get(slot) ?? MAX_IMPACT) };
}

/** Keeps the postings of the documents that pass a test. */
export function filterPostings({ slots, impacts }: Postings, keeps: (document: number) => boolean): Postings {
  return {
    slots: slots.filter((slot) => keeps(documentOf(slot))),
    impacts: impacts.filter((_, at) => keeps(documentOf(slots[at] ?? 0))),
  };
}
