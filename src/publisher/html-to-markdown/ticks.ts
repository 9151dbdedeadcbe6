import type { Element } from "domhandler";
import { TRANSPARENT } from "../html/elements.ts";
import { classMatcher, closest, replaceElement, textContent } from "../html/tree.ts";

// A list of features often says "yes" and "no" only with icons that have no name. Without them, every item reads as "yes".

const looksLikeTick = classMatcher("check|checkmark|tick");
const looksLikeCross = classMatcher("times|xmark|x|cross|close|ban");

function isUnnamedIcon(element: Element): boolean {
  const { name, attribs } = element;
  if (name !== "i" && name !== "svg" && name !== "span") return false;
  if (!looksLikeTick(element) && !looksLikeCross(element)) return false;
  // A class such as "gap-x-2" is about layout.
  if (/-x-\d/.test(attribs.class ?? "") || attribs["aria-label"] || attribs.title) return false;
  if (textContent(element).trim() || closest(element, (outer) => /^(?:a|button|label|td|th)$/.test(outer.name)))
    return false;
  const line = closest(element, (outer) => /^(?:li|p|div|dd)$/.test(outer.name));
  return line !== undefined && (line.name === "li" || line.name === "p") && textContent(line).trim() !== "";
}

/** Ticks alone are only bullets, so they are written only on a page that has a cross. */
export function markTicksAndCrosses(elements: readonly Element[]): void {
  const icons = elements.filter(isUnnamedIcon);
  if (!icons.some(looksLikeCross)) return;
  for (const icon of icons) replaceElement(icon, TRANSPARENT, looksLikeCross(icon) ? " ✗ " : " ✓ ");
}
