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

/** Code exactly as a reader would copy it, however a highlighter has marked up its lines. */
export function codeText(nodes: readonly ChildNode[]): string {
  let code = "";
  for (const node of nodes) {
    if (isText(node)) code += node.data;
    else if (!isTag(node) || node.name === "button" || node.name === "svg" || isHidden(node.name, node.attribs))
      continue;
    else if (node.name === "br") code += "\n";
    else if (node.name === "div" || node.name === "li" || node.name === "p" || node.name === "tr") {
      const line = isGutter(node) && isNumbering(node) ? undefined : codeText(node.children);
      // A newline in the source between two lines that are blocks already is not a third.
      const next = node.next && isText(node.next) && node.next.data.startsWith("\n");
      if (line !== undefined) code += line.endsWith("\n") || next ? line : `${line}\n`;
    } else if (!(mayNumberLines(node) && isNumbering(node))) code += codeText(node.children);
  }
  return code;
}

export function codeOfBlock(pre: Element): string {
  // HTML drops a newline that directly follows <pre>.
  const [first] = pre.children;
  const code = codeText(pre.children);
  return (first && isText(first) ? code.replace(/^\n/, "") : code).replace(/\n$/, "");
}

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

/** Code that is not in a `<pre>`: its lines are blocks of their own, or a style keeps its spaces. */
export function normalizeListing(element: Element): void {
  const { name, attribs, children } = element;
  const isLine = (node: ChildNode | undefined): node is Element =>
    node !== undefined && isTag(node) && node.name === "div" && node.attribs.class === "line";
  if (name === "div" && mayHoldLines(element) && isLine(children.find(isTag)) && !hasDescendant(element, /^pre$/)) {
    // A fixed space sets a line off from its number, or stands for an empty one.
    const lines = children
      .filter(isLine)
      .map((line) => codeText(line.children).replace(/^\s+$|^\u00a0(?!\u00a0)|\n$/g, ""));
    replaceElement(element, "pre", lines.join("\n").replaceAll("\u00a0", " "), attribs);
  } else if (
    name === "xmp" ||
    (attribs.style !== undefined &&
      (name === "code" ? /white-space:\s*pre/ : /white-space:\s*pre\s*(?:;|$)/).test(attribs.style) &&
      textContent(element).trim().includes("\n"))
  )
    element.name = "pre";
}

/** Removes what highlighters put around a block of code: a table with line numbers, a gutter, a label. */
export function normalizeCode(pre: Element): void {
  const table = closest(pre, ({ name }) => name === "table");
  const cells = table && isNumbering(pre) ? descendants(table).filter(({ name }) => name === "td") : [];
  const [numbers, code] = cells;
  if (
    table &&
    cells.length === 2 &&
    numbers &&
    code &&
    hasDescendant(code, /^pre$/) &&
    /\n|^\s*1\s*$/.test(textContent(numbers)) &&
    !hasDescendant(table, /^th$/)
  ) {
    removeElement(numbers);
    table.attribs.role = "presentation";
    return;
  }
  // Among a few siblings only, as in a highlighter's wrapper.
  const siblings = pre.parent && pre.parent.children.length < 12 ? pre.parent.children.filter(isTag) : [];
  for (const sibling of siblings.filter(({ name }) => name !== "pre")) {
    if (
      (isGutter(sibling) && isNumbering(sibling)) ||
      (isLanguageLabel(sibling) && textContent(sibling).trim() === languageOf(pre))
    )
      removeElement(sibling);
  }
}
