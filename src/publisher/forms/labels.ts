import { type ChildNode, type Element, isTag, isText } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine, shorten } from "../../core/text.ts";
import { closest, descendants, isHeading, parentElement, textContent } from "../html/tree.ts";
import { accessibleName } from "../html-to-markdown/accessibility.ts";
import { defaultButton, type FormParts, holdsOneControl, isControl, type PageParts } from "./controls.ts";

const MAX_LABEL_LENGTH = 300;

/** Drops the colon and the star that forms put around a label. */
function tidy(text: string | undefined): string {
  return shorten(oneLine(text ?? ""), MAX_LABEL_LENGTH).replace(/^[\s*]+|[\s*:]+$/g, "");
}

/** A label's own words. One that was never closed holds all the later labels, whose words are not its own. */
function wordsOf(label: ChildNode): string {
  if (!isTag(label)) return textContent(label);
  const isOwn = (child: ChildNode): boolean =>
    !isTag(child) || !(isControl(child) || /^(?:label|script|style|svg)$/.test(child.name));
  return label.children.filter(isOwn).map(wordsOf).join("");
}

function ownLabel(control: Element, page: PageParts): string {
  const wrapper = closest(control, ({ name }) => name === "label");
  const label =
    page.labels.get(control.attribs.id ?? "") ?? (wrapper && holdsOneControl(wrapper) ? wrapper : undefined);
  return tidy(label && wordsOf(label)) || tidy(accessibleName(control, page.byId));
}

/** A label that is not tied to its control, and stands before the control or before what wraps it. */
function labelBefore(element: Element | undefined, page: PageParts): string {
  const before = element && DomUtils.prevElementSibling(element);
  if (before?.name !== "label" || page.byId.has(before.attribs.for ?? "")) return "";
  return descendants(before).some(isControl) ? "" : tidy(wordsOf(before));
}

export function fieldLabel(control: Element, page: PageParts): string {
  const label = ownLabel(control, page) || labelBefore(control, page) || labelBefore(parentElement(control), page);
  return label || tidy(control.attribs.placeholder);
}

/** The words beside one radio button or checkbox. */
export function choiceLabel(control: Element, page: PageParts): string {
  const after = DomUtils.nextElementSibling(control);
  const textAfter = control.next && isText(control.next) ? control.next.data : "";
  return ownLabel(control, page) || tidy(textAfter) || tidy(after?.name === "label" ? wordsOf(after) : "");
}

/** The question that a group of radio buttons or checkboxes answers. */
export function groupLabel(first: Element, page: PageParts): string {
  const isOther = (inner: Element): boolean => isControl(inner) && inner.attribs.name !== first.attribs.name;
  for (let at: Element | undefined = first; at && !descendants(at).some(isOther); at = parentElement(at)) {
    const legend = DomUtils.getElementsByTagName("legend", at.children, false)[0];
    const name = at !== first && at.attribs.role ? accessibleName(at, page.byId) : "";
    const label = tidy(legend ? textContent(legend) : name) || labelBefore(at, page);
    if (label) return label;
  }
  return "";
}

export function buttonLabel(parts: FormParts): string {
  const button = defaultButton(parts);
  return button ? tidy(textContent(button)) || tidy(button.attribs.alt ?? button.attribs.value) : "";
}

/** What the page calls a form: its own name, or else the last heading before its first control. */
export function formTitle({ form, controls, page }: FormParts): string {
  const heading = page.elements.slice(0, page.elements.indexOf(controls[0] ?? form)).findLast(isHeading);
  return tidy(accessibleName(form, page.byId)) || tidy(heading && textContent(heading));
}
