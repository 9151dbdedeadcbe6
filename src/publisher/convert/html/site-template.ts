import { type ChildNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { countOccurrences } from "../../base/count.ts";
import { BLOCK_ELEMENTS, isContent } from "../../html/elements.ts";
import { descendants, textContent } from "../../html/tree.ts";
import type { SiteTemplate } from "../common/converter.ts";

// Finds the blocks that stand on most pages of a site. They belong to its template, and not to any page's content.

const MAX_BLOCK_LENGTH = 4000;
const CONTENT_ELEMENTS = /^(?:pre|li|dt|dd|tr|th|h[2-6])$/;
/** The share of pages that must have a block. A header or a footer needs less, since its tag is evidence too. */
const MIN_SHARE = { landmark: 0.4, other: 0.6 };

/** The texts of one page's blocks. */
export interface TemplateSample {
  readonly lang: string;
  readonly blocks: ReadonlySet<string>;
  /** The blocks that are a `<header>` or a `<footer>`. */
  readonly landmarks: readonly string[];
  readonly topHeadings: readonly string[];
}

/** Returns a block's text, if the block is of a kind and a size that a template could repeat. */
function blockText(element: Element, maxLength: number): string | undefined {
  if (!BLOCK_ELEMENTS.has(element.name) || CONTENT_ELEMENTS.test(element.name)) return undefined;
  let text = "";
  // It stops at code, and as soon as the text is too long, so most blocks are not read to their end.
  const collect = (node: ChildNode): boolean => {
    if (isText(node)) text += node.data.trim();
    if (text.length > maxLength) return false;
    if (!isContent(node)) return true;
    return node.name !== "pre" && node.children.every(collect);
  };
  return collect(element) && text ? text : undefined;
}

export function sampleBlocks(page: ParentNode, lang = ""): TemplateSample {
  const blocks = new Set<string>();
  const landmarks: string[] = [];
  const topHeadings: string[] = [];
  for (const block of descendants(page, ({ name }) => name !== "pre" && name !== "p")) {
    const text = blockText(block, MAX_BLOCK_LENGTH);
    if (!text) continue;
    blocks.add(text);
    if (block.name === "h1") topHeadings.push(text);
    if (block.name === "header" || block.name === "footer") landmarks.push(text);
  }
  return { lang, blocks, landmarks, topHeadings };
}

export function findSiteTemplate(samples: readonly TemplateSample[]): SiteTemplate {
  const landmarks = new Set(samples.flatMap((sample) => sample.landmarks));
  const blocks = new Set<string>();
  let maxLength = 0;
  // Each language has a template of its own.
  for (const lang of new Set(samples.map((sample) => sample.lang))) {
    const pages = samples.filter((sample) => sample.lang === lang);
    for (const [text, count] of countOccurrences(pages.flatMap((page) => [...page.blocks]))) {
      const minShare = landmarks.has(text) ? MIN_SHARE.landmark : MIN_SHARE.other;
      if (count < 2 || count < pages.length * minShare) continue;
      blocks.add(text);
      maxLength = Math.max(maxLength, text.length);
    }
  }
  const hasTopHeading = samples.some(({ topHeadings }) => topHeadings.some((text) => blocks.has(text)));
  return { blocks, maxLength, hasTopHeading };
}

export function isInTemplate(element: Element, { blocks, maxLength }: SiteTemplate): boolean {
  return maxLength > 0 && blocks.has(blockText(element, maxLength) ?? "");
}

/** Whether an element is an empty container that a script could fill. */
function isEmptyMountPoint({ name, attribs, children }: Element): boolean {
  const isContainer = name === "main" || (name === "div" && attribs.id !== undefined);
  return isContainer && children.every((child) => !textContent(child).trim());
}

/** Finds the template's blocks before and after a page's own text. A repeated block in between is part of that text. */
export function templateBlocksAtEdges(root: ParentNode, template: SiteTemplate): Element[] {
  const found: Element[] = [];
  const collectUntilOwnText = (parent: ParentNode, from: "start" | "end"): boolean =>
    (from === "end" ? parent.children.toReversed() : parent.children).some((child) => {
      if (!isTag(child)) return isText(child) && child.data.trim() !== "";
      if (!isContent(child)) return false;
      if (!isInTemplate(child, template)) return child.name === "img" || collectUntilOwnText(child, from);
      found.push(child);
      return false;
    });
  if (collectUntilOwnText(root, "start")) return collectUntilOwnText(root, "end") ? found : [];

  // A page with no text of its own is either a duplicate, which keeps its text, or a shell that a script fills.
  const isDuplicate = found.some(({ name }) => name === "html" || name === "body");
  return !isDuplicate && descendants(root).some(isEmptyMountPoint) ? found : [];
}
