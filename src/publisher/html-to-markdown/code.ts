import { type ChildNode, type Element, isTag, isText } from "domhandler";
import { DomUtils } from "htmlparser2";
import { dedent } from "../../core/text.ts";
import { BLOCK_ELEMENTS, childElements, isContent } from "../html/elements.ts";
import { asDuplicate, asHidden, asNavigation } from "../html/placement.ts";
import {
  classMatcher,
  closest,
  descendants,
  hasDescendant,
  parentElement,
  removeElement,
  replaceElement,
  textContent,
} from "../html/tree.ts";
import { isForScreenReaders } from "./accessibility.ts";

/** Where a normalized `<pre>` keeps its language. */
export const LANGUAGE_ATTRIBUTE = "foyer-language";

/** Marks what is left of a control that was removed from beside a code block. */
const CONTROL_ATTRIBUTE = "foyer-code-control";

const LINE_NUMBERS = asNavigation("it numbers the lines of a code block");
const isGutter = classMatcher("line ?(?:nos?|nums?|numbers?)|ln|lnt|gutter");
const looksLikeLine = classMatcher("line");
const isLanguageLabel = classMatcher("lang|language");
const isCopyControl = classMatcher("copy\\w*|clipboard");
const isDiagram = classMatcher("mermaid|plantuml|graphviz");
const mayHoldLines = classMatcher("fragment|code|highlight|listing");
const looksRemoved = classMatcher("remove|removed|del|deleted|deletion");
const looksAdded = classMatcher("add|added|ins|inserted|addition");

function isNumbering(element: Element): boolean {
  return /^[\s\d]*\d[\s\d.]*$/.test(textContent(element));
}

function mayNumberLines(element: Element): boolean {
  const { name, attribs, prev, next } = element;
  if (isGutter(element) || (name === "td" && !prev && next !== null)) return true;
  // A number that cannot be selected, is kept from screen readers, or links to its own line is not part of the code.
  if (attribs["aria-hidden"] === "true" || /user-select:\s*none/.test(attribs.style ?? "")) return true;
  const anchor = attribs.href ?? attribs.id ?? attribs.name;
  return anchor !== undefined && /(?:^|\D)0*(\d+)$/.exec(anchor)?.[1] === String(Number(textContent(element)));
}

function isNotCode(element: Element): boolean {
  const { name, attribs } = element;
  if (name === "button" || name === "svg" || !isContent(element)) return true;
  return attribs.hidden !== undefined || (attribs.style !== undefined && /display\s*:\s*none/i.test(attribs.style));
}

function isLineElement(element: Element): boolean {
  const { name, next } = element;
  // Two lines with no break between them are set apart by a style.
  if (looksLikeLine(element) && next && isTag(next) && next.attribs.class === element.attribs.class) return true;
  return name === "div" || name === "li" || name === "p" || name === "tr";
}

function lineText(line: Element): string {
  if (isGutter(line) && isNumbering(line)) return "";
  const text = codeText(line.children);
  // If the source has a newline after the element, that newline ends the line.
  const isFollowedByNewline = line.next && isText(line.next) && line.next.data.startsWith("\n");
  return text.endsWith("\n") || isFollowedByNewline ? text : `${text}\n`;
}

/** The sign of a line that a diff shows as removed or added, which a style usually draws. */
function diffSignOf(element: Element): "-" | "+" | undefined {
  if (element.name === "del" || element.name === "s" || looksRemoved(element)) return "-";
  return element.name === "ins" || looksAdded(element) ? "+" : undefined;
}

function withDiffSign(text: string, sign: string, isWholeLine: boolean): string {
  if (!text.trim() || text.trimStart().startsWith(sign)) return text;
  // A change within a line is marked as `git diff --word-diff` marks it.
  if (!isWholeLine) return sign === "-" ? `[-${text}-]` : `{+${text}+}`;
  return text.replace(/^(?=.)/gm, sign);
}

function endsLine(element: Element, text: string): boolean {
  const { next } = element;
  if (!next || text.endsWith("\n")) return true;
  return isText(next) ? /^ *(?:\n|$)/.test(next.data) : isTag(next) && next.name === "br";
}

/** Returns code exactly as a reader would copy it, however a highlighter has marked up its lines. */
export function codeText(nodes: readonly ChildNode[]): string {
  let code = "";
  for (const node of nodes) {
    if (isText(node)) code += node.data;
    if (!isTag(node) || isNotCode(node)) continue;
    if (node.name === "br") code += "\n";
    else if (isLineElement(node) || !(mayNumberLines(node) && isNumbering(node))) {
      const text = isLineElement(node) ? lineText(node) : codeText(node.children);
      const sign = diffSignOf(node);
      if (!sign) code += text;
      else code += withDiffSign(text, sign, /(?:^|\n) *$/.test(code.slice(-200)) && endsLine(node, text));
    }
  }
  return code;
}

function codeOfBlock(pre: Element): string {
  // HTML drops a newline that directly follows <pre>.
  const [first] = pre.children;
  const code = codeText(pre.children);
  return (first && isText(first) ? code.replace(/^\n/, "") : code).replace(/\n$/, "");
}

const MAX_MARKED_ELEMENTS = 9;

/** Finds a code block's language in the attributes of its `<code>`, its `<pre>` or the nearest wrappers. */
function languageOf(pre: Element): string {
  const marked = [pre, ...childElements(pre, "pre")].flatMap((block) => [...childElements(block, "code"), block]);
  for (let wrapper = parentElement(pre); wrapper; wrapper = parentElement(wrapper)) {
    if (wrapper.name === "section" || marked.length >= MAX_MARKED_ELEMENTS) break;
    marked.push(wrapper);
  }
  for (const { attribs } of marked) {
    const name =
      attribs["data-language"] ??
      attribs["data-lang"] ??
      /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*|(?:sourceCode|hljs)\s+(?!language-|lang-)|src src-)([\w+#.-]+)/.exec(
        attribs.class ?? "",
      )?.[1];
    if (name) return /^(?:default|none|plaintext|fallback)$/.test(name) ? "" : name.replace(/[\s`]/g, "");
  }
  return "";
}

function isLineDiv(node: ChildNode | undefined): node is Element {
  return node !== undefined && isTag(node) && node.name === "div" && node.attribs.class === "line";
}

function isListingOfDivs(element: Element): boolean {
  if (element.name !== "div" || !mayHoldLines(element)) return false;
  return isLineDiv(element.children.find(isTag)) && !hasDescendant(element, /^pre$/);
}

/** Whether an element is code that lacks a `<pre>`. `whiteSpace` is the value of that property in its style. */
export function isListing(element: Element, whiteSpace = ""): boolean {
  if (element.name === "xmp" || isListingOfDivs(element)) return true;
  const keepsSpaces = element.name === "code" ? whiteSpace.startsWith("pre") : whiteSpace === "pre";
  // A script draws a diagram from such text, in which the line breaks matter.
  const isDiagramSource = isDiagram(element) && element.children.every(isText);
  if (!keepsSpaces && !isDiagramSource) return false;
  return (
    textContent(element).trim().includes("\n") &&
    !descendants(element).some(({ name }) => name !== "div" && BLOCK_ELEMENTS.has(name))
  );
}

/** Makes a `<pre>` of such an element. */
export function normalizeListing(element: Element): void {
  if (isListingOfDivs(element)) {
    // A no-break space separates a line from its number, or stands for an empty line.
    const lines = element.children
      .filter(isLineDiv)
      .map((line) => codeText(line.children).replace(/^\s+$|^\u00a0(?!\u00a0)|\n$/g, ""));
    const code = lines.join("\n").replaceAll("\u00a0", " ");
    for (const other of element.children.filter(isTag).filter((child) => !isLineDiv(child)))
      removeElement(other, asHidden("it is a tooltip of a code block"));
    replaceElement(element, "pre", `\n${code}`, element.attribs);
  } else if (isDiagram(element)) {
    replaceElement(element, "pre", dedent(textContent(element)).trim(), element.attribs);
  } else element.name = "pre";
}

/** If a table is only line numbers beside code, returns the cell that holds the numbers. */
function lineNumberCell(table: Element): Element | undefined {
  const [numbers, code, third] = descendants(table).filter(({ name }) => name === "td");
  if (!numbers || !code || third) return undefined;
  if (!hasDescendant(code, /^pre$/) || hasDescendant(table, /^th$/)) return undefined;
  return /\n|^\s*1\s*$/.test(textContent(numbers)) ? numbers : undefined;
}

/** Whether a block is only the numbers of the lines of the code block beside it. */
function numbersNextBlock(pre: Element): boolean {
  const next = DomUtils.nextElementSibling(pre);
  if (!next || (next.name !== "pre" && !hasDescendant(next, /^pre$/))) return false;
  const numbers = textContent(pre).match(/\d+/g)?.map(Number) ?? [];
  const [first = 0] = numbers;
  const counts = numbers.every((number, index) => number === first + index);
  if (!counts) return false;
  // Output that only counts looks the same, so it takes a class or a link on each line to tell.
  return isGutter(pre) || descendants(pre).some(mayNumberLines);
}

/** The outermost element that holds this code block and no prose. A highlighter puts its controls and labels there. */
function frameOf(pre: Element): Element {
  let frame = pre;
  for (let depth = 0; depth < 3; depth++) {
    const { parent } = frame;
    if (!parent || !isTag(parent) || !/^(?:div|figure)$/.test(parent.name) || parent.children.length > 12) break;
    const others = parent.children.filter((child) => child !== frame);
    const hasProse = others.some(
      (child) =>
        isTag(child) &&
        (/^(?:p|pre|ul|ol|table|h[1-6])$/.test(child.name) || hasDescendant(child, /^(?:p|pre|h[1-6])$/)),
    );
    if (hasProse) break;
    frame = parent;
  }
  return frame;
}

function removeFrameParts(pre: Element, language: string): void {
  for (const part of descendants(frameOf(pre), ({ name }) => name !== "pre")) {
    if (part.name === "pre" || !part.parent || hasDescendant(part, /^pre$/)) continue;
    const text = textContent(part).trim();
    const isControl = part.name === "button" || isForScreenReaders(part) || isCopyControl(part);
    if (isGutter(part) && isNumbering(part)) removeElement(part, LINE_NUMBERS);
    else if (isLanguageLabel(part) && text === language)
      removeElement(part, asDuplicate("the fence names the language"));
    else if (isControl && text.length < 30) {
      removeElement(part, asNavigation("it is a control of a code block"));
      part.attribs[CONTROL_ATTRIBUTE] = "";
    }
  }
}

export function isControlOfCode({ attribs }: Element): boolean {
  return CONTROL_ATTRIBUTE in attribs;
}

/** Reduces a `<pre>` to its code and its language, and removes the line numbers and controls around it. */
export function normalizeCode(pre: Element): void {
  if (isNumbering(pre)) {
    const table = closest(pre, ({ name }) => name === "table");
    const numbers = table && lineNumberCell(table);
    if (table && numbers) table.attribs.role = "presentation";
    if (numbers || numbersNextBlock(pre)) {
      removeElement(numbers ?? pre, LINE_NUMBERS);
      return;
    }
  }
  const language = languageOf(pre) || (/\bmermaid\b/.test(pre.attribs.class ?? "") ? "mermaid" : "");
  removeFrameParts(pre, language);
  replaceElement(pre, "pre", codeOfBlock(pre), { [LANGUAGE_ATTRIBUTE]: language });
}
