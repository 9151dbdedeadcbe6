import { oneLine } from "../../../core/text.ts";
import { headingsOf } from "../../../format/sections.ts";
import { parseMarkdown, rangeOf } from "../../markdown/parser.ts";
import { escapeInline, escapeLineStarts } from "../../markdown/syntax.ts";

// An OpenAPI description is Markdown already. It must only be kept from breaking the page that it is put into.

export function inlineDescription(text: string): string {
  return oneLine(text);
}

/** Turns the description's headings into bold lines, so that each operation stays one section. */
export function blockDescription(text: string): string {
  if (!/^\s*(?:[#=<-]|```|~~~)|```/m.test(text)) return text;
  let result = text;
  for (const node of parseMarkdown(text).children.toReversed()) {
    if (node.type !== "heading") continue;
    const { start, end } = rangeOf(node);
    const title = text.slice(start, end).replace(/^#+|[\s#]+$|\n\s*[=-]+\s*$/g, "");
    result = `${result.slice(0, start)}\n**${oneLine(title)}**\n${result.slice(end)}`;
  }
  // A code block or a comment that is never closed would swallow the operations after it.
  const isClosed =
    headingsOf(`${result}\n\n# Next`)
      .map((heading) => heading.text)
      .join() === "Next";
  return isClosed ? result.trim().replace(/\n{3,}/g, "\n\n") : escapeLineStarts(escapeInline(text));
}
