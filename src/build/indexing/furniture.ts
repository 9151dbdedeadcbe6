import { type Element, isTag, isText, type ParentNode } from "domhandler";
import { isContent } from "../html/elements.ts";
import { classWords, descendants, discard, holds } from "../html/tree.ts";

// Furniture is what a site puts around its content: navigation, sidebars, footers. The rules go by landmarks, by common
// words in class names and by how much of a block is links, and name no generator.

export interface Measure {
  /** Characters other than spaces. */
  readonly text: number;
  readonly inLinks: number;
  /** In links to places on the same page. */
  readonly inJumps: number;
}

export function measure(element: ParentNode): Measure {
  const total = { text: 0, inLinks: 0, inJumps: 0 };
  const visit = (parent: ParentNode, href: string | undefined): void => {
    for (const child of parent.children) {
      if (isText(child)) {
        const length = child.data.replace(/[\s|·•»›/]+/g, "").length;
        total.text += length;
        if (href !== undefined) total.inLinks += length;
        if (href?.startsWith("#")) total.inJumps += length;
      } else if (isContent(child)) visit(child, href ?? navigatingHref(child));
    }
  };
  visit(element, isTag(element) ? navigatingHref(element) : undefined);
  return total;
}

/** A phone number or an email address is a fact, although it is a link. */
function navigatingHref({ name, attribs: { href } }: Element): string | undefined {
  return name === "a" && href !== undefined && !/^(?:mailto|tel):/i.test(href) ? href : undefined;
}

export function isMostlyLinks(element: Element): boolean {
  const { text, inLinks } = measure(element);
  return inLinks * 2 > text;
}

const namesNavigation = classWords(
  "nav|navbar|navigation|navheader|navfooter|breadcrumbs?|pagination|pager|prev next|skip|edit link|edit this page",
);
const mayNameNavigation = classWords(
  "sidebar|sphinxsidebar|menu|toc|table of contents|related|share|social|edit|footer",
);
const namesControl = classWords("copy|copybtn|copybutton|clipboard|feedback|cookie|cookies");
const namesFooter = classWords("footer");
const NAVIGATION_ROLES = ["navigation", "search", "dialog", "toolbar", "menu", "menubar"];

export function isFooter(element: Element): boolean {
  return (
    element.name === "footer" ||
    element.attribs.role === "contentinfo" ||
    /^footer$/i.test(element.attribs.id ?? "") ||
    namesFooter(element)
  );
}

function isFurniture(element: Element): boolean {
  const { name, attribs } = element;
  if (NAVIGATION_ROLES.includes(attribs.role ?? "")) return true;
  if (name === "a")
    return (
      /^(?:prev|next|edit)$/.test(attribs.rel ?? "") ||
      (!holds(element, /^img$/) && measure(element).text === 0) ||
      namesNavigation(element)
    );
  if (name === "form") return measure(element).text < 200 && !holds(element, /^h[1-6]$/);
  // A list of links to the page's own sections only repeats its headings.
  const mayBeOutline = name === "ul" || name === "ol" || name === "dl";
  const isNamed = namesNavigation(element) || /^(?:nav|navbar|navigation|breadcrumbs?)$/i.test(attribs.id ?? "");
  const isControl = (name === "div" || name === "span") && namesControl(element);
  const isSuspect =
    name === "aside" ||
    name === "footer" ||
    mayNameNavigation(element) ||
    /^(?:sidebar|menu|toc)$/i.test(attribs.id ?? "");
  if (!(mayBeOutline || isNamed || isSuspect || isControl) || (!mayBeOutline && holds(element, /^(?:pre|h1)$/)))
    return false;
  if (mayBeOutline && !isNamed && !isSuspect && !startsWithJump(element)) return false;
  const { text, inLinks, inJumps } = measure(element);
  if (isControl && text < 12) return true;
  if (isNamed) return inLinks * 2 > text || (inLinks > 0 && text < 400);
  return isSuspect
    ? inLinks * 3 > text * 2
    : inJumps > text * 0.9 && descendants(element).filter((link) => link.name === "a").length > 1;
}

function startsWithJump(list: Element): boolean {
  let at: Element | undefined = list;
  while (at && at.name !== "a") at = at.children.find(isTag);
  return at?.attribs.href?.startsWith("#") === true;
}

/** `isRepeated` says whether a block stands on most pages of the site. */
export function dropFurniture(parent: ParentNode, isRepeated: (element: Element) => boolean, depth = 0): void {
  for (const child of parent.children) {
    if (!isContent(child) || child.name === "pre" || child.name === "code") continue;
    if (isFurniture(child) || (depth < 4 && child.name !== "a" && isRepeated(child) && isMostlyLinks(child)))
      discard(child);
    else dropFurniture(child, isRepeated, depth + 1);
  }
}
