import { type ChildNode, type Document, type Element, isTag, isText, type ParentNode, type Text } from "domhandler";
import { DomUtils, Parser } from "htmlparser2";
import { newElement, newText } from "./nodes.ts";
import { noteReplacement, type Placement, placeText } from "./placement.ts";
import { TreeBuilder } from "./tree-builder.ts";

/** Parses HTML, and stops as soon as it nests too deep for the code that walks it. */
export function parseHtml(html: string, file: string): Document {
  const builder = new TreeBuilder(file);
  // In XHTML, `<script src="a.js"/>` is a whole element.
  new Parser(builder, { recognizeSelfClosing: html.startsWith("<?xml") }).end(html);
  return builder.root;
}

/** Lists the elements below a node, in document order. It skips the inside of those that `enter` rejects. */
export function descendants(
  parent: ParentNode,
  enter: (element: Element) => boolean = () => true,
  found: Element[] = [],
): Element[] {
  for (const child of parent.children) {
    if (!isTag(child)) continue;
    found.push(child);
    if (enter(child)) descendants(child, enter, found);
  }
  return found;
}

export function parentElement({ parent }: ChildNode): Element | undefined {
  return parent && isTag(parent) ? parent : undefined;
}

export function closest(node: ChildNode, test: (element: Element) => boolean): Element | undefined {
  for (let at = node.parent; at && isTag(at); at = at.parent) if (test(at)) return at;
  return undefined;
}

/** Finds an attribute whose name matches a pattern for rare ones, and so not `class` or `href`. */
export function findAttribute({ attribs }: Element, pattern: RegExp): string | undefined {
  for (const name in attribs) if (name !== "class" && name !== "href" && pattern.test(name)) return name;
  return undefined;
}

export function isHeading({ name }: Element): boolean {
  return name.length === 2 && /^h[1-6]$/.test(name);
}

export function hasDescendant(element: ParentNode, names: RegExp): boolean {
  return element.children.some((child) => isTag(child) && (names.test(child.name) || hasDescendant(child, names)));
}

/** Returns a node's text as written, without scripts and styles. */
export function textContent(node: ChildNode): string {
  if (isText(node)) return node.data;
  if (!isTag(node) || node.name === "script" || node.name === "style") return "";
  let text = "";
  for (const child of node.children) text += textContent(child);
  return text;
}

/** Returns a test of an element's `class` attribute, which remembers its answers. An element with no class fails it. */
export function classTest(test: (classes: string) => boolean): (element: Element) => boolean {
  const answers = new Map<string, boolean>();
  return ({ attribs: { class: classes } }) => {
    if (!classes) return false;
    let answer = answers.get(classes);
    if (answer === undefined) {
      if (answers.size > 10_000) answers.clear();
      answer = test(classes);
      answers.set(classes, answer);
    }
    return answer;
  };
}

/**
 * Returns a test for whether an element's classes contain one of `words`, which is a regular expression. It finds `nav`
 * however a generator joins words: in `nav`, `md-nav__list` and `VPNavBar`.
 */
export function classMatcher(words: string): (element: Element) => boolean {
  const pattern = new RegExp(`(?:^| )(?:${words})(?: |$)`);
  return classTest((classes) =>
    pattern.test(classes.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\s_-]+/g, " ").toLowerCase()),
  );
}

/** Creates an element that contains only text. */
export function elementWithText(name: string, text: string, attributes: Record<string, string> = {}): Element {
  const element = newElement(name, attributes);
  DomUtils.appendChild(element, newText(text));
  return element;
}

function clear(element: Element, name: string, attributes: Record<string, string>): void {
  for (const child of element.children) child.parent = null;
  element.children = [];
  element.name = name;
  element.attribs = attributes;
}

/**
 * Takes an element out of the page, and notes where its text went. It becomes an empty `<template>`, which every walk skips.
 * Unlinking it would take time in proportion to its siblings, of which there can be thousands.
 */
export function removeElement(element: Element, placement: Placement): void {
  placeText(element, placement);
  clear(element, "template", {});
}

export function removeText(text: Text, placement: Placement): void {
  placeText(text, placement);
  text.data = "";
}

/** Turns an element, in place, into another whose only text says what the old one said. */
export function replaceElement(
  element: Element,
  name: string,
  text: string,
  attributes: Record<string, string> = {},
): void {
  const replacement = newText(text);
  noteReplacement(element, replacement);
  clear(element, name, attributes);
  DomUtils.appendChild(element, replacement);
}

export function setChildren(parent: ParentNode, children: readonly ChildNode[]): void {
  parent.children = [...children];
  for (const [index, child] of children.entries()) {
    child.parent = parent;
    child.prev = children[index - 1] ?? null;
    child.next = children[index + 1] ?? null;
  }
}

/** Puts all of an element's children inside a new element. */
export function wrapChildren(element: Element, name: string): void {
  const wrapper = newElement(name);
  setChildren(wrapper, element.children);
  setChildren(element, [wrapper]);
}

export function padWithSpaces(element: Element): void {
  setChildren(element, [newText(" "), ...element.children, newText(" ")]);
}

export function isInside(element: Element, root: ParentNode): boolean {
  let at: ParentNode | null = element;
  while (at && at !== root) at = at.parent;
  return at === root && element.name !== "template";
}
