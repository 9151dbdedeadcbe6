import { type ChildNode, type Element, isComment, isTag, type ParentNode } from "domhandler";
import { parseDocument } from "htmlparser2";
import { applyEdits, type Edit } from "../base/edits.ts";
import type { Attributes } from "./tags.ts";

function names(list: string): ReadonlySet<string> {
  return new Set(list.split(" "));
}

export const BLOCK_ELEMENTS = names(
  "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form " +
    "h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre section summary table tbody td tfoot th thead tr ul foyer-block foyer-note",
);

export const INLINE_ELEMENTS = names(
  "a abbr b bdi big br cite code del dfn em font i img ins kbd mark q s samp small span strong sub sup time tt u var wbr",
);

const KNOWN_NAMES = new Map([...BLOCK_ELEMENTS, ...INLINE_ELEMENTS].map((name) => [name, name]));

/** Returns one shared string for each common tag name, which V8 can then compare without reading its letters. */
export function internedName(name: string): string {
  return KNOWN_NAMES.get(name) ?? name;
}

/** Whether a visitor cannot see this element. */
export function isHidden(name: string, attributes: Attributes): boolean {
  return (
    name === "script" ||
    name === "style" ||
    name === "template" ||
    name === "title" ||
    (attributes.hidden !== undefined && attributes.hidden !== "until-found") ||
    (attributes.style !== undefined && /display\s*:\s*none/i.test(attributes.style))
  );
}

/** Controls and menus are visible, but are not part of what a page says. */
function isControl(name: string): boolean {
  return (
    name === "nav" ||
    name === "svg" ||
    name === "button" ||
    name === "dialog" ||
    name === "select" ||
    name === "textarea" ||
    name === "noscript"
  );
}

export function isContent(node: ChildNode): node is Element {
  return (
    isTag(node) && !isControl(node.name) && !isHidden(node.name, node.attribs) && node.attribs["aria-hidden"] !== "true"
  );
}

/** A quick test: HTML that does not match has no comment and no hidden element. */
export const MAY_HIDE = /<[!?]|<\/[^a-z]|<(?:script|style|template|title)|hidden|style\s*=/i;

/** Finds the content elements that pass a test. It does not look inside one that passes, or inside code. */
export function findOutermost(root: ParentNode, test: (element: Element) => boolean, found: Element[] = []): Element[] {
  for (const child of root.children) {
    if (!isContent(child)) continue;
    if (test(child)) found.push(child);
    else if (child.name !== "pre") findOutermost(child, test, found);
  }
  return found;
}

/** Returns the edits that delete all comments and hidden elements. */
export function hiddenRanges(html: string): Edit[] {
  const ranges: Edit[] = [];
  if (!MAY_HIDE.test(html)) return ranges;
  const pending: ParentNode[] = [parseDocument(html, { withStartIndices: true, withEndIndices: true })];
  for (const parent of pending) {
    for (const node of parent.children) {
      if (isComment(node) || (isTag(node) && isHidden(node.name, node.attribs))) {
        ranges.push({ start: node.startIndex ?? 0, end: (node.endIndex ?? 0) + 1, text: "" });
      } else if (isTag(node)) pending.push(node);
    }
  }
  return ranges;
}

export function withoutHidden(html: string): string {
  return applyEdits(html, hiddenRanges(html));
}

export function childElements(parent: Element, ...wanted: string[]): Element[] {
  return parent.children.filter((child): child is Element => isTag(child) && wanted.includes(child.name));
}
