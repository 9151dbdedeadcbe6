import { fixedBound, hasCalendarRule } from "../core/fields/calendar.ts";
import { type DeclarationFault, fieldDetails, plainTypes, readFields } from "../core/fields/declare.ts";
import { type DeclaredRules, type Rules, readRules, underRules } from "../core/fields/rules.ts";
import { describeField, inputSchema } from "../core/fields/schema.ts";
import type { GuestPages } from "../core/guest-pages.ts";
import { childOf, isObject, type Json, type JsonObject, withoutKeys } from "../core/json.ts";
import { mention } from "../core/text.ts";
import {
  type ActionField,
  type DeclaredDelivery,
  type Delivery,
  overwritingConstants,
  POSTING_OPTIONS,
  readDelivery,
  readPosting,
} from "./action-delivery.ts";
import { addressFault } from "./address.ts";

export interface Action extends Delivery, Rules {
  readonly name: string;
  readonly description: string;
  readonly fields: readonly ActionField[];
  readonly endpoint: string;
  readonly confirm: boolean;
  /** It is for the gateway and for forms, and is not published. */
  readonly guest_pages?: GuestPages;
}

/** The argument that carries a one-time confirmation. */
export const CONFIRM_ARGUMENT = "confirm";

/** Our tools' names, and the shorter ones that later versions of Mira give them. */
export const RESERVED_NAMES = [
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
    {
      path,
      message: "is not a name that clients accept.",
      hint: "Use up to 64 ASCII letters, digits, _ and -. A form's own name for it goes in posted_as.",
    },
  ];
}

function readInput(input: JsonObject, delivery: Delivery): { fields: ActionField[]; faults: DeclarationFault[] } {
  const withoutPosting = Object.entries(input).map(([name, declared]) => [
    name,
    isObject(declared) ? withoutKeys(declared, POSTING_OPTIONS) : declared,
  ]);
  const plain = readFields(Object.fromEntries(withoutPosting));
  const posted = plain.fields.map((field) => {
    const declared = childOf(input, field.name);
    return readPosting(field, isObject(declared) ? declared : {}, delivery);
  });
  const fields = posted.map(({ field }) => field);
  const faults = [
    ...Object.keys(input).flatMap(fieldNameFault),
    ...plain.faults.map((fault) => ({ ...fault, path: ["input", ...fault.path] })),
    ...posted.flatMap((result) => result.faults),
    ...overwritingConstants(fields, delivery),
  ];
  return { fields, faults };
}

/** Validates an action. A build applies it to the config, and a reader to actions.json, so both have the same rules. */
export function readAction(
  name: string,
  declared: { description: string; input: JsonObject; endpoint: string; confirm: boolean } & DeclaredDelivery &
    DeclaredRules,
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
  const { delivery, faults: deliveryFaults } = readDelivery(declared);
  const { fields, faults: fieldFaults } = readInput(input, delivery);
  faults.push(...deliveryFaults, ...fieldFaults);
  // A capacity would otherwise be blamed for naming a field whose declaration is at fault.
  if (fieldFaults.length > 0) return faults;
  const { rules, faults: ruleFaults } = readRules(declared, fields);
  faults.push(...ruleFaults);
  if (faults.length > 0) return faults;
  return { name, description, fields: underRules(fields, rules), endpoint, confirm, ...delivery, ...rules };
}

/** The same action as a plain JSON POST, which is how a gateway's inbox takes it. */
export function asPlainPost(action: Action): Action {
  const { name, description, fields, endpoint, confirm, time_zone, capacity, guest_pages } = action;
  const plainFields = fields.map(({ posted_as: _name, posted_values: _values, ...field }) => field);
  return { name, description, fields: plainFields, endpoint, confirm, time_zone, capacity, guest_pages };
}

/**
 * The first release withholds an action that has an option which it does not know. It gets a calendar rule in words, and
 * the endpoint enforces it.
 */
function forOlderReaders(field: ActionField): ActionField {
  if (!hasCalendarRule(field)) return field;
  const { weekdays: _weekdays, closed: _closed, step: _step, ...known } = field;
  const [min, max] = [fixedBound(field.min), fixedBound(field.max)];
  // That reader adds the fixed bounds to the description itself.
  const moving = { min: min === undefined ? field.min : undefined, max: max === undefined ? field.max : undefined };
  return { ...known, min, max, description: describeField({ ...field, ...moving }) };
}

export function publishedAction(action: Action): JsonObject {
  const { name, description, fields, endpoint, confirm, encoding, constants, success, time_zone, capacity } = action;
  return {
    name,
    description,
    input: plainTypes(fields),
    field_details: fieldDetails(fields.map(forOlderReaders)),
    field_rules: fieldDetails(fields.filter(hasCalendarRule)),
    input_schema: inputSchema(fields),
    endpoint,
    method: "POST",
    encoding,
    constants,
    success,
    time_zone,
    capacity,
    confirm,
  };
}

/** Reads one item of actions.json, or says why it is unusable. Its `input_schema` is never trusted. */
export function readPublishedAction(item: Json): Action | string {
  const published: JsonObject = isObject(item) ? item : {};
  const {
    name,
    description,
    input = {},
    field_details: details,
    field_rules: rules,
    endpoint,
    confirm,
    encoding,
    constants,
    success,
    time_zone,
    capacity,
  } = published;
  if (typeof name !== "string" || typeof description !== "string" || typeof endpoint !== "string" || !isObject(input)) {
    return `${mention(name ?? item)}: it lacks a name, a description, an input or an endpoint.`;
  }
  const declarations = Object.entries(input).map(([field, type]) => [
    field,
    childOf(rules, field) ?? childOf(details, field) ?? type,
  ]);
  const action = readAction(name, {
    description,
    input: Object.fromEntries(declarations),
    endpoint,
    confirm: confirm !== false,
    encoding,
    constants,
    success,
    time_zone,
    capacity,
  });
  if (!Array.isArray(action)) return action;
  const reasons = action
    .slice(0, 3)
    .map(({ path, message }) => `${path.length ? mention(path.join(".")) : "it"} ${message}`);
  return `${mention(name)}: ${reasons.join(" ")}`;
}
