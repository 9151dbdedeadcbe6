import type { Element, ParentNode } from "domhandler";
import type { Nodes } from "mdast";
import { isContent } from "../../html/elements.ts";
import { descendants, isHeading, textContent } from "../../html/tree.ts";
import { isLayout } from "../../html-to-markdown/tables.ts";
import { parseMarkdown } from "../../markdown/parser.ts";

type Counts = Record<"code" | "table" | "heading", number>;

const NOUNS: Record<keyof Counts, string> = { code: "code blocks", table: "tables", heading: "headings" };

function kindOf(element: Element): keyof Counts | undefined {
  if (element.name === "pre") return "code";
  if (element.name === "table") return isLayout(element) ? undefined : "table";
  return isHeading(element) ? "heading" : undefined;
}

function countInHtml(main: ParentNode): Counts {
  const counts = { code: 0, table: 0, heading: 0 };
  for (const element of descendants(main, (parent) => isContent(parent) && parent.name !== "pre")) {
    if (!isContent(element)) continue;
    const kind = kindOf(element);
    if (kind && textContent(element).trim()) counts[kind]++;
  }
  return counts;
}

function countInMarkdown(markdown: string): Counts {
  const counts = { code: 0, table: 0, heading: 0 };
  const pending: Nodes[] = [parseMarkdown(markdown)];
  for (const node of pending) {
    if (node.type === "code" || node.type === "table" || node.type === "heading") counts[node.type]++;
    else if ("children" in node && node.type !== "paragraph") for (const child of node.children) pending.push(child);
  }
  return counts;
}

/** Lists what a copy lacks of its page, by parsing the copy and comparing counts. */
export function lossesOf(main: ParentNode, markdown: string): string[] {
  const page = countInHtml(main);
  const copy = countInMarkdown(markdown);
  const kinds = Object.keys(NOUNS) as (keyof Counts)[];
  return kinds.flatMap((kind) =>
    copy[kind] < page[kind] ? [`Its copy has ${copy[kind]} of its ${page[kind]} ${NOUNS[kind]}.`] : [],
  );
}
