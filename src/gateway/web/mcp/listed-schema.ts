import { canonicalJson, isList, type JsonObject, withoutKeys } from "../../../core/json.ts";
import { quote, shorten } from "../../../core/text.ts";
import type { ToolListing } from "../../../core/tool.ts";
import { ANYTHING, bothOf, eitherOf, type Outline, outlineOf } from "../../catalog/outline.ts";

// One schema that a client cannot use can hide its whole list of tools. So a listed schema has no reference, no format, no
// list of types and no combinator at its root. It never refuses what the action accepts, and the action checks the rest.

/** Some models' APIs refuse any other name of a property. */
const PORTABLE_NAME = /^[\w.-]{1,64}$/;
const MAX_NOTE_LENGTH = 1000;

const KEYWORDS_OF_TYPE: Readonly<Record<string, readonly string[]>> = {
  string: ["minLength", "maxLength", "pattern"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"],
  array: ["minItems", "maxItems", "items"],
  object: ["properties", "required", "additionalProperties"],
};
const TYPED_KEYWORDS = Object.values(KEYWORDS_OF_TYPE).flat();

function withNote(outline: Outline, note: string): Outline {
  const description = `${outline.keywords.description ?? ""} ${shorten(note, MAX_NOTE_LENGTH)}`.trim();
  return { ...outline, keywords: { ...outline.keywords, description } };
}

/** Moves what a client might refuse into the description, where the model still reads it. */
function portable(outline: Outline): Outline {
  let result = outline;
  const { format } = outline.keywords;
  if (format !== undefined)
    result = withNote({ ...result, keywords: withoutKeys(result.keywords, ["format"]) }, `Format: ${format}.`);
  const unlisted = [...outline.properties].filter(([name]) => !PORTABLE_NAME.test(name));
  if (unlisted.length === 0) return result;
  const described = unlisted.map(
    ([name, property]) =>
      `${quote(name)}${outline.required.includes(name) ? " (required)" : ""}: ${JSON.stringify(schemaOf(property))}`,
  );
  const properties = new Map([...outline.properties].filter(([name]) => PORTABLE_NAME.test(name)));
  return withNote({ ...result, properties, isClosed: false }, `It also takes these fields. ${described.join("; ")}`);
}

/** Drops repeated schemas, and merges those that differ only in their `enum`, as a discriminator's variants do. */
function distinct(schemas: readonly JsonObject[]): JsonObject[] {
  const byShape = new Map<string, JsonObject>();
  for (const schema of schemas) {
    const shape = canonicalJson({ ...schema, enum: isList(schema.enum) });
    const earlier = byShape.get(shape)?.enum;
    if (isList(earlier) && isList(schema.enum)) {
      const values = new Map([...earlier, ...schema.enum].map((value) => [canonicalJson(value), value]));
      byShape.set(shape, { ...schema, enum: [...values.values()] });
    } else byShape.set(shape, schema);
  }
  return [...byShape.values()];
}

function ofType(type: string, schema: JsonObject): JsonObject {
  const own = Object.entries(schema).filter(([keyword]) => KEYWORDS_OF_TYPE[type]?.includes(keyword));
  // VS Code refuses a list with no `items`.
  return { type, ...(type === "array" && { items: {} }), ...Object.fromEntries(own) };
}

function schemaOf(outline: Outline): JsonObject {
  const { types, keywords, properties, required, isClosed, items, variants } = portable(outline);
  const listedRequired = required.filter((name) => properties.has(name));
  const schema = {
    ...keywords,
    ...(properties.size > 0 && {
      properties: Object.fromEntries([...properties].map(([name, property]) => [name, schemaOf(property)])),
    }),
    ...(listedRequired.length > 0 && { required: listedRequired }),
    ...(isClosed && { additionalProperties: false }),
    ...(items && { items: schemaOf(items) }),
  };
  const shared = withoutKeys(schema, TYPED_KEYWORDS);
  if (types && types.length > 1) return { ...shared, anyOf: types.map((type) => ofType(type, schema)) };
  const typed = types?.[0] ? { ...shared, ...ofType(types[0], schema) } : schema;
  const choices = distinct(variants.map(schemaOf));
  if (choices.length === 0) return typed;
  return choices.length === 1 && Object.keys(typed).length === 0 ? { ...choices[0] } : { ...typed, anyOf: choices };
}

/** One object that stands for all of an outline's variants: the fields of any, and what all of them require. */
function withVariantsMerged(outline: Outline): Outline {
  const variants = outline.variants.filter(({ types }) => types?.includes("object") ?? true).map(withVariantsMerged);
  const own = { ...outline, variants: [] };
  if (variants.length === 0) return own;
  const names = new Set(variants.flatMap(({ properties }) => [...properties.keys()]));
  // An open variant that does not name a field lets it be anything.
  const choicesFor = (name: string): Outline[] =>
    variants.flatMap(({ properties, isClosed }) => properties.get(name) ?? (isClosed ? [] : ANYTHING));
  const merged = bothOf(
    {
      ...ANYTHING,
      properties: new Map([...names].map((name) => [name, eitherOf(choicesFor(name))])),
      required: variants[0]?.required.filter((name) => variants.every(({ required }) => required.includes(name))) ?? [],
      isClosed: variants.every(({ isClosed }) => isClosed),
    },
    own,
  );
  const forms = variants.map((variant) =>
    JSON.stringify(withoutKeys(schemaOf(variant), ["type", "additionalProperties"])),
  );
  return withNote(merged, `The input takes one of these forms: ${forms.join(" or ")}`);
}

/** An action that is declared by fields reads null as absent. */
function withOptionalAsNullable(outline: Outline): Outline {
  const nullable = ({ types = [], keywords, ...rest }: Outline): Outline => ({
    ...rest,
    types: [...types, "null"],
    keywords: isList(keywords.enum) ? { ...keywords, enum: [...keywords.enum, null] } : keywords,
  });
  const properties = [...outline.properties].map(([name, property]): [string, Outline] => [
    name,
    outline.required.includes(name) ? property : nullable(property),
  ]);
  return { ...outline, properties: new Map(properties) };
}

/** The schema of an action's input as /mcp lists it. */
export function listedSchema(original: JsonObject, { readsNullAsAbsent = false } = {}): ToolListing["inputSchema"] {
  const merged = withVariantsMerged(outlineOf(original));
  const outline = readsNullAsAbsent ? withOptionalAsNullable(merged) : merged;
  const schema = schemaOf({ ...outline, types: ["object"], keywords: withoutKeys(outline.keywords, ["enum"]) });
  return { properties: {}, ...schema, type: "object" };
}
