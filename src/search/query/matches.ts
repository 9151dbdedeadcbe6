import type { Lexicon } from "../analysis/lexicon.ts";
import type { Clause } from "./plan.ts";
import type { LoadedSection } from "./sections.ts";

/** The occurrences of a query's words in a text, in order. Match `n` is of `clauses[n]`, and begins at `starts[n]`. */
export interface Matches {
  readonly clauses: number[];
  readonly starts: number[];
}

/** Two words are near each other if they begin within this many characters. */
const NEAR_DISTANCE = 30;
/** The weight of two near words in the opposite order, relative to two in the query's order. */
const REVERSED_WEIGHT = 0.5;

/** Finds the clauses in a section that the lexicon has analysed. */
export function findMatches({ terms, starts }: LoadedSection, clauses: readonly Clause[], lexicon: Lexicon): Matches {
  const clauseOfTerm = new Map<number | undefined, number>();
  for (const [clause, { terms: texts }] of clauses.entries())
    for (const text of texts) clauseOfTerm.set(lexicon.terms.find(text), clause);
  const matches: Matches = { clauses: [], starts: [] };
  for (let at = 0; at < terms.length; at++) {
    const clause = clauseOfTerm.get(terms[at]);
    if (clause === undefined) continue;
    matches.clauses.push(clause);
    matches.starts.push(starts[at] ?? 0);
  }
  return matches;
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
