import type { SearchDocument } from "../layout/pieces.ts";
import type { Matches } from "./matches.ts";
import type { Clause } from "./plan.ts";

/** The part of a text before its first section, or one section. */
export interface Passage {
  readonly section: string | undefined;
  readonly start: number;
  readonly end: number;
  /** Its range in the document's `Matches`, from `firstMatch` up to but not including `endMatch`. */
  readonly firstMatch: number;
  readonly endMatch: number;
  readonly score: number;
}

/** The weight of a word in a section's heading, relative to one in its text. */
const HEADING_WEIGHT = 3;
/** In characters. */
const USUAL_SECTION_LENGTH = 1000;
/** Two words are near each other if they begin within this many characters. */
const NEAR_DISTANCE = 30;
/** The weight of two near words in the opposite order, relative to two in the query's order. */
const REVERSED_WEIGHT = 0.5;

/** Finds the passage that best answers a query. If `atOffset` is given, it is the passage that holds that offset. */
export function bestPassage(
  document: SearchDocument,
  matches: Matches,
  clauses: readonly Clause[],
  atOffset = -1,
): Passage {
  const { text, title, sections } = document;
  const found = new Float32Array(clauses.length);
  let best: Passage = { section: undefined, start: 0, end: text.length, firstMatch: 0, endMatch: 0, score: -1 };
  let endMatch = 0;
  // Index -1 is the text before the first section.
  for (let index = -1; index < sections.length; index++) {
    const section = index < 0 ? undefined : sections[index];
    const start = section?.start ?? 0;
    const end = sections[index + 1]?.start ?? text.length;
    const headingEnd = section?.end ?? (text.startsWith(title) ? title.length : 0);
    const lengthNorm = 0.5 + (0.5 * (end - start)) / USUAL_SECTION_LENGTH;
    const firstMatch = endMatch;
    for (; endMatch < matches.starts.length && (matches.starts[endMatch] ?? end) < end; endMatch++) {
      const clause = matches.clauses[endMatch] ?? 0;
      const isInHeading = (matches.starts[endMatch] ?? 0) < headingEnd;
      found[clause] = (found[clause] ?? 0) + (isInHeading ? HEADING_WEIGHT : 1 / lengthNorm);
    }
    let score = 0;
    for (let clause = 0; endMatch > firstMatch && clause < found.length; clause++) {
      const count = found[clause] ?? 0;
      score += ((clauses[clause]?.weight ?? 0) * count) / (count + 1);
      found[clause] = 0;
    }
    const isBetter = atOffset < 0 ? score > best.score : start <= atOffset;
    if (isBetter) best = { section: section?.id, start, end, firstMatch, endMatch, score };
  }
  return best;
}

/** Scores how often words that are neighbours in the query are also near each other in the text. */
export function proximity({ clauses: found, starts }: Matches, clauses: readonly Clause[]): number {
  const lastSeen = new Int32Array(clauses.length).fill(-NEAR_DISTANCE - 1);
  const pairs = new Float32Array(clauses.length);
  for (let at = 0; at < found.length; at++) {
    const clause = found[at] ?? 0;
    const start = starts[at] ?? 0;
    lastSeen[clause] = start;
    if (clause > 0 && start - (lastSeen[clause - 1] ?? 0) <= NEAR_DISTANCE) pairs[clause] = (pairs[clause] ?? 0) + 1;
    if (clause + 1 < clauses.length && start - (lastSeen[clause + 1] ?? 0) <= NEAR_DISTANCE)
      pairs[clause + 1] = (pairs[clause + 1] ?? 0) + REVERSED_WEIGHT;
  }
  return clauses.reduce((sum, clause, at) => {
    const before = clauses[at - 1];
    const count = pairs[at] ?? 0;
    // The parts of one identifier are always next to each other, so they earn nothing.
    if (!before || before.position === clause.position) return sum;
    return sum + (Math.min(before.weight, clause.weight) * count) / (count + 1);
  }, 0);
}
