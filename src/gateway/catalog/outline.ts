import { childOf, isList, isObject, type Json, type JsonObject, withoutKeys } from "../../core/json.ts";

const MAX_NODES = 2000;
const MAX_DEPTH = 10;

/** Keywords that mean the same wherever they stand, so that any of them can be kept or dropped alone. */
const PLAIN_KEYWORDS = [
  "title",
  "description",
  "default",
  "format",
  "enum",
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "pattern",
  "minItems",
  "maxItems",
];

/** The part of a JSON Schema that is left with no references. It accepts whatever the schema does, and maybe more. */
export interface Outline {
  /** Absent for any type. */
  readonly types?: readonly string[];
  readonly keywords: JsonObject;
  readonly properties: ReadonlyMap<string, Outline>;
  readonly required: readonly string[];
  /** Whether an object may have only its `properties`. */
  readonly isClosed: boolean;
  /** What every item of a list fits. */
  readonly items?: Outline;
  /** If there are any, a value also fits one of these. */
  readonly variants: readonly Outline[];
}

export const ANYTHING: Outline = { keywords: {}, properties: new Map(), required: [], isClosed: false, variants: [] };

export function eitherOf(variants: readonly Outline[]): Outline {
  const [first = ANYTHING] = variants;
  return variants.length > 1 ? { ...ANYTHING, variants } : first;
}

/**
 * Merges two outlines that a value must both fit. Where they differ, the second's rule is kept. Dropping the first's is
 * safe, since an outline may accept more than its schema.
 */
export function bothOf(first: Outline, second: Outline): Outline {
  const properties = new Map(first.properties);
  for (const [name, property] of second.properties)
    properties.set(name, bothOf(properties.get(name) ?? ANYTHING, property));
  return {
    types: second.types ?? first.types,
    keywords: { ...first.keywords, ...second.keywords },
    properties,
    required: [...new Set([...first.required, ...second.required])],
    isClosed: first.isClosed || second.isClosed,
    items: first.items && second.items ? bothOf(first.items, second.items) : (second.items ?? first.items),
    variants: second.variants.length > 0 ? second.variants : first.variants,
  };
}

function listIn(value: Json | undefined): readonly Json[] {
  return isList(value) ? value : [];
}

function typesOf({ type, nullable }: JsonObject): string[] | undefined {
  if (type === undefined) return undefined;
  const types = [type].flat().map(String);
  return nullable === true ? [...new Set([...types, "null"])] : types;
}

function keywordsOf(schema: JsonObject): JsonObject {
  const plain = Object.fromEntries(Object.entries(schema).filter(([keyword]) => PLAIN_KEYWORDS.includes(keyword)));
  return schema.const === undefined ? plain : { ...plain, enum: [schema.const] };
}

/**
 * Returns schemas such that every item of the list or tuple fits one of them, or nothing if an item may be anything.
 */
function itemSchemasOf({ items, prefixItems, additionalItems, maxItems }: JsonObject): readonly Json[] | undefined {
  const leading = isList(items) ? items : listIn(prefixItems);
  const rest = isList(items) ? additionalItems : items;
  if (rest === false) return leading;
  if (rest !== undefined) return [...leading, rest];
  // `maxItems` rules out further items only where `items` is a list. Draft 7 ignores `prefixItems`, and the draft is
  // not known here.
  return isList(items) && Number(maxItems) <= leading.length ? leading : undefined;
}

/** What a reference such as `#/$defs/address` points to. Any other kind of reference is left to mean anything. */
function resolve(root: JsonObject, reference: Json | undefined): Json | undefined {
  if (typeof reference !== "string" || !/^#(?:\/|$)/.test(reference)) return undefined;
  try {
    const steps = reference.split("/").slice(1).map(decodeURIComponent);
    return steps.reduce<Json | undefined>(
      (at, step) => childOf(at, step.replaceAll("~1", "/").replaceAll("~0", "~")),
      root,
    );
  } catch {
    return undefined;
  }
}

export function outlineOf(root: JsonObject): Outline {
  // An inner $id changes what the references below it mean.
  const canResolve = !JSON.stringify(withoutKeys(root, ["$id"])).includes('"$id":');
  let nodes = 0;

  const visit = (schema: Json | undefined, depth: number): Outline => {
    if (!isObject(schema) || depth > MAX_DEPTH || ++nodes > MAX_NODES) return ANYTHING;
    const inner = (child: Json | undefined): Outline => visit(child, depth + 1);
    const properties = Object.entries(isObject(schema.properties) ? schema.properties : {});
    const itemSchemas = itemSchemasOf(schema);
    const own: Outline = {
      types: typesOf(schema),
      keywords: keywordsOf(schema),
      properties: new Map(properties.map(([name, property]) => [name, inner(property)])),
      required: listIn(schema.required).map(String),
      isClosed: schema.additionalProperties === false && schema.patternProperties === undefined,
      items: itemSchemas && eitherOf(itemSchemas.map(inner)),
      variants: listIn(schema.anyOf ?? schema.oneOf).map(inner),
    };
    const target = canResolve ? resolve(root, schema.$ref) : undefined;
    const parts = [target, ...listIn(schema.allOf)].map(inner);
    return [...parts, own].reduce(bothOf);
  };
  return visit(root, 0);
}
