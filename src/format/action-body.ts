import { checkFields, withoutNulls } from "../core/fields/check.ts";
import { isListType } from "../core/fields/types.ts";
import { canonicalJson, childOf, isList, type Json, type JsonObject, nestsDeeperThan } from "../core/json.ts";
import type { Action } from "./action.ts";
import { type ActionField, postedName } from "./action-delivery.ts";
import { MAX_ACTION_INPUT_BYTES, MAX_NESTING } from "./limits.ts";

/** Returns the input without its nulls, or a sentence for each thing that is wrong. */
export function checkInput(action: Action, given: JsonObject): { input: JsonObject } | { faults: string[] } {
  if (nestsDeeperThan(given, MAX_NESTING)) return { faults: [`The input nests over ${MAX_NESTING} deep.`] };
  const input = withoutNulls(given);
  const bytes = new TextEncoder().encode(canonicalJson(input)).length;
  if (bytes > MAX_ACTION_INPUT_BYTES) {
    return { faults: [`The input is ${bytes} bytes, and the limit is 16 KB. Shorten it.`] };
  }
  const faults = checkFields(action.fields, given).map(({ message }) => message);
  return faults.length > 0 ? { faults } : { input };
}

/** What the person is asked about: the values in the order of the action's fields, and then the constants. */
export function sentValues(action: Action, input: JsonObject): [name: string, value: Json][] {
  const given = action.fields.flatMap(({ name }): [string, Json][] => {
    const value = childOf(input, name);
    return value === undefined ? [] : [[name, value]];
  });
  return [...given, ...Object.entries(action.constants ?? {})];
}

/** What a form posts for one value of a field. A checkbox that is not ticked posts nothing, unless told to. */
export function postedValue({ posted_values: posted }: ActionField, value: Json): string | undefined {
  const declared = childOf(posted, String(value));
  if (typeof declared === "string") return declared;
  return value === false ? undefined : String(value);
}

function postedValues(field: ActionField, value: Json | undefined): string[] {
  if (field.type === "boolean") return [postedValue(field, value ?? false) ?? []].flat();
  // A browser posts an empty box too, and backends count on finding its name.
  if (value === undefined) return isListType(field.type) ? [] : [""];
  return (isList(value) ? value : [value]).flatMap((item) => postedValue(field, item) ?? []);
}

/** What a browser would post for this input, with its line breaks as CRLF. */
export function formPairs(action: Action, input: JsonObject): [name: string, value: string][] {
  const given = action.fields.flatMap((field) =>
    postedValues(field, childOf(input, field.name)).map((value): [string, string] => [postedName(field), value]),
  );
  const pairs = [...given, ...Object.entries(action.constants ?? {})];
  return pairs.map(([name, value]) => [name, value.replace(/\r\n?|\n/g, "\r\n")]);
}

export function jsonBody(action: Action, input: JsonObject): string {
  return canonicalJson({ ...input, ...action.constants });
}
