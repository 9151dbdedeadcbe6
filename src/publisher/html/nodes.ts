import { type ChildNode, Element, type ParentNode, Text } from "domhandler";
import { ElementType } from "htmlparser2";

// domhandler's nodes set their fields through three shared base classes, which V8 cannot optimize: that took a fifth of
// the time to convert a site. These classes have the same fields and prototypes, and set the fields in one step. They
// rely on domhandler's internals, so package.json pins its exact version.

class FlatElement {
  readonly type = ElementType.Tag;
  parent: ParentNode | null = null;
  prev: ChildNode | null = null;
  next: ChildNode | null = null;
  children: ChildNode[] = [];
  name: string;
  attribs: Record<string, string>;

  constructor(name: string, attributes: Record<string, string>) {
    this.name = name;
    this.attribs = attributes;
  }
}

class FlatText {
  readonly type = ElementType.Text;
  parent: ParentNode | null = null;
  prev: ChildNode | null = null;
  next: ChildNode | null = null;
  data: string;
  /** These belong to placement.ts. Adding them later would give text nodes several shapes, which slows every walk. */
  placement = undefined;
  replacement = undefined;

  constructor(data: string) {
    this.data = data;
  }
}

Object.setPrototypeOf(FlatElement.prototype, Element.prototype);
Object.setPrototypeOf(FlatText.prototype, Text.prototype);

export function newElement(name: string, attributes: Record<string, string> = {}): Element {
  return new FlatElement(name, attributes) as Element;
}

export function newText(data: string): Text {
  return new FlatText(data) as unknown as Text;
}
