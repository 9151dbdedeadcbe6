import { type Element, isTag, type ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine } from "../../core/text.ts";
import { decodePath } from "../../format/paths.ts";
import { closest, descendants, elementWithText, removeElement, replaceElement, textContent } from "../html/tree.ts";

/** A link to a place on the page that shows only a mark, such as ¶ or #. */
export function isPermalink(link: Element): boolean {
  return (
    link.attribs.href?.includes("#") === true &&
    /^[\s¶#§◆🔗⚓\p{DI}\p{Co}]*$/u.test(textContent(link)) &&
    !link.children.some((child) => isTag(child) && child.name === "img")
  );
}

/** Whether no text of `ancestor` comes before `element`. */
function isFirstText(element: Element): boolean {
  for (let before = element.prev; before; before = before.prev) if (textContent(before).trim()) return false;
  return true;
}

/** The id that a browser scrolls to this heading by: its own, its section's, or an anchor's in or just before it. */
function idOf(heading: Element, root: ParentNode): string | undefined {
  if (heading.attribs.id) return heading.attribs.id;
  const inside = descendants(heading);
  const permalink = inside
    .find((link) => link.attribs.href?.startsWith("#") && isPermalink(link))
    ?.attribs.href?.slice(1);
  if (permalink) return decodePath(permalink);
  for (let at = heading; isFirstText(at) && at.parent && at.parent !== root && isTag(at.parent); at = at.parent) {
    if (at.parent.attribs.id) return at.parent.attribs.id;
  }
  const before = DomUtils.prevElementSibling(heading);
  // A permalink beside the heading says that their wrapper's id is the heading's, whatever else comes first in it.
  const wrapperId = heading.parent && isTag(heading.parent) ? heading.parent.attribs.id : undefined;
  if (wrapperId && before?.attribs.href === `#${wrapperId}` && isPermalink(before)) return wrapperId;
  const anchors = [...inside, ...(before && !textContent(before).trim() ? [before, ...descendants(before)] : [])];
  return anchors.map(({ name, attribs }) => attribs.id ?? (name === "a" ? attribs.name : undefined)).find(Boolean);
}

export function normalizeHeading(heading: Element, root: ParentNode): void {
  const id = idOf(heading, root);
  if (id) heading.attribs.id = id;
  for (const link of descendants(heading).filter(({ attribs }) => attribs.href?.startsWith("#"))) {
    if (isPermalink(link)) removeElement(link);
    else link.name = "foyer-mark";
  }
}

/** An API's signature with an id of its own, as Sphinx writes it, is what readers link to and search for. So it gets a section. */
export function normalizeSignature(term: Element, level: number): void {
  for (const link of descendants(term))
    if (link.name === "a" && (isPermalink(link) || /^\[\w+\]$/.test(textContent(link)))) removeElement(link);
  const signature = oneLine(textContent(term));
  // A cell or a quote cannot begin a section.
  const id = closest(term, ({ name }) => name === "td" || name === "th" || name === "blockquote")
    ? undefined
    : term.attribs.id;
  replaceElement(term, id ? `h${Math.min(6, level + 1)}` : "dt", "", id ? { id } : {});
  DomUtils.appendChild(term, elementWithText("code", signature));
}
