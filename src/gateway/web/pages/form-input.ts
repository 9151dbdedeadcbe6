import { type Field, isListType, type TypeName } from "../../../core/fields/types.ts";
import { isList, type Json, type JsonObject } from "../../../core/json.ts";
import { ApiError } from "../../base/errors.ts";
import { checkStorable } from "../../base/validation.ts";
import type { Definition } from "../../catalog/action-kind.ts";
import { declaredFields } from "../../catalog/input.ts";
import { ANYTHING, bothOf, eitherOf, type Outline, outlineOf } from "../../catalog/outline.ts";

/** A field of a form. `isNullIfBlank` is for one that the schema requires, and lets be null. */
export interface FormField extends Field {
  readonly isNullIfBlank?: boolean;
}

/** The forms that a value may take, each with no variants of its own. */
function alternativesOf(outline: Outline): Outline[] {
  const own = { ...outline, variants: [] };
  if (outline.variants.length === 0) return [own];
  return outline.variants.flatMap(alternativesOf).map((variant) => bothOf(own, variant));
}

/** The JSON types that an alternative declares, or else those that its other keywords imply. */
function jsonTypesOf({ types, keywords, properties, items }: Outline): readonly string[] {
  if (types) return types;
  if (isList(keywords.enum)) return keywords.enum.map((choice) => (choice === null ? "null" : typeof choice));
  if (properties.size > 0) return ["object"];
  return items ? ["array"] : ["string"];
}

/** Null is left out, since a blank control stands for it. */
function nonNullAlternativesOf(outline: Outline): Outline[] {
  return alternativesOf(outline).filter((each) => jsonTypesOf(each).some((type) => type !== "null"));
}

function typeOf(outline: Outline): TypeName {
  const alternatives = nonNullAlternativesOf(outline);
  const types = new Set(alternatives.flatMap(jsonTypesOf).filter((type) => type !== "null"));
  if (types.has("number")) types.delete("integer");
  const [type] = types;
  if (types.has("string") || type === undefined) {
    const format = alternatives.length === 1 ? alternatives[0]?.keywords.format : undefined;
    return format === "date" || format === "email" ? format : "string";
  }
  // The control of an object takes any JSON.
  if (types.size > 1) return "object";
  if (type === "number" || type === "integer" || type === "boolean") return type;
  if (type !== "array") return "object";
  const item = typeOf(eitherOf(alternatives.map(({ items }) => items ?? ANYTHING)));
  if (item === "number" || item === "integer") return "number[]";
  return ["string", "date", "email"].includes(item) ? "string[]" : "object[]";
}

/** The values to choose from, if every alternative lists its own, and all are plain. */
function choicesOf(outline: Outline): Json[] | undefined {
  const lists = nonNullAlternativesOf(outline).map(({ items, keywords }) => (items ? choicesOf(items) : keywords.enum));
  if (lists.length === 0 || !lists.every(isList)) return undefined;
  const choices = [...new Set(lists.flat())].filter((choice) => choice !== null);
  return choices.every((choice) => typeof choice !== "object") ? choices : undefined;
}

function fieldOf(name: string, outline: Outline, isRequired: boolean): FormField {
  const alternatives = nonNullAlternativesOf(outline);
  const { description, minimum, maximum, maxLength } = (
    alternatives.length === 1 ? (alternatives[0] ?? outline) : outline
  ).keywords;
  const isNullable = alternativesOf(outline).flatMap(jsonTypesOf).includes("null");
  return {
    name,
    type: typeOf(outline),
    optional: !isRequired || isNullable,
    isNullIfBlank: isRequired && isNullable,
    description: typeof description === "string" ? description : undefined,
    enum: choicesOf(outline),
    min: typeof minimum === "number" ? minimum : undefined,
    max: typeof maximum === "number" ? maximum : undefined,
    max_length: typeof maxLength === "number" ? maxLength : undefined,
  };
}

/**
 * The controls of an action's form. Those of a JSON Schema are only the nearest fit: the schema still does the
 * checking.
 */
export function formFields(definition: Definition): FormField[] {
  const declared = declaredFields(definition);
  if (declared) return declared;
  const { properties, required } = outlineOf(JSON.parse(definition.inputSchema ?? "{}"));
  return [...properties].map(([name, outline]) => fieldOf(name, outline, required.includes(name)));
}

/** Whether an action stores names that it does not declare, as one with no schema does. */
export function takesAnyName({ inputSchema }: Definition): boolean {
  return !outlineOf(JSON.parse(inputSchema ?? "{}")).isClosed;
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

/** In much of the world 1.000 is a thousand, and elsewhere it is one. */
function refuseSeparator(name: string, text: string): void {
  if (!/^\s*-?[1-9]\d{0,2}(?:\.\d{3})+\s*$/.test(text)) return;
  const message = `${name} has a dot, which could mean thousands or decimals. Write a whole number in digits alone.`;
  throw new ApiError(400, "bad_request", message, { field: `input.${name}`, cause: "has_separator" });
}

function fieldValue(
  { name, type, optional, isNullIfBlank, enum: choices }: FormField,
  sent: readonly string[],
): Json | undefined {
  const texts = sent.filter((text) => text.trim() !== "");
  if (texts.length === 0) {
    if (optional) return isNullIfBlank ? null : undefined;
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
  if (type === "integer") for (const text of texts) refuseSeparator(name, text);
  const values = texts.map((text) => converted(type, text));
  return values.length === 1 ? values[0] : values;
}

/** What an HTML form means, by the declared types. A name that is not declared is kept, for the check to judge. */
export function inputFromForm(fields: readonly FormField[], form: URLSearchParams): JsonObject {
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
