import { oneLine } from "../../core/text.ts";
import { FIELD_SEPARATOR } from "../../format/copy.ts";
import { TERM_LEVEL } from "../../format/definitions.ts";
import { basePathOf, decodePath, linkTo, pageKey } from "../../format/paths.ts";
import type { SearchRecord } from "../../format/shapes.ts";
import type { SearchDocument, Section } from "../../search/layout/document.ts";
import { type FieldWords, fieldWords, pageDocument } from "../../search/write/documents.ts";
import { type PlainText, plainTextOf } from "../markdown/plain-text.ts";
import { escapeInline } from "../markdown/syntax.ts";
import type { Page, SiteInfo } from "../site/site.ts";
import type { Task } from "../threads/task.ts";
import { fieldList } from "./common/copy.ts";

/** A page's plain text and sections, in the shapes that search.json and the search index need. */
export interface SearchText {
  readonly record: SearchRecord;
  readonly document: SearchDocument;
}

/** The key of the site's page at an address. The host is ignored, since a site is often served under several. */
function keyOfAddress(address: string, page: Page, site: SiteInfo): string | undefined {
  const base = basePathOf(site.url);
  const url = URL.parse(address, `https://site.invalid${linkTo(base + page.url)}`);
  const path = decodePath(url?.pathname ?? "");
  return url && `${path}/`.startsWith(`${base}/`) ? pageKey(path.slice(base.length)) : undefined;
}

function linkedKeys(links: readonly string[], page: Page, site: SiteInfo): string[] {
  const addresses = new Set(links.map((link) => link.replace(/#.*/, "")));
  const onSite = [...addresses].filter((link) => !/^[a-z]+:/i.test(link) || (site.url && link.startsWith(site.url)));
  const keys = new Set(onSite.flatMap((link) => keyOfAddress(link, page, site) ?? []));
  keys.delete(pageKey(page.url));
  return [...keys];
}

function sectionsOf({ headings }: PlainText): Required<Section>[] {
  return headings
    .filter(({ level }, index) => level > 1 || index > 0)
    .map(({ id, level, start, text }) => ({ id, start, end: start + text.length, level }));
}

/** The text of an entry's page with its list of fields as words, which is how the index has it. */
function withFieldWords({ markdown, fields }: Page, words: FieldWords): PlainText {
  const inPlace = words.text && `${escapeInline(oneLine(words.text))} ${FIELD_SEPARATOR}`;
  return plainTextOf(markdown.replace(fieldList(fields), () => inPlace));
}

/** Takes the text from the page's copy, so that every hit can be read. Like a converter, it is a pure function. */
export function searchTextOf(page: Page, site: SiteInfo): SearchText {
  const plain = plainTextOf(page.markdown);
  const atLevel = (wanted: number): SearchRecord["headings"] =>
    plain.headings.filter(({ level }) => level === wanted).map(({ id, text }) => ({ id, text }));
  const record = {
    url: page.url,
    title: page.title,
    description: page.description ?? site.description ?? undefined,
    lang: page.lang,
    headings: [...atLevel(2), ...atLevel(3)],
    text: plain.text,
    // The readers that use search.json can read a section only by its heading.
    sections: sectionsOf(plain).filter(({ level }) => level < TERM_LEVEL),
  };
  const fields = page.fields && fieldWords(page.fields);
  const indexed = fields ? withFieldWords(page, fields) : plain;
  const document = pageDocument(
    {
      url: record.url,
      title: record.title,
      description: record.description,
      lang: record.lang,
      text: indexed.text,
      sections: sectionsOf(indexed),
      keywords: fields?.names,
      shares: plain.shares,
      links: linkedKeys(plain.links, page, site),
      canonical: page.canonical && keyOfAddress(page.canonical, page, site),
    },
    site,
  );
  return { record, document };
}

export const searchTextTask: Task<SiteInfo, Page, SearchText> = {
  name: "searchText",
  start: (site) => (page) => searchTextOf(page, site),
  sizeOf: ({ markdown }) => markdown.length,
};
