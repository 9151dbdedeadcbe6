import type { Element } from "domhandler";
import { oneLine } from "../../core/text.ts";
import { closest, descendants, hasDescendant, textContent } from "../html/tree.ts";
import type { ElementsById } from "../styles/controls.ts";
import { accessibleName } from "./accessibility.ts";

/** A control whose name a screen reader says, but which is not among the page's words. */
export interface IconButton {
  readonly element: Element;
  readonly name: string;
}

export function hasWords(button: Element): boolean {
  return /[\p{L}\p{N}]/u.test(textContent(button)) || hasDescendant(button, /^img$/);
}

function controlsOf(element: Element): Element[] {
  // A control inside a code block is no part of the code, even if it has words.
  if (element.name === "pre") return descendants(element).filter(({ name }) => name === "button" || name === "input");
  return !hasWords(element) && !closest(element, ({ name }) => name === "pre") ? [element] : [];
}

/** Lists the named buttons that show only an icon, and the controls inside code blocks. */
export function findIconButtons(elements: readonly Element[], byId: ElementsById): IconButton[] {
  const holders = elements.filter(({ name }) => name === "pre" || name === "button");
  return holders.flatMap(controlsOf).flatMap((element) => {
    const name = accessibleName(element, byId) || oneLine(textContent(element));
    return /[\p{L}\p{N}]/u.test(name) ? [{ element, name }] : [];
  });
}
