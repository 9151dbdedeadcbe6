import { documentOf, slotOf } from "../layout/postings.ts";
import { findMatches, type Matches, proximity } from "./matches.ts";
import { phraseForm } from "./parse.ts";
import type { Query } from "./plan.ts";
import { byScore, groupByDocument, type RankedSection, type SectionScores } from "./rank.ts";
import type { Coverage } from "./scope.ts";
import type { LoadedSection, SectionCache } from "./sections.ts";
import { snippetOf } from "./snippet.ts";
import type { StoredIndex } from "./stored-index.ts";

export type SectionHit = {
  readonly section?: string;
  /** The headings that lead to the section, joined by " > ". */
  readonly heading?: string;
  readonly snippet: string;
};

/** One page or entry, with its best section. */
export type Hit = SectionHit & {
  readonly url: string | null;
  readonly collection?: string;
  readonly slug?: string;
  readonly title: string;
  /** Further sections of it that rank among the best. */
  readonly also?: readonly SectionHit[];
};

/** One way of asking a question, with the sections that it found. */
export interface Wording {
  readonly query: Query;
  readonly scores: SectionScores;
}

/** This many of the best pages are read and reranked. It is fixed, so that `limit` never changes the order. */
export const RERANK_DEPTH = 8;
/** The shares of a score that reranking adds: for words near each other, in the heading, or equal to the title. */
const BONUS = { proximity: 0.3, exactTitle: 0.5, heading: 0.2 };
/** For each hit wanted, this many equal sections are passed over before the search settles for fewer hits. */
const MAX_REPEATS_PER_HIT = 8;
/** A further section counts for less each time, and is shown if it is then among this many of the best of all. */
const ALSO = { most: 2, discount: 0.85, among: 10 };

/** A section that has been read, with the wording that it answers best. */
interface ReadSection extends RankedSection {
  readonly loaded: LoadedSection;
  readonly query: Query;
  readonly matches: Matches;
  readonly bonus: number;
}

interface PickedPage {
  readonly best: ReadSection;
  readonly others: readonly RankedSection[];
}

function bonusFor({ part, bodyStart }: LoadedSection, matches: Matches, { text, clauses }: Query): number {
  const fullWeight = clauses.reduce((sum, { weight }) => sum + weight, 0) || 1;
  const inHeading = new Set(matches.clauses.filter((_, at) => (matches.starts[at] ?? 0) < bodyStart));
  const headingWeight = [...inHeading].reduce((sum, clause) => sum + (clauses[clause]?.weight ?? 0), 0);
  return (
    (BONUS.proximity * proximity(matches, clauses)) / fullWeight +
    BONUS.heading * (headingWeight / fullWeight) ** 2 +
    (phraseForm(part.title) === text ? BONUS.exactTitle : 0)
  );
}

function sectionHit({ loaded, matches, query }: ReadSection): SectionHit {
  const { id, path } = loaded.stored;
  return { section: id, heading: path?.join(" > "), snippet: snippetOf(loaded, matches, query) };
}

/** The least score with which a further section ranks among the best, when each page's later ones are discounted. */
function scoreToShowAlso(pages: readonly PickedPage[]): number {
  const scores = pages.flatMap(({ best, others }) =>
    [best, ...others.slice(0, ALSO.most)].map(({ score }, place) => score * ALSO.discount ** place),
  );
  return scores.sort((a, b) => b - a)[ALSO.among - 1] ?? 0;
}

/** Turns one search's scores into hits. It reads the best sections, and shows each text only once. */
export class HitPicker {
  readonly #index: StoredIndex;
  readonly #cache: SectionCache;
  readonly #coverage: Coverage;
  readonly #wordings: readonly Wording[];
  readonly #textsShown = new Set<string>();

  constructor(index: StoredIndex, cache: SectionCache, coverage: Coverage, wordings: readonly Wording[]) {
    this.#index = index;
    this.#cache = cache;
    this.#coverage = coverage;
    this.#wordings = wordings;
  }

  async pick(scores: SectionScores, limit: number): Promise<Hit[]> {
    const pages = await this.#distinctPages(groupByDocument(scores), Math.max(limit, RERANK_DEPTH));
    const total = ({ best }: PickedPage): number => best.score * (1 + best.bonus);
    const reranked = pages.slice(0, RERANK_DEPTH).sort((a, b) => total(b) - total(a));
    const shown = [...reranked, ...pages.slice(RERANK_DEPTH)].slice(0, limit);

    const least = scoreToShowAlso(reranked);
    const further = await Promise.all(
      shown.map(({ others }) => {
        const good = others.slice(0, ALSO.most).filter(({ score }, at) => score * ALSO.discount ** (at + 1) >= least);
        return Promise.all(good.map((section) => this.#read(section)));
      }),
    );
    const also = shown.map(({ best }, at) => this.#worthShowing(further[at] ?? [], best));
    return Promise.all(shown.map(({ best }, at) => this.#hitOf(best, also[at] ?? [])));
  }

  /** Reads each page's best section. If that repeats an earlier page's, the page competes again with its next. */
  async #distinctPages(ranked: readonly RankedSection[][], wanted: number): Promise<PickedPage[]> {
    const queue = [...ranked];
    const picked: PickedPage[] = [];
    let repeats = 0;
    while (queue.length > 0 && picked.length < wanted && repeats < wanted * MAX_REPEATS_PER_HIT) {
      const batch = queue.splice(0, wanted - picked.length);
      const bests = await Promise.all(
        batch.flatMap((sections) => sections.slice(0, 1)).map((best) => this.#read(best)),
      );
      for (const [at, best] of bests.entries()) {
        const others = batch[at]?.slice(1) ?? [];
        if (this.#isNew(best.loaded)) {
          picked.push({ best, others });
        } else {
          repeats++;
          if (others.length > 0) queue.push(others);
        }
      }
      queue.sort(([a], [b]) => (a && b ? byScore(a, b) : 0));
    }
    return picked.sort((a, b) => byScore(a.best, b.best));
  }

  /** Notes a section's text, and says whether it is the first with it. Versions often differ only in a heading's number. */
  #isNew({ heading, stored }: LoadedSection): boolean {
    const text = `${heading.replace(/^(?:\d+|[A-Z])(?:\.\d+)*\.? /, "")}\n${stored.text}`;
    const isNew = stored.text === "" || !this.#textsShown.has(text);
    this.#textsShown.add(text);
    return isNew;
  }

  /** Drops the sections that match only by their page's title, and the further stretches of one long section. */
  #worthShowing(sections: readonly ReadSection[], best: ReadSection): ReadSection[] {
    const ids = new Set([undefined, best.loaded.stored.id]);
    return sections.filter(({ loaded, matches }) => {
      const isWorthIt = matches.starts.length > 0 && !ids.has(loaded.stored.id) && this.#isNew(loaded);
      ids.add(loaded.stored.id);
      return isWorthIt;
    });
  }

  async #read({ slot, score }: RankedSection): Promise<ReadSection> {
    const loaded = await this.#cache.load(this.#index, slot);
    const { query } = this.#wordings.reduce((best, wording) =>
      (wording.scores.get(slot) ?? 0) > (best.scores.get(slot) ?? 0) ? wording : best,
    );
    const matches = findMatches(loaded, query.clauses, this.#cache.lexicon);
    return { slot, score, loaded, query, matches, bonus: bonusFor(loaded, matches, query) };
  }

  async #hitOf(best: ReadSection, also: readonly ReadSection[]): Promise<Hit> {
    const { url, collection, slug, title } = best.loaded.part;
    const document = documentOf(best.slot);
    const shown = this.#coverage.shownAs?.get(document) ?? document;
    return {
      url: shown === document ? url : (await this.#index.part(slotOf(shown, 0))).url,
      collection,
      slug,
      title,
      ...sectionHit(best),
      also: also.length > 0 ? also.map(sectionHit) : undefined,
    };
  }
}
