import type { JsonObject } from "../json.ts";
import { type Field, isListType, valueType } from "./types.ts";

function fieldSchema(field: Field): JsonObject {
  const { min, max } = field;
  const value = {
    ...valueType(field.type).schema,
    ...(field.enum && { enum: field.enum }),
    ...(typeof min === "number" && { minimum: min }),
    ...(typeof max === "number" && { maximum: max }),
  };
  // JSON Schema cannot bound a date or a time, so the description does.
  const sentences = field.description ? [field.description] : [];
  if (typeof min === "string") sentences.push(`Earliest: ${min}.`);
  if (typeof max === "string") sentences.push(`Latest: ${max}.`);
  const description = sentences.join(" ");
  const isListField = isListType(field.type);
  return {
    ...(isListField ? { type: "array", items: value } : value),
    ...(field.max_length && { [isListField ? "maxItems" : "maxLength"]: field.max_length }),
    ...(description && { description }),
  };
}

/** A flat JSON Schema, since real clients refuse references and combinators. */
export function inputSchema(fields: readonly Field[]): JsonObject & { readonly type: "object" } {
  return {
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(field)])),
    required: fields.flatMap(({ name, optional }) => (optional ? [] : [name])).sort(),
    additionalProperties: false,
  };
}
