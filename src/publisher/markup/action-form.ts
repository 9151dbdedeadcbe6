import { type FormControl, formatHintOf, formControlOf, labelOf } from "../../core/fields/form.ts";
import type { Field, TypeName } from "../../core/fields/types.ts";
import type { Action } from "../../format/action.ts";
import { type Attributes, escapeHtml, openTag } from "../html/tags.ts";

/** These let a browser check a value or fill it in, since a static page has no server to do so. */
const ATTRIBUTES_BY_TYPE: Partial<Record<TypeName, Attributes>> = {
  number: { step: "any" },
  integer: { step: "1" },
  url: { type: "url" },
  email: { autocomplete: "email" },
};
const ATTRIBUTES_BY_NAME = new Map<string, Attributes>([
  ["name", { autocomplete: "name" }],
  ["phone", { type: "tel", autocomplete: "tel" }],
]);
const LONG_TEXT_NAME = /^(?:notes?|message|comments?|details|description)$/;

function splitCamelCase(name: string): string {
  return name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

function selectHtml(choices: readonly string[], attributes: Attributes): string {
  const options = ["", ...choices].map((value) => `${openTag("option", { value })}${escapeHtml(value)}</option>`);
  return `${openTag("select", attributes)}${options.join("")}</select>`;
}

function textareaHtml(field: Field, attributes: Attributes): string {
  const maxlength = field.type === "string" ? field.max_length?.toString() : undefined;
  return `${openTag("textarea", { ...attributes, maxlength, rows: "3" })}</textarea>`;
}

function inputHtml(field: Field, inputType: string, attributes: Attributes): string {
  const { name, type, min, max } = field;
  // A browser counts steps from `min`, so that of a whole number must be whole too.
  const lowest = type === "integer" && min !== undefined ? Math.ceil(Number(min)) : min;
  return openTag("input", {
    type: inputType,
    ...(type === "string" ? ATTRIBUTES_BY_NAME.get(name) : ATTRIBUTES_BY_TYPE[type]),
    ...attributes,
    maxlength: field.max_length?.toString(),
    min: lowest?.toString(),
    max: max?.toString(),
  });
}

function controlHtml(field: Field, control: FormControl, attributes: Attributes): string {
  if (control.kind === "select") return selectHtml(control.choices, attributes);
  const isNamedAsLongText = field.type === "string" && LONG_TEXT_NAME.test(field.name);
  if (control.kind === "input" && !isNamedAsLongText) return inputHtml(field, control.inputType, attributes);
  return textareaHtml(field, attributes);
}

function fieldHtml(action: Action, field: Field, options: Attributes): string {
  const { name, optional } = field;
  const id = `${action.name}-${name}`;
  const hintText = [field.description, formatHintOf(field)].filter(Boolean).join(" ");
  const hint = hintText && `${openTag("small", { id: `${id}-hint` })}${escapeHtml(hintText)}</small>`;
  const label = escapeHtml(options[`label-${name.toLowerCase()}`] ?? labelOf(splitCamelCase(name)));
  const attributes = {
    name,
    "aria-describedby": hint ? `${id}-hint` : undefined,
    toolparamdescription: hintText || undefined,
  };
  const checkbox = (value: string, text: string): string =>
    `<label>${openTag("input", { type: "checkbox", ...attributes, value })}${text}</label>`;
  if (field.type === "boolean") return `<div>${checkbox("true", label)}${hint}</div>`;

  const title = optional ? `${label} <small>(${escapeHtml(options.optional ?? "optional")})</small>` : label;
  const control = formControlOf(field);
  if (control.kind === "checkboxes") {
    const boxes = control.choices.map((choice) => checkbox(choice, escapeHtml(choice)));
    return `<fieldset><legend>${title}</legend>${boxes.join("")}${hint}</fieldset>`;
  }
  const input = controlHtml(field, control, { id, ...attributes, required: optional ? undefined : "" });
  return `<div>${openTag("label", { for: id })}${title}</label>${input}${hint}</div>`;
}

/**
 * The form for `<mira-action>`, whose attributes are the `options`. It has no `toolautosubmit`, so a browser's agent may
 * fill it in, and only the person can send it.
 */
export function actionForm(action: Action, options: Attributes): string {
  const form = { method: "post", action: action.endpoint, toolname: action.name, tooldescription: action.description };
  return [
    `<div class="mira-action"><p>${escapeHtml(action.description)}</p>`,
    openTag("form", form),
    ...action.fields.map((field) => fieldHtml(action, field, options)),
    `<div><button class="mira-btn" type="submit">${escapeHtml(options.submit ?? "Send")}</button></div>`,
    "</form></div>",
  ].join("");
}
