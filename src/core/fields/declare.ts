import { isList, isObject, type Json, type JsonObject, withoutKeys } from "../json.ts";
import { suggest } from "../suggest.ts";
import { mention } from "../text.ts";
import { type Field, isListType, TYPE_NAMES, type TypeName, valueType } from "./types.ts";

export interface DeclarationFault {
  /** The keys that lead to it, such as a field's name and its option. */
  readonly path: readonly string[];
  readonly message: string;
  readonly hint: string;
}

type Complaint = [message: string, hint: string];
type OptionCheck = (value: Json, type: TypeName) => Complaint | undefined;

const checkBound: OptionCheck = (value, type) => {
  const { rank, accepts, expected } = valueType(type);
  if (!rank)
    return [`does not apply to the type ${type}.`, "It bounds numbers, dates and times. Text takes max_length."];
  return accepts(value)
    ? undefined
    : [`must be ${expected}, got ${mention(value)}.`, "Write it as a value of the field."];
};

const OPTION_CHECKS: Record<string, OptionCheck> = {
  description: (value) => (typeof value === "string" ? undefined : ["must be a string.", "Put it in double quotes."]),
  optional: (value) =>
    typeof value === "boolean" ? undefined : ["must be true or false.", "Write it without quotes."],
  enum: (value, type) => {
    const { accepts, expected } = valueType(type);
    if (type.startsWith("object")) return [`does not apply to the type ${type}.`, "Remove it."];
    if (isList(value) && value.length > 0 && value.every(accepts)) return undefined;
    return [`must be a list in which each choice is ${expected}.`, "List at least one choice, in square brackets."];
  },
  min: checkBound,
  max: checkBound,
  max_length: (value, type) => {
    if (!isListType(type) && !["string", "email", "url"].includes(type)) {
      return [`does not apply to the type ${type}.`, "It bounds text and lists. Numbers, dates and times take max."];
    }
    if (Number.isSafeInteger(value) && Number(value) > 0) return undefined;
    return [`must be a whole number above 0, got ${mention(value)}.`, "Write it without quotes."];
  },
};

function readField(name: string, declared: Json | undefined): Field | DeclarationFault[] {
  const fault = ([message, hint]: Complaint, ...option: string[]): DeclarationFault => ({
    path: [name, ...option],
    message,
    hint,
  });
  const form = typeof declared === "string" ? { type: declared } : declared;
  if (!isObject(form) || typeof form.type !== "string") {
    return [fault(["has no type.", 'Write a type such as "string", or an object such as {"type": "string"}.'])];
  }
  const typeName = form.type.replace(/\?$/, "");
  const type = TYPE_NAMES.find((known) => known === typeName);
  if (!type) return [fault([`has the unknown type ${mention(form.type)}.`, `The types are ${TYPE_NAMES.join(", ")}.`])];

  const options = withoutKeys(form, ["type"]);
  const faults = Object.entries(options).flatMap(([option, value = null]) => {
    const complaint: Complaint | undefined = Object.hasOwn(OPTION_CHECKS, option)
      ? OPTION_CHECKS[option]?.(value, type)
      : ["is not an option of a field.", suggest(option, Object.keys(OPTION_CHECKS))];
    return complaint ? [fault(complaint, option)] : [];
  });
  if (faults.length > 0) return faults;

  const marked = typeName !== form.type;
  if (marked && options.optional === false) return [fault(["contradicts the type's ?.", "Keep one."], "optional")];
  const field: Field = { ...options, name, type, optional: marked || options.optional === true };
  const { rank } = valueType(type);
  if (rank && field.min !== undefined && field.max !== undefined && rank(field.min) > rank(field.max)) {
    return [fault(["is above max, so no value fits.", "Swap them, or remove one."], "min")];
  }
  return field;
}

/** Reads `{name: "type?"}` and `{name: {type, ...}}`, keeping the order in which they were written. */
export function readFields(declared: JsonObject): { fields: Field[]; faults: DeclarationFault[] } {
  const fields: Field[] = [];
  const faults: DeclarationFault[] = [];
  for (const [name, form] of Object.entries(declared)) {
    const field = readField(name, form);
    if (Array.isArray(field)) faults.push(...field);
    else fields.push(field);
  }
  return { fields, faults };
}

export function plainType({ type, optional }: Field): string {
  return optional ? `${type}?` : type;
}

export function plainTypes(fields: readonly Field[]): Record<string, string> {
  return Object.fromEntries(fields.map((field) => [field.name, plainType(field)]));
}

/** The object form of the fields that say more than their type, if any do. */
export function fieldDetails(fields: readonly Field[]): JsonObject | undefined {
  const detailed = fields.flatMap(({ name, type, optional, ...details }) =>
    Object.keys(details).length > 0 ? [[name, { type, optional, ...details }] as const] : [],
  );
  return detailed.length > 0 ? Object.fromEntries(detailed) : undefined;
}
