import { type ChildNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { BLOCK_ELEMENTS, isContent } from "../html/elements.ts";
import { descendants } from "../html/tree.ts";

const MAX_BLOCK_LENGTH = 4000;
const PARTS_OF_CONTENT = /^(?:pre|li|dt|dd|tr|th|h[2-6])$/;

/** A block's words, if it is of a kind and a size that a template would repeat. */
function wordsOf(element: Element, maxLength: number): string | undefined {
  if (!BLOCK_ELEMENTS.has(element.name) || PARTS_OF_CONTENT.test(element.name)) return undefined;
  let words = "";
  const fits = (node: ChildNode): boolean => {
    if (isText(node)) words += node.data.trim();
    return words.length <= maxLength && (!isContent(node) || (node.name !== "pre" && node.children.every(fits)));
  };
  return fits(element) && words ? words : undefined;
}

/** The blocks that stand on most pages of a site, and so belong to its template. */
export class Repeats {
  readonly #pagesWith = new Map<string, number>();
  #pages = 0;
  #repeated = new Set<string>();
  /** Most blocks are longer than any that repeats, and need not be read to their end. */
  #longest = 0;

  learn(page: ParentNode): void {
    this.#pages++;
    const blocks = descendants(page, ({ name }) => name !== "pre" && name !== "p");
    for (const words of new Set(blocks.map((block) => wordsOf(block, MAX_BLOCK_LENGTH)))) {
      if (words) this.#pagesWith.set(words, (this.#pagesWith.get(words) ?? 0) + 1);
    }
    this.#repeated = new Set();
    this.#longest = 0;
    for (const [words, pages] of this.#pagesWith) {
      if (pages < Math.max(2, this.#pages * 0.6)) continue;
      this.#repeated.add(words);
      this.#longest = Math.max(this.#longest, words.length);
    }
  }

  readonly has = (element: Element): boolean =>
    this.#longest > 0 && this.#repeated.has(wordsOf(element, this.#longest) ?? "");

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
