/** Enough pages of a language to tell which lines they share. */
const MAX_PAGES = 200;

function saysSomething(block: string): boolean {
  return /[\p{L}\p{N}]/u.test(block.replace(/\[[^\]]*\]\((?!mailto:|tel:)[^)]*\)/g, ""));
}

/** What a site's headers and footers say, in each of its languages. */
export class SiteFacts {
  readonly #languages = new Map<string | undefined, string[]>();

  /** `markdown` gives what one page's template says. */
  learn(language: string | undefined, markdown: () => string): void {
    const pages = this.#languages.get(language) ?? [];
    this.#languages.set(language, pages);
    if (pages.length < MAX_PAGES) pages.push(markdown());
  }

  /** The blocks that many pages share. One that few have, such as a page's date, is not about the site. */
  shared(): string {
    const kept = new Set<string>();
    for (const pages of this.#languages.values()) {
      const counts = new Map<string, number>();
      for (const page of pages)
        for (const block of new Set(page.split("\n\n"))) counts.set(block, (counts.get(block) ?? 0) + 1);
      for (const [block, count] of counts)
        if (count >= pages.length * (count > 1 ? 0.25 : 0.4) && saysSomething(block)) kept.add(block);
    }
    return [...kept].join("\n\n");
  }
}
