import { type Element, isTag, isText, type ParentNode } from "domhandler";
import { BLOCK_ELEMENTS, childElements, isContent } from "../../html/elements.ts";
import { classMatcher, descendants, hasDescendant, removeElement, textContent } from "../../html/tree.ts";

// Boilerplate is what a site puts around its content: navigation, sidebars and footers. The rules use landmarks, common
// words in class names, and how much of a block is links. They name no generator.

export interface TextLengths {
  /** Characters other than spaces. */
  readonly text: number;
  readonly inLinks: number;
  /** Those in links to the same page. */
  readonly inFragmentLinks: number;
}

export function measureText(element: ParentNode): TextLengths {
  const total = { text: 0, inLinks: 0, inFragmentLinks: 0 };
  const visit = (parent: ParentNode, href: string | undefined): void => {
    for (const child of parent.children) {
      if (isText(child)) {
        const length = child.data.replace(/[\s|·•»›/]+/g, "").length;
        total.text += length;
        if (href !== undefined) total.inLinks += length;
        if (href?.startsWith("#")) total.inFragmentLinks += length;
      } else if (isContent(child)) visit(child, href ?? navigatingHref(child));
    }
  };
  visit(element, isTag(element) ? navigatingHref(element) : undefined);
  return total;
}

/**
 * Returns the address of a link that navigates. A phone number or an email address is content, although it is a link.
 */
function navigatingHref({ name, attribs: { href } }: Element): string | undefined {
  return name === "a" && href !== undefined && !/^(?:mailto|tel):/i.test(href) ? href : undefined;
}

export function isMostlyLinks(element: Element): boolean {
  const { text, inLinks } = measureText(element);
  return inLinks * 2 > text;
}

const hasNavigationClass = classMatcher(
  "nav|navbar|navigation|navheader|navfooter|breadcrumbs?|pagination|pager|prev next|skip|edit link|edit this page",
);
const hasSidebarClass = classMatcher(
  "sidebar|sphinxsidebar|menu|toc|table of contents|related|share|social|edit|footer",
);
const hasControlClass = classMatcher("copy|copybtn|copybutton|clipboard|feedback");
const hasMenuClass = classMatcher("menu");
const hasFooterClass = classMatcher("footer");
/** As many letters as "Next:", "Previous:" and "Up:" take. */
const MAX_LABEL_LENGTH = 32;
const NAVIGATION_ROLES = ["navigation", "search", "dialog", "toolbar", "menu", "menubar"];

export function isFooter(element: Element): boolean {
  return (
    element.name === "footer" ||
    element.attribs.role === "contentinfo" ||
    /^footer$/i.test(element.attribs.id ?? "") ||
    hasFooterClass(element)
  );
}

function isPaginationLink({ name, attribs }: Element): boolean {
  return name === "a" && /^(?:prev|next|up|edit)$/.test(attribs.rel ?? "");
}

function hasFewOwnWords(block: ParentNode): boolean {
  const { text, inLinks } = measureText(block);
  return text - inLinks < MAX_LABEL_LENGTH;
}

function isControlLink(link: Element): boolean {
  const { href } = link.attribs;
  if (href !== undefined && navigatingHref(link) === undefined) return false;
  if (hasNavigationClass(link) || (isPaginationLink(link) && !isInProse(link))) return true;
  const [image] = childElements(link, "img");
  if (
    href?.startsWith("#") &&
    /^\W*(?:(?:back |go |return )?to )?top\W*$/i.test(image?.attribs.alt ?? textContent(link))
  )
    return !isInProse(link);
  return !hasDescendant(link, /^img$/) && measureText(link).text === 0;
}

function isInProse({ prev, next }: Element): boolean {
  return [prev, next].some((node) => node && isText(node) && /\p{L}/u.test(node.data));
}

/** Whether a block with no telling class is navigation, such as "Next: a, Up: b" or the breadcrumbs "a > b > c". */
function isNavigationLine(block: Element): boolean {
  let paginationLinks = 0;
  let breadcrumbs = 0;
  for (const child of block.children) {
    if (!isTag(child)) continue;
    if (BLOCK_ELEMENTS.has(child.name)) return false;
    if (child.name !== "a") continue;
    if (isPaginationLink(child)) paginationLinks++;
    if (child.next && isText(child.next) && /^\s*[>»›]\s*$/.test(child.next.data)) breadcrumbs++;
  }
  const [first] = block.children;
  const startsWithText = first !== undefined && isText(first) && first.data.trim() !== "";
  if (breadcrumbs > 1 && !startsWithText) return hasFewOwnWords(block);
  if (paginationLinks === 0 || !hasFewOwnWords(block)) return false;
  return paginationLinks > 1 || isMostlyLinks(block);
}

/** A restaurant's menu may link each dish, and is still content. */
function showsPrices(element: ParentNode, inLink = false): boolean {
  return element.children.some((child) => {
    if (!isText(child)) return isContent(child) && showsPrices(child, inLink || child.name === "a");
    const hasCurrency = /\p{Sc}\s?\d|\d\s?\p{Sc}/u.test(child.data);
    const isFinalNumber = !inLink && !child.next && /^\s*(?:[–—:.-]+\s*)?\d+(?:[.,]\d\d?)?\s*$/.test(child.data);
    return hasCurrency || isFinalNumber;
  });
}

function isBoilerplate(element: Element): boolean {
  const { name, attribs } = element;
  if (NAVIGATION_ROLES.includes(attribs.role ?? "")) return true;
  // The classes of these two describe the whole page's layout, as in "has-nav".
  if (name === "html" || name === "body") return false;
  if (name === "a") return isControlLink(element);
  if (name === "form") return measureText(element).text < 200 && !hasDescendant(element, /^(?:p|pre|h[1-6])$/);
  if ((name === "p" || name === "div") && isNavigationLine(element)) return true;

  // A tag or a class only makes an element a candidate. Its text then decides.
  const isList = name === "ul" || name === "ol" || name === "dl";
  const isNavigation = isNamedAsNavigation(element);
  const isSidebar = isNamedAsSidebar(element);
  const isControl = (name === "div" || name === "span") && hasControlClass(element);
  if (!isList && !isNavigation && !isSidebar && !isControl) return false;
  if (!isList && hasDescendant(element, /^(?:pre|h1)$/)) return false;
  if (isList && !isNavigation && !isSidebar && !startsWithFragmentLink(element)) return false;

  const { text, inLinks, inFragmentLinks } = measureText(element);
  if (isControl && text < 12 && !/\d/.test(textContent(element))) return true;
  if (isNavigation) return inLinks * 2 > text || (text < 400 && descendants(element).some(navigatingHref));
  if ((hasMenuClass(element) || attribs.id === "menu") && showsPrices(element)) return false;
  if (isSidebar) return inLinks * 3 > text * 2;
  // A list of links to the page's own sections only repeats its headings.
  return inFragmentLinks > text * 0.9 && descendants(element).filter((link) => link.name === "a").length > 1;
}

function isNamedAsNavigation(element: Element): boolean {
  return hasNavigationClass(element) || /^(?:nav|navbar|navigation|breadcrumbs?)$/i.test(element.attribs.id ?? "");
}

function isNamedAsSidebar(element: Element): boolean {
  if (element.name === "aside" || element.name === "footer") return true;
  return hasSidebarClass(element) || /^(?:sidebar|menu|toc)$/i.test(element.attribs.id ?? "");
}

function startsWithFragmentLink(list: Element): boolean {
  let at: Element | undefined = list;
  while (at && at.name !== "a") at = at.children.find(isTag);
  return at?.attribs.href?.startsWith("#") === true;
}

/** Removes the boilerplate below `parent`. `isRepeated` tells whether a block is on most pages of the site. */
export function removeBoilerplate(parent: ParentNode, isRepeated: (element: Element) => boolean, depth = 0): void {
  for (const child of parent.children) {
    if (!isContent(child) || child.name === "pre" || child.name === "code") continue;
    if (isBoilerplate(child) || (depth < 4 && child.name !== "a" && isRepeated(child) && isMostlyLinks(child)))
      removeElement(child);
    else removeBoilerplate(child, isRepeated, depth + 1);
  }
}
