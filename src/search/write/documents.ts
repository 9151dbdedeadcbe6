import { isList, isObject, type Json, type JsonObject, withoutKeys } from "../../core/json.ts";
import { characterStart, oneLine } from "../../core/text.ts";
import { languageOf } from "../analysis/languages.ts";
import type { Searchable, Section } from "../layout/pieces.ts";

// What is searched of a page and of an entry. A build and a reader with no index both use this, so they agree.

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

export function pageDocument({ url, title, description, lang, text, sections }: PageText, site: SiteFacts): Searchable {
  return {
    url,
    title,
    // The site's description stands in on every page that has none, and would match them all.
    description: description === site.description && url !== "/" ? "" : (description ?? ""),
    language: languageOf(lang ?? site.lang ?? "en"),
    text: text.slice(0, characterStart(text, MAX_TEXT_LENGTH)),
    sections: sections.filter(({ start }, place) => start < MAX_TEXT_LENGTH && place < MAX_SECTIONS),
  };
}

/** `vegan: true` reads "vegan", and `vegan: false` nothing, so that a search for vegan finds the right dishes. */
function fieldWords(value: Json | undefined): string {
  if (isList(value)) return value.map(fieldWords).filter(Boolean).join(", ");
  if (!isObject(value)) return String(value ?? "");
  return Object.entries(value)
    .flatMap(([name, field]) => {
      if (typeof field === "boolean") return field ? name : [];
      const words = fieldWords(field);
      return words ? `${name}: ${words}` : [];
    })
    .join("; ");
}

/** The entries of a collection that have no page. `plain` gives the words of a Markdown text. */
export function entryDocuments(
  collection: string,
  entries: readonly JsonObject[],
  site: SiteFacts,
  plain: (markdown: string) => string,
): Searchable[] {
  return entries
    .filter(({ url }) => url === null)
    .map((entry) => {
      const textOf = (key: string): string | undefined => (typeof entry[key] === "string" && entry[key]) || undefined;
      const slug = textOf("slug") ?? "";
      const title = textOf("title") ?? textOf("name") ?? slug;
      const fields = fieldWords(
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
