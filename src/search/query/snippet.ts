import { characterStart } from "../../core/text.ts";
import type { Matches } from "./matches.ts";
import type { Passage } from "./passage.ts";
import type { Clause } from "./plan.ts";

const SNIPPET_LENGTH = 200;
/** A section with less than this is little more than its heading, so its snippet runs on into the next. */
const SHORTEST_SNIPPET = 40;
/** How many characters a snippet shows before the match. */
const LEAD_IN = 50;

/** Slides a window over a passage's matches, and returns where the one with the most weight begins. */
export function densestStart(
  { start, firstMatch, endMatch }: Passage,
  matches: Matches,
  clauses: readonly Clause[],
): number {
  const inWindow = new Int32Array(clauses.length);
  let best = start;
  let bestScore = 0;
  let score = 0;
  let next = firstMatch;
  const adjustWindow = (at: number, by: number): void => {
    const clause = matches.clauses[at] ?? 0;
    const before = inWindow[clause] ?? 0;
    inWindow[clause] = before + by;
    if (before === 0 || before + by === 0) score += by * (clauses[clause]?.weight ?? 0);
  };
  for (let at = firstMatch; at < endMatch; at++) {
    const from = matches.starts[at] ?? 0;
    while (next < endMatch && (matches.starts[next] ?? 0) < from + SNIPPET_LENGTH - LEAD_IN) adjustWindow(next++, 1);
    // The margin absorbs rounding errors, so that the earliest of equal windows wins.
    if (score > bestScore + 1e-6) {
      best = from;
      bestScore = score;
    }
    adjustWindow(at, -1);
  }
  return best;
}

/** Ends at a space if there is one near the limit. */
function snippetEnd(text: string, start: number): number {
  const limit = start + SNIPPET_LENGTH;
  if (limit >= text.length) return text.length;
  const lastSpace = start + text.slice(start, limit + 1).lastIndexOf(" ");
  return lastSpace > limit - 30 ? lastSpace : characterStart(text, limit);
}

/** Cuts a snippet of whole words around the offset `focus`, from one passage. */
export function snippetAt(fullText: string, passage: Passage, focus: number): string {
  const isLongEnough = passage.end - passage.start > SHORTEST_SNIPPET;
  const text = isLongEnough ? fullText.slice(0, passage.end).trimEnd() : fullText;
  const earliest = Math.max(passage.start, focus - LEAD_IN);
  const space = earliest > passage.start ? text.slice(earliest, focus).indexOf(" ") : -1;
  const start = space === -1 ? characterStart(text, earliest) : earliest + space + 1;
  const end = snippetEnd(text, start);
  return `${start > passage.start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}
