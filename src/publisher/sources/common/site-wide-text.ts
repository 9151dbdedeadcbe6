/** Collects what a site's template says, so that each block of it is published once. */
export class SiteWideText {
  /** By their words, since the same link can be written in other ways on other pages. */
  readonly #blocks = new Map<string, string>();

  add(markdown: string): void {
    for (const block of markdown.split("\n\n")) {
      const words = block.replace(/\]\([^)]*\)/g, "");
      if (/[\p{L}\p{N}]/u.test(words) && !this.#blocks.has(words)) this.#blocks.set(words, block);
    }
  }

  toMarkdown(): string {
    return [...this.#blocks.values()].join("\n\n");
  }
}

/** Ends a copy with the site-wide text, if there is any. */
export function withSiteWideText(copy: string, text: string): string {
  return text ? `${copy}\n\n## On every page\n\n${text}` : copy;
}
