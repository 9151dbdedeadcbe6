import type { JsonObject } from "../../core/json.ts";
import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { copyPath } from "../../format/paths.ts";
import type { ContentIndex, SearchRecord } from "../../format/shapes.ts";
import { searcherInMemory } from "../../search/in-memory.ts";
import type { Searcher } from "../../search/query/searcher.ts";
import { entryDocuments, type PageText, pageDocument } from "../../search/write/documents.ts";
import type { PageCatalog } from "../catalog.ts";
import type { SiteFiles } from "../source.ts";
import { roughSearchTextOf } from "./llms-text.ts";

type Entries = ReadonlyMap<string, readonly JsonObject[]>;

const latestSearchers = new WeakMap<
  readonly SearchRecord[],
  { inputs: readonly unknown[]; searcher: Promise<Searcher> }
>();

/** Mira does not record where sections begin, so for its sites each heading is looked for in the text. */
function withSections(record: SearchRecord): PageText {
  if (record.sections) return { ...record, sections: record.sections };
  const headings = record.headings.slice(0, 200);
  // Mira keeps only 1600 bytes of text. Later headings are appended, so that their sections can still be found.
  const laterHeadings = headings.map(({ text }) => text).filter((heading) => !record.text.includes(heading));
  const text = [record.text, ...laterHeadings].join(" ");
  const sections = headings
    .map((heading) => {
      const start = text.indexOf(heading.text, 1);
      return { id: heading.id, start, end: start + heading.text.length };
    })
    .filter(({ start }) => start > 0)
    .sort((a, b) => a.start - b.start);
  return { ...record, text, sections };
}

/** Indexes the site in memory, and reuses that index until one of the files behind it changes. */
function searcherFor(
  records: readonly SearchRecord[],
  { site }: ContentIndex,
  collections: Entries,
): Promise<Searcher> {
  const inputs = [site, ...collections.values()];
  const latest = latestSearchers.get(records);
  if (latest && inputs.every((input, at) => input === latest.inputs[at])) return latest.searcher;
  const searcher = searcherInMemory(
    {
      pages: records.map((record) => ({ listing: record, document: pageDocument(withSections(record), site) })),
      entries: [...collections].flatMap(([name, entries]) =>
        entryDocuments(name, entries, site, (markdown) => roughSearchTextOf(markdown).text),
      ),
    },
    site.lang ?? "en",
  );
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

/** Lists and searches pages through search.json, for a site with no index, such as one that Mira built. */
export function searchJsonPages(
  files: SiteFiles,
  records: readonly SearchRecord[],
  content: ContentIndex,
  collections: () => Promise<Entries>,
): PageCatalog {
  return {
    offers: { media: true, actions: true },
    list: async () => records,
    listAtHand: async () => records,
    search: async (request) => (await searcherFor(records, content, await collections())).search(request),
    copyOf: (url) => readCopy(files, url),
  };
}
