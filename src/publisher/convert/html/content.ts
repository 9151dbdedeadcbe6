import { selectAll } from "css-select";
import type { AnyNode, Document, Element, ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import type { IndexOptions } from "../../config/load.ts";
import { findOutermost } from "../../html/elements.ts";
import { newElement } from "../../html/nodes.ts";
import { closest, descendants, hasDescendant, isHeading, isInside, removeElement } from "../../html/tree.ts";
import { normalize } from "../../html-to-markdown/normalize.ts";
import type { SiteTemplate } from "../common/converter.ts";
import { isFooter, isMostlyLinks, measureText, removeBoilerplate } from "./boilerplate.ts";
import { isInTemplate, templateBlocksAtEdges } from "./site-template.ts";

export interface Content {
  readonly main: ParentNode;
  /** What the site's template says on this page, such as a footer's opening hours or a header's phone number. */
  readonly siteWide: Element;
  /** Whether `foyer.index.content` is set and matches nothing on this page. */
  readonly missedSelector: boolean;
}

/** Splits a page into its own content, without boilerplate, and its site-wide blocks. It changes the document. */
export function extractContent(document: Document, options: IndexOptions, template: SiteTemplate): Content {
  for (const selector of options.drop) selectAll<AnyNode, Element>(selector, document).forEach(removeElement);
  const selected = new Set(options.content ? selectAll<AnyNode, Element>(options.content, document) : []);
  const missedSelector = options.content !== undefined && selected.size === 0;
  const regions = findOutermost(document, selected.size > 0 ? (element) => selected.has(element) : isMainLandmark);
  const hasContent = regions.some((region) => measureText(region).text > 0 || hasDescendant(region, /^img$/));
  if (!hasContent) return { ...splitUnmarkedPage(document, template), missedSelector };

  const title = selected.size === 0 ? titleOutside(regions, document, template) : [];
  return { ...splitMarkedPage(document, title, regions, template), missedSelector };
}

function isMainLandmark({ name, attribs }: Element): boolean {
  return name === "main" || attribs.role === "main";
}

/** Some templates put the page's title in a banner just above the main landmark. */
function titleOutside(regions: readonly Element[], document: Document, template: SiteTemplate): Element[] {
  if (regions.some((region) => hasDescendant(region, /^h1$/))) return [];
  const headings = findOutermost(document, ({ name }) => name === "h1");
  return headings.filter((heading) => !isInTemplate(heading, template)).slice(0, 1);
}

type Split = Pick<Content, "main" | "siteWide">;

/** Handles a page whose content is marked, by `<main>` or by the config's selector. */
function splitMarkedPage(
  document: Document,
  title: readonly Element[],
  regions: readonly Element[],
  template: SiteTemplate,
): Split {
  const main = moveToNewTree([...title, ...regions]);
  for (const region of regions) {
    if (region.name === "main") region.name = "div";
    // Without its attributes, the region's id cannot be taken for that of its first heading.
    region.attribs = { class: "" };
  }
  const isSiteWide = (element: Element): boolean =>
    isFooter(element) || (element.name === "header" && isInTemplate(element, template));
  const siteWide = extractSiteWide(findOutermost(document, isSiteWide));
  cleanUp(main, template);
  return { main, siteWide };
}

/** Handles a page with no such mark. Its content is what remains without the template's blocks. */
function splitUnmarkedPage(document: Document, template: SiteTemplate): Split {
  // Blocks are identified by their text, so these must be found before anything is changed.
  const banner = findBanner(document, template);
  const siteWide = extractSiteWide(templateBlocksAtEdges(document, template));
  if (banner && isInside(banner, document)) removeElement(banner);
  cleanUp(document, template);
  // With the boilerplate gone, more of the template's blocks may be at the edges.
  for (const block of templateBlocksAtEdges(document, template)) DomUtils.appendChild(siteWide, block);
  return { main: document, siteWide };
}

/** Finds the site's name as an `<h1>`, which would pass for every page's title, with any menus beside it. */
function findBanner(document: Document, template: SiteTemplate): Element | undefined {
  if (!template.hasTopHeading) return undefined;
  const [heading] = findOutermost(document, ({ name }) => name === "h1");
  if (!heading || !isInTemplate(heading, template)) return undefined;
  const header = closest(heading, ({ name }) => name === "header");
  return header && isMostlyLinks(header) ? header : heading;
}

/** Takes blocks out of their page, and returns those that are more than a menu. */
function extractSiteWide(blocks: readonly Element[]): Element {
  const siteWide = moveToNewTree(blocks.filter((block) => !isMostlyLinks(block) || isFooter(block)));
  for (const block of blocks) {
    if (block.parent !== siteWide) removeElement(block);
  }
  return siteWide;
}

function moveToNewTree(elements: readonly Element[]): Element {
  const root = newElement("div");
  for (const element of elements) DomUtils.appendChild(root, element);
  return root;
}

function cleanUp(main: ParentNode, template: SiteTemplate): void {
  normalize(main);
  removeBoilerplate(main, (element) => isInTemplate(element, template));
}

/** Reduces site-wide blocks to their text: no menus, forms or pictures, and no headings that would begin sections. */
export function keepOnlyText(siteWide: Element): Element {
  // A footer is mostly links, so it becomes a <div> in order not to be removed whole as boilerplate.
  for (const element of descendants(siteWide)) {
    if (!isFooter(element) || /nav/i.test(element.attribs.class ?? "")) continue;
    Object.assign(element, { name: "div", attribs: { hidden: element.attribs.hidden } });
  }
  removeBoilerplate(siteWide, () => false);
  for (const element of descendants(siteWide)) {
    if (isHeading(element)) element.name = "p";
    const isMenu = /^(?:ul|ol|p|li)$/.test(element.name) && isMostlyLinks(element);
    if (isMenu || /^(?:form|img|label)$/.test(element.name)) removeElement(element);
  }
  return siteWide;
}
