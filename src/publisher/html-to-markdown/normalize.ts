import type { Element, ParentNode } from "domhandler";
import { classMatcher, descendants, isHeading, removeElement } from "../html/tree.ts";
import { normalizeCode, normalizeListing } from "./code.ts";
import { isPermalink, normalizeHeading, normalizeSignature } from "./headings.ts";
import { normalizeFormula } from "./maths.ts";
import { expandDisclosure, expandRadioTabs, expandTabs, normalizeCallout, normalizeFootnotes } from "./widgets.ts";

const isForScreenReaders = classMatcher("sr only|visually hidden|screen reader text");
const isSignature = classMatcher("sig");

/**
 * Rewrites the markup that generators use for tabs, callouts, formulas and the like as plain elements. It also uses
 * four names of its own, which the Markdown writer knows: `foyer-inline` and `foyer-block` hold finished Markdown,
 * `foyer-note` is a footnote, and `foyer-mark` is a wrapper that adds no markup.
 */
export function normalize(root: ParentNode): void {
  // Highlighted code makes up most of some pages, and has nothing inside that needs rewriting.
  const elements = descendants(root, ({ name }) => name !== "pre" && name !== "svg");
  const byId = new Map<string, Element>();
  for (const element of elements) {
    const id = element.attribs.id ?? (element.name === "a" ? element.attribs.name : undefined);
    if (id && !byId.has(id)) byId.set(id, element);
  }
  const pageLinks: Element[] = [];
  let level = 1;
  for (const element of elements) {
    const { name, attribs } = element;
    if (!element.parent) continue;
    if (isForScreenReaders(element) && name !== "h1") removeElement(element);
    else if (attribs.role === "tablist") expandTabs(element, byId);
    else if (name === "label") expandRadioTabs(element, byId);
    else if (name === "button") expandDisclosure(element, byId);
    else if (name === "pre") normalizeCode(element);
    else if (name === "dt" && isSignature(element)) normalizeSignature(element, level);
    else if (name === "a") {
      if (attribs.href?.includes("#")) pageLinks.push(element);
    } else if (isHeading(element)) {
      level = Number(name[1]);
      normalizeHeading(element, root);
    } else {
      normalizeListing(element);
      normalizeFormula(element);
      normalizeCallout(element);
    }
  }
  normalizeFootnotes(pageLinks, root, byId);
  for (const link of pageLinks)
    if (link.name === "a" && link.attribs.href?.startsWith("#") && isPermalink(link)) removeElement(link);
}
