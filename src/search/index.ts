import { Analyzer } from "./analyze.ts";
import { bestPassage, type SectionMark } from "./passage.ts";

export interface Searchable {
  readonly url: string;
  readonly title: string;
  readonly description: string;
  readonly headings: readonly { readonly id: string; readonly text: string }[];
  readonly text: string;
  readonly sections: readonly SectionMark[];
}

export type Hit = {
  readonly url: string;
  readonly title: string;
  readonly snippet: string;
  readonly section?: string;
};

const K1 = 1.2;
const B = 0.75;
/** How many occurrences in the text one in another field is worth. Headings are in the text as well. */
const WEIGHTS = { title: 3, description: 1, heading: 1, text: 1 };

/** BM25 over whole pages, in memory. */
export class SearchIndex {
  readonly #pages: readonly Searchable[];
  readonly #analyzer: Analyzer;
  /** For each term: a page's number, then the term's weighted count there, and so on. */
  readonly #postings = new Map<string, number[]>();
  readonly #lengths: number[];
  readonly #meanLength: number;

  constructor(pages: readonly Searchable[], lang: string) {
    this.#pages = pages;
    this.#analyzer = new Analyzer(lang);
    this.#lengths = pages.map((page, number) => this.#add(page, number));
    this.#meanLength = this.#lengths.reduce((sum, length) => sum + length, 0) / pages.length || 1;
  }

  search(query: string, limit: number): Hit[] {
    const weights = new Map<string, number>();
    const scores = new Map<number, number>();
    for (const term of this.#analyzer.queryTerms(query)) {
      const postings = this.#postings.get(term) ?? [];
      const rarity = Math.log(1 + (this.#pages.length - postings.length / 2 + 0.5) / (postings.length / 2 + 0.5));
      weights.set(term, rarity);
      for (let at = 0; at < postings.length; at += 2) {
        const [page = 0, found = 0] = [postings[at], postings[at + 1]];
        const damping = K1 * (1 - B + (B * (this.#lengths[page] ?? 0)) / this.#meanLength);
        scores.set(page, (scores.get(page) ?? 0) + (rarity * found * (K1 + 1)) / (found + damping));
      }
    }
    return [...scores]
      .sort(([pageA, scoreA], [pageB, scoreB]) => scoreB - scoreA || pageA - pageB)
      .slice(0, limit)
      .flatMap(([number]) => this.#pages[number] ?? [])
      .map((page) => ({ url: page.url, title: page.title, ...bestPassage(page, weights, this.#analyzer) }));
  }

  /** Returns the page's length. */
  #add(page: Searchable, number: number): number {
    let length = 0;
    const addField = (text: string, weight: number): void =>
      this.#analyzer.eachTerm(text, (term) => {
        length += weight;
        const postings = this.#postings.get(term);
        if (!postings) this.#postings.set(term, [number, weight]);
        else if (postings.at(-2) === number) postings.push((postings.pop() ?? 0) + weight);
        else postings.push(number, weight);
      });
    addField(page.title, WEIGHTS.title);
    addField(page.description, WEIGHTS.description);
    for (const heading of page.headings) addField(heading.text, WEIGHTS.heading);
    addField(page.text, WEIGHTS.text);
    return length;
  }
}
