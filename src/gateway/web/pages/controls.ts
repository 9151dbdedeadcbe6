import { html } from "hono/html";
import { asOfToday } from "../../../core/fields/calendar.ts";
import type { FormControl } from "../../../core/fields/form.ts";
import { formatHintOf, formControlOf, labelOf, MAX_INPUT_LENGTH } from "../../../core/fields/form.ts";
import { type Field, type TypeName, valueType } from "../../../core/fields/types.ts";
import { childOf, isList } from "../../../core/json.ts";
import type { ApiError } from "../../base/errors.ts";
import type { Html } from "./document.ts";

/** Splits an error into a message for each field, which begins with the field's label. */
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

/** Whether a typed input can show this text. A browser drops a value that does not fit, such as a time with its zone. */
function fitsControl(type: TypeName, text: string): boolean {
  if (type === "number" || type === "integer") return /^-?\d+(?:\.\d+)?$/.test(text);
  return valueType(type).accepts(text) && (type !== "datetime" || /T[\d:]+$/.test(text));
}

/** The words around a form's controls. */
export interface ControlWords {
  label(name: string): string;
  formatHint(field: Field): string;
  readonly optional: string;
  readonly yes: string;
  readonly no: string;
}

const CONSOLE_WORDS: ControlWords = {
  label: labelOf,
  formatHint: formatHintOf,
  optional: "optional",
  yes: "Yes",
  no: "No",
};

type Option = readonly [value: string, label: string];

function select(attributes: Html, options: readonly Option[], chosen: string): Html {
  const items = options.map(
    ([value, label]) => html`<option value="${value}" ${value === chosen ? "selected" : ""}>${label}</option>`,
  );
  return html`<select ${attributes}><option value=""></option>${items}</select>`;
}

function input(field: Field, attributes: Html, inputType: string, text: string): Html {
  const { type, min, max, step: minutes } = asOfToday(field);
  const hasSeconds = type.endsWith("time") && /:\d\d:/.test(text);
  const anyStep = type === "number" || hasSeconds ? html`step="any"` : "";
  const step = minutes ? html`step="${minutes * 60}"` : anyStep;
  const lowest = min === undefined ? "" : html`min="${min}"`;
  const highest = max === undefined ? "" : html`max="${max}"`;
  const shownType = !text || fitsControl(type, text) ? inputType : "text";
  return html`<input ${attributes} type="${shownType}" value="${text}" ${step} ${lowest} ${highest}>`;
}

function singleControl(
  field: Field,
  control: FormControl,
  text: string,
  ownAttributes: Html,
  words: ControlWords,
): Html {
  const attributes = html`${ownAttributes} ${field.optional ? "" : "required"}`;
  if (control.kind === "select")
    return select(
      attributes,
      control.choices.map((choice) => [choice, choice]),
      text,
    );
  if (control.kind === "boolean")
    return select(
      attributes,
      [
        ["true", words.yes],
        ["false", words.no],
      ],
      text || (field.optional ? "" : "false"),
    );
  // What was typed comes back whole, even if the field's usual control has only one line.
  const fitsOneLine = !/[\r\n]/.test(text) && text.length <= MAX_INPUT_LENGTH;
  if (control.kind === "input" && fitsOneLine) return input(field, attributes, control.inputType, text);
  // A browser drops the first line break of a textarea, so one is added.
  return html`<textarea ${attributes} rows="4">\n${text}</textarea>`;
}

function fieldRow(
  field: Field,
  id: string,
  name: string,
  texts: readonly string[],
  fault: string | undefined,
  words: ControlWords,
): Html {
  const control = formControlOf(field);
  const format = words.formatHint(field);
  const label = html`${words.label(field.name)}${field.optional ? html` <span class="soft">${words.optional}</span>` : ""}`;
  const notes = html`<div id="${id}-notes">
    ${(field.description || format) && html`<p class="hint">${field.description} ${format}</p>`}
    ${fault && html`<p class="fault">${fault}</p>`}</div>`;
  if (control.kind === "checkboxes") {
    const boxes = control.choices.map(
      (choice) =>
        html`<label class="choice"><input type="checkbox" name="${name}" value="${choice}" ${texts.includes(choice) ? "checked" : ""}> ${choice}</label>`,
    );
    return html`<fieldset class="field" id="${id}" aria-describedby="${id}-notes"><legend>${label}</legend>${notes}${boxes}</fieldset>`;
  }
  const attributes = html`id="${id}" name="${name}" aria-describedby="${id}-notes" aria-invalid="${String(fault !== undefined)}"`;
  return html`<div class="field"><label for="${id}">${label}</label>${notes}${singleControl(field, control, texts.join("\n"), attributes, words)}</div>`;
}

/** A control for each field, holding what was typed. The one for `fields[0]` has the id `field-0`. */
export function fieldRows(
  fields: readonly Field[],
  typed: URLSearchParams,
  faults: ReadonlyMap<string, string>,
  words: ControlWords,
  namePrefix = "",
): Html[] {
  return fields.map((field, index) =>
    fieldRow(field, `field-${index}`, namePrefix + field.name, typed.getAll(field.name), faults.get(field.name), words),
  );
}

/** The console's form for an action, under a summary of what was wrong with it. */
export function controls(fields: readonly Field[], typed: URLSearchParams, error?: ApiError, namePrefix = ""): Html {
  const faults = faultsByField(fields, error);
  const links = fields.flatMap(({ name }, index) =>
    faults.has(name) ? html`<li><a href="#field-${index}">${faults.get(name)}</a></li>` : [],
  );
  return html`${error && html`<div class="notice bad" role="alert">${links.length > 0 ? html`<ul>${links}</ul>` : error.message}</div>`}
    ${fieldRows(fields, typed, faults, CONSOLE_WORDS, namePrefix)}`;
}
