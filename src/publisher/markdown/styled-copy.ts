import { type ChildNode, type Element, isTag, isText } from "domhandler";
import { parseDocument } from "htmlparser2";
import { applyEdits, type Edit } from "../base/edits.ts";
import { BLOCK_ELEMENTS } from "../html/elements.ts";
import { closest, descendants, textContent } from "../html/tree.ts";
import type { AppliedSheet } from "../styles/cascade.ts";
import { computeStyles, type FindStylesheet, sheetsOf } from "../styles/page-styles.ts";
import { isOpaque, visibilityOf } from "../styles/visibility.ts";
import type { Range } from "./code-mask.ts";
import { markdownAsHtml, rangeOf } from "./parser.ts";
import { onlyRawHtml } from "./raw-html.ts";
import type { RenderedMarkdown } from "./render.ts";

// A copy keeps raw HTML as it was written, but not the CSS that hides it or strikes it out. So that CSS is applied here.

/** The page on which a Markdown text is shown. */
export interface Surroundings {
  readonly outerSheets: readonly AppliedSheet[];
  readonly findStylesheet: FindStylesheet;
  /** Puts the text's HTML into the page, since a selector may name what is around it. */
  wrap(html: string): string;
}

const NO_PAGE: Surroundings = { outerSheets: [], findStylesheet: () => undefined, wrap: (html) => html };
const MAY_BRING_STYLES = /<(?:style|link)\b|line-through/i;
/** Leads from an element of the page back to the raw HTML that it came from. */
const SOURCE_INDEX = "data-foyer-source";

/** Returns a text's copy without the raw HTML that its page hides, and with marks around what it strikes out. */
export function styledCopy({ html, copy, hasRawHtml }: RenderedMarkdown, page: Surroundings = NO_PAGE): string {
  if (!hasRawHtml || (page.outerSheets.length === 0 && !MAY_BRING_STYLES.test(html))) return copy;
  const written = rawElementsOf(copy);
  const root = parseDocument(page.wrap(htmlWithSourceIndexes(copy, written)));
  const elements = descendants(root);
  const ownSheets = sheetsOf(descendants(parseDocument(html)), page.findStylesheet);
  const styles = computeStyles(elements, [...page.outerSheets, ...ownSheets]);
  const { hidden } = visibilityOf(root, elements, styles);

  const isHidden = (element: Element): boolean => hidden.has(element);
  const isStruck = (element: Element): boolean =>
    /^(?:del|s|strike)$/.test(element.name) ||
    (styles.get(element)?.values["text-decoration"]?.includes("line-through") ?? false);
  const edits = new Map<Element, Edit[]>();
  for (const element of elements) {
    const source = written[Number(element.attribs[SOURCE_INDEX])];
    if (!source) continue;
    if (isHidden(element) || closest(element, isHidden)) edits.set(source, [{ ...spanOf([source]), text: "" }]);
    else if (isStruck(element) && !closest(element, isStruck)) edits.set(source, strikeMarks(source, copy));
  }
  return applyEdits(copy, [...edits.values()].flat()).trimEnd();
}

/** Lists the elements that a Markdown text has as raw HTML, with their offsets in it. */
function rawElementsOf(markdown: string): Element[] {
  let pieces: Range[] = [];
  markdownAsHtml(markdown, ["html"], (nodes) => {
    pieces = nodes.map(rangeOf);
  });
  const root = parseDocument(onlyRawHtml(markdown, pieces), { withStartIndices: true, withEndIndices: true });
  // The parser makes up an element for a stray `</p>`.
  return descendants(root).filter(({ startIndex }) => /^<[a-z]/i.test(markdown.slice(startIndex ?? 0)));
}

function htmlWithSourceIndexes(markdown: string, written: readonly Element[]): string {
  const edits = written.map(({ name, startIndex }, index): Edit => {
    const afterName = (startIndex ?? 0) + "<".length + name.length;
    return { start: afterName, end: afterName, text: ` ${SOURCE_INDEX}="${index}"` };
  });
  return markdownAsHtml(applyEdits(markdown, edits), [], () => {});
}

function spanOf(nodes: readonly ChildNode[]): Range {
  return { start: nodes[0]?.startIndex ?? 0, end: (nodes.at(-1)?.endIndex ?? 0) + 1 };
}

/** Marks the text of a node as struck out. A mark cannot stand around rows or items, so those are marked one by one. */
function strikeMarks(node: ChildNode, markdown: string): Edit[] {
  if (!textContent(node).trim()) return [];
  if (isText(node)) return marksAround(spanOf([node]), markdown);
  if (!isTag(node) || isOpaque(node) || /^(?:del|s|strike)$/.test(node.name)) return [];
  const hasBlocks = descendants(node).some(({ name }) => BLOCK_ELEMENTS.has(name));
  return hasBlocks
    ? node.children.flatMap((child) => strikeMarks(child, markdown))
    : marksAround(spanOf(node.children), markdown);
}

function marksAround({ start, end }: Range, markdown: string): Edit[] {
  const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });
  const text = markdown.slice(start, end);
  // Tildes cannot span Markdown's blocks.
  if (text.includes("\n")) return [insert(start, "<del>"), insert(end, "</del>")];
  if (/^\s*~~.*~~\s*$/.test(text)) return [];
  return [insert(end - text.trimStart().length, "~~"), insert(start + text.trimEnd().length, "~~")];
}
