import type { Element } from "domhandler";
import type { Json, JsonObject } from "../../core/json.ts";
import { CONFIRM_ARGUMENT } from "../../format/action.ts";
import { defaultButton, type FormParts, isButton, isNetlifyForm, isTrap, kindOf } from "./controls.ts";
import { type Declaration, declarationOf } from "./declarations.ts";
import { claimName, snakeCase } from "./names.ts";

function isFixed(control: Element): boolean {
  const { readonly, value } = control.attribs;
  // A date picker's box is read-only too, but starts empty.
  return kindOf(control) === "hidden" || (readonly !== undefined && Boolean(value) && kindOf(control) === "text");
}

/** Many backends look for the button's name to know that the form was sent. */
function buttonPairs(button: Element | undefined): [string, string][] {
  const name = button?.attribs.name;
  if (!button || !name) return [];
  if (kindOf(button) === "image") return ["x", "y"].map((axis) => [`${name}.${axis}`, "0"]);
  return [[name, button.attribs.value ?? (button.name === "input" ? "Submit" : "")]];
}

/** What a browser posts whatever the person types. A name may come more than once. */
export function fixedPairs(parts: FormParts): [name: string, value: string][] {
  const { form, controls } = parts;
  const pairs = controls.flatMap((control): [string, string][] => {
    const { name, value = "" } = control.attribs;
    if (!name || isButton(control)) return [];
    if (isFixed(control)) return [[name, name.toLowerCase() === "_charset_" ? "UTF-8" : value]];
    return isTrap(control, form) && kindOf(control) !== "checkbox" ? [[name, value]] : [];
  });
  // Netlify adds this field when it deploys the page.
  const lacksFormName = isNetlifyForm(form) && !pairs.some(([name]) => name === "form-name");
  if (lacksFormName && form.attribs.name) pairs.unshift(["form-name", form.attribs.name]);
  return [...pairs, ...buttonPairs(defaultButton(parts))];
}

/** The controls that a person fills in, by the name under which they are posted. */
export function askedControls({ form, controls }: FormParts): Map<string, [Element, ...Element[]]> {
  const groups = new Map<string, [Element, ...Element[]]>();
  for (const control of controls) {
    const { name } = control.attribs;
    if (!name || isButton(control) || isFixed(control) || isTrap(control, form)) continue;
    if (!groups.get(name)?.push(control)) groups.set(name, [control]);
  }
  return groups;
}

function isUsableName(name: string): boolean {
  return /^[a-z_][\w-]{0,63}$/i.test(name) && name !== CONFIRM_ARGUMENT && name !== "__proto__";
}

/** Makes `email` of `fields[email]`. A numbered name such as `entry.123` says less than the label does. */
function nameFor(posted: string, label: string): string {
  const last = posted.split(/[[\]]/).findLast(Boolean) ?? "";
  const candidates = /\d/.test(last) ? [label, posted] : [last, label];
  return candidates.map(snakeCase).find(isUsableName) ?? "field";
}

function configOf(name: string, posted: string, { type, optional, label, rule, options }: Declaration): Json {
  const saysMore = label !== "" && label.toLowerCase() !== name.toLowerCase().replace(/[_-]/g, " ");
  const sentence = rule && !/[.?!]$/.test(label) ? `${label}.` : label;
  const description = [saysMore && sentence, rule].filter(Boolean).join(" ") || undefined;
  const details = Object.entries({ description, ...options, posted_as: posted === name ? undefined : posted });
  const given = details.filter(([, value]) => value !== undefined);
  const plain = optional ? `${type}?` : type;
  return given.length > 0 ? { type: plain, ...Object.fromEntries(given) } : plain;
}

/** A form's controls as an action's `input` and `constants`. */
export function fieldsOf(parts: FormParts): { input: JsonObject; constants: Record<string, string> } {
  const fixed = new Map(fixedPairs(parts));
  const groups = askedControls(parts);
  const taken = new Set([...groups.keys()].filter(isUsableName));
  const fields = [...groups].map(([posted, group]) => {
    const declaration = declarationOf(group, fixed.get(posted), parts.page);
    const name = isUsableName(posted) ? posted : claimName(nameFor(posted, declaration.label), taken);
    return [name, configOf(name, posted, declaration)];
  });
  const constants = [...fixed].filter(([name]) => !groups.has(name));
  return { input: Object.fromEntries(fields), constants: Object.fromEntries(constants) };
}
