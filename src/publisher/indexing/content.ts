import { selectAll } from "css-select";
import type { AnyNode, Document, Element, ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import type { IndexOptions } from "../config/load.ts";
import { outermost } from "../html/elements.ts";
import { newElement } from "../html/nodes.ts";
import { tidy } from "../html/tidy.ts";
import { closest, descendants, discard, holds, isWithin } from "../html/tree.ts";
import { dropFurniture, isFooter, isMostlyLinks, measure } from "./furniture.ts";
import type { Repeats } from "./repeats.ts";

export interface Content {
  readonly main: ParentNode;
  /** What the site's template says on this page: a footer's opening hours, a header's phone number. */
  readonly siteWide: Element;
  /** Set when `content` in the config matched nothing here. */
  readonly missedSelector?: boolean;
}

/** Moves elements out of their page, into a tree of their own. */
function gathered(elements: readonly Element[]): Element {
  const holder = newElement("div");
  for (const element of elements) DomUtils.appendChild(holder, element);
  return holder;
}

function isMain({ name, attribs }: Element): boolean {
  return name === "main" || attribs.role === "main";
}

/** The site's name as a top heading would pass for every page's title. The menus beside it go with it. */
function bannerOf(document: Document, repeats: Repeats): Element | undefined {
  const [heading] = repeats.hasTopHeading ? outermost(document, ({ name }) => name === "h1") : [];
  if (!heading || !repeats.has(heading)) return undefined;
  const banner = closest(heading, ({ name }) => name === "header");
  return banner && isMostlyLinks(banner) ? banner : heading;
}

/** Finds a page's own content, and takes the furniture out of it. It changes the document. */
export function contentOf(document: Document, options: IndexOptions, repeats: Repeats): Content {
  for (const selector of options.drop) selectAll<AnyNode, Element>(selector, document).forEach(discard);
  const chosen = new Set(options.content ? selectAll<AnyNode, Element>(options.content, document) : []);
  const marked = outermost(document, chosen.size > 0 ? (element) => chosen.has(element) : isMain);
  const parts = marked.some((part) => measure(part).text > 0 || holds(part, /^img$/)) ? marked : [];
  // Some templates put the title in a banner just above the main landmark.
  const title =
    parts.length > 0 && chosen.size === 0 && !parts.some((part) => holds(part, /^h1$/))
      ? outermost(document, ({ name }) => name === "h1")
      : [];
  const main =
    parts.length > 0 ? gathered([...title.filter((heading) => !repeats.has(heading)).slice(0, 1), ...parts]) : document;
  // Wrapped anew, so that its own id is not taken for its first heading's.
  for (const part of parts)
    Object.assign(part, { name: part.name === "main" ? "div" : part.name, attribs: { class: "" } });

  // Before anything changes, since blocks are known by their words.
  const banner = main === document ? bannerOf(document, repeats) : undefined;
  const siteWide =
    main === document
      ? repeats.atEdges(document)
      : outermost(document, (element) => isFooter(element) || (element.name === "header" && repeats.has(element)));
  const aside = gathered(siteWide.filter((block) => !isMostlyLinks(block) || isFooter(block)));
  for (const block of siteWide) if (block.parent !== aside) discard(block);
  if (banner && isWithin(banner, document)) discard(banner);
  tidy(main);
  dropFurniture(main, repeats.has);
  if (main === document) for (const block of repeats.atEdges(document)) DomUtils.appendChild(aside, block);
  return { main, siteWide: aside, missedSelector: options.content !== undefined && chosen.size === 0 };
}

/** Leaves only the facts of a template's blocks: no menus, and no headings to pass for sections. */
export function factsIn(blocks: Element): Element {
  // A footer is mostly links, and is kept for the rest.
  for (const footer of descendants(blocks).filter(
    (element) => isFooter(element) && !/nav/i.test(element.attribs.class ?? ""),
  ))
    Object.assign(footer, { name: "div", attribs: { hidden: footer.attribs.hidden } });
  dropFurniture(blocks, () => false);
  for (const element of descendants(blocks)) {
    if (/^h[1-6]$/.test(element.name)) element.name = "p";
    if (/^(?:form|img|label)$/.test(element.name) || (/^(?:ul|ol|p|li)$/.test(element.name) && isMostlyLinks(element)))
      discard(element);
  }
  return blocks;
}
