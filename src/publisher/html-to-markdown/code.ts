import { type ChildNode, type Element, isTag, isText } from "domhandler";
import { childElements, isHidden } from "../html/elements.ts";
import {
  classMatcher,
  closest,
  descendants,
  hasDescendant,
  removeElement,
  replaceElement,
  textContent,
} from "../html/tree.ts";

const isGutter = classMatcher("linenos?|linenodiv|ln|lnt|line numbers?|linenumber|gutter");
const isLanguageLabel = classMatcher("lang|language");

function isNumbering(element: Element): boolean {
  return /^[\s\d]*\d[\s\d.]*$/.test(textContent(element));
}

function mayNumberLines(element: Element): boolean {
  const { name, attribs, prev, next } = element;
  return (
    isGutter(element) || (name === "td" && !prev && next !== null) || /user-select:\s*none/.test(attribs.style ?? "")
  );
}

function isNotCode({ name, attribs }: Element): boolean {
  return name === "button" || name === "svg" || isHidden(name, attribs);
}

function isLineElement({ name }: Element): boolean {
  return name === "div" || name === "li" || name === "p" || name === "tr";
}

function lineText(line: Element): string {
  if (isGutter(line) && isNumbering(line)) return "";
  const text = codeText(line.children);
  // If the source has a newline after the element, that newline ends the line.
  const isFollowedByNewline = line.next && isText(line.next) && line.next.data.startsWith("\n");
  return text.endsWith("\n") || isFollowedByNewline ? text : `${text}\n`;
}

/** Returns code exactly as a reader would copy it, however a highlighter has marked up its lines. */
export function codeText(nodes: readonly ChildNode[]): string {
  let code = "";
  for (const node of nodes) {
    if (isText(node)) code += node.data;
    if (!isTag(node) || isNotCode(node)) continue;
    if (node.name === "br") code += "\n";
    else if (isLineElement(node)) code += lineText(node);
    else if (!(mayNumberLines(node) && isNumbering(node))) code += codeText(node.children);
  }
  return code;
}

export function codeOfBlock(pre: Element): string {
  // HTML drops a newline that directly follows <pre>.
  const [first] = pre.children;
  const code = codeText(pre.children);
  return (first && isText(first) ? code.replace(/^\n/, "") : code).replace(/\n$/, "");
}

/** Finds a code block's language in the attributes of its `<code>`, its `<pre>` or the nearest wrappers. */
export function languageOf(pre: Element): string {
  const marked = [pre, ...childElements(pre, "pre")].flatMap((block) => [...childElements(block, "code"), block]);
  for (let at = pre.parent; at && isTag(at) && marked.length < 9 && at.name !== "section"; at = at.parent)
    marked.push(at);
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

const mayHoldLines = classMatcher("fragment|code|highlight|listing");

/** Whether an inline style makes an element show several lines as `<pre>` would. */
function isStyledAsPre(element: Element): boolean {
  const { style } = element.attribs;
  if (style === undefined) return false;
  const keepsSpaces = element.name === "code" ? /white-space:\s*pre/ : /white-space:\s*pre\s*(?:;|$)/;
  return keepsSpaces.test(style) && textContent(element).trim().includes("\n");
}

function isLineDiv(node: ChildNode | undefined): node is Element {
  return node !== undefined && isTag(node) && node.name === "div" && node.attribs.class === "line";
}

function isListingOfDivs(element: Element): boolean {
  if (element.name !== "div" || !mayHoldLines(element)) return false;
  return isLineDiv(element.children.find(isTag)) && !hasDescendant(element, /^pre$/);
}

/** Makes a `<pre>` of code that lacks one, because each line is a `<div>` or because a style keeps its spaces. */
export function normalizeListing(element: Element): void {
  if (isListingOfDivs(element)) {
    // A no-break space separates a line from its number, or stands for an empty line.
    const lines = element.children
      .filter(isLineDiv)
      .map((line) => codeText(line.children).replace(/^\s+$|^\u00a0(?!\u00a0)|\n$/g, ""));
    replaceElement(element, "pre", lines.join("\n").replaceAll("\u00a0", " "), element.attribs);
  } else if (element.name === "xmp" || isStyledAsPre(element)) {
    element.name = "pre";
  }
}

/** If a table is only line numbers beside code, returns the cell that holds the numbers. */
function lineNumberCell(table: Element): Element | undefined {
  const [numbers, code, third] = descendants(table).filter(({ name }) => name === "td");
  if (!numbers || !code || third) return undefined;
  if (!hasDescendant(code, /^pre$/) || hasDescendant(table, /^th$/)) return undefined;
  return /\n|^\s*1\s*$/.test(textContent(numbers)) ? numbers : undefined;
}

/** Removes what highlighters put around a block of code: a table with line numbers, a gutter, a language label. */
export function normalizeCode(pre: Element): void {
  const table = closest(pre, ({ name }) => name === "table");
  const numbers = table && isNumbering(pre) ? lineNumberCell(table) : undefined;
  if (table && numbers) {
    removeElement(numbers);
    table.attribs.role = "presentation";
    return;
  }
  // A highlighter's wrapper has few children. A parent with many is the page itself.
  const siblings = pre.parent && pre.parent.children.length < 12 ? pre.parent.children.filter(isTag) : [];
  for (const sibling of siblings.filter(({ name }) => name !== "pre")) {
    const isLineNumbers = isGutter(sibling) && isNumbering(sibling);
    const isLabel = isLanguageLabel(sibling) && textContent(sibling).trim() === languageOf(pre);
    if (isLineNumbers || isLabel) removeElement(sibling);
  }
}
