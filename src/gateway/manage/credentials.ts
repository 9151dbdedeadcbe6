import type { JsonObject } from "../../core/json.ts";

/** The fields of any provider's credentials that say where its secrets are sent, and how. */
const ADDRESS_FIELDS = ["url", "host", "port", "security"];

export function isSameAddress(one: JsonObject, other: JsonObject): boolean {
  return ADDRESS_FIELDS.every((field) => one[field] === other[field]);
}
