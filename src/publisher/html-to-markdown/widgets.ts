import { type Element, isTag, type ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine } from "../../core/text.ts";
import { BLOCK_ELEMENTS, childElements } from "../html/elements.ts";
import {
  classMatcher,
  closest,
  descendants,
  elementWithText,
  hasDescendant,
  isInside,
  removeElement,
  replaceElement,
  textContent,
  unhide,
} from "../html/tree.ts";
import { readTable } from "./tables.ts";

export type ElementsById = ReadonlyMap<string, Element>;

function labelPanel(panel: Element, tab: Element | undefined): void {
  unhide(panel);
  const text = oneLine(tab ? textContent(tab) : (panel.attribs["aria-label"] ?? ""));
  if (text) DomUtils.prependChild(panel, elementWithText("summary", text));
}

/** Shows every panel of a set of ARIA tabs, each under the label of its tab. */
export function expandTabs(list: Element, byId: ElementsById): void {
  const tabs = descendants(list).filter(({ attribs }) => attribs.role === "tab");
  const isPanel = ({ attribs }: Element): boolean => attribs.role === "tabpanel";
  let nearby: Element[] = [];
  // The panels follow the list, or a wrapper of it.
  for (let from: ParentNode | null = list; from && isTag(from) && nearby.length === 0; from = from.parent) {
    for (let next = from.next; next && nearby.length < tabs.length; next = next.next) {
      if (isTag(next))
        nearby = [
          ...nearby,
          ...(isPanel(next) ? [next] : descendants(next, (inner) => !isPanel(inner)).filter(isPanel)),
        ];
    }
  }
  const panels = tabs.map((tab, index) => {
    const named = byId.get(tab.attribs["aria-controls"] ?? "");
    return (
      (named && nearby.includes(named) ? named : undefined) ??
      nearby.find(({ attribs }) => tab.attribs.id && attribs["aria-labelledby"] === tab.attribs.id) ??
      nearby[index] ??
      named
    );
  });
  for (const [index, panel] of panels.entries()) if (panel) labelPanel(panel, tabs[index]);
  if (panels.some(Boolean) && !descendants(list).some(isPanel)) removeElement(list);
}

/** Does the same for tabs that need no script: radio buttons, then their labels, then as many panels. */
export function expandRadioTabs(first: Element, byId: ElementsById): void {
  const bar = first.parent;
  if (byId.get(first.attribs.for ?? "")?.attribs.type !== "radio" || !bar || !isTag(bar)) return;
  const labels = childElements(bar, "label");
  const panels = DomUtils.nextElementSibling(bar)?.children.filter(isTag) ?? [];
  if (
    panels.length !== labels.length ||
    bar.children.some((child) => isTag(child) && !["label", "input"].includes(child.name))
  )
    return;
  for (const [index, panel] of panels.entries()) labelPanel(panel, labels[index]);
  removeElement(bar);
}

/** Shows the panel that a button opens, as in a list of questions, and makes the button its title. */
export function expandDisclosure(button: Element, byId: ElementsById): void {
  const panel = byId.get(button.attribs["aria-controls"] ?? "");
  const inHeading = closest(button, ({ name }) => /^(?:h[1-6]|dt)$/.test(name));
  const hasProse =
    panel && panel.name !== "nav" && (hasDescendant(panel, /^(?:p|pre)$/) || !hasDescendant(panel, /^a$/));
  if (hasProse) unhide(panel);
  if (inHeading && (hasProse || textContent(inHeading).trim() === textContent(button).trim())) button.name = "span";
  else if (hasProse) button.name = "summary";
}

const hasCalloutClass = classMatcher(
  "admonition|admonitionblock|callout|alert|custom block|aside|note|tip|hint|important|caution|warning|danger",
);
const isTitle = classMatcher("title|heading");

/** A callout becomes a quote that opens with its title. */
export function normalizeCallout(element: Element): void {
  if (!["div", "aside"].includes(element.name) || !(element.attribs.role === "note" || hasCalloutClass(element)))
    return;
  if (isTitle(element) || /footnote/.test(element.attribs.class ?? "")) return;
  if (closest(element, ({ name }) => name === "blockquote")) return;
  const [first] = element.children.filter(isTag);
  const title = first && isTitle(first) && !first.attribs.id ? first : undefined;
  // A heading inside a quote cannot begin a section, so a callout with headings stays as it is.
  if (descendants(element).some((inner) => inner !== title && /^h[1-6]$/.test(inner.name))) return;
  element.name = "blockquote";
  // Older generators lay a callout out as a table of one row, with a label and a text.
  if (first?.name === "table" && !hasDescendant(first, /^th$/) && readTable(first).rows.length === 1)
    first.attribs.role = "presentation";
  if (title) replaceElement(title, "summary", oneLine(textContent(title)));
  else if (element.attribs["aria-label"]) labelPanel(element, undefined);
}

const isNoteLink = classMatcher("footnote|footnote ref|footnote reference|noteref");
const isBackLink = classMatcher("backref|backrefs|footnote back|reversefootnote|footnote definition label");

function superscriptAround({ parent }: Element): Element | undefined {
  return parent && isTag(parent) && parent.name === "sup" ? parent : undefined;
}

function isFootnoteLink(link: Element): boolean {
  if (link.attribs.role === "doc-noteref" || isNoteLink(link)) return true;
  const isSuperscript = superscriptAround(link) !== undefined || childElements(link, "sup").length > 0;
  return isSuperscript && /^\W*\d+\W*$/.test(textContent(link));
}

/** Finds the block that a footnote's link points to, if that block can be a footnote. */
function footnoteOf(link: Element, root: ParentNode, byId: ElementsById): Element | undefined {
  const { href = "" } = link.attribs;
  const target = href.includes("#") ? byId.get(href.slice(href.indexOf("#") + 1)) : undefined;
  if (!target) return undefined;
  const note = BLOCK_ELEMENTS.has(target.name) ? target : closest(target, ({ name }) => BLOCK_ELEMENTS.has(name));
  if (!note || !isInside(note, root) || isInside(link, note)) return undefined;
  return /^(?:li|aside|div|p|dd|foyer-note)$/.test(note.name) && !hasDescendant(note, /^h[1-6]$/) ? note : undefined;
}

/** Removes a footnote's own number, and its links back to the text. */
function removeFootnoteMarks(note: Element): void {
  for (const inner of descendants(note)) {
    const canBeMark = inner.name === "span" || inner.attribs.href?.includes("#");
    const isMark = canBeMark && /^\s*(?:↩\S*|\[\w+\])\s*$/u.test(textContent(inner));
    if (isMark || isBackLink(inner) || inner.attribs.role === "doc-backlink") removeElement(inner);
  }
}

/** Turns links to notes into Markdown footnotes, and marks each note with its number. */
export function normalizeFootnotes(links: readonly Element[], root: ParentNode, byId: ElementsById): void {
  const numbers = new Map<Element, number>();
  for (const link of links) {
    if (!isFootnoteLink(link) || !isInside(link, root)) continue;
    const note = footnoteOf(link, root, byId);
    if (!note) continue;
    if (!numbers.has(note)) {
      numbers.set(note, numbers.size + 1);
      removeFootnoteMarks(note);
      note.name = "foyer-note";
      note.attribs = { number: String(numbers.size) };
    }
    replaceElement(link, "foyer-inline", `[^${numbers.get(note)}]`);
    const superscript = superscriptAround(link);
    if (superscript) superscript.name = "foyer-mark";
  }
}
