import { characterStart } from "../core/text.ts";
import type { Analyzer } from "./analyze.ts";

export interface SectionMark {
  readonly id: string;
  /** Where its heading begins in the page's text. */
  readonly start: number;
}

interface Match {
  readonly term: string;
  readonly start: number;
}

/** Each query term, with how much finding it tells. */
export type TermWeights = ReadonlyMap<string, number>;

const SNIPPET_LENGTH = 200;
/** A section with less than this is little more than its heading, so its snippet runs on into the next. */
const SHORTEST_SNIPPET = 40;
const LEAD_IN = 50;
/** Matches this near a section's start are in its heading or its opening words. */
const OPENING_LENGTH = 60;

function sectionScore(matches: readonly Match[], start: number, length: number, weights: TermWeights): number {
  const counts = new Map<string, number>();
  for (const match of matches)
    counts.set(match.term, (counts.get(match.term) ?? 0) + (match.start - start < OPENING_LENGTH ? 3 : 1));
  const damping = 0.8 + length / 2500;
  return [...counts].reduce((sum, [term, found]) => sum + ((weights.get(term) ?? 0) * found) / (found + damping), 0);
}

/** The start of the stretch that holds the most telling terms. */
function densestStart(matches: readonly Match[], weights: TermWeights): number | undefined {
  let best: { start: number; score: number } | undefined;
  for (const [index, { start }] of matches.entries()) {
    const near = matches.slice(index, index + 40).filter((match) => match.start < start + SNIPPET_LENGTH - LEAD_IN);
    const score = [...new Set(near.map(({ term }) => term))].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);
    if (!best || score > best.score) best = { start, score };
  }
  return best?.start;
}

function snippetAt(text: string, focus: number, floor: number): string {
  const earliest = Math.max(floor, focus - LEAD_IN);
  const space = text.indexOf(" ", earliest);
  const start = earliest > floor && space !== -1 && space < focus ? space + 1 : characterStart(text, earliest);
  const latest = start + SNIPPET_LENGTH;
  const lastSpace = text.lastIndexOf(" ", latest);
  const end = latest >= text.length ? text.length : lastSpace > latest - 30 ? lastSpace : characterStart(text, latest);
  return `${start > floor ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}

/** The section of a page that best answers a query, and a snippet around the match. */
export function bestPassage(
  page: { readonly text: string; readonly sections: readonly SectionMark[] },
  weights: TermWeights,
  analyzer: Analyzer,
): { snippet: string; section?: string } {
  const { text } = page;
  const marks = [{ id: undefined, start: 0 }, ...page.sections];
  const scored = marks.map(({ id, start }, index) => {
    const end = marks[index + 1]?.start ?? text.length;
    const matches: Match[] = [];
    analyzer.eachTerm(text.slice(start, end), (term, at) => {
      if (weights.has(term)) matches.push({ term, start: start + at });
    });
    return { id, start, end, matches, score: sectionScore(matches, start, end - start, weights) };
  });
  const { id, start, end, matches } = scored.reduce((best, next) => (next.score > best.score ? next : best));
  return {
    snippet: snippetAt(
      end - start > SHORTEST_SNIPPET ? text.slice(0, end).trimEnd() : text,
      densestStart(matches, weights) ?? start,
      start,
    ),
    section: id,
  };
}
