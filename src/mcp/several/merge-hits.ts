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
/** What a word counts if it is not in the hit's title or heading. */
const SNIPPET_WEIGHT = 2 / 3;

function termsIn(texts: readonly (string | undefined)[], stem: Stem | undefined): Set<string> {
  const text = texts.join("\n");
  const terms = new Set<string>();
  eachWord(text, (start, end) => {
    for (const form of formsOf(text.slice(start, end), stem)) for (const term of form.terms) terms.add(term);
  });
  return terms;
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);
}

/** Returns a function that gives the share of a wording's words that a hit shows, for the wording that it fits best. */
function matcherFor(wordings: readonly string[], stem: Stem | undefined): (hit: Hit) => number {
  const wanted = wordings.map((wording) =>
    parseQuery(wording, true).words.map(({ written }) => formsOf(written, stem)[0]?.terms ?? []),
  );
  return ({ title, heading, snippet, also = [] }) => {
    const inHeadings = termsIn([title, heading], stem);
    const elsewhere = termsIn([snippet, ...also.flatMap((other) => [other.heading, other.snippet])], stem);
    const weightOf = (terms: readonly string[]): number => {
      if (terms.some((term) => inHeadings.has(term))) return 1;
      return terms.some((term) => elsewhere.has(term)) ? SNIPPET_WEIGHT : 0;
    };
    return Math.max(0, ...wanted.map((words) => mean(words.map(weightOf))));
  };
}

/**
 * Merges the sites' hits, best first, and keeps each site's own order. Scores of different indexes cannot be compared,
 * so a hit counts by its rank and by how many of the query's words it and its site's other hits show.
 */
export async function mergeHits(
  lists: readonly (readonly SiteHit[])[],
  wordings: readonly string[],
): Promise<SiteHit[]> {
  // A hit does not say its language. In the others, a word counts where it is written as in the query.
  const matchOf = matcherFor(wordings, (await loadStemmers(["en"])).get("en"));
  const scored = lists.flatMap((hits) => {
    const matches = hits.map(matchOf);
    // A site whose hits all match well is likely to be about the subject.
    const siteMatch = mean(matches);
    return hits.map((hit, rank) => {
      // The site saw the whole pages, so a hit is at least as good as any that it ranked lower.
      const hitMatch = Math.max(...matches.slice(rank));
      return { hit, score: (mean([hitMatch, siteMatch]) + LEAST_MATCH) / (1 + rank / HALVING_RANK) };
    });
  });
  return scored.sort((a, b) => b.score - a.score).map(({ hit }) => hit);
}
