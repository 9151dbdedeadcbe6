import { fixedBound, hasCalendarRule } from "../../core/fields/calendar.ts";
import {
  type FormControl,
  formatHintOf,
  formControlOf,
  HONEYPOT_FIELD,
  isInboxEndpoint,
  labelOf,
} from "../../core/fields/form.ts";
import { describeField } from "../../core/fields/schema.ts";
import { type Field, isListType, type TypeName } from "../../core/fields/types.ts";
import { childOf } from "../../core/json.ts";
import type { Action } from "../../format/action.ts";
import { postedValue } from "../../format/action-body.ts";
import { type ActionField, postedName } from "../../format/action-delivery.ts";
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
const USUAL_ITEM_BOXES = 3;
const MAX_ITEM_BOXES = 10;
const LONG_TEXT_NAME = /^(?:notes?|message|comments?|details|description)$/;

function splitCamelCase(name: string): string {
  return name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

function hiddenHtml(name: string, value: string): string {
  return openTag("input", { type: "hidden", name, value });
}

function selectHtml(field: ActionField, choices: readonly string[], attributes: Attributes): string {
  const options = ["", ...choices].map(
    (choice) => `${openTag("option", { value: postedValue(field, choice) })}${escapeHtml(choice)}</option>`,
  );
  return `${openTag("select", attributes)}${options.join("")}</select>`;
}

/**
 * With `maxlength`, a browser would cut a paste and say nothing. A pattern makes it refuse the form instead. A textarea
 * takes no pattern, so there the endpoint refuses it.
 */
function lengthLimit({ max_length: maxLength }: Field): Attributes {
  return maxLength === undefined ? {} : { pattern: `.{0,${maxLength}}`, title: `≤ ${maxLength}` };
}

function inputHtml(field: Field, inputType: string, attributes: Attributes): string {
  const { name, type, step } = field;
  // A page is built once and read on many days, so the endpoint alone checks a bound that moves.
  const [min, max] = [fixedBound(field.min), fixedBound(field.max)];
  // A browser counts steps from `min`, so that of a whole number must be whole too.
  const lowest = type === "integer" && min !== undefined ? Math.ceil(Number(min)) : min;
  return openTag("input", {
    type: inputType,
    ...(type === "string" ? ATTRIBUTES_BY_NAME.get(name) : ATTRIBUTES_BY_TYPE[type]),
    ...attributes,
    ...lengthLimit(field),
    min: lowest?.toString(),
    max: max?.toString(),
    ...(step && { step: String(step * 60) }),
  });
}

/** A form's backend takes a list as one name, repeated, so each item needs a box of its own. */
function itemBoxesHtml(field: Field, label: string, attributes: Attributes): string {
  const typed = field.type === "number[]" ? { type: "number", step: "any" } : { type: "text" };
  const boxes = Array.from({ length: Math.min(field.max_length ?? USUAL_ITEM_BOXES, MAX_ITEM_BOXES) }, (_, index) => {
    const required = index === 0 && !field.optional ? "" : undefined;
    return `<label>${label} ${index + 1} ${openTag("input", { ...typed, ...attributes, required })}</label>`;
  });
  return boxes.join("");
}

function controlHtml(field: ActionField, control: FormControl, attributes: Attributes): string {
  if (control.kind === "select") return selectHtml(field, control.choices, attributes);
  const isNamedAsLongText = field.type === "string" && LONG_TEXT_NAME.test(field.name);
  if (control.kind === "input" && !isNamedAsLongText) return inputHtml(field, control.inputType, attributes);
  return `${openTag("textarea", { ...attributes, rows: "3" })}</textarea>`;
}

function fieldHtml(action: Action, field: ActionField, options: Attributes): string {
  const { name, optional } = field;
  const id = `${action.name}-${name}`;
  const hasItemBoxes = action.encoding === "form" && isListType(field.type) && !field.enum;
  const hintText = [field.description, !hasItemBoxes && formatHintOf(field)].filter(Boolean).join(" ");
  const hint = hintText && `${openTag("small", { id: `${id}-hint` })}${escapeHtml(hintText)}</small>`;
  const declaredLabel = options[`label-${name.toLowerCase()}`] ?? childOf(action.guest_pages?.labels, name);
  const label = escapeHtml(String(declaredLabel ?? labelOf(splitCamelCase(name))));
  const attributes = {
    name: postedName(field),
    "aria-describedby": hint ? `${id}-hint` : undefined,
    toolparamdescription: (hasCalendarRule(field) ? describeField(field) : hintText) || undefined,
  };
  const checkbox = (value: string | boolean, text: string, required?: ""): string =>
    `<label>${openTag("input", { type: "checkbox", ...attributes, value: postedValue(field, value), required })}${text}</label>`;
  if (field.type === "boolean") {
    const unticked = postedValue(field, false);
    const fallback = unticked === undefined ? "" : hiddenHtml(attributes.name, unticked);
    const mustBeTicked = !optional && field.enum?.includes(false) === false;
    return `<div>${fallback}${checkbox(true, label, mustBeTicked ? "" : undefined)}${hint}</div>`;
  }

  const title = optional ? `${label} <small>(${escapeHtml(options.optional ?? "optional")})</small>` : label;
  if (hasItemBoxes)
    return `<fieldset><legend>${title}</legend>${itemBoxesHtml(field, label, attributes)}${hint}</fieldset>`;
  const control = formControlOf(field);
  if (control.kind === "checkboxes") {
    const boxes = control.choices.map((choice) => checkbox(choice, escapeHtml(choice)));
    return `<fieldset><legend>${title}</legend>${boxes.join("")}${hint}</fieldset>`;
  }
  const input = controlHtml(field, control, { id, ...attributes, required: optional ? undefined : "" });
  return `<div>${openTag("label", { for: id })}${title}</label>${input}${hint}</div>`;
}

/** Only a gateway's inbox knows the honeypot. Another endpoint might refuse the extra field. */
function honeypotHtml({ endpoint, encoding, fields }: Action): string[] {
  if (encoding || !isInboxEndpoint(endpoint) || fields.some(({ name }) => name === HONEYPOT_FIELD)) return [];
  const input = openTag("input", {
    type: "text",
    name: HONEYPOT_FIELD,
    tabindex: "-1",
    autocomplete: "off",
    toolparamdescription: "Leave this empty.",
  });
  return [`<div hidden>${input}</div>`];
}

/**
 * The form for `foyer form` and `<mira-action>`, whose attributes are the `options`. It has no `toolautosubmit`, so a
 * browser's agent may fill it in, and only the person can send it.
 */
export function actionForm(action: Action, options: Attributes, lineBreak = ""): string {
  const form = {
    method: "post",
    action: action.endpoint,
    "accept-charset": "utf-8",
    toolname: action.name,
    tooldescription: action.description,
  };
  return [
    `<div class="mira-action"><p>${escapeHtml(action.description)}</p>`,
    openTag("form", form),
    ...action.fields.map((field) => fieldHtml(action, field, options)),
    ...honeypotHtml(action),
    ...Object.entries(action.constants ?? {}).map(([name, value]) => hiddenHtml(name, value)),
    `<div><button class="mira-btn" type="submit">${escapeHtml(options.submit ?? "Send")}</button></div>`,
    "</form></div>",
  ].join(lineBreak);
}
