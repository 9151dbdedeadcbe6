import type { SearchRecord } from "../../format/shapes.ts";
import type { SearchDocument } from "../../search/layout/pieces.ts";
import { pageDocument } from "../../search/write/documents.ts";
import { plainTextOf } from "../markdown/plain-text.ts";
import type { Page, SiteInfo } from "../site/site.ts";

/** A page's plain text and sections, in the shapes that search.json and the search index need. */
export interface SearchText {
  readonly record: SearchRecord;
  readonly document: SearchDocument;
}

/** Takes the text from the page's copy, so that every hit can be read. Like a converter, it is a pure function. */
export function searchTextOf(page: Page, site: SiteInfo): SearchText {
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
      .filter(({ level }, index) => level > 1 || index > 0)
      .map(({ id, start, text: heading }) => ({ id, start, end: start + heading.length })),
  };
  return { record, document: pageDocument(record, site) };
}
