import { type DeclarationFault, fieldDetails, plainTypes, readFields } from "../core/fields/declare.ts";
import { inputSchema } from "../core/fields/schema.ts";
import type { Field } from "../core/fields/types.ts";
import { childOf, isObject, type Json, type JsonObject } from "../core/json.ts";
import { mention } from "../core/text.ts";
import { addressFault } from "./address.ts";

export interface Action {
  readonly name: string;
  readonly description: string;
  readonly fields: readonly Field[];
  readonly endpoint: string;
  readonly confirm: boolean;
}

/** The argument that carries a one-time confirmation. */
export const CONFIRM_ARGUMENT = "confirm";

/** Our tools' names, and the shorter ones that later versions of Mira give them. */
const RESERVED_NAMES = [
  "site_info",
  "list_pages",
  "read_page",
  "search",
  "list_entries",
  "read_data",
  "list_media",
  "site",
  "pages",
  "read",
  "items",
  "data",
  "media",
];

const MAX_FIELDS = 100;

function fieldNameFault(name: string): DeclarationFault[] {
  const path = ["input", name];
  if (name === CONFIRM_ARGUMENT) {
    return [{ path, message: "is reserved for the one-time confirmation.", hint: "Rename the field." }];
  }
  // Model providers refuse a whole tool list over one property name outside this set.
  if (/^[\w.-]{1,64}$/.test(name) && name !== "__proto__") return [];
  return [
    { path, message: "is not a name that clients accept.", hint: "Use up to 64 ASCII letters, digits, _ and -." },
  ];
}

/** Validates an action. A build applies it to the config, and a reader to actions.json, so both have the same rules. */
export function readAction(
  name: string,
  declared: { description: string; input: JsonObject; endpoint: string; confirm: boolean },
): Action | DeclarationFault[] {
  const { description, input, endpoint, confirm } = declared;
  const faults: DeclarationFault[] = [];
  const refuse = (path: string[], message: string, hint: string): void => {
    faults.push({ path, message, hint });
  };
  if (!/^[a-z][a-z0-9_]{0,63}$/.test(name)) {
    refuse([], "is not a valid name.", "Use up to 64 lowercase letters, digits and _, starting with a letter.");
  }
  if (RESERVED_NAMES.includes(name)) {
    refuse([], "is the name of a built-in tool.", `Rename the action, for example to "${name}_request".`);
  }
  if (!description.trim()) refuse(["description"], "is blank.", "Say what the action does, in plain sentences.");
  const fault = addressFault(endpoint);
  if (fault) {
    refuse(
      ["endpoint"],
      `${mention(endpoint)} ${fault}.`,
      "Give an https:// address, or http://localhost while developing.",
    );
  }
  if (Object.keys(input).length > MAX_FIELDS) refuse(["input"], `has over ${MAX_FIELDS} fields.`, "Split the action.");
  const { fields, faults: fieldFaults } = readFields(input);
  faults.push(
    ...Object.keys(input).flatMap(fieldNameFault),
    ...fieldFaults.map((fieldFault) => ({ ...fieldFault, path: ["input", ...fieldFault.path] })),
  );
  return faults.length > 0 ? faults : { name, description, fields, endpoint, confirm };
}

export function publishedAction({ name, description, fields, endpoint, confirm }: Action): JsonObject {
  return {
    name,
    description,
    input: plainTypes(fields),
    field_details: fieldDetails(fields),
    input_schema: inputSchema(fields),
    endpoint,
    method: "POST",
    confirm,
  };
}

/** Reads one item of actions.json, or says why it is unusable. Its `input_schema` is never trusted. */
export function readPublishedAction(item: Json): Action | string {
  const published: JsonObject = isObject(item) ? item : {};
  const { name, description, input = {}, field_details: details, endpoint, confirm } = published;
  if (typeof name !== "string" || typeof description !== "string" || typeof endpoint !== "string" || !isObject(input)) {
    return `${mention(name ?? item)}: it lacks a name, a description, an input or an endpoint.`;
  }
  const declarations = Object.entries(input).map(([field, type]) => [field, childOf(details, field) ?? type]);
  const action = readAction(name, {
    description,
    input: Object.fromEntries(declarations),
    endpoint,
    confirm: confirm !== false,
  });
  if (!Array.isArray(action)) return action;
  const reasons = action
    .slice(0, 3)
    .map(({ path, message }) => `${path.length ? mention(path.join(".")) : "it"} ${message}`);
  return `${mention(name)}: ${reasons.join(" ")}`;
}
