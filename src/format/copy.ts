/** Returns a Markdown copy without the front matter that it opens with, if it has any. */
export function withoutFrontMatter(copy: string): string {
  return copy.replace(/^---\r?\n[\s\S]*?\n---\r?\n/, "");
}

/** In the search index, this follows each of the fields that a copy lists. */
export const FIELD_SEPARATOR = "·";

/** Writes the front matter of a copy, with the fields that have a value. */
export function frontMatter(fields: Readonly<Record<string, string | undefined>>): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `---\n${given.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join("")}---\n\n`;
}
