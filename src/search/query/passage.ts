import type { Searchable } from "../layout/pieces.ts";
import type { Matches } from "./matches.ts";
import type { Clause } from "./plan.ts";

/** The part of a text before its first section, or one section. */
export interface Passage {
  readonly section: string | undefined;
  readonly start: number;
  readonly end: number;
  /** Its matches are those from `first` up to `last`. */
  readonly first: number;
  readonly last: number;
  readonly score: number;
}

/** What a word in a section's heading is worth, beside one in its text. */
const HEADING_WEIGHT = 3;
/** In characters. */
const USUAL_SECTION_LENGTH = 1000;
const NEAR = 30;
/** Beside 1 for two words in the query's own order. */
const REVERSED_WEIGHT = 0.5;

/** The passage that best answers a query, or the one that holds `within`. */
export function bestPassage(document: Searchable, matches: Matches, clauses: readonly Clause[], within = -1): Passage {
  const { text, title, sections } = document;
  const found = new Float32Array(clauses.length);
  let best: Passage = { section: undefined, start: 0, end: text.length, first: 0, last: 0, score: -1 };
  let last = 0;
  for (let place = -1; place < sections.length; place++) {
    const section = place < 0 ? undefined : sections[place];
    const start = section?.start ?? 0;
    const end = sections[place + 1]?.start ?? text.length;
    const headingEnd = section?.end ?? (text.startsWith(title) ? title.length : 0);
    const dilution = 0.5 + (0.5 * (end - start)) / USUAL_SECTION_LENGTH;
    const first = last;
    for (; last < matches.starts.length && (matches.starts[last] ?? end) < end; last++) {
      const clause = matches.clauses[last] ?? 0;
      found[clause] = (found[clause] ?? 0) + ((matches.starts[last] ?? 0) < headingEnd ? HEADING_WEIGHT : 1 / dilution);
    }
    let score = 0;
    for (let clause = 0; last > first && clause < found.length; clause++) {
      const count = found[clause] ?? 0;
      score += ((clauses[clause]?.weight ?? 0) * count) / (count + 1);
      found[clause] = 0;
    }
    if (within < 0 ? score > best.score : start <= within)
      best = { section: section?.id, start, end, first, last, score };
  }
  return best;
}

/** How much of a query's word order a text repeats: neighbours in the query that stand close together in it. */
export function closeness({ clauses: found, starts }: Matches, clauses: readonly Clause[]): number {
  const lastSeen = new Int32Array(clauses.length).fill(-NEAR - 1);
  const pairs = new Float32Array(clauses.length);
  for (let at = 0; at < found.length; at++) {
    const [clause, start] = [found[at] ?? 0, starts[at] ?? 0];
    lastSeen[clause] = start;
    if (clause > 0 && start - (lastSeen[clause - 1] ?? 0) <= NEAR) pairs[clause] = (pairs[clause] ?? 0) + 1;
    if (clause + 1 < clauses.length && start - (lastSeen[clause + 1] ?? 0) <= NEAR)
      pairs[clause + 1] = (pairs[clause + 1] ?? 0) + REVERSED_WEIGHT;
  }
  return clauses.reduce((sum, clause, at) => {
    const [before, count] = [clauses[at - 1], pairs[at] ?? 0];
    // An identifier's parts are always together.
    if (!before || before.position === clause.position) return sum;
    return sum + (Math.min(before.weight, clause.weight) * count) / (count + 1);
  }, 0);
}
