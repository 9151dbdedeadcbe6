import { createHash } from "node:crypto";
import { checkFields, withoutNulls } from "../core/fields/check.ts";
import { canonicalJson, childOf, type Json, type JsonObject, nestsDeeperThan } from "../core/json.ts";
import { oneLine, quote, shorten } from "../core/text.ts";
import type { Action } from "../format/action.ts";
import { MAX_ACTION_INPUT_BYTES, MAX_NESTING } from "../format/limits.ts";

/** Checked input, ready to send. */
export interface ActionRequest {
  readonly action: Action;
  readonly input: JsonObject;
  readonly body: string;
  /** A hash of the action's name, the endpoint and the body. Consent is given for one identity. */
  readonly identity: string;
  /** Whose action it is, where a server has several sites. */
  readonly site?: string;
}

/** Checks the input. Returns the request, or a sentence for each thing that is wrong. */
export function prepareRequest(action: Action, given: JsonObject): ActionRequest | string[] {
  if (nestsDeeperThan(given, MAX_NESTING)) return [`The input nests over ${MAX_NESTING} deep.`];
  const input = withoutNulls(given);
  const body = canonicalJson(input);
  const bytes = Buffer.byteLength(body);
  if (bytes > MAX_ACTION_INPUT_BYTES) return [`The input is ${bytes} bytes, and the limit is 16 KB. Shorten it.`];
  const faults = checkFields(action.fields, given);
  if (faults.length > 0) return faults.map(({ message }) => message);
  const identity = createHash("sha256")
    .update(JSON.stringify([action.name, action.endpoint, body]))
    .digest("hex");
  return { action, input, body, identity };
}

export const REPEAT_WARNING =
  "Take care: this was sent before and no clear answer came, so it may already have happened.";

export function descriptionOf({ description }: Action): string {
  return shorten(oneLine(description), 1000);
}

/** The values that would be sent, in the order of the action's fields. */
export function valuesOf({ action, input }: ActionRequest): [name: string, value: Json][] {
  return action.fields.flatMap(({ name }) => {
    const value = childOf(input, name);
    return value === undefined ? [] : [[name, value]];
  });
}

/**
 * Writes the text that the person agrees to. Everything from the site or the agent is quoted, so it cannot forge a
 * line.
 */
export function summaryOf(request: ActionRequest, repeatsUnknown: boolean): string {
  const { action, site } = request;
  return [
    ...(site === undefined ? [] : [`Site: ${quote(site)}`]),
    `The site describes ${action.name} as ${quote(descriptionOf(action))}`,
    `Send to: ${new URL(action.endpoint).href.replaceAll("](", "]%28")}`,
    ...valuesOf(request).map(([name, value]) => `${name}: ${quote(value)}`),
    ...(repeatsUnknown ? [REPEAT_WARNING] : []),
  ].join("\n");
}
