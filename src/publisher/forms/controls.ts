import type { Element } from "domhandler";
import { classMatcher, closest, descendants, isInside } from "../html/tree.ts";

/** A form, with what is needed to read it. */
export interface FormParts {
  readonly form: Element;
  /** The controls that belong to it and are not disabled, in document order. */
  readonly controls: readonly Element[];
  readonly page: PageParts;
}

export interface PageParts {
  readonly elements: readonly Element[];
  readonly byId: ReadonlyMap<string, Element>;
  /** Each label, by the id in its `for`. */
  readonly labels: ReadonlyMap<string, Element>;
}

const TRAP_NAME = /honey_?pot|^_?honey$|^_gotcha$|^bot[-_]?(?:field|check)$/i;
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden|left\s*:\s*-\d{4}/i;
const hasHidingClass = classMatcher("hidden|d none|honeypot");

export function isControl({ name }: Element): boolean {
  return name === "input" || name === "select" || name === "textarea" || name === "button";
}

/** An input's type, `submit` for a button that sends the form, or else the tag's name. */
export function kindOf({ name, attribs }: Element): string {
  const type = attribs.type?.trim().toLowerCase();
  if (name === "input") return type || "text";
  if (name === "button") return type === "button" || type === "reset" ? type : "submit";
  return name;
}

export function isButton(control: Element): boolean {
  return /^(?:submit|image|button|reset)$/.test(kindOf(control));
}

export function isRequired({ attribs }: Element): boolean {
  return attribs.required !== undefined || attribs["aria-required"] === "true";
}

export function pageParts(elements: readonly Element[]): PageParts {
  // Of several elements with one id, a browser takes the first.
  const byAttribute = (key: string): Map<string, Element> =>
    new Map(
      elements.toReversed().flatMap((element) => (element.attribs[key] ? [[element.attribs[key], element]] : [])),
    );
  return { elements, byId: byAttribute("id"), labels: byAttribute("for") };
}

function isDisabled(control: Element): boolean {
  const disables = ({ name, attribs }: Element): boolean => name === "fieldset" && attribs.disabled !== undefined;
  // Scripts often enable the button once the form is filled in.
  return !isButton(control) && (control.attribs.disabled !== undefined || closest(control, disables) !== undefined);
}

export function formParts(form: Element, page: PageParts): FormParts {
  const belongs = (control: Element): boolean =>
    control.attribs.form === undefined ? isInside(control, form) : control.attribs.form === form.attribs.id;
  const controls = page.elements.filter((element) => isControl(element) && belongs(element) && !isDisabled(element));
  return { form, controls, page };
}

/** The button that the Enter key presses. */
export function defaultButton({ controls }: FormParts): Element | undefined {
  return controls.find((control) => /^(?:submit|image)$/.test(kindOf(control)));
}

export function isNetlifyForm({ attribs }: Element): boolean {
  return attribs.netlify !== undefined || attribs["data-netlify"] === "true";
}

/** Whether an element holds one control and no other. */
export function holdsOneControl(element: Element): boolean {
  return descendants(element).filter((inner) => isControl(inner) && kindOf(inner) !== "hidden").length === 1;
}

function hides(element: Element): boolean {
  const { hidden, style = "", "aria-hidden": ariaHidden } = element.attribs;
  return hidden !== undefined || ariaHidden === "true" || HIDING_STYLE.test(style) || hasHidingClass(element);
}

/** Whether a control is one that only spam programs fill in. An agent must not be offered it. */
export function isTrap(control: Element, form: Element): boolean {
  const { name = "", tabindex } = control.attribs;
  const named = form.attribs["netlify-honeypot"] ?? form.attribs["data-netlify-honeypot"];
  if (name === named || TRAP_NAME.test(name)) return true;
  // Checkboxes and lists are hidden in order to be styled, and a hidden step of a form has several controls.
  if (isRequired(control) || !/^(?:text|email|url|textarea)$/.test(kindOf(control))) return false;
  const wrapper = closest(control, (outer) => outer === form || hides(outer));
  return tabindex === "-1" || hides(control) || (wrapper !== undefined && wrapper !== form && holdsOneControl(wrapper));
}
