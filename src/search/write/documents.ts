import { isList, isObject, type Json, type JsonObject, withoutKeys } from "../../core/json.ts";
import { characterStart, oneLine } from "../../core/text.ts";
import { FIELD_SEPARATOR } from "../../format/copy.ts";
import type { SearchDocument } from "../layout/document.ts";

// Turns pages and entries into documents. A build and a reader of a site with no index share this, so they agree.

/** Together these keep a document's sections within the slots that it has. */
export const MAX_TEXT_LENGTH = 4_000_000;
const MAX_SECTIONS = 20_000;

export interface SiteFacts {
  readonly lang?: string | null;
  readonly description?: unknown;
}

export interface PageText extends Omit<SearchDocument, "description" | "language"> {
  readonly description?: string | null;
  readonly lang?: string;
}

export function pageDocument(page: PageText, site: SiteFacts): SearchDocument {
  const { url, collection, slug, title, description, lang, text, sections, keywords, shares, links, canonical } = page;
  return {
    url,
    collection,
    slug,
    title,
    // A page with no description inherits the site's, which would make all such pages match it.
    description: description === site.description && url !== "/" ? "" : (description ?? ""),
    language: lang ?? site.lang ?? "en",
    text: text.slice(0, characterStart(text, MAX_TEXT_LENGTH)),
    sections: sections.filter(({ end }, index) => end <= MAX_TEXT_LENGTH && index < MAX_SECTIONS),
    keywords,
    shares,
    links,
    canonical,
  };
}

/** Fields as words. Visitors read the text in snippets, so the names are kept apart from it. */
export interface FieldWords {
  readonly text: string;
  readonly names: string;
}

/** `vegan: true` becomes "vegan" and `vegan: false` is dropped, so that a search finds the right dishes. */
export function fieldWords(fields: JsonObject): FieldWords {
  const names = new Set<string>();
  const wordsOf = (value: Json | undefined): string => {
    if (isList(value)) return value.map(wordsOf).filter(Boolean).join(", ");
    if (!isObject(value)) return String(value ?? "");
    const parts = Object.entries(value).map(([name, field]) => {
      if (typeof field === "boolean") return field ? name.replaceAll("_", " ") : "";
      const words = wordsOf(field);
      if (words) names.add(name);
      return words;
    });
    return parts.filter(Boolean).join(` ${FIELD_SEPARATOR} `);
  };
  return { text: wordsOf(fields), names: [...names].join(" ") };
}

/** Makes a document of each entry that has no page. `plain` turns Markdown into plain text. */
export function entryDocuments(
  collection: string,
  entries: readonly JsonObject[],
  site: SiteFacts,
  plain: (markdown: string) => string,
): SearchDocument[] {
  return entries
    .filter(({ url }) => url === null)
    .map((entry) => {
      const textOf = (key: string): string | undefined => {
        const value = entry[key];
        return typeof value === "string" && value !== "" ? value : undefined;
      };
      const slug = textOf("slug") ?? "";
      const title = textOf("title") ?? textOf("name") ?? slug;
      const fields = fieldWords(
        withoutKeys(entry, ["slug", "url", "markdown", "title", "order", "layout", "draft", "robots"]),
      );
      const text = oneLine(`${title} ${plain(textOf("markdown") ?? "")} ${fields.text}`);
      const lang = textOf("lang");
      return pageDocument(
        { url: null, collection, slug, title, lang, text, sections: [], keywords: fields.names },
        site,
      );
    });
}
