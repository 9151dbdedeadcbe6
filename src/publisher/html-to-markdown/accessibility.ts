import type { Element } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine } from "../../core/text.ts";
import { BLOCK_ELEMENTS, childElements, isContent, TRANSPARENT } from "../html/elements.ts";
import { asDuplicate, asHidden, placeText } from "../html/placement.ts";
import {
  classMatcher,
  closest,
  descendants,
  hasDescendant,
  isHeading,
  removeElement,
  replaceElement,
  textContent,
} from "../html/tree.ts";
import type { ElementsById } from "../styles/controls.ts";

// These read an element as a screen reader would: by its role and its accessible name.

const ELEMENT_OF_ROLE: ReadonlyMap<string, string> = new Map([
  ["table", "table"],
  ["grid", "table"],
  ["treegrid", "table"],
  ["rowgroup", "tbody"],
  ["row", "tr"],
  ["cell", "td"],
  ["gridcell", "td"],
  ["columnheader", "th"],
  ["rowheader", "th"],
  ["deletion", "del"],
]);

const looksLikeIcon = classMatcher("icons?|symbols|glyphicon");
export const isForScreenReaders = classMatcher("sr only|visually ?hidden|screen reader text|screen reader only");

/** Gives a generic element the tag that its role stands for. */
export function applyRole(element: Element): void {
  const { name, attribs } = element;
  if (attribs.role === undefined || name === "a") return;
  if (attribs.role === "heading" && !isHeading(element)) {
    element.name = `h${/^[1-6]$/.exec(attribs["aria-level"] ?? "")?.[0] ?? 2}`;
    return;
  }
  const tag = ELEMENT_OF_ROLE.get(attribs.role);
  if (!tag || /^t(?:able|head|body|foot|r|d|h)$/.test(name)) return;
  element.name = tag;
  if (attribs["aria-colspan"]) attribs.colspan = attribs["aria-colspan"];
  if (attribs["aria-rowspan"]) attribs.rowspan = attribs["aria-rowspan"];
}

export function accessibleName(element: Element, byId: ElementsById): string {
  const { name, attribs } = element;
  const labels = attribs["aria-labelledby"]?.split(/\s+/).flatMap((id) => byId.get(id) ?? []) ?? [];
  const ownTitle = name === "svg" ? childElements(element, "title") : [];
  const names = [DomUtils.textContent(labels), attribs["aria-label"], DomUtils.textContent(ownTitle), attribs.title];
  return names.map((text) => oneLine(text ?? "")).find(Boolean) ?? "";
}

function isInCell(element: Element): boolean {
  const isCell = ({ name }: Element): boolean => name === "td" || name === "th";
  const cell = isCell(element) ? element : closest(element, isCell);
  return cell !== undefined && (cell === element || textContent(cell).trim() === textContent(element).trim());
}

/** An icon that has a name becomes that name. A drawing keeps the words that are written in it. */
export function nameSvg(svg: Element, byId: ElementsById): void {
  const isDecoration = svg.attribs["aria-hidden"] === "true" && !isInCell(svg);
  const labels = descendants(svg, ({ name }) => !/^(?:text|foreignobject|defs|symbol)$/i.test(name))
    .filter(({ name }) => /^(?:text|foreignobject)$/i.test(name))
    .map((label) => oneLine(textContent(label)));
  const words = [isDecoration ? "" : accessibleName(svg, byId), ...labels].filter(Boolean);
  if (words.length > 0) replaceElement(svg, TRANSPARENT, ` ${words.join(labels.length > 1 ? "; " : " ")} `);
  else {
    placeText(svg, asHidden("it only describes a drawing"));
    svg.children = [];
  }
}

/** Does the same for an icon that is drawn by a font or a style. */
export function nameIcon(element: Element, byId: ElementsById): void {
  const { name, attribs } = element;
  const mayHaveName = attribs["aria-label"] ?? attribs["aria-labelledby"] ?? attribs.title;
  if (mayHaveName === undefined && !looksLikeIcon(element)) return;
  if (/^(?:a|img|input|select|textarea|button|iframe|video|audio|form|abbr|link|meta|style|script|source)$/.test(name))
    return;
  if (hasDescendant(element, /^(?:img|a|input|select|textarea|iframe|video)$/)) return;
  const text = textContent(element).trim();
  // Some icon fonts turn a word such as "check_circle" into a picture.
  const isLigature =
    /^(?:i|span)$/.test(name) && /material|symbols/.test(attribs.class ?? "") && /^[a-z][a-z\d_]+$/.test(text);
  const isPicture = isLigature || !/[\p{L}\p{N}]/u.test(text);
  if (!isPicture) return;
  const label = accessibleName(element, byId);
  const isIcon = attribs.role === "img" || !BLOCK_ELEMENTS.has(name) || isInCell(element);
  if (label && isIcon) replaceElement(element, BLOCK_ELEMENTS.has(name) ? name : TRANSPARENT, ` ${label} `, attribs);
  else if (isLigature && !isInCell(element)) removeElement(element, asHidden("a font draws this word as an icon"));
}

/**
 * Sighted visitors still see what is `aria-hidden`, so it stays. It goes only where its neighbours say the same, as with a
 * slide that is cloned, or where it is a symbol beside words that are meant for screen readers.
 */
export function removeAriaHiddenRepeat(element: Element): void {
  const text = oneLine(textContent(element));
  const siblings = element.parent?.children ?? [];
  if (!text || siblings.length > 100) return;
  const spoken = siblings.filter(isContent).filter(({ attribs }) => attribs["aria-hidden"] !== "true");
  const isSymbol = !/[\p{L}\p{N}\p{Sc}]/u.test(text);
  const saysTheSame = (other: Element): boolean =>
    oneLine(textContent(other)) === text || (isSymbol && isForScreenReaders(other));
  if (spoken.some(saysTheSame)) removeElement(element, asDuplicate("the text beside it says the same"));
}
