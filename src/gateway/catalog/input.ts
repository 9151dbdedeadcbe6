import { checkFields } from "../../core/fields/check.ts";
import { readFields } from "../../core/fields/declare.ts";
import type { Field } from "../../core/fields/types.ts";
import type { JsonObject } from "../../core/json.ts";
import { shorten } from "../../core/text.ts";
import { ApiError } from "../base/errors.ts";
import { findViolation } from "../base/json-schema.ts";
import type { Definition } from "./action-kind.ts";

/** The fields of an action that was declared as a site declares one. */
export function declaredFields({ row }: Definition): Field[] | undefined {
  return row?.input_fields ? readFields(JSON.parse(row.input_fields)).fields : undefined;
}

/** Declared fields get the site's own check, since JSON Schema's formats differ from it and cannot bound a date. */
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
  if (faults[0])
    throw new ApiError(400, "bad_request", faults.map(({ message }) => message).join(" "), {
      field: faults[0].field,
      faults,
    });
}
