import { type Element, isTag, type ParentNode } from "domhandler";
import { BLOCK_ELEMENTS, childElements, TRANSPARENT } from "../html/elements.ts";
import { asNavigation } from "../html/placement.ts";
import {
  classMatcher,
  closest,
  descendants,
  hasDescendant,
  isInside,
  removeElement,
  replaceElement,
  textContent,
} from "../html/tree.ts";
import type { ElementsById } from "../styles/controls.ts";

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
    if (isMark || isBackLink(inner) || inner.attribs.role === "doc-backlink")
      removeElement(inner, asNavigation("it leads back from a footnote"));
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
    if (superscript) superscript.name = TRANSPARENT;
  }
}
