import { isList, isObject, type Json, type JsonObject } from "../../../../core/json.ts";
import { entriesOf, listOf } from "../../../../core/openapi/api.ts";
import { nameOfReference, type References, referenceOf } from "../../../../core/openapi/references.ts";
import { mention, shorten } from "../../../../core/text.ts";
import { Unusable } from "./plan.ts";

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
const MAX_DESCRIPTION_LENGTH = 500;

export function unfollowed(reference: string): Unusable {
  const fault = reference.startsWith("#") ? "leads nowhere" : "is outside the document, so it is not followed";
  return new Unusable(`The reference ${mention(reference)} ${fault}.`);
}

function isPattern(pattern: Json | undefined): boolean {
  try {
    return typeof pattern === "string" && Boolean(new RegExp(pattern, "u"));
  } catch {
    // It is in another language's dialect, so the API is left to check it.
    return false;
  }
}

/** Before OpenAPI 3.1, an exclusive bound was a flag beside the bound. */
function boundOf(schema: JsonObject, inclusive: string, exclusive: string): JsonObject {
  const numberAt = (key: string): number | undefined =>
    Number.isFinite(schema[key]) ? Number(schema[key]) : undefined;
  if (schema[exclusive] === true) return { [exclusive]: numberAt(inclusive) };
  return { [inclusive]: numberAt(inclusive), [exclusive]: numberAt(exclusive) };
}

/** The keywords that hold no schema. One that is malformed is left out, and the API judges that part of the input. */
function plainKeywords(schema: JsonObject): JsonObject {
  const types = (isList(schema.type) ? schema.type : [schema.type ?? null]).filter(
    (type) => typeof type === "string" && TYPES.includes(type),
  );
  const counts = COUNTS.filter((key) => Number.isSafeInteger(schema[key]) && Number(schema[key]) >= 0);
  return {
    type: types.length > 1 ? [...new Set(types)] : types[0],
    enum: listOf(schema.enum).length > 0 ? schema.enum : undefined,
    const: schema.const,
    default: schema.default,
    format: typeof schema.format === "string" ? schema.format : undefined,
    pattern: isPattern(schema.pattern) ? schema.pattern : undefined,
    uniqueItems: schema.uniqueItems === true || undefined,
    ...boundOf(schema, "minimum", "exclusiveMinimum"),
    ...boundOf(schema, "maximum", "exclusiveMaximum"),
    ...Object.fromEntries(counts.map((key) => [key, schema[key]])),
  };
}

function orNull(schema: JsonObject): JsonObject {
  const isComposed = ["$ref", "allOf", "anyOf", "const"].some((key) => schema[key] !== undefined);
  if (isComposed) return { anyOf: [schema, { type: "null" }] };
  const withValue = (values: Json | undefined, value: Json): Json | undefined =>
    values === undefined ? undefined : [...new Set([...(isList(values) ? values : [values]), value])];
  return { ...schema, type: withValue(schema.type, "null"), enum: withValue(schema.enum, null) };
}

/** Rewrites one operation's schemas, of any version of OpenAPI, as JSON Schema 2020-12 that stands alone. */
export class SchemaWriter {
  /** The schemas that those written so far refer to. */
  readonly definitions: Record<string, Json> = {};
  readonly #names = new Map<string, string>();
  readonly #references: References;
  readonly #maxDepth: number;

  /** Below `maxDepth` levels, any value is allowed. */
  constructor(references: References, maxDepth: number) {
    this.#references = references;
    this.#maxDepth = maxDepth;
  }

  /** A field's own schema is written in place, so that forms and the command line see its type. */
  field(schema: Json | undefined, description: string): JsonObject {
    this.#checkReference(schema);
    const resolved = this.#references.resolve(schema);
    return this.#write({ ...resolved, ...(description && { description }) }, 0);
  }

  #checkReference(schema: Json | undefined): void {
    const seen = new Set<Json | undefined>();
    for (let current = schema; isObject(current) && referenceOf(current) !== undefined; ) {
      const target = this.#references.target(current);
      if (target === undefined || seen.has(target)) throw unfollowed(String(current.$ref));
      seen.add(target);
      current = target;
    }
  }

  #define(schema: JsonObject, reference: string, depth: number): string {
    let name = this.#names.get(reference);
    if (name === undefined) {
      this.#checkReference(schema);
      name = `${nameOfReference(reference).replace(/\W/g, "_")}_${this.#names.size}`;
      this.#names.set(reference, name);
      this.definitions[name] = this.#write(this.#references.target(schema), depth);
    }
    return `#/$defs/${name}`;
  }

  #write(schema: Json | undefined, depth: number): JsonObject {
    if (!isObject(schema) || depth > this.#maxDepth) return {};
    const inner = (child: Json | undefined): JsonObject => this.#write(child, depth + 1);
    const each = (list: Json | undefined): Json | undefined =>
      listOf(list).length > 0 ? listOf(list).map(inner) : undefined;
    const { description, properties, additionalProperties: others, items } = schema;
    const reference = referenceOf(schema);
    // The server sets a read-only property, so a request need not have it.
    const isSetByServer = (name: string): boolean =>
      isObject(properties) && this.#references.resolve(properties[name]).readOnly === true;
    const required = listOf(schema.required).filter((name) => typeof name === "string" && !isSetByServer(name));
    const written = {
      $ref: reference === undefined ? undefined : this.#define(schema, reference, depth),
      description: typeof description === "string" ? shorten(description, MAX_DESCRIPTION_LENGTH) : undefined,
      ...plainKeywords(schema),
      properties: isObject(properties)
        ? Object.fromEntries(entriesOf(properties).map(([name, child]) => [name, inner(child)]))
        : undefined,
      required: required.length > 0 ? [...new Set(required)] : undefined,
      // These two depend on keywords that are not written, and would refuse too much without them.
      additionalProperties: schema.patternProperties ? undefined : this.#otherProperties(others, depth),
      items: isObject(items) && !schema.prefixItems ? inner(items) : undefined,
      allOf: each(schema.allOf),
      // Documents often say oneOf of choices that overlap, and their APIs take a value that fits several.
      anyOf: each(schema.anyOf ?? schema.oneOf),
    };
    return schema.nullable === true || schema["x-nullable"] === true ? orNull(written) : written;
  }

  #otherProperties(others: Json | undefined, depth: number): Json | undefined {
    if (isObject(others)) return this.#write(others, depth + 1);
    return others === false ? false : undefined;
  }
}
