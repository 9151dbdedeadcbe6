/** Returns a Markdown copy without the front matter that it opens with, if it has any. */
export function withoutFrontMatter(copy: string): string {
  return copy.replace(/^---\r?\n[\s\S]*?\n---\r?\n/, "");
}
