import type { ParentNode } from "domhandler";
import type { Nodes } from "mdast";
import { isContent } from "../../html/elements.ts";
import { descendants, textContent } from "../../html/tree.ts";
import { isLayout } from "../../html-to-markdown/tables.ts";
import { parseMarkdown } from "../../markdown/parser.ts";

type Counts = Record<"code" | "table" | "heading", number>;

const NOUNS: Record<keyof Counts, string> = { code: "code blocks", table: "tables", heading: "headings" };

function countInHtml(main: ParentNode): Counts {
  const counts = { code: 0, table: 0, heading: 0 };
  for (const element of descendants(main, (parent) => isContent(parent) && parent.name !== "pre")) {
    const kind =
      element.name === "pre"
        ? "code"
        : element.name === "table"
          ? "table"
          : /^h[1-6]$/.test(element.name)
            ? "heading"
            : undefined;
    if (kind && isContent(element) && textContent(element).trim() && !(kind === "table" && isLayout(element)))
      counts[kind]++;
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

/** What a copy lacks of its page, found by parsing the copy again. */
export function lossesOf(main: ParentNode, markdown: string): string[] {
  const [page, copy] = [countInHtml(main), countInMarkdown(markdown)];
  const kinds = Object.keys(NOUNS) as (keyof Counts)[];
  return kinds.flatMap((kind) =>
    copy[kind] < page[kind] ? [`Its copy has ${copy[kind]} of its ${page[kind]} ${NOUNS[kind]}.`] : [],
  );
}
