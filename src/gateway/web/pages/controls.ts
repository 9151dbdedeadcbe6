import { html } from "hono/html";
import { type Field, isListType, type TypeName, valueType } from "../../../core/fields/types.ts";
import { childOf, isList } from "../../../core/json.ts";
import type { ApiError } from "../../base/errors.ts";
import { labelOf } from "../../base/wording.ts";
import type { Html } from "./document.ts";

const INPUT_TYPES: Partial<Record<TypeName, string>> = {
  date: "date",
  time: "time",
  datetime: "datetime-local",
  email: "email",
  number: "number",
  integer: "number",
};
const LONGEST_LINE = 200;

/** A refusal's sentences by field, each beginning with the field's label. */
function faultsByField(fields: readonly Field[], error: ApiError | undefined): Map<string, string> {
  const listed = error?.details?.faults;
  const faults = isList(listed) ? listed : [{ field: error?.details?.field, message: error?.message }];
  return new Map(
    fields.flatMap(({ name }) => {
      const fault = faults.find((found) => `${childOf(found, "field")}.`.startsWith(`input.${name}.`));
      const message = String(childOf(fault, "message")).replace(/^input\./, "");
      return fault ? [[name, labelOf(name) + message.slice(name.length)]] : [];
    }),
  );
}

/** A typed control drops a value that does not fit it, such as a time with its zone. */
function fitsControl(type: TypeName, text: string): boolean {
  if (type === "number" || type === "integer") return /^-?\d+(?:\.\d+)?$/.test(text);
  return valueType(type).accepts(text) && (type !== "datetime" || /T[\d:]+$/.test(text));
}

function control(field: Field, texts: readonly string[], attributes: Html): Html {
  const { type, optional, enum: choices, min, max } = field;
  const text = texts.join("\n");
  const shared = html`${attributes} ${optional ? "" : "required"}`;
  if (choices || type === "boolean") {
    const options = choices?.map((choice) => [String(choice), String(choice)]) ?? [
      ["true", "Yes"],
      ["false", "No"],
    ];
    const chosen = type === "boolean" && !optional ? text || "false" : text;
    return html`<select ${shared}><option value=""></option>${options.map(
      ([value, label]) => html`<option value="${value}" ${value === chosen ? "selected" : ""}>${label}</option>`,
    )}</select>`;
  }
  const isLong = type === "string" && (field.max_length ?? 0) > LONGEST_LINE;
  // A parser drops the first line break of a textarea.
  if (isLong || isListType(type) || type === "object" || /[\r\n]/.test(text) || text.length > LONGEST_LINE)
    return html`<textarea ${shared} rows="4">\n${text}</textarea>`;
  const inputType = ((!text || fitsControl(type, text)) && INPUT_TYPES[type]) || "text";
  const step = type === "number" || (type.endsWith("time") && /:\d\d:/.test(text)) ? html`step="any"` : "";
  return html`<input ${shared} type="${inputType}" value="${text}" ${step} ${min === undefined ? "" : html`min="${min}"`} ${max === undefined ? "" : html`max="${max}"`}>`;
}

function fieldRow(field: Field, id: string, name: string, texts: readonly string[], fault: string | undefined): Html {
  const { type, enum: choices } = field;
  const format = type.startsWith("object") ? "As JSON." : isListType(type) && !choices ? "One on each line." : "";
  const label = html`${labelOf(field.name)}${field.optional ? html` <span class="soft">optional</span>` : ""}`;
  const notes = html`<div id="${id}-notes">
    ${(field.description || format) && html`<p class="hint">${field.description} ${format}</p>`}
    ${fault && html`<p class="fault">${fault}</p>`}</div>`;
  if (choices && isListType(type))
    return html`<fieldset class="field" id="${id}" aria-describedby="${id}-notes"><legend>${label}</legend>${notes}${choices
      .map(String)
      .map(
        (choice) =>
          html`<label class="choice"><input type="checkbox" name="${name}" value="${choice}" ${texts.includes(choice) ? "checked" : ""}> ${choice}</label>`,
      )}</fieldset>`;
  const attributes = html`id="${id}" name="${name}" aria-describedby="${id}-notes" aria-invalid="${String(fault !== undefined)}"`;
  return html`<div class="field"><label for="${id}">${label}</label>${notes}${control(field, texts, attributes)}</div>`;
}

/** A form's controls, holding what was typed, under a summary of what was wrong with it. */
export function controls(fields: readonly Field[], typed: URLSearchParams, error?: ApiError, namePrefix = ""): Html {
  const faults = faultsByField(fields, error);
  const links = fields.flatMap(({ name }, index) =>
    faults.has(name) ? html`<li><a href="#field-${index}">${faults.get(name)}</a></li>` : [],
  );
  return html`${error && html`<div class="notice bad" role="alert">${links.length > 0 ? html`<ul>${links}</ul>` : error.message}</div>`}
    ${fields.map((field, index) => fieldRow(field, `field-${index}`, namePrefix + field.name, typed.getAll(field.name), faults.get(field.name)))}`;
}
