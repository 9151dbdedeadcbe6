import type { Element } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine } from "../../core/text.ts";
import { isContent } from "../html/elements.ts";
import {
  classMatcher,
  closest,
  descendants,
  elementWithText,
  hasDescendant,
  replaceElement,
  textContent,
} from "../html/tree.ts";
import { readTable } from "./tables.ts";

const hasCalloutClass = classMatcher(
  "admonition|admonitionblock|callout|alert|custom block|aside|note|tip|hint|important|caution|warning|danger",
);
const isTitle = classMatcher("title|heading");

/** A callout becomes a quote that opens with its title. */
export function normalizeCallout(element: Element): void {
  if (element.name !== "div" && element.name !== "aside") return;
  if (element.attribs.role !== "note" && !hasCalloutClass(element)) return;
  if (isTitle(element) || /footnote/.test(element.attribs.class ?? "")) return;
  if (closest(element, ({ name }) => name === "blockquote")) return;
  const [first] = element.children.filter(isContent);
  const title = first && isTitle(first) && !first.attribs.id ? first : undefined;
  // A heading inside a quote cannot begin a section, so a callout with headings stays as it is.
  if (descendants(element).some((inner) => inner !== title && /^h[1-6]$/.test(inner.name))) return;
  element.name = "blockquote";
  // Older generators lay a callout out as a table of one row, with a label and a text.
  if (first?.name === "table" && !hasDescendant(first, /^th$/) && readTable(first).rows.length === 1)
    first.attribs.role = "presentation";
  if (title) replaceElement(title, "summary", oneLine(textContent(title)));
  else if (element.attribs["aria-label"])
    DomUtils.prependChild(element, elementWithText("summary", oneLine(element.attribs["aria-label"])));
}
