import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stem } from "porter2";
import { plainTextOf } from "../../dist/publisher/markdown/plain-text.js";
import { STOP_WORDS } from "../../dist/search/query/stop-words.js";
import { installPeer, requirePeer } from "../support/peers.js";
import { markdownFiles } from "./data.js";

/** BM25 with the fields, k1, b, stemmer and stop words of Foyer. Counting headings twice, as Foyer does, only lowers it. */
export function plainBm25(documents) {
  const termsOf = (text) =>
    (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !STOP_WORDS.has(word)).map(stem);
  const postings = new Map();
  const lengths = documents.map(({ title, description = "", text }, number) => {
    const terms = termsOf(`${title} ${title} ${description} ${text}`);
    for (const term of terms) {
      if (!postings.has(term)) postings.set(term, new Map());
      postings.get(term).set(number, (postings.get(term).get(number) ?? 0) + 1);
    }
    return terms.length;
  });
  const usual = lengths.reduce((sum, length) => sum + length) / lengths.length;
  return (query) => {
    const scores = new Map();
    for (const found of termsOf(query).flatMap((term) => postings.get(term) ?? [])) {
      const rarity = Math.log(1 + (documents.length - found.size + 0.5) / (found.size + 0.5));
      for (const [number, count] of found)
        scores.set(
          number,
          (scores.get(number) ?? 0) + (rarity * count) / (count + 1.6 * (0.25 + (0.75 * lengths[number]) / usual)),
        );
    }
    return [...scores].sort((a, b) => b[1] - a[1]).map(([number]) => documents[number].id);
  };
}

/** MiniSearch with stemming, stop words and a boosted title. Gives its ranked results. */
export function tunedMiniSearch(documents) {
  installPeer("minisearch", "7.2.0");
  const MiniSearch = requirePeer("minisearch");
  const processTerm = (word) => (STOP_WORDS.has(word.toLowerCase()) ? null : stem(word.toLowerCase()));
  const index = new MiniSearch({
    fields: ["title", "description", "headings", "text"],
    processTerm,
    searchOptions: { boost: { title: 2 } },
  });
  index.addAll(documents);
  return (query) => index.search(query);
}

/** FlexSearch, which is built for speed. `suggest` lets a page match some of a question's words, as the others do. */
export function flexSearch(documents) {
  installPeer("flexsearch", "0.8.212");
  const { Encoder, Index } = requirePeer("flexsearch");
  const index = new Index({ encoder: new Encoder({ filter: STOP_WORDS }) });
  for (const [number, { title, description, text }] of documents.entries())
    index.add(number, `${title} ${description} ${text}`);
  return (query, limit) => index.search(query, { limit, suggest: true }).map((number) => documents[number].id);
}

/** The same words that Foyer indexes. */
export function documentsIn(root) {
  return markdownFiles(root).map((file) => {
    const [, header = "", body] = /^(?:---\n([\s\S]*?)\n---\n)?([\s\S]*)/.exec(readFileSync(join(root, file), "utf8"));
    const field = (name) => new RegExp(`^${name}: (.*)`, "m").exec(header)?.[1] ?? "";
    const { text, headings } = plainTextOf(body);
    return {
      id: file.replace(/\.md$/, ""),
      title: field("title"),
      description: field("description"),
      headings: headings.map((heading) => heading.text).join(" "),
      text,
    };
  });
}
