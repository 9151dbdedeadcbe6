import { type ChildNode, isText, type ParentNode, type Text } from "domhandler";

// Each piece of a page's text carries a note of where it went. One that ends up with no note has been lost.

/** `excluded` is for text that the site's config asks to leave out. */
export type Destination = "copy" | "site_wide" | "navigation" | "hidden" | "excluded" | "lost";

export interface Placement {
  readonly destination: Destination;
  /** Why, in a few words for `foyer index --explain`. */
  readonly reason: string;
}

interface TrackedText extends Text {
  placement?: Placement;
  /** The text that was written in its stead, such as TeX for a formula. It goes wherever that goes. */
  replacement?: Text;
}

export function asNavigation(reason: string): Placement {
  return { destination: "navigation", reason };
}

export function asHidden(reason: string): Placement {
  return { destination: "hidden", reason };
}

/** For text that is left out only because the copy already says the same. */
export function asDuplicate(reason: string): Placement {
  return { destination: "copy", reason };
}

function forEachUntracked(node: ChildNode | ParentNode, visit: (text: TrackedText) => void): void {
  if (isText(node)) {
    const text: TrackedText = node;
    if (!text.placement && !text.replacement) visit(text);
  } else if ("children" in node) {
    for (const child of node.children) forEachUntracked(child, visit);
  }
}

/** Notes where the text in a node goes. Text that already has a note keeps it. */
export function placeText(node: ChildNode | ParentNode, placement: Placement): void {
  forEachUntracked(node, (text) => {
    text.placement = placement;
  });
}

/** Notes that `replacement` says what the text in a node said. */
export function noteReplacement(node: ChildNode, replacement: Text): void {
  forEachUntracked(node, (text) => {
    text.replacement = replacement;
  });
}

export function placementOf(text: TrackedText): Placement | undefined {
  return text.replacement ? placementOf(text.replacement) : text.placement;
}

export function wasReplaced(text: TrackedText): boolean {
  return text.replacement !== undefined;
}
