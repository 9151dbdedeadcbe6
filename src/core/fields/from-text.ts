import type { Json } from "../json.ts";

function parsedOrText(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/**
 * Converts text from a command line or a form to the type in its JSON Schema. Text that does not fit is returned
 * unchanged, so that validation can report it.
 */
export function fromText(text: string, schema: { type?: Json; items?: { type?: Json } } = {}): Json {
  if (schema.type === undefined || schema.type === "string") return text;
  const isJsonList = text.trimStart().startsWith("[") || schema.items?.type === "object";
  if (schema.type !== "array" || isJsonList) return parsedOrText(text);
  return text === "" ? [] : text.split(",").map((item) => fromText(item.trim(), schema.items));
}
