import { type Element, isTag, isText, type ParentNode } from "domhandler";
import { oneLine } from "../../../core/text.ts";
import { BLOCK_ELEMENTS, isContent } from "../../html/elements.ts";
import { asNavigation } from "../../html/placement.ts";
import { classMatcher, closest, descendants, hasDescendant, removeElement, textContent } from "../../html/tree.ts";
import { isLayout, readTable } from "../../html-to-markdown/tables.ts";

// A block is navigation only if its links show that it is: it has links, and says nothing else but short labels.
// A landmark, a class name or a place outside the content only says which blocks to look at.

/** What is known of the page as a whole. */
export interface PageLayout {
  /** The elements that are marked as the page's content, and all that hold one. */
  readonly mains: ReadonlySet<Element>;
  readonly holdsContent: ReadonlySet<Element>;
  /** The blocks that stand on most pages of the site. */
  readonly repeated: ReadonlySet<Element>;
  /** What the page calls itself, in its `<title>` and its top headings. */
  readonly titles: readonly string[];
}

/** How strongly a block's surroundings suggest navigation. */
export type Setting = "content" | "margin" | "site_wide" | "landmark";

/** What suggests that a block is navigation, apart from its links. */
interface Signs {
  /** Its class or id says so. */
  readonly isNamed: boolean;
  /** Its name is one that content may have too, such as "sidebar" or "menu". */
  readonly isSuggested: boolean;
  readonly isRepeated: boolean;
}

interface Links {
  count: number;
  /** Links to the previous, next or parent page. */
  pageTurns: number;
  /** Characters in links, in those that stay on the page, and outside any link. */
  linked: number;
  inPage: number;
  unlinked: number;
  /** Whether it has words outside its links, other than the page's title and the number of a chapter. */
  hasLabels: boolean;
  /** Whether it says something that a menu would not: a sentence, a price, a time or a way to get in touch. */
  hasFacts: boolean;
  /** Whether a link holds as much text as a card or a teaser does. */
  hasCards: boolean;
}

const LANDMARK_ROLES = /^(?:navigation|search|toolbar|menu|menubar)$/;
const namesNavigation = classMatcher("nav\\w*|breadcrumbs?|pagination|pager|prev next|edit link|edit this page");
const mayNameNavigation = classMatcher("sidebar|menu|toc|table of contents|related|share|social|edit|footer");
const namesLabel = classMatcher("caption|title|heading|header|label");
const namesFooter = classMatcher("footer");

const LABEL_ELEMENTS = /^(?:h[2-6]|dt|button|label|summary|legend|caption)$/;
const PRICE = /\p{Sc}\s?\d|\d\s?\p{Sc}/u;
const MAX_LABEL_WORDS = 4;
const MAX_LINK_LENGTH = 120;
/** A bar of Previous and Next links may also give the titles of those pages. */
const MAX_PAGE_TURN_TEXT = 300;

export function isFooter(element: Element): boolean {
  const { name, attribs } = element;
  return (
    name === "footer" || attribs.role === "contentinfo" || /^footer$/i.test(attribs.id ?? "") || namesFooter(element)
  );
}

/** A phone number or an email address is a fact, although it is a link. */
function isContactLink({ name, attribs }: Element): boolean {
  return name === "a" && /^(?:mailto|tel|sms):/i.test(attribs.href ?? "");
}

function isLink(element: Element): boolean {
  return element.name === "a" && element.attribs.href !== undefined && !isContactLink(element);
}

function turnsPage({ name, attribs }: Element): boolean {
  return (
    name === "a" && (/^(?:prev|next|up|edit)$/.test(attribs.rel ?? "") || /^[pnu]$/i.test(attribs.accesskey ?? ""))
  );
}

function lettersOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]+/gu, "").toLowerCase();
}

/** Finds and removes the navigation of one page. */
class NavigationRemover {
  readonly #page: PageLayout;

  constructor(page: PageLayout) {
    this.#page = page;
  }

  visit(parent: ParentNode, outer: Setting): void {
    for (const element of parent.children) {
      if (!isContent(element) || element.name === "pre" || element.name === "code") continue;
      const setting = this.#settingOf(element, outer);
      const reason = this.#reasonToRemove(element, setting);
      if (reason) removeElement(element, asNavigation(reason));
      else if (!isDataTable(element)) this.visit(element, setting);
    }
  }

  #settingOf(element: Element, outer: Setting): Setting {
    const { name, attribs } = element;
    if (this.#page.mains.has(element)) return "content";
    if (name === "nav" || (attribs.role && LANDMARK_ROLES.test(attribs.role))) return "landmark";
    if (outer !== "content" || this.#page.mains.size > 0) return outer;
    // With no main landmark, the other landmarks are all that sets the margins apart.
    const isMargin =
      (name === "header" || isFooter(element)) &&
      !closest(element, (inner) => /^(?:article|section)$/.test(inner.name));
    return isMargin && name !== "body" && name !== "html" ? "margin" : outer;
  }

  #reasonToRemove(element: Element, setting: Setting): string | undefined {
    const { name } = element;
    if (name === "html" || name === "body" || this.#page.holdsContent.has(element)) return undefined;
    if (name === "a") return this.#reasonForLink(element, setting);
    if (setting === "landmark" && LABEL_ELEMENTS.test(name) && !this.#measure(element, true).hasFacts)
      return "it is a label or a control of a menu";
    if (!BLOCK_ELEMENTS.has(name) && setting === "content") return undefined;
    const signs = this.#signsOf(element);
    const isSuspect = setting !== "content" || signs.isNamed || signs.isSuggested || signs.isRepeated;
    if (!isSuspect && !hasShapeOfNavigation(element)) return undefined;
    if (setting !== "landmark" && hasDescendant(element, /^(?:pre|h1)$/)) return undefined;

    const isSideMenu = signs.isSuggested && setting === "content" && name !== "header";
    const links = this.#measure(element, setting === "landmark" || signs.isNamed || isSideMenu);
    if (links.count === 0) return undefined;
    if (isPageTurnBar(element, links, signs)) return "it leads to the previous and next pages";
    if (links.hasFacts) return undefined;
    if (setting === "landmark") return "it is a menu of links";
    // Links with no words, such as a logo, cannot show that the words beside them are a menu.
    if (links.linked === 0 && links.hasLabels) return undefined;
    const isLoneLink = links.count === 1 && links.pageTurns === 0 && setting === "content" && !signs.isRepeated;
    if (isLoneLink && links.linked > 0 && !saysWhereItLeads(element) && !listsSections(element)) return undefined;
    if (links.hasCards && !signs.isRepeated) return undefined;
    return reasonByPlace(element, links, signs, setting) ?? reasonByShape(element, links);
  }

  #signsOf(element: Element): Signs {
    const { name, attribs } = element;
    const id = attribs.id ?? "";
    const isAside = name === "aside" || name === "footer";
    return {
      isNamed: namesNavigation(element) || /^(?:nav|navbar|navigation|breadcrumbs?)$/i.test(id),
      isSuggested: isAside || mayNameNavigation(element) || /^(?:sidebar|menu|toc)$/i.test(id),
      isRepeated: this.#page.repeated.has(element),
    };
  }

  #reasonForLink(link: Element, setting: Setting): string | undefined {
    if (isContactLink(link)) return undefined;
    const text = oneLine(textContent(link));
    const [image] = descendants(link).filter(({ name }) => name === "img");
    if (!text && !image)
      return isLink(link) && !this.#isNamedIconLink(link, setting) ? "it is a link with no text" : undefined;
    if (!isLink(link) || isInProse(link) || PRICE.test(text)) return undefined;
    if (setting === "landmark") return "it is a link in a menu";
    if (
      turnsPage(link) ||
      (namesNavigation(link) && text.length < MAX_LINK_LENGTH && (setting !== "content" || saysWhereItLeads(link)))
    )
      return "it leads to another page of the site";
    const isJump = link.attribs.href?.startsWith("#") === true;
    const saysTop = /^\W*(?:(?:back |go |return |scroll )?to )?top\W*$/i.test(image?.attribs.alt ?? text);
    const saysSkip = /^(?:skip|jump) to\b/i.test(text) || /skip/i.test(link.attribs.class ?? "");
    if (isJump && (saysTop || saysSkip)) return "it jumps within the page";
    return setting === "site_wide" && text.length < MAX_LINK_LENGTH && !/\d{3}/.test(text)
      ? "its links repeat across the site"
      : undefined;
  }

  /** An icon that has a name, such as that of a social network, says something. One that acts on the page itself does not. */
  #isNamedIconLink({ attribs }: Element, setting: Setting): boolean {
    const label = attribs["aria-label"] ?? attribs.title ?? "";
    return setting !== "landmark" && label !== "" && !/\b(?:edit|source|print|copy|this page)\b/i.test(label);
  }

  #measure(block: Element, isMenu: boolean): Links {
    const links: Links = {
      count: 0,
      pageTurns: 0,
      linked: 0,
      inPage: 0,
      unlinked: 0,
      hasLabels: false,
      hasFacts: false,
      hasCards: false,
    };
    const visit = (parent: Element): void => {
      let ownText = "";
      for (const child of parent.children) {
        if (isText(child)) ownText += child.data;
        else if (isContent(child) && isLink(child)) addLink(links, child);
        else if (isContent(child)) {
          links.hasFacts ||= isContactLink(child);
          visit(child);
        }
      }
      const letters = lettersOf(ownText);
      links.unlinked += letters.length;
      // A trail ends in the page's own title, which is a label however long it is.
      if (!letters || links.hasFacts || this.#page.titles.some((title) => lettersOf(title).startsWith(letters))) return;
      links.hasLabels ||= !/\d/.test(letters);
      links.hasFacts = !isLabel(oneLine(ownText), parent) || !(isMenu || isMenuTitle(parent));
    };
    visit(block);
    return links;
  }
}

/** One link in the content is navigation only if its words are those of a control, or it has an arrow. */
function saysWhereItLeads(element: Element): boolean {
  const text = oneLine(textContent(element));
  const isControl = /^\W*(?:edit|suggest|improve|next|prev|previous|back|older|newer|home|share|tweet|print)\b/i.test(
    text,
  );
  return text.length < MAX_LINK_LENGTH && (isControl || text === "" || /[«»‹›←→>]/.test(text));
}

/** A page with one section has an outline of one link. */
function listsSections(block: Element): boolean {
  return isList(block) && descendants(block).some(({ attribs }) => /#./.test(attribs.href ?? ""));
}

function isPageTurnBar(block: Element, links: Links, { isNamed }: Signs): boolean {
  if (links.unlinked >= MAX_PAGE_TURN_TEXT || hasDescendant(block, /^h[1-6]$/)) return false;
  return isNamed ? links.pageTurns > 0 : links.pageTurns > 1 && !links.hasFacts;
}

/** The weaker the sign that a block is navigation, the more of it must be links. */
function reasonByPlace({ name }: Element, links: Links, signs: Signs, setting: Setting): string | undefined {
  const { linked, unlinked } = links;
  const hasSeveral = links.count > 1;
  const isOnlyLinks = unlinked === 0;
  if (signs.isRepeated && linked > unlinked) return "its links repeat across the site";
  if (signs.isNamed && (hasSeveral || isOnlyLinks || linked === 0)) return "it is a menu of links";
  const isSideMenu = signs.isSuggested && linked > unlinked * 2 && (hasSeveral || isOnlyLinks);
  const isBar = setting !== "content" && (hasSeveral || name === "header" || name === "footer");
  const isMarginMenu = isBar && (linked > unlinked || isOnlyLinks);
  return isSideMenu || isMarginMenu ? "it is a list of links beside the content" : undefined;
}

function reasonByShape(block: Element, { count, pageTurns, linked, inPage, unlinked }: Links): string | undefined {
  if (!hasShapeOfNavigation(block)) return undefined;
  if (!isList(block)) return pageTurns === 0 || linked > unlinked ? "it is a trail of links" : undefined;
  const isOutline = count > 1 && inPage > (linked + unlinked) * 0.9;
  return isOutline ? "it only lists the page's own headings" : undefined;
}

function addLink(links: Links, link: Element): void {
  const text = textContent(link);
  const { length } = lettersOf(text);
  links.count++;
  links.linked += length;
  if (turnsPage(link)) links.pageTurns++;
  if (link.attribs.href?.startsWith("#")) links.inPage += length;
  links.hasFacts ||= PRICE.test(text);
  links.hasCards ||= length > MAX_LINK_LENGTH || hasDescendant(link, /^h[1-6]$/);
}

/** Whether text could be the heading of a menu, or the number of a chapter or a page. */
function isLabel(text: string, holder: Element): boolean {
  const words = text.match(/[\p{L}\p{N}][\p{L}\p{N}.'’-]*/gu) ?? [];
  if (words.length > MAX_LABEL_WORDS || text.length > 60 || PRICE.test(text) || /\p{L}{3}[.!?。]$/u.test(text))
    return false;
  // A paragraph of its own, such as a tagline under a logo, is more than a label.
  if (holder.name === "p" && words.length > 2 && !namesLabel(holder) && !text.endsWith(":")) return false;
  if (!/\d/.test(text)) return true;
  // A number after a link is its price or its count, as in a restaurant's menu that links each dish.
  const [first] = holder.children.filter((child) => textContent(child).trim());
  if (first && isTag(first) && isLink(first)) return false;
  return /^(?:\p{L}+\.? )?\(?\d{1,3}(?:\.\d+)*\.?\)?$/u.test(text);
}

/** Whether short text in this element would be the title of the links near it, and not something that the site says. */
function isMenuTitle(holder: Element): boolean {
  const isTitle = (element: Element): boolean =>
    LABEL_ELEMENTS.test(element.name) || element.attribs["aria-current"] !== undefined;
  if (isTitle(holder) || closest(holder, isTitle) || /:\s*$/.test(holder.children.find(isText)?.data ?? ""))
    return true;
  const item = holder.name === "li" ? holder : closest(holder, ({ name }) => name === "li");
  return item !== undefined && hasDescendant(item, /^(?:ul|ol)$/);
}

/** Whatever a table of data holds is part of that data. */
function isDataTable(element: Element): boolean {
  if (element.name !== "table") return false;
  const table = readTable(element);
  return table.hasHeader && !isLayout(element, table);
}

function isInProse({ prev, next }: Element): boolean {
  return [prev, next].some((node) => node && isText(node) && /\p{L}/u.test(node.data));
}

function isList({ name }: Element): boolean {
  return name === "ul" || name === "ol" || name === "dl";
}

/** Whether a block with nothing else to tell by begins like an outline, or is a line such as "Next: a, Up: b" or "a > b > c". */
function hasShapeOfNavigation(block: Element): boolean {
  if (isList(block)) {
    let first: Element | undefined = block;
    while (first && first.name !== "a") first = first.children.find(isTag);
    return first?.attribs.href?.startsWith("#") === true;
  }
  if (block.name !== "p" && block.name !== "div") return false;
  const children = block.children.filter(isTag);
  if (children.some(({ name }) => BLOCK_ELEMENTS.has(name))) return false;
  const steps = children.filter(
    ({ name, next }) => name === "a" && next && isText(next) && /^\s*[>»›]\s*$/.test(next.data),
  );
  const [first] = block.children;
  const startsWithText = first !== undefined && isText(first) && first.data.trim() !== "";
  return children.some(turnsPage) || (steps.length > 1 && !startsWithText);
}

export function removeNavigation(root: ParentNode, setting: Setting, page: PageLayout): void {
  new NavigationRemover(page).visit(root, setting);
}
