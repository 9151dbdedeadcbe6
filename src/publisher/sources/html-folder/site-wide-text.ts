import { countOccurrences } from "../../base/count.ts";

/** This many pages of a language are enough to tell which text they share. */
const MAX_PAGES = 200;

/** Whether a block has any words outside its links. An email address or a phone number counts as words. */
function hasOwnWords(block: string): boolean {
  return /[\p{L}\p{N}]/u.test(block.replace(/\[[^\]]*\]\((?!mailto:|tel:)[^)]*\)/g, ""));
}

/** Collects what a site's headers and footers say, in each of its languages, so that it can be published once. */
export class SiteWideText {
  readonly #pagesByLanguage = new Map<string | undefined, string[]>();
  /** The languages of which enough pages have been added. */
  readonly sampledLanguages = new Set<string | undefined>();

  /** Adds the text of one page's header and footer. */
  add(language: string | undefined, markdown: string): void {
    if (this.sampledLanguages.has(language)) return;
    const pages = this.#pagesByLanguage.get(language) ?? [];
    pages.push(markdown);
    this.#pagesByLanguage.set(language, pages);
    if (pages.length === MAX_PAGES) this.sampledLanguages.add(language);
  }

  /** Returns the blocks that many pages share. A block that few have, such as a page's date, is not about the site. */
  toMarkdown(): string {
    const shared = new Set<string>();
    for (const pages of this.#pagesByLanguage.values()) {
      const counts = countOccurrences(pages.flatMap((page) => [...new Set(page.split("\n\n"))]));
      for (const [block, count] of counts) {
        const minShare = count > 1 ? 0.25 : 0.4;
        if (count >= pages.length * minShare && hasOwnWords(block)) shared.add(block);
      }
    }
    return [...shared].join("\n\n");
  }
}
