import { isList, isObject, type Json, type JsonObject, withoutKeys } from "../../core/json.ts";
import { characterStart, oneLine } from "../../core/text.ts";
import { languageOf } from "../analysis/languages.ts";
import type { SearchDocument, Section } from "../layout/pieces.ts";

// Turns pages and entries into documents. A build and a reader of a site with no index share this, so they agree.

/** However it is encoded, a piece with this much text stays within the 16 MB that a reader takes. */
const MAX_TEXT_LENGTH = 4_000_000;
const MAX_SECTIONS = 20_000;

export interface SiteFacts {
  readonly lang?: string | null;
  readonly description?: unknown;
}

export interface PageText {
  readonly url: string;
  readonly title: string;
  readonly description?: string | null;
  readonly lang?: string;
  readonly text: string;
  readonly sections: readonly Section[];
}

export function pageDocument(
  { url, title, description, lang, text, sections }: PageText,
  site: SiteFacts,
): SearchDocument {
  return {
    url,
    title,
    // A page with no description inherits the site's, which would make all such pages match it.
    description: description === site.description && url !== "/" ? "" : (description ?? ""),
    language: languageOf(lang ?? site.lang ?? "en"),
    text: text.slice(0, characterStart(text, MAX_TEXT_LENGTH)),
    sections: sections.filter(({ start }, index) => start < MAX_TEXT_LENGTH && index < MAX_SECTIONS),
  };
}

/**
 * Writes fields as text. `vegan: true` becomes "vegan" and `vegan: false` is dropped, so a search finds the right
 * dishes.
 */
function fieldsAsText(value: Json | undefined): string {
  if (isList(value)) return value.map(fieldsAsText).filter(Boolean).join(", ");
  if (!isObject(value)) return String(value ?? "");
  return Object.entries(value)
    .flatMap(([name, field]) => {
      if (typeof field === "boolean") return field ? name : [];
      const words = fieldsAsText(field);
      return words ? `${name}: ${words}` : [];
    })
    .join("; ");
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
      const fields = fieldsAsText(
        withoutKeys(entry, ["slug", "url", "markdown", "title", "order", "layout", "draft", "robots"]),
      );
      const text = oneLine(`${title} ${plain(textOf("markdown") ?? "")} ${fields}`);
      return {
        ...pageDocument({ url: "", title, lang: textOf("lang"), text, sections: [] }, site),
        url: null,
        collection,
        slug,
      };
    });
}
