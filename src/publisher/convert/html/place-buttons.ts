import { type Document, type Element, isText, type ParentNode } from "domhandler";
import { DomUtils } from "htmlparser2";
import { isContent, TRANSPARENT } from "../../html/elements.ts";
import { asNavigation } from "../../html/placement.ts";
import { closest, elementWithText, isHeading, isInside, parentElement, replaceElement } from "../../html/tree.ts";
import { isControlOfCode } from "../../html-to-markdown/code.ts";
import type { IconButton } from "../../html-to-markdown/icon-buttons.ts";
import type { Passage, SiteTemplate } from "../common/converter.ts";

// An icon button's name is given back only after the navigation is gone, so that it cannot make a menu pass for content.

function hasOwnText(parent: ParentNode): boolean {
  return parent.children.some((child) =>
    isText(child)
      ? /[\p{L}\p{N}]/u.test(child.data.replace(/^\s*loading\b.*/i, ""))
      : isContent(child) && hasOwnText(child),
  );
}

function standsInContent(button: Element, document: Document): boolean {
  const parent = parentElement(button);
  if (!parent || !isInside(parent, document)) return false;
  return !closest(button, isHeading) && !isControlOfCode(button);
}

/**
 * Writes each name once in `siteWide` if other pages have it too, and otherwise where its button stood in the content.
 * It returns a passage for each name.
 */
export function placeIconButtons(
  buttons: readonly IconButton[],
  document: Document,
  siteWide: Element,
  template: SiteTemplate,
): Passage[] {
  // A name alone must not make a page of an empty frame that a script fills.
  const hasText = buttons.length > 0 && hasOwnText(document);
  return buttons.map(({ element, name }): Passage => {
    if (template.buttons.has(name)) {
      DomUtils.appendChild(siteWide, elementWithText("p", `${name} (button)`));
      return { destination: "site_wide", reason: "it names a button that other pages have too", text: name };
    }
    if (!hasText || !standsInContent(element, document)) {
      return { ...asNavigation("it names a control of a menu, a heading or a code block"), text: name };
    }
    replaceElement(element, TRANSPARENT, ` ${name} (button) `);
    return { destination: "copy", reason: "it names a button", text: name };
  });
}
