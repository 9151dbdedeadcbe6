import { MAX_IMPACT } from "../layout/postings.ts";
import type { Clause } from "./plan.ts";

export interface Candidate {
  readonly document: number;
  readonly score: number;
}

/** Scores the documents numbered from `from` up to `to` by BM25, and returns the best, in order. */
export function bestCandidates(
  clauses: readonly Clause[],
  { from, to }: { from: number; to: number },
  limit: number,
): Candidate[] {
  const scores = new Float32Array(to);
  const required = clauses.filter(({ isRequired }) => isRequired);
  const requiredFound = new Uint8Array(required.length > 0 ? to : 0);
  for (const { postings, weight, isRequired } of clauses) {
    const { documents, impacts } = postings;
    const unit = weight / MAX_IMPACT;
    for (let at = 0; at < documents.length; at++) {
      const document = documents[at] ?? to;
      if (document >= to) break;
      scores[document] = (scores[document] ?? 0) + unit * (impacts[at] ?? 0);
      if (isRequired) requiredFound[document] = (requiredFound[document] ?? 0) + 1;
    }
  }

  let best: Candidate[] = [];
  let scoreToBeat = 0;
  const keepBest = (): void => {
    best = best.sort((a, b) => b.score - a.score || a.document - b.document).slice(0, limit);
    scoreToBeat = best[limit - 1]?.score ?? 0;
  };
  for (let document = from; document < to; document++) {
    const score = scores[document] ?? 0;
    if (score <= scoreToBeat) continue;
    if (required.length > 0 && requiredFound[document] !== required.length) continue;
    best.push({ document, score });
    if (best.length >= limit * 2) keepBest();
  }
  keepBest();
  return best;
}
