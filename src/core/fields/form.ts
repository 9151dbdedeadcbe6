import { type Field, isListType, type TypeName } from "./types.ts";

/** How a form asks a person for one field. A site's forms and the gateway's pages each draw it in their own markup. */
export type FormControl =
  | { readonly kind: "boolean" }
  | { readonly kind: "checkboxes" | "select"; readonly choices: readonly string[] }
  | { readonly kind: "textarea" }
  | { readonly kind: "input"; readonly inputType: string };

/** Text that may be longer than this needs more than one line. */
export const MAX_INPUT_LENGTH = 200;

const INPUT_TYPES: Partial<Record<TypeName, string>> = {
  number: "number",
  integer: "number",
  date: "date",
  time: "time",
  datetime: "datetime-local",
  email: "email",
};

export function formControlOf(field: Field): FormControl {
  const { type } = field;
  if (field.enum) return { kind: isListType(type) ? "checkboxes" : "select", choices: field.enum.map(String) };
  if (type === "boolean") return { kind: "boolean" };
  const isLongText = type === "string" && (field.max_length ?? 0) > MAX_INPUT_LENGTH;
  if (isLongText || isListType(type) || type === "object") return { kind: "textarea" };
  return { kind: "input", inputType: INPUT_TYPES[type] ?? "text" };
}

/** Turns a name into a label: `party_size` becomes "Party size". */
export function labelOf(name: string): string {
  const words = name.replace(/[_.-]+/g, " ").trim() || name;
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Says how to type a value that is more than plain text. It is empty for other fields. */
export function formatHintOf(field: Field): string {
  if (field.type.startsWith("object")) return "As JSON.";
  return isListType(field.type) && !field.enum ? "One on each line." : "";
}

/** The field that people never see and spam programs fill in. Hosted form services use this name too. */
export const HONEYPOT_FIELD = "_gotcha";

/** Whether an endpoint has the path of a gateway's public action. */
export function isInboxEndpoint(endpoint: string): boolean {
  return /\/public\/[^/]+\/[^/]+$/.test(endpoint);
}
