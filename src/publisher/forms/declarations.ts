import type { Element } from "domhandler";
import { type TypeName, valueType } from "../../core/fields/types.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { oneLine } from "../../core/text.ts";
import { closest, descendants, textContent } from "../html/tree.ts";
import { isRequired, kindOf, type PageParts } from "./controls.ts";
import { choiceLabel, fieldLabel, groupLabel } from "./labels.ts";

/** A field, as the controls that share one name describe it. */
export interface Declaration {
  readonly type: TypeName;
  readonly optional: boolean;
  readonly label: string;
  /** A rule that no option of a field can express, as a sentence. */
  readonly rule?: string;
  readonly options: JsonObject;
}

interface Choice {
  readonly label: string;
  readonly value: string;
}

const TYPES: Readonly<Record<string, TypeName>> = {
  email: "email",
  url: "url",
  date: "date",
  time: "time",
  "datetime-local": "datetime",
};
const FORMATS: Readonly<Record<string, string>> = { month: "2027-03", week: "2027-W09", color: "#336699" };
const PROMPT = /^(?:--|(?:please )?(?:select|choose)\b)/i;

function typeOf(control: Element): TypeName {
  const kind = kindOf(control);
  if (kind !== "number" && kind !== "range") return Object.hasOwn(TYPES, kind) ? (TYPES[kind] ?? "string") : "string";
  const { step = "1", min = "0" } = control.attribs;
  return Number.isInteger(Number(step)) && Number.isInteger(Number(min)) ? "integer" : "number";
}

/** A browser ignores a bound that is not a value of the type. */
function boundOf(text: string | undefined, type: TypeName): Json | undefined {
  const { rank, accepts } = valueType(type);
  if (!rank || !text?.trim()) return undefined;
  const value = type === "integer" || type === "number" ? Number(text) : text;
  return accepts(value) ? value : undefined;
}

function typedField(control: Element, page: PageParts): Declaration {
  const { min, max, maxlength = "", pattern } = control.attribs;
  const type = typeOf(control);
  const kind = kindOf(control);
  const hasLength = /^(?:string|email|url)$/.test(type) && /^[1-9]\d{0,8}$/.test(maxlength);
  const format = Object.hasOwn(FORMATS, kind) ? `Written like ${FORMATS[kind]}.` : undefined;
  return {
    type,
    optional: !isRequired(control) && kind !== "range",
    label: fieldLabel(control, page),
    rule: pattern ? `It must match the pattern ${pattern}` : format,
    options: {
      min: boundOf(min, type),
      max: boundOf(max, type),
      max_length: hasLength ? Number(maxlength) : undefined,
    },
  };
}

/** The agent and the person see the labels, and the backend gets the values. */
function choiceOptions(choices: readonly Choice[]): JsonObject {
  if (choices.length === 0) return {};
  const labels = new Set(choices.map(({ label }) => label));
  const labelsTellApart = labels.size === choices.length && !labels.has("");
  if (!labelsTellApart) return { enum: [...new Set(choices.map(({ value }) => value))] };
  const posted = choices.filter(({ label, value }) => label !== value).map(({ label, value }) => [label, value]);
  return { enum: [...labels], posted_values: posted.length > 0 ? Object.fromEntries(posted) : undefined };
}

function selectField(select: Element, page: PageParts): Declaration {
  const all = descendants(select)
    .filter(({ name }) => name === "option")
    .map((option, index) => {
      const text = oneLine(textContent(option));
      const { label = text, value = text, disabled } = option.attribs;
      const group = closest(option, ({ name }) => name === "optgroup");
      const isPrompt = value === "" || (index === 0 && PROMPT.test(text));
      return { label, value, isPrompt, isDisabled: (disabled ?? group?.attribs.disabled) !== undefined };
    });
  const isMultiple = select.attribs.multiple !== undefined;
  const prompt = all.find(({ isPrompt }) => isPrompt);
  return {
    type: isMultiple ? "string[]" : "string",
    // Without a prompt among its options, a list always posts one of them.
    optional: !isRequired(select) && (isMultiple || prompt !== undefined),
    label: fieldLabel(select, page) || (prompt?.label ?? ""),
    options: choiceOptions(all.filter(({ isPrompt, isDisabled }) => !isPrompt && !isDisabled)),
  };
}

function checkboxField(box: Element, unticked: string | undefined, page: PageParts): Declaration {
  const { value = "on" } = box.attribs;
  const isDefault = value === "true" && unticked === undefined;
  return {
    type: "boolean",
    optional: !isRequired(box),
    label: choiceLabel(box, page),
    options: {
      enum: isRequired(box) ? [true] : undefined,
      posted_values: isDefault ? undefined : { true: value, ...(unticked !== undefined && { false: unticked }) },
    },
  };
}

function groupField(first: Element, group: readonly Element[], page: PageParts): Declaration {
  const isRadio = kindOf(first) === "radio";
  const hasDefault = isRadio && group.some(({ attribs }) => attribs.checked !== undefined);
  const choices = group.map((control) => ({ label: choiceLabel(control, page), value: control.attribs.value ?? "on" }));
  return {
    type: isRadio ? "string" : "string[]",
    optional: !group.some(isRequired) && !hasDefault,
    label: groupLabel(first, page),
    options: choiceOptions(choices),
  };
}

/** `group` holds the controls of one name, and `hiddenValue` is that of a hidden field which has the name too. */
export function declarationOf(
  group: readonly [Element, ...Element[]],
  hiddenValue: string | undefined,
  page: PageParts,
): Declaration {
  const [first] = group;
  const kind = kindOf(first);
  if (kind === "checkbox" && group.length === 1) return checkboxField(first, hiddenValue, page);
  if (kind === "checkbox" || kind === "radio") return groupField(first, group, page);
  const field = kind === "select" ? selectField(first, page) : typedField(first, page);
  if (group.length === 1) return field;
  const { enum: choices, posted_values: posted } = field.options;
  return { ...field, type: "string[]", options: { enum: choices, posted_values: posted, max_length: group.length } };
}
