import { type ChildNode, type Element, isTag, isText } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine } from "../../core/text.ts";
import { BLOCK_ELEMENTS, isContent } from "../html/elements.ts";
import { newElement, newText } from "../html/nodes.ts";
import { asDuplicate, noteReplacement } from "../html/placement.ts";
import { descendants, padWithSpaces, removeElement, setChildren, textContent, wrapChildren } from "../html/tree.ts";
import type { Style } from "../styles/cascade.ts";
import { ALL_WIDTHS, type Widths } from "../styles/media-queries.ts";
import type { PageStyles } from "../styles/page-styles.ts";
import { isOpaque } from "../styles/visibility.ts";
import { isListing, normalizeListing } from "./code.ts";

// These write what CSS says into the tree, as the elements that mean the same.

/** Marks an element for which a style draws a picture. */
export const PICTURE_ATTRIBUTE = "foyer-picture";

const LIST_TYPES: readonly (readonly [RegExp, string])[] = [
  [/lower-(?:alpha|latin)/, "a"],
  [/upper-(?:alpha|latin)/, "A"],
  [/lower-roman/, "i"],
  [/upper-roman/, "I"],
];
const BREAKS_LINE = /^(?:block|flex|grid|list-item|table)/;

/** Markdown can strike out only inline text, so a block is struck out piece by piece. */
export function strikeOut(element: Element): void {
  const hasBlocks = descendants(element).some(({ name }) => BLOCK_ELEMENTS.has(name));
  if (!hasBlocks) {
    wrapChildren(element, "del");
    return;
  }
  for (const child of [...element.children]) {
    if (isTag(child)) strikeOut(child);
    else if (textContent(child).trim()) {
      const mark = newElement("del");
      DomUtils.replaceElement(child, mark);
      DomUtils.appendChild(mark, child);
    }
  }
}

function keepLineBreaks(parent: Element): void {
  const children = parent.children.flatMap((child): ChildNode[] => {
    if (isTag(child) && child.name !== "pre") keepLineBreaks(child);
    if (!isText(child) || !child.data.trim().includes("\n")) return [child];
    const lines = child.data.split("\n").map(newText);
    const [first = child] = lines;
    noteReplacement(child, first);
    return lines.flatMap((line, index) => (index === 0 ? [line] : [newElement("br"), line]));
  });
  setChildren(parent, children);
}

/** The text of a `content` that is one plain string. A font's private glyphs and mere punctuation say nothing. */
function generatedText(content: string | undefined): string | undefined {
  const literal = /^(["'])((?:(?!\1).)*)\1$/.exec(content?.trim() ?? "")?.[2];
  const text = literal?.replace(/\\([\da-f]{1,5}) ?|\\(.)/gi, (_escape, hex, character) =>
    hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : character,
  );
  return text && /\p{L}{2}|[\p{Sc}✓✔✗✘✕✖✅❌]/u.test(text) ? text : undefined;
}

function applyStyle(element: Element, { values, before, after }: Style): void {
  const { name, attribs } = element;
  if (isOpaque(element)) return;
  if (name === "ol") {
    const type = LIST_TYPES.find(([pattern]) => pattern.test(values["list-style"] ?? ""))?.[1];
    if (type) attribs.type = type;
    // Such a list has its numbers in its text, if it has any.
    if (values["list-style"] === "none" && /^\s*\(?\d/.test(textContent(element))) element.name = "ul";
  }
  const opening = generatedText(before);
  const closing = generatedText(after);
  if (opening) DomUtils.prependChild(element, newText(opening));
  if (closing) DomUtils.appendChild(element, newText(closing));
  const hasGlyph = [before, after].some((content) => /^(?:["']\s*[^"'\s]|url\()/.test(content ?? ""));
  if (hasGlyph || values.background) attribs[PICTURE_ATTRIBUTE] = "";
  if (element.children.length === 0) return;
  const whiteSpace = values["white-space"] ?? "";
  if (whiteSpace && isListing(element, whiteSpace)) {
    normalizeListing(element);
    return;
  }
  if (/^(?:pre|break-spaces)/.test(whiteSpace) && name !== "code" && name !== "textarea") keepLineBreaks(element);
  if (values["text-decoration"]?.includes("line-through")) strikeOut(element);
  if (BLOCK_ELEMENTS.has(name)) return;
  if (isRaised(element, values["vertical-align"])) wrapChildren(element, "sup");
  // An inline element that is laid out as a block, or moved aside, does not run into the words beside it.
  else if (BREAKS_LINE.test(values.display ?? "") || values.float || values.position) padWithSpaces(element);
}

/** The cents of a price are often raised by a style, and $19⁹⁹ must not read as $1999. */
function isRaised(element: Element, alignment: string | undefined): boolean {
  if (alignment === undefined || element.name === "sup") return false;
  const followsDigit = element.prev !== null && /\d$/.test(textContent(element.prev));
  return alignment === "super" || (followsDigit && /^\d+$/.test(textContent(element)));
}

export function applyStyles(styles: PageStyles): void {
  for (const [element, style] of styles) if (isContent(element) && element.parent) applyStyle(element, style);
}

/** Sites often write one block twice, for narrow and for wide windows. The copy needs it once. */
export function removeResponsiveRepeats(responsive: readonly Element[], styles: PageStyles): void {
  const hiddenAt = new Map<string, Widths>();
  for (const element of responsive) {
    const text = oneLine(textContent(element));
    const widths = styles.get(element)?.undisplayedAt ?? 0;
    const earlier = hiddenAt.get(text);
    // Two that can show at the same width are both on the page, as equal prices in two rows are.
    if (text && earlier !== undefined && (earlier | widths) === ALL_WIDTHS) {
      removeElement(element, asDuplicate("it repeats a block that is shown at other widths"));
      hiddenAt.delete(text);
    } else hiddenAt.set(text, widths);
  }
}
