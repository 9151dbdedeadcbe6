import { type Element, isTag, type ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine } from "../../core/text.ts";
import { decodePath } from "../../format/paths.ts";
import { TRANSPARENT } from "../html/elements.ts";
import { asNavigation } from "../html/placement.ts";
import {
  closest,
  descendants,
  parentElement,
  removeElement,
  replaceElement,
  textContent,
  wrapChildren,
} from "../html/tree.ts";
import { isForScreenReaders } from "./accessibility.ts";

export const PERMALINK = asNavigation("it is a link to a part of the page");

/** An element's text, without what is meant only for screen readers and without the titles of its icons. */
function shownText({ children }: Element): string {
  return children
    .map((child) => (isTag(child) && (isForScreenReaders(child) || child.name === "svg") ? "" : textContent(child)))
    .join("");
}

/** Whether a link leads to a fragment and shows only a symbol, such as ¶ or #. */
export function isPermalink(link: Element): boolean {
  return (
    link.attribs.href?.includes("#") === true &&
    /^[\s¶#§◆🔗⚓\p{DI}\p{Co}]*$/u.test(shownText(link)) &&
    !link.children.some((child) => isTag(child) && child.name === "img")
  );
}

/** Whether no text comes before an element within its parent. */
function isFirstText(element: Element): boolean {
  for (let before = element.prev; before; before = before.prev) if (textContent(before).trim()) return false;
  return true;
}

/** Finds the id that links use for a heading: its own, its section's, or that of an anchor in or just before it. */
function idOf(heading: Element, root: ParentNode): string | undefined {
  if (heading.attribs.id) return heading.attribs.id;
  const inside = descendants(heading);
  const permalink = inside
    .find((link) => link.attribs.href?.startsWith("#") && isPermalink(link))
    ?.attribs.href?.slice(1);
  if (permalink) return decodePath(permalink);
  for (let inner = heading; isFirstText(inner); ) {
    const wrapper = parentElement(inner);
    // The id of the page's main landmark is what a skip link leads to.
    if (!wrapper || wrapper === root || wrapper.name === "main" || wrapper.attribs.role === "main") break;
    if (wrapper.attribs.id) return wrapper.attribs.id;
    inner = wrapper;
  }
  const before = DomUtils.prevElementSibling(heading);
  // If a permalink beside the heading points to their wrapper, the wrapper's id is the heading's.
  const wrapperId = heading.parent && isTag(heading.parent) ? heading.parent.attribs.id : undefined;
  if (wrapperId && before?.attribs.href === `#${wrapperId}` && isPermalink(before)) return wrapperId;
  const anchors = [...inside, ...(before && !textContent(before).trim() ? [before, ...descendants(before)] : [])];
  return anchors.map(({ name, attribs }) => attribs.id ?? (name === "a" ? attribs.name : undefined)).find(Boolean);
}

export function normalizeHeading(heading: Element, root: ParentNode): void {
  const id = idOf(heading, root);
  if (id) heading.attribs.id = id;
  for (const link of descendants(heading).filter(({ attribs }) => attribs.href?.startsWith("#"))) {
    if (isPermalink(link)) removeElement(link, PERMALINK);
    else link.name = TRANSPARENT;
  }
}

/**
 * Makes a heading of an API signature that has an id, as Sphinx writes them, since readers link to and search for
 * these.
 */
export function normalizeSignature(term: Element, level: number): void {
  for (const link of descendants(term))
    if (link.name === "a" && (isPermalink(link) || /^\[\w+\]$/.test(textContent(link)))) removeElement(link, PERMALINK);
  const signature = oneLine(textContent(term));
  // A cell or a quote cannot begin a section.
  const id = closest(term, ({ name }) => name === "td" || name === "th" || name === "blockquote")
    ? undefined
    : term.attribs.id;
  replaceElement(term, id ? `h${Math.min(6, level + 1)}` : "dt", signature, id ? { id } : {});
  wrapChildren(term, "code");
}
