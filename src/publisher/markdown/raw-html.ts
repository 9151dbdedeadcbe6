import type { Range } from "./code-mask.ts";

/** Returns a Markdown text up to its last piece of raw HTML, in which only those pieces can be read as tags. */
export function onlyRawHtml(source: string, pieces: readonly Range[]): string {
  let html = "";
  for (const { start, end } of pieces) {
    html += source.slice(html.length, start).replace(/[<>]/g, " ") + source.slice(start, end);
  }
  return html;
}
