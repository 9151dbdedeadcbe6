import { type ChildNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { BLOCK_ELEMENTS, isContent } from "../html/elements.ts";
import { descendants, textIn } from "../html/tree.ts";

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

function isEmptyMount({ name, attribs, children }: Element): boolean {
  return (
    (name === "main" || (name === "div" && attribs.id !== undefined)) &&
    children.every((child) => !textIn(child).trim())
  );
}

/** The blocks that stand on most pages of a site, and so belong to its template. */
export class Repeats {
  /** Each language has a template of its own. */
  readonly #languages = new Map<string, { pages: number; pagesWith: Map<string, number> }>();
  readonly #landmarks = new Set<string>();
  readonly #topHeadings = new Set<string>();
  #repeated = new Set<string>();
  /** Most blocks are longer than any that repeats, and need not be read to their end. */
  #longest = 0;

  learn(page: ParentNode, language = ""): void {
    const seen = this.#languages.get(language) ?? { pages: 0, pagesWith: new Map<string, number>() };
    this.#languages.set(language, seen);
    seen.pages++;
    const onPage = new Set<string>();
    for (const block of descendants(page, ({ name }) => name !== "pre" && name !== "p")) {
      const words = wordsOf(block, MAX_BLOCK_LENGTH);
      if (!words) continue;
      onPage.add(words);
      if (block.name === "h1") this.#topHeadings.add(words);
      if (block.name === "header" || block.name === "footer") this.#landmarks.add(words);
    }
    for (const words of onPage) seen.pagesWith.set(words, (seen.pagesWith.get(words) ?? 0) + 1);
    this.#settle();
  }

  #settle(): void {
    this.#repeated = new Set();
    this.#longest = 0;
    for (const { pages, pagesWith } of this.#languages.values()) {
      for (const [words, count] of pagesWith) {
        // A header or a footer has already said that it is not content.
        if (count < 2 || count < pages * (this.#landmarks.has(words) ? 0.4 : 0.6)) continue;
        this.#repeated.add(words);
        this.#longest = Math.max(this.#longest, words.length);
      }
    }
  }

  /** Whether the template has an `<h1>` of its own. */
  get hasTopHeading(): boolean {
    return [...this.#topHeadings].some((words) => this.#repeated.has(words));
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
    if (reachesOwnWords(root, false)) return reachesOwnWords(root, true) ? found : [];
    // With no words of its own, a page is a duplicate, unless it is the template around a place for a script to fill.
    const isShell =
      !found.some(({ name }) => name === "html" || name === "body") && descendants(root).some(isEmptyMount);
    return isShell ? found : [];
  }
}
