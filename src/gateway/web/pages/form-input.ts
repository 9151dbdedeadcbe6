import { type Field, isListType, type TypeName } from "../../../core/fields/types.ts";
import { childOf, isList, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { checkStorable } from "../../base/validation.ts";
import type { Definition } from "../../catalog/action-kind.ts";
import { declaredFields } from "../../catalog/input.ts";

function typeOf(schema: Json | undefined): TypeName {
  const declared = childOf(schema, "type") ?? typeof childOf(childOf(schema, "enum"), "0");
  const type = isList(declared) ? declared[0] : declared;
  if (type === "array") {
    const item = typeOf(childOf(schema, "items"));
    if (item === "number" || item === "integer") return "number[]";
    return ["string", "date", "email"].includes(item) ? "string[]" : "object[]";
  }
  if (type === "number" || type === "integer" || type === "boolean" || type === "object") return type;
  const format = childOf(schema, "format");
  return format === "date" || format === "email" ? format : "string";
}

/**
 * The controls of an action's form. Those of a JSON Schema are only the nearest fit: the schema still does the
 * checking.
 */
export function formFields(definition: Definition): Field[] {
  const declared = declaredFields(definition);
  if (declared) return declared;
  const { properties, required }: JsonObject = JSON.parse(definition.inputSchema ?? "{}");
  return Object.entries(isObject(properties) ? properties : {}).map(([name, schema]) => {
    const choices = childOf(childOf(schema, "items") ?? schema, "enum");
    const description = childOf(schema, "description");
    const maxLength = childOf(schema, "maxLength");
    return {
      name,
      type: typeOf(schema),
      optional: !(isList(required) && required.includes(name)),
      description: typeof description === "string" ? description : undefined,
      enum: isList(choices) && choices.every((choice) => typeof choice !== "object") ? choices : undefined,
      max_length: typeof maxLength === "number" ? maxLength : undefined,
    };
  });
}

/** Text that does not fit its type stays text, so that the check can name it. */
function converted(type: TypeName, text: string): Json {
  if (type === "boolean") return text === "true" || (text === "false" ? false : text);
  // A number control also sends 007 and .5, which JSON does not allow.
  if (/^(?:number|integer)/.test(type))
    return /^\s*-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?\s*$/i.test(text) ? Number(text) : text;
  if (!type.startsWith("object")) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function fieldValue({ type, optional, enum: choices }: Field, sent: readonly string[]): Json | undefined {
  const texts = sent.filter((text) => text.trim() !== "");
  if (texts.length === 0) {
    if (optional) return undefined;
    // A browser sends nothing for a checkbox that is not ticked.
    if (type === "boolean") return false;
    return isListType(type) && choices ? [] : undefined;
  }
  if (isListType(type) && type !== "object[]") {
    const items = choices
      ? texts
      : texts.flatMap((text) => text.split("\n").map((line) => line.trim())).filter(Boolean);
    return items.map((item) => converted(type, item));
  }
  const values = texts.map((text) => converted(type, text));
  return values.length === 1 ? values[0] : values;
}

/** What an HTML form means, by the declared types. A name that is not declared is kept, for the check to judge. */
export function inputFromForm(fields: readonly Field[], form: URLSearchParams): JsonObject {
  const sent = new Map<string, string[]>();
  for (const [name, text] of form) {
    const texts = sent.get(name) ?? [];
    texts.push(text.replaceAll("\r\n", "\n"));
    sent.set(name, texts);
  }
  const names = new Set(fields.map(({ name }) => name));
  const others = [...sent.keys()]
    .filter((name) => !names.has(name))
    .map((name): Field => ({ name, type: "string", optional: true }));
  const entries = [...fields, ...others].map(
    (field) => [field.name, fieldValue(field, sent.get(field.name) ?? [])] as const,
  );
  const input = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  checkStorable(input, ["input"]);
  return input;
}
