import { characterStart } from "../../core/text.ts";
import type { Matches } from "./matches.ts";
import type { Passage } from "./passage.ts";
import type { Clause } from "./plan.ts";

const SNIPPET_LENGTH = 200;
/** A section with less than this is little more than its heading, so its snippet runs on into the next. */
const SHORTEST_SNIPPET = 40;
const LEAD_IN = 50;

/** The start of the stretch of a passage that holds the most telling words. */
export function densestStart({ start, first, last }: Passage, matches: Matches, clauses: readonly Clause[]): number {
  const inWindow = new Int32Array(clauses.length);
  let [best, bestScore, score, next] = [start, 0, 0, first];
  const change = (at: number, by: number): void => {
    const clause = matches.clauses[at] ?? 0;
    const before = inWindow[clause] ?? 0;
    inWindow[clause] = before + by;
    if (before === 0 || before + by === 0) score += by * (clauses[clause]?.weight ?? 0);
  };
  for (let at = first; at < last; at++) {
    const from = matches.starts[at] ?? 0;
    while (next < last && (matches.starts[next] ?? 0) < from + SNIPPET_LENGTH - LEAD_IN) change(next++, 1);
    // The margin is for rounding, so that the earliest of equals wins.
    if (score > bestScore + 1e-6) [best, bestScore] = [from, score];
    change(at, -1);
  }
  return best;
}

/** Whole words around `focus`, from one passage. */
export function snippetAt(whole: string, { start: floor, end: ceiling }: Passage, focus: number): string {
  const text = ceiling - floor > SHORTEST_SNIPPET ? whole.slice(0, ceiling).trimEnd() : whole;
  const earliest = Math.max(floor, focus - LEAD_IN);
  const space = earliest > floor ? text.slice(earliest, focus).indexOf(" ") : -1;
  const start = space === -1 ? characterStart(text, earliest) : earliest + space + 1;
  const latest = start + SNIPPET_LENGTH;
  const lastSpace = start + text.slice(start, latest + 1).lastIndexOf(" ");
  const end = latest >= text.length ? text.length : lastSpace > latest - 30 ? lastSpace : characterStart(text, latest);
  return `${start > floor ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}
