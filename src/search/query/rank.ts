import { documentOf, sectionOf, WHOLE_DOCUMENT } from "../layout/postings.ts";
import type { Clause, Query } from "./plan.ts";

/** Sections by slot, each with a score. A query's best possible score is 1. */
export type SectionScores = ReadonlyMap<number, number>;

export interface RankedSection {
  readonly slot: number;
  readonly score: number;
}

/** How much of a section's score is its own. The rest is its page's. */
const SECTION_SHARE = 0.6;
/** A long reference page is about none of its entries, so a section that matches very well makes up for its page. */
const DOCUMENT_FLOOR = 0.8;
/** Of several wordings, the best score counts whole, and each of the others this much. */
const OTHER_WORDING_WEIGHT = 0.3;

/** The slots that have every word of one phrase or more, in the documents that have the words of them all. */
function slotsForPhrases({ clauses, phrases }: Query): Set<number> {
  const byPhrase = phrases.map((_, phrase) => {
    const [first, ...others] = clauses.filter((clause) => clause.phrases.includes(phrase));
    const sets = others.map(({ postings }) => new Set(postings.slots));
    return [...(first?.postings.slots ?? [])].filter((slot) => sets.every((set) => set.has(slot)));
  });
  const documents = byPhrase.map((slots) => new Set(slots.map(documentOf)));
  return new Set(byPhrase.flat().filter((slot) => documents.every((set) => set.has(documentOf(slot)))));
}

/** By document, its own score, and the most that one of its sections could score. */
function scoreDocuments(clauses: readonly Clause[], count: number): { own: Float32Array; sectionBound: Float32Array } {
  const own = new Float32Array(count);
  const sectionBound = new Float32Array(count);
  for (const { postings, weight } of clauses) {
    const { slots, impacts } = postings;
    let greatest = 0;
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at] ?? 0;
      const document = documentOf(slot);
      const score = weight * (impacts[at] ?? 0);
      if (sectionOf(slot) === WHOLE_DOCUMENT) {
        own[document] = (own[document] ?? 0) + score;
        greatest = 0;
      } else if (score > greatest) {
        sectionBound[document] = (sectionBound[document] ?? 0) + score - greatest;
        greatest = score;
      }
    }
  }
  return { own, sectionBound };
}

/** Lists the documents that are likeliest to hold the best sections, best first, with their own scores. */
export function bestDocuments(query: Query, documentCount: number, limit: number): Map<number, number> {
  const { own, sectionBound } = scoreDocuments(query.clauses, documentCount);
  const allowed = query.phrases.length > 0 ? new Set([...slotsForPhrases(query)].map(documentOf)) : undefined;
  let best: { document: number; score: number }[] = [];
  let scoreToBeat = 0;
  const keepBest = (): void => {
    best = best.sort((a, b) => b.score - a.score || a.document - b.document).slice(0, limit);
    scoreToBeat = best[limit - 1]?.score ?? 0;
  };
  for (let document = 0; document < documentCount; document++) {
    const score = (own[document] ?? 0) + (sectionBound[document] ?? 0);
    if (score <= scoreToBeat || allowed?.has(document) === false) continue;
    best.push({ document, score });
    if (best.length >= limit * 2) keepBest();
  }
  keepBest();
  return new Map(best.map(({ document }) => [document, own[document] ?? 0]));
}

function greatestOf(scores: ReadonlyMap<number, number>): number {
  return [...scores.values()].reduce((greatest, score) => Math.max(greatest, score), 0);
}

/** Scores the sections of the likeliest documents, by BM25 of both the section and its document. */
export function scoreSections(query: Query, documentCount: number, maxDocuments: number): SectionScores {
  const documents = bestDocuments(query, documentCount, maxDocuments);
  const allowed = query.phrases.length > 0 ? slotsForPhrases(query) : undefined;
  const scores = new Map<number, number>();
  for (const { postings, weight } of query.clauses) {
    const { slots, impacts } = postings;
    let isCandidate = false;
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at] ?? 0;
      if (sectionOf(slot) === WHOLE_DOCUMENT) isCandidate = documents.has(documentOf(slot));
      else if (isCandidate && allowed?.has(slot) !== false)
        scores.set(slot, (scores.get(slot) ?? 0) + weight * (impacts[at] ?? 0));
    }
  }
  const bestSection = greatestOf(scores);
  const bestDocument = greatestOf(documents);
  for (const [slot, score] of scores) {
    const ofSection = score / bestSection;
    const ofDocument = (documents.get(documentOf(slot)) ?? 0) / bestDocument;
    const ofContext = Math.max(ofDocument, DOCUMENT_FLOOR * ofSection ** 2);
    scores.set(slot, SECTION_SHARE * ofSection + (1 - SECTION_SHARE) * ofContext);
  }
  return scores;
}

/** Combines the scores of several wordings. A wrong wording then costs little, which is not so if their words are joined. */
export function combine(wordings: readonly SectionScores[]): SectionScores {
  const combined = new Map<number, number>();
  for (const slot of new Set(wordings.flatMap((scores) => [...scores.keys()]))) {
    const all = wordings.map((scores) => scores.get(slot) ?? 0);
    const best = Math.max(...all);
    combined.set(slot, best + OTHER_WORDING_WEIGHT * (all.reduce((sum, score) => sum + score) - best));
  }
  return combined;
}

export function byScore(a: RankedSection, b: RankedSection): number {
  return b.score - a.score || a.slot - b.slot;
}

/** Lists each document's sections, best first, with the documents in the order of their best sections. */
export function groupByDocument(scores: SectionScores): RankedSection[][] {
  const groups = new Map<number, RankedSection[]>();
  for (const section of [...scores].map(([slot, score]) => ({ slot, score })).sort(byScore)) {
    const group = groups.get(documentOf(section.slot)) ?? [];
    group.push(section);
    groups.set(documentOf(section.slot), group);
  }
  return [...groups.values()];
}
