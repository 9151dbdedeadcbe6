/** Returns a Markdown copy without the front matter that it opens with, if it has any. */
export function withoutFrontMatter(copy: string): string {
  return copy.replace(/^---\r?\n[\s\S]*?\n---\r?\n/, "");
}

/** In the search index, this follows each of the fields that a copy lists. */
export const FIELD_SEPARATOR = "·";
