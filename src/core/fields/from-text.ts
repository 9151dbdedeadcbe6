import type { Json } from "../json.ts";

function parsedOrText(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/**
 * Converts a value from an edge that carries only text, by the type in its JSON Schema.
 * Text that does not fit is returned unchanged, so that the check can name it.
 */
export function fromText(text: string, schema: { type?: Json; items?: { type?: Json } } = {}): Json {
  if (schema.type === undefined || schema.type === "string") return text;
  if (schema.type !== "array" || text.trimStart().startsWith("[") || schema.items?.type === "object") {
    return parsedOrText(text);
  }
  return text === "" ? [] : text.split(",").map((item) => fromText(item.trim(), schema.items));
}
