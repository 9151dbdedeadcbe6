import { characterStart } from "../../core/text.ts";
import type { Matches } from "./matches.ts";
import { offsetOfPhrase } from "./phrases.ts";
import type { Query } from "./plan.ts";
import type { LoadedSection } from "./sections.ts";

const SNIPPET_LENGTH = 160;
/** How many characters a snippet shows before the match. */
const LEAD_IN = 40;

/** Slides a window over the matches from an offset on, and returns where the one with the most weight begins. */
function densestStart({ clauses: found, starts }: Matches, { clauses }: Query, from: number): number | undefined {
  const inWindow = new Int32Array(clauses.length);
  let best: number | undefined;
  let bestScore = 0;
  let score = 0;
  const adjustWindow = (at: number, by: number): void => {
    const clause = found[at] ?? 0;
    const before = inWindow[clause] ?? 0;
    inWindow[clause] = before + by;
    if (before === 0 || before + by === 0) score += by * (clauses[clause]?.weight ?? 0);
  };
  let next = 0;
  for (const [at, start] of starts.entries()) {
    while (next < starts.length && (starts[next] ?? 0) < start + SNIPPET_LENGTH - LEAD_IN) adjustWindow(next++, 1);
    // The margin absorbs rounding errors, so that the earliest of equal windows wins.
    if (start >= from && score > bestScore + 1e-6) {
      best = start;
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

/** Cuts a snippet of whole words around the offset `focus`. */
function snippetAt(text: string, focus: number): string {
  const earliest = text.length <= SNIPPET_LENGTH ? 0 : Math.max(0, focus - LEAD_IN);
  const space = earliest > 0 ? text.slice(earliest, focus).indexOf(" ") : -1;
  const start = space === -1 ? characterStart(text, earliest) : earliest + space + 1;
  const end = snippetEnd(text, start);
  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}

/** Shows where a section's text has the query's words. If only its heading has them, this is how the section begins. */
export function snippetOf(section: LoadedSection, matches: Matches, query: Query): string {
  const { part, stored, text, bodyStart } = section;
  const phraseAt = query.phrases.map((phrase) => offsetOfPhrase(stored.text, phrase)).find((at) => at !== undefined);
  if (phraseAt !== undefined) return snippetAt(stored.text, phraseAt);
  const densest = densestStart(matches, query, bodyStart);
  if (densest !== undefined) return snippetAt(stored.text, densest - bodyStart);
  if (stored.id === undefined && part.description) return snippetAt(part.description, 0);
  return snippetAt(`${text.trimEnd()} ${stored.next ?? ""}`.trim(), 0);
}
