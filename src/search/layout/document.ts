export interface Section {
  readonly id: string;
  /** Where its heading begins and ends in the text. */
  readonly start: number;
  readonly end: number;
  /** Its heading's level, where that is known. */
  readonly level?: number;
}

/** What search indexes: a page, or an entry that has no page. */
export interface SearchDocument {
  readonly url: string | null;
  readonly collection?: string;
  readonly slug?: string;
  readonly title: string;
  readonly description: string;
  /** A language tag. */
  readonly language: string;
  readonly text: string;
  readonly sections: readonly Section[];
  /** Words that find it and that no snippet shows, such as the names of its fields. */
  readonly keywords?: string;
  /** The shares of its text, from 0 to 1, that are code blocks and links. */
  readonly shares?: { readonly code: number; readonly links: number };
  /** The keys of the site's pages that it links to. */
  readonly links?: readonly string[];
  /** The key of the page that it names as the canonical one. */
  readonly canonical?: string;
}
