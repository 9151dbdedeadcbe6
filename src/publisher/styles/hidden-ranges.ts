import { isComment, isTag, type ParentNode } from "domhandler";
import { parseDocument } from "htmlparser2";
import { applyEdits, type Edit } from "../base/edits.ts";
import { isContent } from "../html/elements.ts";
import { descendants } from "../html/tree.ts";
import type { AppliedSheet } from "./cascade.ts";
import { computeStyles, sheetsOf } from "./page-styles.ts";
import { visibilityOf } from "./visibility.ts";

/** A quick test: HTML that does not match has no comment and no hidden element. */
export const MAY_HIDE = /<[!?]|<\/[^a-z]|<(?:script|style|template|title)|hidden|style\s*=/i;

/**
 * Returns the edits that delete all comments and hidden elements from HTML that is otherwise kept as it was written.
 * `outerSheets` are those of the page that it will be part of.
 */
export function hiddenRanges(html: string, outerSheets: readonly AppliedSheet[] = []): Edit[] {
  const ranges: Edit[] = [];
  if (outerSheets.length === 0 && !MAY_HIDE.test(html)) return ranges;
  const root = parseDocument(html, { withStartIndices: true, withEndIndices: true });
  const elements = descendants(root);
  const styles = computeStyles(elements, [...outerSheets, ...sheetsOf(elements, () => undefined)]);
  const { hidden } = visibilityOf(root, elements, styles);
  const pending: ParentNode[] = [root];
  for (const parent of pending) {
    for (const node of parent.children) {
      if (isContent(node) && !hidden.has(node)) pending.push(node);
      else if (isComment(node) || isTag(node))
        ranges.push({ start: node.startIndex ?? 0, end: (node.endIndex ?? 0) + 1, text: "" });
    }
  }
  return ranges;
}

export function withoutHidden(html: string): string {
  return applyEdits(html, hiddenRanges(html));
}
