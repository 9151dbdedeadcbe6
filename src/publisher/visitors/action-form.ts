import { type Field, isListType, type TypeName } from "../../core/fields/types.ts";
import type { Action } from "../../format/action.ts";
import { type Attributes, escapeHtml, openTag } from "../html/tags.ts";

const INPUT_TYPES: Partial<Record<TypeName, Attributes>> = {
  number: { type: "number", step: "any" },
  integer: { type: "number", step: "1" },
  date: { type: "date" },
  time: { type: "time" },
  datetime: { type: "datetime-local" },
  url: { type: "url" },
  email: { type: "email", autocomplete: "email" },
};
/** Text fields whose names tell a browser what to fill in. */
const KNOWN_TEXTS = new Map<string, Attributes>([
  ["name", { autocomplete: "name" }],
  ["phone", { type: "tel", autocomplete: "tel" }],
]);
const LONG_TEXT_NAME = /^(?:notes?|message|comments?|details|description)$/;
const LONG_TEXT_LENGTH = 200;

/** `party_size` and `partySize` read "Party size". */
function wordsOf(name: string): string {
  const words = name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/[_-]+/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function control({ name, type, enum: choices, min, max, max_length }: Field, common: Attributes): string {
  if (choices) {
    const options = ["", ...choices.map(String)].map(
      (value) => `${openTag("option", { value })}${escapeHtml(value)}</option>`,
    );
    return `${openTag("select", common)}${options.join("")}</select>`;
  }
  if (isListType(type) || type === "object") return `${openTag("textarea", { ...common, rows: "3" })}</textarea>`;
  const attributes = { ...common, maxlength: max_length?.toString() };
  if (type === "string" && (LONG_TEXT_NAME.test(name) || (max_length ?? 0) > LONG_TEXT_LENGTH))
    return `${openTag("textarea", { ...attributes, rows: "3" })}</textarea>`;
  // A browser counts whole numbers from `min`.
  const least = type === "integer" && min !== undefined ? Math.ceil(Number(min)) : min;
  const kind = type === "string" ? KNOWN_TEXTS.get(name) : INPUT_TYPES[type];
  return openTag("input", { type: "text", ...kind, ...attributes, min: least?.toString(), max: max?.toString() });
}

function fieldHtml(action: Action, field: Field, options: Attributes): string {
  const { name, type, optional, description, enum: choices } = field;
  const id = `${action.name}-${name}`;
  const format = type.startsWith("object") ? "As JSON." : isListType(type) && !choices ? "One on each line." : "";
  const advice = [description, format].filter(Boolean).join(" ");
  const hint = advice && `${openTag("small", { id: `${id}-hint` })}${escapeHtml(advice)}</small>`;
  const described = { "aria-describedby": hint ? `${id}-hint` : undefined };
  const words = escapeHtml(options[`label-${name.toLowerCase()}`] ?? wordsOf(name));
  const title =
    optional && type !== "boolean" ? `${words} <small>(${escapeHtml(options.optional ?? "optional")})</small>` : words;
  const common = { name, ...described, toolparamdescription: advice || undefined };
  const checkbox = (value: string, text: string): string =>
    `<label>${openTag("input", { type: "checkbox", ...common, value })}${text}</label>`;

  if (type === "boolean") return `<div>${checkbox("true", title)}${hint}</div>`;
  if (choices && isListType(type)) {
    const boxes = choices.map((choice) => checkbox(String(choice), escapeHtml(String(choice))));
    return `<fieldset><legend>${title}</legend>${boxes.join("")}${hint}</fieldset>`;
  }
  const input = control(field, { id, ...common, required: optional ? undefined : "" });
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
