import type { Element } from "domhandler";
import { oneLine } from "../../core/text.ts";
import { textContent } from "./tree.ts";

/** A link, or a frame that shows a file. */
export interface Link {
  /** As the page has it. */
  readonly address: string;
  readonly text: string;
}

const ADDRESS_ATTRIBUTES = new Map([
  ["a", "href"],
  ["area", "href"],
  ["frame", "src"],
  ["iframe", "src"],
  ["embed", "src"],
  ["object", "data"],
]);
/** A page has hundreds of links to other pages, which are of no interest here. */
const NAMES_A_FILE = /^[^#]*\.(?!html?\b)[a-z]{3,4}(?:[?#]|\s*$)/i;

/** Where an element leads, if it is a link or a frame. */
export function addressOf({ name, attribs }: Element): string | undefined {
  const attribute = ADDRESS_ATTRIBUTES.get(name);
  return attribute && attribs[attribute];
}

export function linksToFiles(elements: readonly Element[]): Link[] {
  const links: Link[] = [];
  for (const element of elements) {
    const address = addressOf(element);
    if (!address || !NAMES_A_FILE.test(address)) continue;
    links.push({
      address,
      text: oneLine((element.name === "a" && textContent(element)) || element.attribs.title || ""),
    });
  }
  return links;
}
