import { type Element, isText } from "domhandler";
import { DomUtils } from "htmlparser2";
import { oneLine } from "../../core/text.ts";
import { BLOCK_ELEMENTS, TRANSPARENT } from "../html/elements.ts";
import { newElement } from "../html/nodes.ts";
import { asNavigation } from "../html/placement.ts";
import {
  closest,
  descendants,
  elementWithText,
  hasDescendant,
  isInside,
  removeElement,
  replaceElement,
  textContent,
} from "../html/tree.ts";
import type { ElementsById } from "../styles/controls.ts";
import { accessibleName } from "./accessibility.ts";

// A form is described in words: each control becomes a note in brackets, beside its label.

const BUTTON_TYPES = /^(?:submit|button|reset|image)$/;
const TYPE_WORDS: Readonly<Record<string, string>> = {
  tel: "phone number",
  url: "web address",
  "datetime-local": "date and time",
  radio: "option",
  range: "number",
};

function isField({ name, attribs }: Element): boolean {
  return name === "select" || name === "textarea" || (name === "input" && attribs.type?.toLowerCase() !== "hidden");
}

function isSearchForm(form: Element, fields: readonly Element[]): boolean {
  const typed = fields.filter(({ attribs }) => !BUTTON_TYPES.test(attribs.type ?? ""));
  const [only] = typed;
  if (typed.length !== 1 || !only || form.attribs.method?.toLowerCase() === "post") return false;
  return (
    form.attribs.role === "search" ||
    only.attribs.type === "search" ||
    /^(?:q|s|query|search)$/.test(only.attribs.name ?? "")
  );
}

/** Says that a form begins. Some frameworks wrap the whole page in one, so the note goes as near to its fields as it can. */
export function announceForm(form: Element): void {
  const fields = descendants(form).filter(isField);
  const [first] = fields;
  if (!first) return;
  if (isSearchForm(form, fields) && textContent(form).trim().length < 60) {
    removeElement(form, asNavigation("it is the site's search box"));
    return;
  }
  const wrapsPage = hasDescendant(form, /^(?:h1|main)$/);
  const holdsAll = (outer: Element): boolean =>
    BLOCK_ELEMENTS.has(outer.name) && fields.every((field) => isInside(field, outer));
  const start = (wrapsPage && closest(first, holdsAll)) || form;
  DomUtils.prependChild(start, elementWithText("summary", "Form"));
}

function optionsIn(list: Element): string[] {
  return descendants(list)
    .filter(({ name }) => name === "option")
    .map((option) => {
      const group = closest(option, ({ name }) => name === "optgroup");
      const label = oneLine(textContent(option)) || option.attribs.label || option.attribs.value || "";
      const isUnavailable =
        option.attribs.disabled !== undefined &&
        Boolean(option.attribs.value ?? label) &&
        option.attribs.selected === undefined;
      return `${group?.attribs.label ? `${group.attribs.label}: ` : ""}${label}${isUnavailable ? " (unavailable)" : ""}`;
    })
    .filter(Boolean);
}

function detailsOf(field: Element, byId: ElementsById): string[] {
  const { name, attribs } = field;
  const type = name === "input" ? (attribs.type?.toLowerCase() ?? "text") : "text";
  const details = [
    name === "select" ? `choose ${attribs.multiple === undefined ? "one" : "any"}` : (TYPE_WORDS[type] ?? type),
  ];
  if (attribs.required !== undefined || attribs["aria-required"] === "true") details.push("required");
  if (attribs.checked !== undefined) details.push("chosen");
  if (attribs.disabled !== undefined) details.push("unavailable");
  if (attribs.min) details.push(`from ${attribs.min}`);
  if (attribs.max) details.push(`to ${attribs.max}`);
  const value = oneLine(name === "textarea" ? textContent(field) : (attribs.value ?? ""));
  if (value && !/^(?:password|radio|checkbox)$/.test(type)) details.push(`filled in with “${value}”`);
  const list = name === "select" ? field : byId.get(attribs.list ?? "");
  const options = list ? optionsIn(list) : [];
  return options.length > 0 ? [`${details.join(", ")}: ${options.join("; ")}`] : details;
}

/** A label often follows its field. The note about the field must not seem to belong to the label before. */
function moveAfterLabel(field: Element, isBareChoice: boolean): void {
  const next = DomUtils.nextElementSibling(field);
  if (next?.name === "label" && field.attribs.id && next.attribs.for === field.attribs.id) DomUtils.append(next, field);
  else if (isBareChoice && field.next && isText(field.next) && field.next.data.trim())
    DomUtils.append(field.next, field);
}

/** A field's name in the form's data, unless the text beside it already serves as its label. */
function fallbackLabel(field: Element): string {
  const isOnlyField = field.parent !== null && descendants(field.parent).filter(isField).length === 1;
  const followsText = field.prev !== null && isText(field.prev) && field.prev.data.trim() !== "";
  const followsLabel = followsText || DomUtils.prevElementSibling(field)?.name === "label";
  const hasTextBeside = isOnlyField && textContent(field.parent ?? field).trim() !== textContent(field).trim();
  return followsLabel || hasTextBeside ? "" : (field.attribs.name ?? "");
}

/** `labelled` holds the ids that some `<label for>` names. */
export function describeField(field: Element, byId: ElementsById, labelled: ReadonlySet<string>): void {
  const { name, attribs } = field;
  const type = attribs.type?.toLowerCase() ?? "";
  if (!isField(field)) return;
  if (name === "input" && BUTTON_TYPES.test(type)) {
    replaceElement(field, "button", ` ${attribs.value ?? attribs.alt ?? ""} `);
    return;
  }
  const isInForm = closest(field, (outer) => outer.name === "form") !== undefined;
  const label = closest(field, (outer) => outer.name === "label");
  // Outside a form, a disabled checkbox is an item of a task list, and any other bare one switches a style.
  if (/^(?:checkbox|radio)$/.test(type) && !isInForm && (attribs.disabled !== undefined || !label)) return;
  if (type === "search" && !isInForm) return;
  // A field that is kept from keyboards and screen readers is a trap for spam programs.
  if (attribs.tabindex === "-1" && closest(field, (outer) => outer.attribs["aria-hidden"] === "true")) return;
  moveAfterLabel(field, label === undefined && /^(?:checkbox|radio)$/.test(type));
  const hasLabel = label !== undefined || labelled.has(attribs.id ?? "");
  const ownLabels = hasLabel ? [attribs.placeholder] : [accessibleName(field, byId), attribs.placeholder];
  const words = [...new Set(ownLabels.filter(Boolean))].join(": ") || (hasLabel ? "" : fallbackLabel(field));
  replaceElement(field, TRANSPARENT, ` ${words} (${detailsOf(field, byId).join(", ")}) `);
  // Each field gets a line of its own, together with a label that wraps it.
  if (isInForm) DomUtils.append(label ?? field, newElement("br"));
}

/** A gauge with no text of its own is given its value. */
export function describeGauge(gauge: Element): void {
  const { value, max = "1" } = gauge.attribs;
  if (value !== undefined && !textContent(gauge).trim()) replaceElement(gauge, TRANSPARENT, ` ${value} of ${max} `);
}
