import { Parser } from "htmlparser2";
import type { Nodes } from "mdast";
import { oneLine } from "../../core/text.ts";
import { EXPLICIT_ID, headingsOf } from "../../format/sections.ts";
import { BLOCK_ELEMENTS, INLINE_ELEMENTS } from "../html/elements.ts";
import { parseMarkdown, rangeOf } from "./parser.ts";

export interface PlainText {
  readonly text: string;
  readonly headings: readonly { id: string; level: number; text: string; start: number }[];
}

const INLINE_PARENTS = new Set(["emphasis", "strong", "delete", "link", "linkReference"]);

function textOfHtml(html: string): string {
  // Such as <filename> or List<String>: words that only look like a tag.
  const bare = /^<([\w-]+)>$/.exec(html)?.[1]?.toLowerCase();
  if (bare && !BLOCK_ELEMENTS.has(bare) && !INLINE_ELEMENTS.has(bare)) return html;
  let text = "";
  const separate = (name: string): void => {
    if (name === "br" || BLOCK_ELEMENTS.has(name)) text += " ";
  };
  const ontext = (piece: string): void => {
    text += piece;
  };
  new Parser({ ontext, onopentagname: separate, onclosetag: separate }).end(html);
  return text;
}

function textOf(root: Nodes): string {
  let text = "";
  // A stack, because quotes can nest deeper than calls can.
  const pending: (Nodes | string)[] = [root];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (typeof node === "string") text += node;
    else if (node.type === "text" || node.type === "inlineCode") text += node.value;
    else if (node.type === "code") text += ` ${node.value} `;
    else if (node.type === "html") text += textOfHtml(node.value);
    else if (node.type === "image") text += ` ${node.alt ?? ""} ${node.title ?? ""} `;
    else if (node.type === "break") text += " ";
    else if ("children" in node) {
      if (!INLINE_PARENTS.has(node.type)) pending.push(" ");
      for (const child of node.children.toReversed()) pending.push(child);
    }
  }
  return oneLine(text);
}

/** The words of a Markdown copy on one line, with where each of its sections begins. */
export function plainTextOf(markdown: string): PlainText {
  const ids = new Map(headingsOf(markdown).map(({ start, id }) => [start, id]));
  const headings: PlainText["headings"][number][] = [];
  let text = "";
  for (const block of parseMarkdown(markdown).children) {
    const words = block.type === "heading" ? textOf(block).replace(EXPLICIT_ID, "").trimEnd() : textOf(block);
    if (!words) continue;
    if (text) text += " ";
    const id = ids.get(rangeOf(block).start);
    if (id && block.type === "heading") headings.push({ id, level: block.depth, text: words, start: text.length });
    text += words;
  }
  return { text, headings };
}
