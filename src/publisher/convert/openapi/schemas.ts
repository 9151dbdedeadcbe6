import { isList, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { entriesOf, listOf, textOf } from "../../../core/openapi/api.ts";
import { nameOfReference, type References, referenceOf } from "../../../core/openapi/references.ts";
import { oneLine } from "../../../core/text.ts";
import { slugOf } from "../../../format/sections.ts";
import { codeSpan, escapeInline } from "../../markdown/syntax.ts";
import { blockDescription, inlineDescription } from "./descriptions.ts";

/** The keywords that are shown with their values, and the words for them. */
const VALUE_KEYWORDS = Object.entries({
  const: "always",
  default: "default",
  minimum: "minimum",
  maximum: "maximum",
  exclusiveMinimum: "exclusive minimum",
  exclusiveMaximum: "exclusive maximum",
  multipleOf: "multiple of",
  minLength: "minimum length",
  maxLength: "maximum length",
  minItems: "minimum items",
  maxItems: "maximum items",
  pattern: "pattern",
  example: "example",
});
const FLAG_KEYWORDS = Object.entries({
  nullable: "may be null",
  readOnly: "read-only",
  writeOnly: "write-only",
  uniqueItems: "unique items",
  deprecated: "deprecated",
});

export interface Field {
  readonly label: string;
  readonly schema: Json | undefined;
  readonly notes: readonly string[];
  readonly description?: string;
}

export function literal(value: Json): string {
  return codeSpan(oneLine(typeof value === "string" && value.trim() ? value : JSON.stringify(value)));
}

function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** Writes schemas as lists of fields. A named schema inside another is a link to its own section, so cycles end. */
export class SchemaWriter {
  readonly #references: References;
  /** The named schemas that have been mentioned, with their sections' ids. */
  readonly #named = new Map<Json, { name: string; id: string }>();
  readonly #ids = new Set<string>();

  constructor(references: References) {
    this.#references = references;
  }

  /** Says in a few words what a schema is, such as "array of string". */
  typeOf(schema: Json | undefined): string {
    if (!isObject(schema)) return schema === false ? "nothing" : "any";
    const reference = referenceOf(schema);
    if (reference !== undefined) return this.#link(schema, reference);
    const parts = listOf(schema.allOf).filter((part) => referenceOf(part));
    if (parts.length > 0) return parts.map((part) => this.typeOf(part)).join(" and ");
    const choices = listOf(schema.oneOf ?? schema.anyOf);
    if (choices.length > 0 && !schema.type) return [...new Set(choices.map((each) => this.typeOf(each)))].join(" or ");
    const declared = (isList(schema.type) ? schema.type : [schema.type]).map(textOf).filter(Boolean);
    const implied = schema.items ? "array" : schema.properties || schema.allOf ? "object" : "any";
    const types = (declared.length > 0 ? declared : [implied]).map((type) =>
      type === "array" && schema.items ? `array of ${this.typeOf(schema.items)}` : escapeInline(oneLine(type)),
    );
    return types.join(" or ") + (schema.format ? ` (${escapeInline(oneLine(textOf(schema.format)))})` : "");
  }

  /** Writes a list item for a field, and those of its own fields below it. */
  field({ label, schema, notes, description }: Field): string[] {
    const resolved = this.#references.resolve(schema);
    const facts = [this.typeOf(schema), ...notes, ...this.#constraints(resolved)];
    const text = inlineDescription(description || textOf(resolved.description ?? resolved.title));
    return [`- ${label} (${facts.join(", ")})${text && `: ${text}`}`, ...indent(this.#fieldsOf(schema, false))];
  }

  /** Lists a schema's fields. It looks inside a named schema too, so that an operation's section can be read alone. */
  fields(schema: Json | undefined): string[] {
    return this.#fieldsOf(schema, true);
  }

  /** Writes a section for each named schema that has been mentioned, and for those that they mention. */
  *sections(): Generator<string> {
    for (const [schema, { name, id }] of this.#named) {
      const resolved = this.#references.resolve(schema);
      yield `### ${escapeInline(oneLine(name))} {#${id}}`;
      yield blockDescription(textOf(resolved.description));
      yield `Type: ${[this.typeOf(schema), ...this.#constraints(resolved)].join(", ")}`;
      yield this.fields(schema).join("\n");
    }
  }

  #link(schema: JsonObject, reference: string): string {
    const target = this.#references.target(schema);
    if (!isObject(target)) return codeSpan(oneLine(reference));
    let section = this.#named.get(target);
    if (!section) {
      const name = nameOfReference(reference) || "Schema";
      const id = `schema-${slugOf(name)}`;
      section = { name, id: this.#ids.has(id) ? `${id}-${this.#ids.size}` : id };
      this.#ids.add(section.id);
      this.#named.set(target, section);
    }
    return `[${escapeInline(oneLine(section.name))}](#${section.id})`;
  }

  #constraints(schema: JsonObject): string[] {
    const choices = listOf(schema.enum ?? this.#references.resolve(schema.items).enum);
    return [
      ...FLAG_KEYWORDS.flatMap(([keyword, words]) => (schema[keyword] === true ? [words] : [])),
      ...(choices.length > 0 ? [`one of ${choices.map(literal).join(" ")}`] : []),
      ...VALUE_KEYWORDS.flatMap(([keyword, words]) => {
        const value = schema[keyword];
        return value === undefined ? [] : [`${words} ${literal(value)}`];
      }),
    ];
  }

  /** Lists a schema and those that it includes through `allOf` or as an array's items, each once. */
  #partsOf(schema: Json | undefined, followsReferences: boolean): JsonObject[] {
    const found = new Set([schema]);
    for (const part of found) {
      if (!isObject(part)) continue;
      if (followsReferences && referenceOf(part) !== undefined) found.add(this.#references.target(part));
      for (const included of [...listOf(part.allOf), part.items]) found.add(included);
    }
    return [...found].filter(isObject);
  }

  #fieldsOf(schema: Json | undefined, followsReferences: boolean): string[] {
    const parts = this.#partsOf(schema, followsReferences);
    const required = new Set(parts.flatMap((part) => listOf(part.required)));
    const fields = parts.flatMap((part): Field[] => [
      ...entriesOf(part.properties).map(([name, property]) => ({
        label: literal(name),
        schema: property,
        notes: required.has(name) ? ["required"] : [],
      })),
      ...listOf(part.prefixItems).map((item, index) => ({ label: `Item ${index + 1}`, schema: item, notes: [] })),
      ...entriesOf(part.patternProperties).map(([pattern, property]) => ({
        label: `Keys that match ${literal(pattern)}`,
        schema: property,
        notes: [],
      })),
      ...[part.additionalProperties]
        .filter(isObject)
        .map((other) => ({ label: "Other keys", schema: other, notes: [] })),
      ...listOf(part.oneOf ?? part.anyOf).map((choice, index) => ({
        label: `Option ${index + 1}`,
        schema: choice,
        notes: listOf(this.#references.resolve(choice).required).map((name) => `needs ${literal(name)}`),
      })),
    ]);
    return fields.flatMap((field) => this.field(field));
  }
}
