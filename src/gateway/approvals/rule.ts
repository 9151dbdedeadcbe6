import { childOf, isList, isObject, type Json } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import type { CreateAction } from "../../sdk/wire/actions.ts";
import type { Caller } from "../access/callers.ts";
import { keyHolderOf } from "../access/callers.ts";
import { checkIsPerson } from "../access/principals.ts";
import { ApiError, badField } from "../base/errors.ts";
import { checkSchema, findViolation } from "../base/json-schema.ts";
import type { Definition } from "../catalog/action-kind.ts";
import type { PolicyRow } from "../catalog/policies.ts";
import type { StoredApproval } from "../catalog/stored-notify.ts";
import { checkNotify } from "../notices/notify.ts";
import type { Services } from "../services/services.ts";
import { one, type Queries } from "../store/database.ts";
import { fromJson } from "../store/rows.ts";
import { sql } from "../store/sql.ts";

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

function branchesOf(value: Json | undefined): readonly Json[] {
  if (value === undefined) return [];
  return isList(value) ? value : [value];
}

function checkKeywords(when: Json | undefined, path = "approval.when"): void {
  if (!isObject(when)) throw badField(path, "must be an object.");
  for (const [keyword, value] of Object.entries(when)) {
    const at = `${path}.${keyword}`;
    if (COMBINATORS.includes(keyword)) {
      for (const branch of branchesOf(value)) checkKeywords(branch, at);
    } else if (keyword === "properties" && isObject(value)) {
      for (const [name, condition] of Object.entries(value)) checkKeywords(condition, `${at}.${name}`);
    } else if (!PLAIN_KEYWORDS.includes(keyword)) {
      throw badField(
        at,
        'is not a keyword that a condition may use. Write one like {"properties": {"amount": {"minimum": 100}}}.',
      );
    }
  }
}

/**
 * Refuses a condition that a caller could get past by leaving a field out or by sending it as another type.
 * `field` is the part of the input schema that `when` speaks of.
 */
export function checkCondition(when: Json | undefined, field: Json | undefined, path = "approval.when"): void {
  if (!isObject(when)) throw badField(path, "must be an object.");
  const declared = String(childOf(field, "type") ?? "object");
  const family = declared === "integer" ? "number" : declared;
  for (const keyword of COMBINATORS) {
    for (const branch of branchesOf(when[keyword])) checkCondition(branch, field, `${path}.${keyword}`);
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

async function checkIsRole(queries: Queries, orgId: string, name: string, field: string): Promise<void> {
  if (!(await one(queries, sql`select 1 from roles where org_id = ${orgId} and name = ${name}`)))
    throw badField(field, `must be a role's name, got ${mention(name)}.`);
}

/** Checks the `approval` of an action or a policy, and returns the JSON to store. `stored` is what it replaces. */
export async function checkApproval(
  services: Services,
  caller: Caller,
  given: NonNullable<CreateAction["approval"]>,
  stored: string | null = null,
): Promise<string> {
  const { database, schemaBudget } = services;
  const { approver_ids: ids = [], approver_roles: roles = [], when } = given;
  if (ids.length + roles.length === 0) throw badField("approval.approver_ids", "or approver_roles must name someone.");
  const earlier = fromJson<StoredApproval>(stored);
  for (const [index, id] of ids.entries()) {
    // A rule can be changed while it still names someone who has since been disabled or deleted.
    if (!earlier?.approver_ids.includes(id))
      await checkIsPerson(database, caller.orgId, id, `approval.approver_ids.${index}`);
  }
  for (const [index, name] of roles.entries())
    await checkIsRole(database, caller.orgId, name, `approval.approver_roles.${index}`);
  schemaBudget.spend(keyHolderOf(caller), () => checkSchema("approval.when", when));
  if (when) checkKeywords(when);
  const notify =
    given.notify && (await checkNotify(services, caller, "approval.notify", given.notify, earlier?.notify));
  return JSON.stringify({ ...given, approver_ids: ids, notify });
}

/** One demand for approval: an action's own, or a policy's. */
export interface Rule {
  readonly approval: StoredApproval;
  /** The policy's name. */
  readonly policy?: string;
}

export function rulesOf({ row }: Definition, covering: readonly PolicyRow[]): Rule[] {
  const own = row?.approval ? [{ approval: JSON.parse(row.approval) }] : [];
  return [...own, ...covering.map(({ name, approval }) => ({ policy: name, approval: JSON.parse(approval) }))];
}

function fitsSchema(when: Json, { inputSchema }: Definition): boolean {
  try {
    checkCondition(when, fromJson(inputSchema));
    return true;
  } catch (error) {
    if (error instanceof ApiError) return false;
    throw error;
  }
}

/** Whether this input needs approval: it does if it fits the rule's `when` schema, or if that check runs out of time. */
export function appliesTo({ approval: { when }, policy }: Rule, definition: Definition, inputJson: string): boolean {
  if (!when) return true;
  // A policy also covers actions that came after it. Where a caller could slip past its condition, every call waits.
  if (policy !== undefined && !fitsSchema(when, definition)) return true;
  const violation = findViolation(JSON.stringify(when), JSON.parse(inputJson), inputJson.length);
  return violation === undefined || !violation.isCertain;
}
