import { type ChildNode, type Element, isTag, type ParentNode } from "domhandler";
import { intern } from "./intern.ts";

/** A set of tag names. Where every element of a page is tested, this is several times as quick as a pattern. */
export function names(list: string): ReadonlySet<string> {
  return new Set(list.split(" ").map(intern));
}

export const BLOCK_ELEMENTS = names(
  "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form " +
    "h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre section summary table tbody td tfoot th thead tr ul foyer-block foyer-note",
);

export const INLINE_ELEMENTS = names(
  "a abbr b bdi big br cite code del dfn em font i img ins kbd mark q s samp small span strong sub sup time tt u var wbr",
);

/** The name of a wrapper that adds no markup to what it holds. */
export const TRANSPARENT = "foyer-mark";
/** The tree keeps a few comments, each as an empty `<template>` with its text in this attribute. */
export const COMMENT_ATTRIBUTE = "foyer-comment";

/** Whether a node is an element that a browser draws. An element that has been removed is a `<template>`, and so is not. */
export function isContent(node: ChildNode): node is Element {
  if (!isTag(node)) return false;
  const { name } = node;
  return name !== "script" && name !== "style" && name !== "template" && name !== "title";
}

/** Whether an element is a script that runs, and not one that holds data. */
export function isScript({ name, attribs }: Element): boolean {
  return name === "script" && /^(?:|module|.*(?:java|ecma)script)$/i.test(attribs.type ?? "");
}

/** Finds the content elements that pass a test. It does not look inside one that passes, or inside code. */
export function findOutermost(root: ParentNode, test: (element: Element) => boolean, found: Element[] = []): Element[] {
  for (const child of root.children) {
    if (!isContent(child)) continue;
    if (test(child)) found.push(child);
    else if (child.name !== "pre") findOutermost(child, test, found);
  }
  return found;
}

/** Lists the elements that a browser draws, in document order. It does not look inside code. */
export function contentElements(root: ParentNode, found: Element[] = []): Element[] {
  for (const child of root.children) {
    if (!isContent(child)) continue;
    found.push(child);
    if (child.name !== "pre") contentElements(child, found);
  }
  return found;
}

export function childElements(parent: Element, ...wanted: string[]): Element[] {
  return parent.children.filter((child): child is Element => isTag(child) && wanted.includes(child.name));
}
