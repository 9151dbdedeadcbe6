import { LRUCache } from "lru-cache";
import { searcherInMemory } from "../../../search/in-memory.ts";
import type { SearchDocument } from "../../../search/layout/document.ts";
import type { Searcher } from "../../../search/query/searcher.ts";
import { sha256 } from "../../base/ids.ts";
import type { Definition } from "../../catalog/action-kind.ts";
import { asApiWords, synonymsOf } from "./synonyms.ts";

/** A description's start says what the action does. The rest is detail that would match almost any query. */
const MAX_DESCRIPTION_LENGTH = 1000;
/** The most tools in all the indexes that a node keeps. */
const MAX_KEPT_TOOLS = 50_000;
/** This many hits are read, so that there are others to take the place of namesakes. */
const CANDIDATES = 50;
const MAX_NAMESAKES = 2;

/** All that the index reads of a tool. */
type ToolText = readonly [toolName: string, actionName: string, title: string, description: string];

function wordsOfName(name: string): string {
  return name.replace(/([a-z\d])([A-Z])/g, "$1 $2").replace(/[._-]+/g, " ");
}

function documentOf([toolName, actionName, title, description]: ToolText): SearchDocument {
  const name = wordsOfName(actionName);
  const about = `${description.includes(title) ? "" : `${title}. `}${description}`;
  const summary = /^.*?(?:\.\s|\n|$)/.exec(about)?.[0] ?? "";
  return {
    url: null,
    collection: "tools",
    slug: toolName,
    // A long text counts for less than a short one, so only the name and the first sentence are the text.
    title: "",
    description: about.slice(summary.length),
    language: "en",
    text: `${name}. ${summary}`,
    sections: [],
    keywords: synonymsOf(`${name} ${summary}`).join(" "),
  };
}

/** Many services have a `create_account`. Past the best few, such namesakes go last, so that they cannot fill a result. */
function withNamesakesLast(ranked: readonly string[], tools: ReadonlyMap<string, Definition>): string[] {
  const counts = new Map<string | undefined, number>();
  const leading = ranked.filter((toolName) => {
    const withoutPrefix = tools.get(toolName)?.name.replace(/^[^.]*\./, "");
    const earlier = counts.get(withoutPrefix) ?? 0;
    counts.set(withoutPrefix, earlier + 1);
    return earlier < MAX_NAMESAKES;
  });
  return [...new Set([...leading, ...ranked])];
}

/**
 * Ranks tools for a query. An index is kept under a hash of all that it was built from, so it cannot go stale, and it
 * holds no word of an action that its caller may not run.
 */
export class ToolIndexes {
  readonly #kept = new LRUCache<string, Searcher, readonly ToolText[]>({
    max: 200,
    maxSize: MAX_KEPT_TOOLS,
    sizeCalculation: ({ index }) => Math.min(index.manifest.documents + 1, MAX_KEPT_TOOLS),
    ignoreFetchAbort: true,
    fetchMethod: (_hash, _stale, { context: texts }) =>
      searcherInMemory({ pages: [], entries: texts.map(documentOf) }, "en"),
  });

  /** The names of the best tools, best first. */
  async rank(tools: ReadonlyMap<string, Definition>, query: string, limit: number): Promise<string[]> {
    if (tools.size === 0) return [];
    const texts = [...tools].map(
      ([toolName, { name, title = "", description = "" }]): ToolText => [
        toolName,
        name,
        title,
        description.slice(0, MAX_DESCRIPTION_LENGTH),
      ],
    );
    const searcher = await this.#kept.forceFetch(sha256(JSON.stringify(texts)), { context: texts });
    const { hits } = await searcher.search({ queries: [asApiWords(query), query], limit: CANDIDATES });
    const named = texts.filter(([toolName, actionName]) => [toolName, actionName].includes(query));
    const ranked = hits.flatMap(({ slug }) => slug ?? []);
    const names = [...named.map(([toolName]) => toolName), ...withNamesakesLast(ranked, tools)];
    return [...new Set(names)].slice(0, limit);
  }
}
