import type { DeclarationFault } from "../core/fields/declare.ts";
import { type Field, isListType } from "../core/fields/types.ts";
import { isList, isObject, type Json, type JsonObject } from "../core/json.ts";
import { mention } from "../core/text.ts";

/** How an action departs from a plain JSON POST, so that a backend made for an HTML form can take it. */
export interface Delivery {
  /** Sends the input as a browser posts a form. */
  readonly encoding?: "form";
  /** Fixed fields, which are sent after the input. */
  readonly constants?: Readonly<Record<string, string>>;
  /** The statuses besides 2xx which mean that the request was taken. */
  readonly success?: readonly number[];
}

export type DeclaredDelivery = { readonly [Key in keyof Delivery]?: Json };

export interface ActionField extends Field {
  /** The name in the form, where that is not one that a tool's schema can carry. */
  readonly posted_as?: string;
  /** What the form posts for a choice, or for `true` or `false`, where that is not the value itself. */
  readonly posted_values?: Readonly<Record<string, string>>;
}

export const POSTING_OPTIONS = ["posted_as", "posted_values"] as const;

const MAX_CONSTANTS_LENGTH = 8000;
const POSTED_NAME = /^[^\p{Cc}]{1,200}$/u;
const POSTED_NAME_HINT = "Copy the control's name attribute, of up to 200 characters.";

function isTextRecord(value: Json | undefined): value is Record<string, string> {
  return isObject(value) && Object.values(value).every((member) => typeof member === "string");
}

function constantsFaults(constants: Json): DeclarationFault[] {
  const path = ["constants"];
  if (!isObject(constants)) return [{ path, message: "must be an object.", hint: 'Write {"form-name": "contact"}.' }];
  if (JSON.stringify(constants).length > MAX_CONSTANTS_LENGTH) {
    const hint = "The person has to read them all, so keep only those that the backend needs.";
    return [{ path, message: `hold over ${MAX_CONSTANTS_LENGTH} characters.`, hint }];
  }
  return Object.entries(constants).flatMap(([name, value = null]) => {
    const at = [...path, name];
    if (!POSTED_NAME.test(name)) return [{ path: at, message: "is not a field's name.", hint: POSTED_NAME_HINT }];
    if (typeof value === "string") return [];
    return [{ path: at, message: `must be a string, got ${mention(value)}.`, hint: "Put it in double quotes." }];
  });
}

/** A 5xx cannot count as success, since a proxy sends one when it does not know what happened. */
function isSuccessList(success: Json): boolean {
  const isStatus = (item: Json): boolean => Number.isInteger(item) && Number(item) >= 200 && Number(item) < 500;
  return isList(success) && success.every(isStatus);
}

/** Validates the three keys. An empty `constants` or `success` counts as absent. */
export function readDelivery({ encoding, constants = {}, success = [] }: DeclaredDelivery): {
  delivery: Delivery;
  faults: DeclarationFault[];
} {
  const faults = constantsFaults(constants);
  if (encoding !== undefined && encoding !== "form") {
    const message = `must be "form", got ${mention(encoding)}.`;
    faults.push({ path: ["encoding"], message, hint: "Leave it out to send JSON." });
  }
  if (!isSuccessList(success)) {
    const message = `must be a list of statuses from 200 to 499, got ${mention(success)}.`;
    faults.push({ path: ["success"], message, hint: "For a backend that redirects, write [302, 303]." });
  }
  const delivery: Delivery = {
    ...(encoding === "form" && { encoding }),
    ...(isTextRecord(constants) && Object.keys(constants).length > 0 && { constants }),
    ...(isList(success) && success.length > 0 && { success: success.map(Number) }),
  };
  return { delivery, faults };
}

function postedValuesFault(field: Field, values: Json): string | undefined {
  const choices = field.type === "boolean" ? ["true", "false"] : field.enum?.map(String);
  if (!choices) return "applies only to a boolean, or to a field with an enum.";
  if (!isTextRecord(values)) return "must be an object of strings.";
  const stray = Object.keys(values).find((key) => !choices.includes(key));
  return stray === undefined ? undefined : `has ${mention(stray)}, which is not a value of the field.`;
}

/** Validates the options that say how a form posts a field, and adds them to it. */
export function readPosting(
  field: Field,
  declared: JsonObject,
  { encoding }: Delivery,
): { field: ActionField; faults: DeclarationFault[] } {
  const { posted_as: name, posted_values: values } = declared;
  const faults: DeclarationFault[] = [];
  const refuse = (path: string[], message: string, hint: string): void => {
    faults.push({ path: ["input", field.name, ...path], message, hint });
  };
  if (encoding === "form" && field.type.startsWith("object")) {
    const instead = isListType(field.type) ? "a list of strings" : "a field for each of its parts";
    refuse([], `has the type ${field.type}, which a form cannot post.`, `Use ${instead}.`);
  }
  for (const option of POSTING_OPTIONS.filter((key) => encoding !== "form" && declared[key] !== undefined)) {
    refuse([option], "applies only to a form.", 'Add "encoding": "form" to the action.');
  }
  if (name !== undefined && !(typeof name === "string" && POSTED_NAME.test(name))) {
    refuse(["posted_as"], "is not a field's name.", POSTED_NAME_HINT);
  }
  const valuesFault = values === undefined ? undefined : postedValuesFault(field, values);
  if (valuesFault) refuse(["posted_values"], valuesFault, 'For a checkbox, write {"true": "yes"}.');
  return {
    field: {
      ...field,
      ...(typeof name === "string" && { posted_as: name }),
      ...(isTextRecord(values) && { posted_values: values }),
    },
    faults,
  };
}

export function postedName({ name, posted_as: postedAs }: ActionField): string {
  return postedAs ?? name;
}

/** Most backends keep only the last value of a name, so such a constant would replace what the person gave. */
export function overwritingConstants(fields: readonly ActionField[], { constants = {} }: Delivery): DeclarationFault[] {
  return fields
    .map(postedName)
    .filter((name) => Object.hasOwn(constants, name))
    .map((name) => ({ path: ["constants", name], message: "is also a field of the input.", hint: "Keep one." }));
}

/** Whether a reader that knows only the JSON POST would send this action, and judge the answer, correctly. */
export function isPlainPost({ encoding, constants, success }: Delivery): boolean {
  return !encoding && !constants && !success;
}

export function isSuccess({ success = [] }: Delivery, status: number): boolean {
  return (status >= 200 && status < 300) || success.includes(status);
}
