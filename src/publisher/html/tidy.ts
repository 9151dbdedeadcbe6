import type { Element, ParentNode } from "domhandler";
import { tidyCode, tidyListing } from "./code.ts";
import { isPermalink, tidyHeading, tidySignature } from "./headings.ts";
import { tidyFormula } from "./maths.ts";
import { classWords, descendants, discard, isHeading } from "./tree.ts";
import { openDisclosure, openRadioTabs, openTabs, tidyCallout, tidyFootnotes } from "./widgets.ts";

const isForScreenReaders = classWords("sr only|visually hidden|screen reader text");
const isSignature = classWords("sig");

/** Rewrites what generators build from many elements as the plain ones that they stand for. */
export function tidy(root: ParentNode): void {
  // Highlighted code is most of some pages, and holds nothing to tidy.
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
    if (isForScreenReaders(element) && name !== "h1") discard(element);
    else if (attribs.role === "tablist") openTabs(element, byId);
    else if (name === "label") openRadioTabs(element, byId);
    else if (name === "button") openDisclosure(element, byId);
    else if (name === "pre") tidyCode(element);
    else if (name === "dt" && isSignature(element)) tidySignature(element, level);
    else if (name === "a") {
      if (attribs.href?.includes("#")) pageLinks.push(element);
    } else if (isHeading(element)) {
      level = Number(name[1]);
      tidyHeading(element, root);
    } else {
      tidyListing(element);
      tidyFormula(element);
      tidyCallout(element);
    }
  }
  tidyFootnotes(pageLinks, root, byId);
  for (const link of pageLinks)
    if (link.name === "a" && link.attribs.href?.startsWith("#") && isPermalink(link)) discard(link);
}
