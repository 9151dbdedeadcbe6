import { contentElements } from "../../html/elements.ts";
import { descendants, isHeading, parseHtml } from "../../html/tree.ts";
import type { ResolveUrl } from "../../html-to-markdown/inline.ts";
import { NO_RESOURCES, normalize, type PageResources } from "../../html-to-markdown/normalize.ts";
import { treeToMarkdown } from "../../html-to-markdown/to-markdown.ts";
import { emptiedCells } from "./losses.ts";
import { type PageLayout, removeNavigation } from "./navigation.ts";

const NO_LANDMARKS: PageLayout = { mains: new Set(), holdsContent: new Set(), repeated: new Set(), titles: [] };

/**
 * Converts the HTML that a template or a component gives, by the same rules as a page's content. `losses` has a sentence
 * for each thing that a visitor sees and the Markdown lacks.
 */
export function htmlToMarkdown(
  html: string,
  file: string,
  resolve: ResolveUrl,
  resources: PageResources = NO_RESOURCES,
): { markdown: string; losses: string[] } {
  const root = parseHtml(html, file);
  const { scriptRegions, losses } = normalize(root, resources);
  removeNavigation(root, "content", NO_LANDMARKS);
  const markdown = treeToMarkdown(root, resolve);
  return { markdown, losses: [...scriptRegions, ...losses, ...emptiedCells(contentElements(root))] };
}

/** Converts what a layout says around its slot, by the same rules as an indexed site's site-wide text. */
export function layoutToMarkdown(html: string, file: string, resolve: ResolveUrl, resources: PageResources): string {
  const root = parseHtml(html, file);
  normalize(root, resources);
  removeNavigation(root, "site_wide", NO_LANDMARKS);
  // A heading would begin a section of the page that carries this text.
  for (const heading of descendants(root).filter(isHeading)) heading.name = "p";
  return treeToMarkdown(root, resolve);
}
