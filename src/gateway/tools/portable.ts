import { childOf, isList, isObject, type Json, type JsonObject } from "../../core/json.ts";
import { sha256 } from "../ids.ts";

const MAX_NAME_LENGTH = 56;
const MAX_SCHEMA_NODES = 2000;
const MAX_SCHEMA_DEPTH = 10;

/**
 * Each action by its tool name, which has only the characters that every client takes.
 * Actions whose names would clash all get a hash, so that a name never passes from one action to another.
 */
export function byToolName<Action extends { readonly name: string }>(actions: readonly Action[]): Map<string, Action> {
  const plain = (name: string): string => name.replaceAll(".", "_").replace(/^\d/, "_$&");
  const uses = new Map<string, number>();
  for (const { name } of actions) uses.set(plain(name), (uses.get(plain(name)) ?? 0) + 1);
  return new Map(
    actions.map((action) => {
      const name = plain(action.name);
      const fits = uses.get(name) === 1 && name.length <= MAX_NAME_LENGTH;
      return [fits ? name : `${name.slice(0, MAX_NAME_LENGTH - 9)}_${sha256(action.name).slice(0, 8)}`, action];
    }),
  );
}

const KEPT = [
  "title",
  "description",
  "enum",
  "default",
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "pattern",
];

function branchesOf(schema: JsonObject, ...keywords: string[]): Json[] {
  return keywords.flatMap((keyword) => [schema[keyword]].filter(isList).flat());
}

/**
 * A schema with no references and no combinator at its root, since one such schema can hide a client's whole tool list.
 * It may allow more than the original, which still checks the input.
 */
export function portableSchema(root: JsonObject = {}): JsonObject & { type: "object" } {
  let nodes = 0;
  const target = (reference: string): Json | undefined =>
    reference
      .split("/")
      .slice(1)
      .reduce<Json | undefined>((at, step) => childOf(at, step.replaceAll("~1", "/").replaceAll("~0", "~")), root);

  const rebuild = (schema: Json | undefined, depth: number, isRoot = false): JsonObject => {
    if (!isObject(schema) || depth > MAX_SCHEMA_DEPTH || ++nodes > MAX_SCHEMA_NODES) return {};
    const all = [...(typeof schema.$ref === "string" ? [target(schema.$ref)] : []), ...branchesOf(schema, "allOf")].map(
      (part) => rebuild(part, depth + 1, isRoot),
    );
    const choices = branchesOf(schema, "anyOf", "oneOf").map((part) => rebuild(part, depth + 1, isRoot));
    const own = Object.entries(isObject(schema.properties) ? schema.properties : {})
      .filter(([name]) => /^[\w.-]{1,64}$/.test(name))
      .map(([name, property]) => [name, rebuild(property, depth + 1)] as const);
    const inherited = [...all, ...(isRoot ? choices : [])].flatMap(({ properties }) =>
      Object.entries(isObject(properties) ? properties : {}),
    );
    const properties = Object.fromEntries([...inherited, ...own]);
    const required = [...new Set([schema, ...all].flatMap((part) => branchesOf(part, "required")))].filter((name) =>
      Object.hasOwn(properties, String(name)),
    );
    // Some clients take one type only. The first that is not null is the usual form.
    const type = [schema.type ?? all.find((part) => part.type)?.type ?? []].flat().find((name) => name !== "null");
    const format = typeof schema.format === "string" ? schema.format : undefined;
    return {
      ...Object.assign({}, ...all),
      ...Object.fromEntries(
        KEPT.flatMap((keyword) =>
          schema[keyword] === undefined || (type === "string" && keyword.endsWith("Items"))
            ? []
            : [[keyword, schema[keyword]]],
        ),
      ),
      ...(type && { type }),
      ...(schema.const !== undefined && { enum: [schema.const] }),
      ...(format &&
        (format === "date-time"
          ? { format }
          : { description: `${schema.description ?? ""} Format: ${format}.`.trim() })),
      ...(Object.keys(properties).length > 0 && { properties }),
      ...(required.length > 0 && { required }),
      ...(schema.additionalProperties === false && { additionalProperties: false }),
      ...(type === "array" &&
        (schema.items || !all.some((part) => part.items)) && { items: rebuild(schema.items, depth + 1) }),
      ...(!isRoot && choices.length > 0 && { anyOf: choices }),
    };
  };
  const { enum: _, ...rebuilt } = rebuild(root, 0, true);
  return { properties: {}, ...rebuilt, type: "object" };
}
