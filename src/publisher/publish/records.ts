import type { SearchRecord } from "../../format/shapes.ts";
import type { Searchable } from "../../search/layout/pieces.ts";
import { pageDocument } from "../../search/write/documents.ts";
import { plainTextOf } from "../markdown/plain-text.ts";
import type { BuildMemory } from "../memory.ts";
import { mapWithPauses } from "../pausing.ts";
import type { Page, Site, SiteInfo } from "../site.ts";

/** A page's words, as search.json has them and as the index does. */
export interface PageRecord {
  readonly record: SearchRecord;
  readonly document: Searchable;
}

function recordOf(page: Page, site: SiteInfo): PageRecord {
  const { text, headings } = plainTextOf(page.markdown);
  const atLevel = (wanted: number): SearchRecord["headings"] =>
    headings.filter(({ level }) => level === wanted).map(({ id, text: heading }) => ({ id, text: heading }));
  const record = {
    url: page.url,
    title: page.title,
    description: page.description ?? site.description ?? undefined,
    lang: page.lang,
    headings: [...atLevel(2), ...atLevel(3)],
    text,
    sections: headings
      .filter(({ level }, place) => level > 1 || place > 0)
      .map(({ id, start, text: heading }) => ({ id, start, end: start + heading.length })),
  };
  return { record, document: pageDocument(record, site) };
}

export function pageRecords({ pages, info }: Site, memory: BuildMemory): Promise<PageRecord[]> {
  return mapWithPauses(pages, (page) => {
    const inputs = [page.markdown, page.title, page.description, page.lang, info.description, info.lang];
    return memory.recall(`record ${page.url}`, inputs, () => recordOf(page, info));
  });
}
