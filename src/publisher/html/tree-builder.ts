import { type ChildNode, Document, type Element, isText, type ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import { COMMENT_ATTRIBUTE } from "./elements.ts";
import { intern } from "./intern.ts";
import { newElement, newText } from "./nodes.ts";
import { MAX_ELEMENT_DEPTH, nestedTooDeep } from "./tags.ts";

/** These elements need no end tag. A new one ends any open element in `names`, up to the nearest in `within`. */
const ENDED_BY = new Map(
  [
    { names: ["td", "th"], within: ["tr", "table"] },
    { names: ["tr"], within: ["tbody", "thead", "table"] },
    { names: ["li"], within: ["ul", "ol", "menu", "table"] },
    { names: ["dt", "dd"], within: ["dl", "table"] },
  ].flatMap((rule) => rule.names.map((name) => [name, rule] as const)),
);

/** If one of these is never closed, the rest of the page ends up inside it, and would be taken for a part of it. */
const NON_CONTENT_CONTAINERS = new Set(["nav", "button", "select", "svg"]);

function isProse({ name }: Element): boolean {
  return /^(?:p|pre|table|h[1-6])$/.test(name);
}

/** Builds a tree of elements and text from a parser's events. */
export class TreeBuilder {
  readonly root = new Document([]);
  readonly #file: string;
  /** The elements that the parser has open. An entry is undefined if we have ended that element already. */
  readonly #stack: (Element | undefined)[] = [];
  #open: ParentNode = this.root;
  #last: ChildNode | null = null;

  constructor(file: string) {
    this.#file = file;
  }

  onopentag(name: string, attributes: Record<string, string>): void {
    if (this.#stack.length >= MAX_ELEMENT_DEPTH) throw nestedTooDeep(this.#file);
    if (attributes.class) attributes.class = intern(attributes.class);
    const element = newElement(intern(name), attributes);
    // Every name in ENDED_BY has two letters, and this test is cheaper than a lookup.
    if (name.length === 2) this.#endSibling(element);
    this.#add(element);
    this.#stack.push(element);
    this.#open = element;
    this.#last = null;
  }

  onclosetag(_name: string, isImplied: boolean): void {
    const element = this.#stack.pop();
    if (!element) return;
    if (isImplied && NON_CONTENT_CONTAINERS.has(element.name) && DomUtils.existsOne(isProse, element.children))
      element.name = "div";
    this.#end(element);
  }

  /** React marks the bounds of a streamed part with comments such as `$?` and `/$`. No other comment matters. */
  oncomment(text: string): void {
    if (/^\/?\$[?!]?$/.test(text)) this.#add(newElement("template", { [COMMENT_ATTRIBUTE]: text }));
  }

  ontext(text: string): void {
    if (this.#last && isText(this.#last)) this.#last.data += text;
    else this.#add(newText(text));
  }

  /**
   * Ends an open sibling, as a browser does for `<td><b>one<td>two`. The parser would put the second cell in the first.
   */
  #endSibling({ name }: Element): void {
    const rule = ENDED_BY.get(name);
    for (let index = this.#stack.length - 1; rule && index >= 0; index--) {
      const open = this.#stack[index];
      if (!open) continue;
      if (rule.within.includes(open.name)) return;
      if (!rule.names.includes(open.name)) continue;
      this.#stack.fill(undefined, index);
      this.#end(open);
    }
  }

  #end(element: Element): void {
    this.#open = element.parent ?? this.root;
    this.#last = element;
  }

  #add(node: ChildNode): void {
    node.parent = this.#open;
    node.prev = this.#last;
    if (this.#last) {
      this.#last.next = node;
      this.#open.children.push(node);
    } else {
      // Most elements have one child, and a first push would reserve room for seventeen.
      this.#open.children = [node];
    }
    this.#last = node;
  }
}
