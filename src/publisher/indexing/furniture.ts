import { type Element, isTag, isText, type ParentNode } from "domhandler";
import { BLOCK_ELEMENTS, childElements, isContent } from "../html/elements.ts";
import { classWords, descendants, discard, holds, textIn } from "../html/tree.ts";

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
const namesControl = classWords("copy|copybtn|copybutton|clipboard|feedback");
const namesMenu = classWords("menu");
const namesFooter = classWords("footer");
/** As many letters as "Next:", "Previous:" and "Up:" take. */
const MAX_LABEL_LENGTH = 32;
const NAVIGATION_ROLES = ["navigation", "search", "dialog", "toolbar", "menu", "menubar"];

export function isFooter(element: Element): boolean {
  return (
    element.name === "footer" ||
    element.attribs.role === "contentinfo" ||
    /^footer$/i.test(element.attribs.id ?? "") ||
    namesFooter(element)
  );
}

function turnsPage({ name, attribs }: Element): boolean {
  return name === "a" && /^(?:prev|next|up|edit)$/.test(attribs.rel ?? "");
}

function hasFewOwnWords(block: ParentNode): boolean {
  const { text, inLinks } = measure(block);
  return text - inLinks < MAX_LABEL_LENGTH;
}

function isControlLink(link: Element): boolean {
  const { href } = link.attribs;
  if (href !== undefined && navigatingHref(link) === undefined) return false;
  if (namesNavigation(link) || (turnsPage(link) && !isInProse(link))) return true;
  const [image] = childElements(link, "img");
  if (href?.startsWith("#") && /^\W*(?:(?:back |go |return )?to )?top\W*$/i.test(image?.attribs.alt ?? textIn(link)))
    return !isInProse(link);
  return !holds(link, /^img$/) && measure(link).text === 0;
}

function isInProse({ prev, next }: Element): boolean {
  return [prev, next].some((node) => node && isText(node) && /\p{L}/u.test(node.data));
}

/** A line of links with no class to tell by: "Next: a, Up: b", or the breadcrumbs "a > b > c". */
function isTrail(block: Element): boolean {
  let [turns, steps] = [0, 0];
  for (const child of block.children) {
    if (!isTag(child)) continue;
    if (BLOCK_ELEMENTS.has(child.name)) return false;
    if (child.name !== "a") continue;
    if (turnsPage(child)) turns++;
    if (child.next && isText(child.next) && /^\s*[>»›]\s*$/.test(child.next.data)) steps++;
  }
  const [first] = block.children;
  if (steps > 1 && first && !(isText(first) && first.data.trim())) return hasFewOwnWords(block);
  return turns > 0 && hasFewOwnWords(block) && (turns > 1 || isMostlyLinks(block));
}

/** A restaurant's menu may link each dish, and is still content. */
function showsPrices(element: ParentNode, inLink = false): boolean {
  return element.children.some((child) =>
    isText(child)
      ? /\p{Sc}\s?\d|\d\s?\p{Sc}/u.test(child.data) ||
        (!inLink && /^\s*(?:[–—:.-]+\s*)?\d+(?:[.,]\d\d?)?\s*$/.test(child.data) && !child.next)
      : isContent(child) && showsPrices(child, inLink || child.name === "a"),
  );
}

function isFurniture(element: Element): boolean {
  const { name, attribs } = element;
  if (NAVIGATION_ROLES.includes(attribs.role ?? "")) return true;
  // Their classes tell of the page's layout, as in "has-nav".
  if (name === "html" || name === "body") return false;
  if (name === "a") return isControlLink(element);
  if (name === "form") return measure(element).text < 200 && !holds(element, /^(?:p|pre|h[1-6])$/);
  if ((name === "p" || name === "div") && isTrail(element)) return true;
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
  if (isControl && text < 12 && !/\d/.test(textIn(element))) return true;
  if (isNamed) return inLinks * 2 > text || (text < 400 && descendants(element).some(navigatingHref));
  if ((namesMenu(element) || attribs.id === "menu") && showsPrices(element)) return false;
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
