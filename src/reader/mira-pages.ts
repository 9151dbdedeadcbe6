import { Failure } from "../core/problem.ts";
import { mention } from "../core/text.ts";
import { copyPath } from "../format/paths.ts";
import type { ContentIndex, SearchRecord } from "../format/shapes.ts";
import { SearchIndex } from "../search/index.ts";
import type { PageSet } from "./page-set.ts";
import { searchable } from "./pages.ts";
import { memoize } from "./published.ts";
import type { SiteFiles } from "./source.ts";

const indexFor = memoize((records: readonly SearchRecord[]) =>
  memoize(
    ({ site }: ContentIndex) =>
      new SearchIndex(
        records.map((record) => searchable(record, site.description)),
        site.lang ?? "en",
      ),
  ),
);

export async function readCopy(files: SiteFiles, url: string): Promise<string> {
  const file = await files.read(copyPath(url));
  if (file) return file.text;
  const hint =
    "The site may set agents.twins to false, or its host may not serve .md files. search still gives snippets.";
  throw new Failure({ code: "no_copy", message: `The page ${mention(url)} has no Markdown copy.`, hint });
}

/** Pages as search.json has them. */
export function miraPages(files: SiteFiles, records: readonly SearchRecord[], content: ContentIndex): PageSet {
  return {
    list: async () => records,
    search: async (query, limit) => indexFor(records)(content).search(query, limit),
    copyOf: (url) => readCopy(files, url),
  };
}
