import { parseHtml } from "../../html/tree.ts";
import type { ResolveUrl } from "../../html-to-markdown/inline.ts";
import { NO_RESOURCES, normalize } from "../../html-to-markdown/normalize.ts";
import { treeToMarkdown } from "../../html-to-markdown/to-markdown.ts";
import type { AppliedSheet } from "../../styles/cascade.ts";
import { removeNavigation } from "./navigation.ts";

/** Converts the HTML that a template or a component gives, by the same rules as a page's content. */
export function htmlToMarkdown(
  html: string,
  file: string,
  resolve: ResolveUrl,
  outerSheets: readonly AppliedSheet[] = [],
): string {
  const root = parseHtml(html, file);
  normalize(root, { ...NO_RESOURCES, outerSheets });
  removeNavigation(root, "content", { mains: new Set(), holdsContent: new Set(), repeated: new Set(), titles: [] });
  return treeToMarkdown(root, resolve);
}
