import { type ChildNode, type Element, isText, type ParentNode } from "domhandler";
import { countOccurrences } from "../../base/count.ts";
import { isContent } from "../../html/elements.ts";
import { descendants, hasDescendant } from "../../html/tree.ts";
import { findIconButtons } from "../../html-to-markdown/icon-buttons.ts";
import { elementsById } from "../../styles/controls.ts";
import type { SiteTemplate } from "../common/converter.ts";

// Finds the blocks that stand on most pages of a site. They belong to its template, and not to any page's content.

const MAX_BLOCK_LENGTH = 4000;
/** Inside the content, the site's template only adds blocks near the top of the tree, such as a bar of links. */
const MAX_DEPTH_IN_CONTENT = 4;
/** The share of pages that must have a block. A header or a footer needs less, since its tag is evidence too. */
const MIN_SHARE = { landmark: 0.4, other: 0.6 };

/** The texts of one page's blocks. */
export interface TemplateSample {
  readonly lang: string;
  readonly blocks: ReadonlySet<string>;
  /** The blocks that are a `<header>` or a `<footer>`. */
  readonly landmarks: readonly string[];
  /** The names of its icon buttons. */
  readonly buttons: ReadonlySet<string>;
}

/** Returns a block's text, if the block is of a kind and a size that a template could repeat. */
function blockText(element: Element, maxLength: number): string | undefined {
  if (!isContent(element) || /^(?:li|dt|dd|tr|th|head)$/.test(element.name)) return undefined;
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
  for (const block of descendants(page, ({ name }) => name !== "pre" && name !== "p")) {
    const text = blockText(block, MAX_BLOCK_LENGTH);
    if (!text) continue;
    blocks.add(text);
    if (block.name === "header" || block.name === "footer") landmarks.push(text);
  }
  const elements = descendants(page, ({ name }) => name !== "pre");
  const buttons = new Set(findIconButtons(elements, elementsById(elements)).map(({ name }) => name));
  return { lang, blocks, landmarks, buttons };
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
  const buttonCounts = [...countOccurrences(samples.flatMap((sample) => [...sample.buttons]))];
  const buttons = new Set(buttonCounts.filter(([, count]) => count > 1).map(([name]) => name));
  return { blocks, maxLength, buttons };
}

/** Finds a page's outermost blocks that belong to the template. They are known by their text, so this comes before any change. */
export function repeatedBlocks(document: ParentNode, { blocks, maxLength }: SiteTemplate): Set<Element> {
  const repeated = new Set<Element>();
  const visit = (parent: ParentNode, depthLeft: number): void => {
    for (const element of parent.children) {
      if (!isContent(element) || element.name === "pre") continue;
      const isWholePage = element.name === "html" || element.name === "body" || isMainLandmark(element);
      const isRepeated = blocks.has(blockText(element, maxLength) ?? "");
      // A page that repeats as a whole is a duplicate, and keeps its text.
      if (isRepeated && element.name === "body" && !hasDescendant(element, /^main$/)) continue;
      if (isRepeated && !isWholePage && !descendants(element).some(isMainLandmark)) repeated.add(element);
      else if (isMainLandmark(element)) visit(element, MAX_DEPTH_IN_CONTENT);
      else if (depthLeft > 1 && element.name !== "p") visit(element, depthLeft - 1);
    }
  };
  if (maxLength > 0) visit(document, Number.POSITIVE_INFINITY);
  return repeated;
}

export function isMainLandmark({ name, attribs }: Element): boolean {
  return name === "main" || attribs.role === "main";
}
