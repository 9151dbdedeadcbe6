import { Failure } from "../../core/problem.ts";
import { byteLength, count, mention } from "../../core/text.ts";
import type { SearchResult } from "../../reader/catalog.ts";
import { fitHits } from "./fit-hits.ts";
import { notesOnUnknownPrefix } from "./page-tools.ts";
import { paginate } from "./paging.ts";
import { clamp, defineTool } from "./tool.ts";

export const MAX_WORDINGS = 6;
const WORDS_NAMED = 5;
const DEFAULT_LIMIT = 8;
/** The size of a default answer, with its notes. A caller who asks for more hits gets more in proportion. */
const ANSWER_BYTES = 4900;

/** Says each way in which the search differed from what was asked. */
function notesOn(result: SearchResult): string[] {
  const { corrections, gaveUpAfter, droppedPhrase, wasCut, foundElsewhere, setAside } = result;
  const notes = [...corrections]
    .slice(0, WORDS_NAMED)
    .map(
      ([word, instead]) =>
        `The site does not have ${mention(word)}, so ${instead.map(mention).join(" or ")} was sought instead.`,
    );
  if (corrections.size > WORDS_NAMED) notes.push("More words were mended likewise.");
  if (wasCut) notes.push("The query is long, so only its start was used.");
  if (droppedPhrase) notes.push("The exact phrase was not found, so its words were sought instead.");
  if (gaveUpAfter)
    notes.push(
      `Only the likeliest ${gaveUpAfter} sections were checked for the phrase. Add words or a prefix to narrow them.`,
    );
  if (foundElsewhere.length > 0) {
    const words = foundElsewhere.slice(0, WORDS_NAMED).map(mention).join(", ");
    notes.push(
      `Only pages outside the main language or the current version have ${words}, so those were searched too.`,
    );
  }
  if (setAside)
    notes.push(`This leaves out ${count(setAside, "page")} in other languages or versions, which site_info lists.`);
  return notes;
}

/** The different wordings of a question, without the blank ones. */
export function wordingsOf(query: string, queries: readonly string[]): string[] {
  return [...new Set([query, ...queries].map((wording) => wording.trim()).filter(Boolean))];
}

export function hitLimitOf(limit = DEFAULT_LIMIT): number {
  return clamp(limit, 1, 25);
}

/** The bytes that a search's hits and notes may take together. */
export function answerBytesFor(hitLimit: number): number {
  return ANSWER_BYTES * Math.max(1, hitLimit / DEFAULT_LIMIT);
}

export const search = defineTool({
  name: "search",
  description:
    "Search the site, with keywords or a whole question. In queries, add the terms that the site itself would use, such as a manual's name for the feature: that finds far more. " +
    "Pass a hit's url and section to read_page. A hit with no url is an entry: use list_entries.",
  input: {
    query: { type: "string", required: true, description: 'Keywords, or a question. Put "an exact phrase" in quotes.' },
    queries: {
      type: "string[]",
      description: `Up to ${MAX_WORDINGS - 1} other wordings of the same question, such as the term that the manual would use.`,
    },
    prefix: { type: "string", description: "Only pages whose URL begins with this, such as /v2/ or /fr/." },
    language: { type: "string", description: "Only pages in this language, such as fr. Default: the site's main one." },
    limit: { type: "integer", description: "How many pages, from 1 to 25. Default 8." },
  },
  async run({ query, queries = [], prefix, language, limit }, { site, budget }) {
    const wordings = wordingsOf(query, queries);
    if (wordings.length === 0)
      throw new Failure({ code: "invalid_query", message: "query is empty.", hint: "Give keywords, or a question." });
    const request = { queries: wordings.slice(0, MAX_WORDINGS), prefix, language, limit: hitLimitOf(limit) };
    const result = await site.search(request);
    const { hits } = result;
    const notes = notesOn(result);
    if (wordings.length > MAX_WORDINGS) notes.push(`Only the first ${MAX_WORDINGS} wordings were used.`);
    const wanted = answerBytesFor(request.limit) - byteLength(notes.join(" "));
    const room = Math.min(budget, wanted);
    const { items } = paginate(fitHits(hits, room), {}, room, { noun: "hits", adviceIfCut: "" });
    if (items.length < hits.length) notes.push(`Only the best ${items.length} of ${hits.length} hits fit.`);
    if (prefix && hits.length === 0) notes.push(...(await notesOnUnknownPrefix(site, prefix)));
    return { text: JSON.stringify(items), notes };
  },
});
