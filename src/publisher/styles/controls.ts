import type { Element } from "domhandler";
import { decodePath } from "../../format/paths.ts";
import { closest, findAttribute, isInside } from "../html/tree.ts";

/** The attributes by which a control names the element that it shows. Any `data-` attribute may do so too. */
const POINTING_ATTRIBUTES =
  /^(?:href|aria-controls|aria-owns|for|popovertarget|commandfor|data-|on(?:click|change|mouse)|@click|x-on:)/;
const HANDLER_ATTRIBUTES = /^(?:onclick|@click|x-on:click|v-on:click|aria-expanded|data-(?:bs-)?toggle)/;

/** Whether pressing an element may change what the page shows. Sending a form does not count. */
export function isToggle(element: Element): boolean {
  const { name, attribs } = element;
  if (name === "button") return attribs.type === "button" || !closest(element, (outer) => outer.name === "form");
  if (attribs.role === "button" || attribs.role === "tab") return true;
  if (name === "a" && /^(?:#!?$|javascript:)/i.test(attribs.href ?? "")) return true;
  if (name === "a" && attribs.href === undefined && /\btab\b/.test(attribs.class ?? "")) return true;
  return findAttribute(element, HANDLER_ATTRIBUTES) !== undefined;
}

function idsNamedBy(attribute: string, value: string): string[] {
  if (attribute === "href") return value.startsWith("#") ? [decodePath(value.slice(1))] : [];
  if (/^(?:on|@|x-on:)/.test(attribute)) return [...value.matchAll(/["']#?([\w:-]+)["']/g)].map(([, id = ""]) => id);
  return value.length < 200 ? value.split(/[\s,]+/).map((id) => id.replace(/^#/, "")) : [];
}

/** The element that each control shows, for the controls that name one by its id. */
export function targetsOfControls(elements: readonly Element[]): Map<Element, Element> {
  const byId = elementsById(elements);
  const targets = new Map<Element, Element>();
  if (byId.size === 0) return targets;
  for (const control of elements) {
    for (const attribute in control.attribs) {
      if (attribute === "class" || !POINTING_ATTRIBUTES.test(attribute) || /parent/.test(attribute)) continue;
      const named = idsNamedBy(attribute, control.attribs[attribute] ?? "").map((id) => byId.get(id));
      const target = named.find((element) => element && !isInside(control, element));
      if (target && !targets.has(control)) targets.set(control, target);
    }
  }
  return targets;
}

export type ElementsById = ReadonlyMap<string, Element>;

export function elementsById(elements: readonly Element[]): ElementsById {
  const byId = new Map<string, Element>();
  for (const element of elements) {
    const id = element.attribs.id ?? (element.name === "a" ? element.attribs.name : undefined);
    if (id && !byId.has(id)) byId.set(id, element);
  }
  return byId;
}
