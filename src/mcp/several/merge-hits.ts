import { loadStemmers, type Stem } from "../../search/analysis/languages.ts";
import { formsOf } from "../../search/analysis/terms.ts";
import { eachWord } from "../../search/analysis/words.ts";
import type { Hit } from "../../search/query/hits.ts";
import { parseQuery } from "../../search/query/parse.ts";

export type SiteHit = Hit & { readonly site: string };

/** A hit this far down its site's list counts half as much as the first. */
const HALVING_RANK = 10;
/** Lets rank decide among hits that show none of the words, as after a corrected typo. */
const LEAST_MATCH = 0.1;

function termsShownBy(hit: Hit, stem: Stem | undefined): Set<string> {
  const sections = [hit, ...(hit.also ?? [])].flatMap(({ heading, snippet }) => [heading, snippet]);
  const text = [hit.title, ...sections].join("\n");
  const terms = new Set<string>();
  eachWord(text, (start, end) => {
    for (const form of formsOf(text.slice(start, end), stem)) for (const term of form.terms) terms.add(term);
  });
  return terms;
}

/** Returns a function that gives the share of a wording's words that a hit shows, for the wording that it fits best. */
function matcherFor(wordings: readonly string[], stem: Stem | undefined): (hit: Hit) => number {
  const wanted = wordings.map((wording) =>
    parseQuery(wording, true).words.map(({ written }) => formsOf(written, stem)[0]?.terms ?? []),
  );
  return (hit) => {
    const shown = termsShownBy(hit, stem);
    const isShown = (terms: readonly string[]): boolean => terms.some((term) => shown.has(term));
    return Math.max(0, ...wanted.map((words) => words.filter(isShown).length / Math.max(1, words.length)));
  };
}

/**
 * Merges the sites' hits, best first, and keeps each site's own order. Scores of different indexes cannot be compared,
 * so a hit counts by its rank and by how many of the query's words it shows.
 */
export async function mergeHits(
  lists: readonly (readonly SiteHit[])[],
  wordings: readonly string[],
): Promise<SiteHit[]> {
  // A hit does not say its language. In the others, a word counts where it is written as in the query.
  const matchOf = matcherFor(wordings, (await loadStemmers(["en"])).get("en"));
  const scored = lists.flatMap((hits) => {
    const matches = hits.map(matchOf);
    return hits.map((hit, rank) => {
      // The site saw the whole pages, so a hit is at least as good as any that it ranked lower.
      const match = Math.max(...matches.slice(rank));
      return { hit, score: (match + LEAST_MATCH) / (1 + rank / HALVING_RANK) };
    });
  });
  return scored.sort((a, b) => b.score - a.score).map(({ hit }) => hit);
}
