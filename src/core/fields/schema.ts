import type { JsonObject } from "../json.ts";
import { count } from "../text.ts";
import { daysFromToday, weekdayNamed } from "./calendar.ts";
import { type Field, isListType, valueType } from "./types.ts";

function boundInWords(bound: string, { timeZone = "UTC" }: Field): string {
  const days = daysFromToday(bound);
  if (days === undefined) return bound;
  const offset = days === 0 ? "" : `${count(Math.abs(days), "day")} ${days > 0 ? "after" : "before"} `;
  return `${offset}today (${timeZone})`;
}

/** A field's description, and then its rules for a date or a time, which JSON Schema cannot state. */
export function describeField(field: Field): string {
  const { description, min, max, weekdays, closed = [], step } = field;
  const sentences = [
    description,
    typeof min === "string" && `Earliest: ${boundInWords(min, field)}.`,
    typeof max === "string" && `Latest: ${boundInWords(max, field)}.`,
    weekdays && `Days: ${weekdays.map(weekdayNamed).join(", ")}.`,
    closed.length > 0 && `Closed: ${closed.join(", ").replaceAll("/", " to ")}.`,
    step && `In steps of ${count(step, "minute")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function fieldSchema(field: Field): JsonObject {
  const { min, max } = field;
  const value = {
    ...valueType(field.type).schema,
    ...(field.enum && { enum: field.enum }),
    ...(typeof min === "number" && { minimum: min }),
    ...(typeof max === "number" && { maximum: max }),
  };
  const description = describeField(field);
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
