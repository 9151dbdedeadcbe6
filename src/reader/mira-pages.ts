import type { JsonObject } from "../core/json.ts";
import { Failure } from "../core/problem.ts";
import { mention } from "../core/text.ts";
import { copyPath } from "../format/paths.ts";
import type { ContentIndex, SearchRecord } from "../format/shapes.ts";
import { searcherInMemory } from "../search/in-memory.ts";
import type { Searcher } from "../search/query/searcher.ts";
import { entryDocuments, pageDocument } from "../search/write/documents.ts";
import { wordsOf } from "./llms-text.ts";
import type { PageSet } from "./page-set.ts";
import { withSections } from "./pages.ts";
import type { SiteFiles } from "./source.ts";

type Entries = ReadonlyMap<string, readonly JsonObject[]>;

const latestSearchers = new WeakMap<
  readonly SearchRecord[],
  { inputs: readonly unknown[]; searcher: Promise<Searcher> }
>();

function searcherFor(
  records: readonly SearchRecord[],
  { site }: ContentIndex,
  collections: Entries,
): Promise<Searcher> {
  const inputs = [site, ...collections.values()];
  const latest = latestSearchers.get(records);
  if (latest && inputs.every((input, at) => input === latest.inputs[at])) return latest.searcher;
  const searcher = searcherInMemory({
    pages: records.map((record) => ({ listing: record, document: pageDocument(withSections(record), site) })),
    entries: [...collections].flatMap(([name, entries]) =>
      entryDocuments(name, entries, site, (markdown) => wordsOf(markdown).text),
    ),
  });
  latestSearchers.set(records, { inputs, searcher });
  return searcher;
}

export async function readCopy(files: SiteFiles, url: string): Promise<string> {
  const file = await files.read(copyPath(url));
  if (file) return file.text;
  const hint =
    "The site may set agents.twins to false, or its host may not serve .md files. search still gives snippets.";
  throw new Failure({ code: "no_copy", message: `The page ${mention(url)} has no Markdown copy.`, hint });
}

/** Pages as search.json has them. */
export function miraPages(
  files: SiteFiles,
  records: readonly SearchRecord[],
  content: ContentIndex,
  collections: () => Promise<Entries>,
): PageSet {
  return {
    list: async () => records,
    search: async (request) => (await searcherFor(records, content, await collections())).search(request),
    copyOf: (url) => readCopy(files, url),
  };
}
