import { selectAll } from "css-select";
import { type AnyNode, type Document, type Element, isTag, isText, type ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import { BLOCK_ELEMENTS, findOutermost, isContent } from "../../html/elements.ts";
import { newElement } from "../../html/nodes.ts";
import { type Placement, placeText } from "../../html/placement.ts";
import {
  closest,
  descendants,
  hasDescendant,
  isHeading,
  removeElement,
  removeText,
  textContent,
} from "../../html/tree.ts";
import { type Normalized, normalize, type PageResources } from "../../html-to-markdown/normalize.ts";
import type { ConversionContext, Passage } from "../common/converter.ts";
import { isFooter, type PageLayout, removeNavigation } from "./navigation.ts";
import { placeIconButtons } from "./place-buttons.ts";
import { isMainLandmark, repeatedBlocks } from "./site-template.ts";

export interface Content extends Normalized {
  /** What the site's template says on this page, such as a footer's opening hours. It has been taken out of the document. */
  readonly siteWide: Element;
  /** Where the name of each icon button went. */
  readonly buttonNames: readonly Passage[];
  /** Whether `foyer.index.content` is set and matches nothing on this page. */
  readonly missedSelector: boolean;
}

const SITE_WIDE: Placement = { destination: "site_wide", reason: "it stands on most pages, and is kept once" };

function excluded(key: string): Placement {
  return { destination: "excluded", reason: `foyer.index.${key} leaves it out` };
}

/** Leaves only the page's own text in the document. All that is taken out gets a note of where it went. */
export function extractContent(
  document: Document,
  title: string,
  { options, template }: ConversionContext,
  resources: PageResources,
): Content {
  const select = (selector: string | undefined): Element[] =>
    selector ? selectAll<AnyNode, Element>(selector, document) : [];
  const repeated = repeatedBlocks(document, template);
  const selected = select(options.content);
  for (const element of options.drop.flatMap(select)) removeElement(element, excluded("drop"));
  for (const { attribs } of selected) attribs.role = "main";
  const normalized = normalize(document, resources);

  const chosen = new Set(selected);
  const marked = findOutermost(document, chosen.size > 0 ? (element) => chosen.has(element) : isMainLandmark);
  const hasContent = marked.some((main) => textContent(main).trim() || hasDescendant(main, /^img$/));
  const layout = layoutOf(document, hasContent ? marked : [], repeated, title);

  const siteWide = newElement("div");
  const moveToSiteWide = (blocks: readonly Element[]): void => {
    for (const block of blocks) DomUtils.appendChild(siteWide, block);
  };
  moveToSiteWide(repeatedInMargins(document, layout));
  removeNavigation(document, hasContent ? "margin" : "content", layout);
  if (!hasContent) moveToSiteWide(repeatedAtEdges(document, repeated, normalized.scriptRegions.length > 0));
  if (hasContent && chosen.size > 0) keepOnly(document, layout);
  demoteOuterTitles(document, layout);

  removeNavigation(siteWide, "site_wide", { ...layout, repeated: new Set() });
  // A heading there would begin a section of the page that carries this text.
  for (const heading of descendants(siteWide).filter(isHeading)) heading.name = "p";
  placeText(siteWide, SITE_WIDE);
  const buttonNames = placeIconButtons(normalized.iconButtons, document, siteWide, template);
  const missedSelector = options.content !== undefined && chosen.size === 0;
  return { ...normalized, siteWide, buttonNames, missedSelector };
}

function layoutOf(
  document: Document,
  mains: readonly Element[],
  repeated: ReadonlySet<Element>,
  title: string,
): PageLayout {
  const holdsContent = new Set<Element>();
  for (const main of mains) {
    for (let at: ParentNode | null = main; at && isTag(at); at = at.parent) holdsContent.add(at);
  }
  const headings = findOutermost(document, ({ name }) => name === "h1").map(textContent);
  return { mains: new Set(mains), holdsContent, repeated, titles: [title, ...headings] };
}

/** The repeated blocks that lie outside the content. Where nothing marks the content, only their own tags can show that. */
function repeatedInMargins(document: Document, { mains, repeated }: PageLayout): Element[] {
  const found = findOutermost(document, (element) => mains.has(element) || repeated.has(element)).filter(
    (element) => !mains.has(element),
  );
  if (mains.size > 0) return found;
  const isMargin = (element: Element): boolean =>
    /^(?:header|nav|aside|dialog)$/.test(element.name) || isFooter(element);
  // The site's name as the first <h1> would pass for every page's title.
  const [topHeading] = findOutermost(document, ({ name }) => name === "h1");
  return found.filter((block) => block === topHeading || isMargin(block) || closest(block, isMargin));
}

/** Finds the repeated blocks before and after a page's own text. A repeated block in between is part of that text. */
function repeatedAtEdges(document: Document, repeated: ReadonlySet<Element>, isDrawnByScript: boolean): Element[] {
  const found: Element[] = [];
  const collectUntilOwnText = (parent: ParentNode, from: "start" | "end", into: Element[]): boolean =>
    (from === "end" ? parent.children.toReversed() : parent.children).some((child) => {
      if (!isContent(child)) return textContent(child).trim() !== "" && isText(child);
      if (!repeated.has(child) || !mayBeTemplate(child))
        return child.name === "img" || collectUntilOwnText(child, from, into);
      into.push(child);
      return false;
    });
  // A page with no text of its own keeps what it has, unless that is only the frame around what a script draws.
  if (!collectUntilOwnText(document, "start", found)) return isDrawnByScript ? found : [];
  const atEnd: Element[] = [];
  collectUntilOwnText(document, "end", atEnd);
  return [...found, ...atEnd.reverse()];
}

/** Manuals repeat headings such as "Synopsis" on most pages, and those are still each page's own. */
function mayBeTemplate({ name }: Element): boolean {
  return BLOCK_ELEMENTS.has(name) && !/^h[2-6]$/.test(name);
}

function keepOnly(parent: ParentNode, layout: PageLayout): void {
  for (const child of parent.children) {
    if (isText(child)) removeText(child, excluded("content"));
    if (!isContent(child) || layout.mains.has(child)) continue;
    if (layout.holdsContent.has(child)) keepOnly(child, layout);
    else removeElement(child, excluded("content"));
  }
}

/** If the content has a top heading, one outside it is the site's name or a banner, and must not become the page's title. */
function demoteOuterTitles(document: Document, { mains }: PageLayout): void {
  if (![...mains].some((main) => hasDescendant(main, /^h1$/))) return;
  for (const element of findOutermost(document, (outer) => mains.has(outer) || outer.name === "h1")) {
    if (!mains.has(element)) element.name = "p";
  }
}
