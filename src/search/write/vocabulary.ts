import { compareText } from "../../core/json.ts";
import { StringIds } from "../analysis/lexicon.ts";
import type { Counted, DocumentCounts } from "./counts.ts";

/** The ids of an index's terms, or of its spellings. */
export class SortedIds extends StringIds {
  readonly #order: number[] = [];

  /** Lists the ids in the order of their texts. It keeps the last order, so sorting again is quick. */
  sorted(): readonly number[] {
    const { texts } = this;
    while (this.#order.length < texts.length) this.#order.push(this.#order.length);
    return this.#order.sort((a, b) => compareText(texts[a] ?? "", texts[b] ?? ""));
  }
}

/** The terms and spellings of a whole index. Each counter has ids of its own, which are translated to these. */
export class Vocabulary {
  readonly terms = new SortedIds();
  readonly spellings = new SortedIds();

  /** Returns a function that rewrites counts in these ids. It must get all of a counter's results, in their order. */
  translator(): (counted: Counted) => DocumentCounts {
    const byCounter = new Map<number, { terms: number[]; spellings: number[] }>();
    return ({ counts, counterId, newTerms, newSpellings }) => {
      const ids = byCounter.get(counterId) ?? { terms: [], spellings: [] };
      byCounter.set(counterId, ids);
      for (const term of newTerms) ids.terms.push(this.terms.idOf(term));
      for (const spelling of newSpellings) ids.spellings.push(this.spellings.idOf(spelling));
      translate(counts.terms, ids.terms);
      translate(counts.spellings, ids.spellings);
      return counts;
    };
  }
}

function translate(values: Int32Array, ids: readonly number[]): void {
  for (let at = 0; at < values.length; at++) values[at] = ids[values[at] ?? 0] ?? 0;
}
