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
  ["iframe", "src"],
  ["embed", "src"],
  ["object", "data"],
]);
/** A page has hundreds of links to other pages, which are of no interest here. */
const NAMES_A_FILE = /^[^#]*\.(?!html?\b)[a-z]{3,4}(?:[?#]|\s*$)/i;

export function linksToFiles(elements: readonly Element[]): Link[] {
  return elements.flatMap((element) => {
    const attribute = ADDRESS_ATTRIBUTES.get(element.name);
    const address = attribute && element.attribs[attribute];
    if (!address || !NAMES_A_FILE.test(address)) return [];
    return [{ address, text: oneLine((element.name === "a" && textContent(element)) || element.attribs.title || "") }];
  });
}
