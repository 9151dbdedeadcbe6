import type { JsonObject } from "../../core/json.ts";
import { childOf, isList, isObject, type Json } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import type { Approval } from "../../sdk/wire/actions.ts";
import { checkIsPerson } from "../access/principals.ts";
import { badField } from "../base/errors.ts";
import type { Queries } from "../store/database.ts";

const COMBINATORS = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
const PLAIN_KEYWORDS = [
  "$schema",
  "$comment",
  "title",
  "description",
  "type",
  "properties",
  "required",
  "const",
  "enum",
  "pattern",
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
];

function typeOf(value: Json): string {
  if (value === null) return "null";
  return isList(value) ? "array" : typeof value;
}

/**
 * Refuses a condition that a caller could get past by leaving a field out or by sending it as another type.
 * `field` is the part of the input schema that `when` speaks of.
 */
function checkCondition(when: Json | undefined, field: Json | undefined, path = "approval.when"): void {
  if (!isObject(when)) throw badField(path, "must be an object.");
  const declared = String(childOf(field, "type") ?? "object");
  const family = declared === "integer" ? "number" : declared;
  for (const [keyword, value = null] of Object.entries(when)) {
    const at = `${path}.${keyword}`;
    if (COMBINATORS.includes(keyword)) {
      for (const branch of isList(value) ? value : [value]) checkCondition(branch, field, at);
    } else if (!PLAIN_KEYWORDS.includes(keyword)) {
      throw badField(
        at,
        'is not a keyword that a condition may use. Write one like {"properties": {"amount": {"minimum": 100}}}.',
      );
    }
  }
  if (when.type !== undefined && when.type !== declared && when.type !== family) {
    throw badField(`${path}.type`, `must be ${declared}, as in input_schema, or some input would never match.`);
  }
  const stray = [when.const, ...(isList(when.enum) ? when.enum : [])].find(
    (value) => value !== undefined && typeOf(value) !== family,
  );
  if (stray !== undefined)
    throw badField(path, `compares a field of the type ${declared} with ${mention(stray)}, which it can never equal.`);

  const required = childOf(field, "required");
  const named = [
    ...Object.keys(isObject(when.properties) ? when.properties : {}),
    ...(isList(when.required) ? when.required.map(String) : []),
  ];
  for (const name of named) {
    const child = childOf(childOf(field, "properties"), name);
    const isPlain = typeof childOf(child, "type") === "string" && !childOf(child, "nullable") && family === "object";
    if (!isPlain || !isList(required) || !required.includes(name)) {
      throw badField(`${path}.properties.${name}`, "must be a field that input_schema requires and gives one type.");
    }
    const condition = childOf(when.properties, name);
    if (condition !== undefined) checkCondition(condition, child, `${path}.properties.${name}`);
  }
}

export async function checkApprovalRule(
  queries: Queries,
  orgId: string,
  approval: Approval,
  inputSchema: JsonObject | undefined,
): Promise<void> {
  for (const [index, id] of approval.approver_ids.entries())
    await checkIsPerson(queries, orgId, id, `approval.approver_ids.${index}`);
  if (approval.when) checkCondition(approval.when, inputSchema);
}
