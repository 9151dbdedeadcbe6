import { checkFields } from "../../core/fields/check.ts";
import { readFields } from "../../core/fields/declare.ts";
import { type Rules, underRules } from "../../core/fields/rules.ts";
import type { Field } from "../../core/fields/types.ts";
import type { JsonObject } from "../../core/json.ts";
import { shorten } from "../../core/text.ts";
import { ApiError } from "../base/errors.ts";
import { findViolation } from "../base/json-schema.ts";
import { fromJson } from "../store/rows.ts";
import type { Definition } from "./action-kind.ts";
import type { ActionRow } from "./custom-action.ts";

export function rulesOf(action: ActionRow): Rules {
  return { time_zone: action.time_zone ?? undefined, capacity: fromJson(action.capacity) };
}

export function fieldsOf(action: ActionRow): Field[] | undefined {
  if (!action.input_fields) return undefined;
  return underRules(readFields(JSON.parse(action.input_fields)).fields, rulesOf(action));
}

/** The action's `input_fields`, if its input was declared in a site's field types and not as a JSON Schema. */
export function declaredFields({ row }: Definition): Field[] | undefined {
  return row && fieldsOf(row);
}

/**
 * Throws an ApiError if the input does not fit the action. `size` is the length of the input's JSON. Declared fields
 * are checked as a site checks them, since JSON Schema's formats differ and cannot bound a date.
 */
export function checkInput(definition: Definition, input: JsonObject, size: number): void {
  const fields = declaredFields(definition);
  if (!fields) {
    const violation = definition.inputSchema ? findViolation(definition.inputSchema, input, size) : undefined;
    if (violation) throw violation.error;
    return;
  }
  const faults = checkFields(fields, input).map(({ field, message }) => ({
    field: shorten(`input.${field}`, 200),
    message,
  }));
  const [first] = faults;
  if (!first) return;
  const summary = faults.map(({ message }) => message).join(" ");
  throw new ApiError(400, "bad_request", summary, { field: first.field, faults });
}
