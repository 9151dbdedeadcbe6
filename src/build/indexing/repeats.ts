import { type ChildNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { BLOCK_ELEMENTS, isContent } from "../html/elements.ts";
import { descendants } from "../html/tree.ts";

const MAX_BLOCK_LENGTH = 4000;
const PARTS_OF_CONTENT = /^(?:pre|li|dt|dd|tr|th|h[2-6])$/;

/** A block's words, if it is of a kind and a size that a template would repeat. */
function wordsOf(element: Element): string | undefined {
  if (!BLOCK_ELEMENTS.has(element.name) || PARTS_OF_CONTENT.test(element.name)) return undefined;
  let words = "";
  const fits = (node: ChildNode): boolean => {
    if (isText(node)) words += node.data.trim();
    return words.length <= MAX_BLOCK_LENGTH && (!isContent(node) || (node.name !== "pre" && node.children.every(fits)));
  };
  return fits(element) && words ? words : undefined;
}

/** The blocks that stand on most pages of a site, and so belong to its template. */
export class Repeats {
  readonly #pagesWith = new Map<string, number>();
  #pages = 0;

  learn(page: ParentNode): void {
    this.#pages++;
    for (const words of new Set(descendants(page, ({ name }) => name !== "pre" && name !== "p").map(wordsOf))) {
      if (words) this.#pagesWith.set(words, (this.#pagesWith.get(words) ?? 0) + 1);
    }
  }

  readonly has = (element: Element): boolean =>
    (this.#pagesWith.get(wordsOf(element) ?? "") ?? 0) >= Math.max(2, this.#pages * 0.6);

  /** The repeated blocks before a page's first words of its own, and after its last. Those between are part of what it says. */
  atEdges(root: ParentNode): Element[] {
    const found: Element[] = [];
    const reachesOwnWords = (parent: ParentNode, backwards: boolean): boolean =>
      (backwards ? parent.children.toReversed() : parent.children).some((child) => {
        if (!isTag(child)) return isText(child) && child.data.trim() !== "";
        if (!isContent(child)) return false;
        if (!this.has(child)) return child.name === "img" || reachesOwnWords(child, backwards);
        found.push(child);
        return false;
      });
    // A page with no words of its own is a duplicate, not an empty one.
    return reachesOwnWords(root, false) && reachesOwnWords(root, true) ? found : [];
  }
}
