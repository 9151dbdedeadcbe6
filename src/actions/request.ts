import { createHash } from "node:crypto";
import type { JsonObject } from "../core/json.ts";
import { oneLine, quote, shorten } from "../core/text.ts";
import type { Action } from "../format/action.ts";
import { checkInput, formPairs, jsonBody, sentValues } from "../format/action-body.ts";

/** Checked input, ready to send. */
export interface ActionRequest {
  readonly action: Action;
  readonly input: JsonObject;
  readonly body: string;
  /** A hash of the action's name, the endpoint, the encoding and the body. Consent is given for one identity. */
  readonly identity: string;
  /** Whose action it is, where a server has several sites. */
  readonly site?: string;
  /** Set if this does not run the action, but cancels a request that was sent through it. */
  readonly cancels?: Cancellation;
}

export interface Cancellation {
  readonly statusUrl: string;
  /** The tool that the agent called to cancel it. */
  readonly toolName: string;
}

export function prepareCancellation({ name }: Action, cancels: Cancellation): ActionRequest {
  const endpoint = `${cancels.statusUrl}/cancel`;
  const action = { name, description: "", fields: [], endpoint, confirm: true };
  return { action, input: {}, body: "{}", identity: `cancel ${endpoint}`, cancels };
}

/** Checks the input. Returns the request, or a sentence for each thing that is wrong. */
export function prepareRequest(action: Action, given: JsonObject): ActionRequest | string[] {
  const checked = checkInput(action, given);
  if ("faults" in checked) return checked.faults;
  const { input } = checked;
  const body =
    action.encoding === "form" ? new URLSearchParams(formPairs(action, input)).toString() : jsonBody(action, input);
  const identity = createHash("sha256")
    .update(JSON.stringify([action.name, action.endpoint, action.encoding, body]))
    .digest("hex");
  return { action, input, body, identity };
}

export const REPEAT_WARNING =
  "Take care: this was sent before and no clear answer came, so it may already have happened.";

export function descriptionOf({ description }: Action): string {
  return shorten(oneLine(description), 1000);
}

/** A constant may have any name, such as "Send to", which must not pass for a line of ours. */
function shownName(name: string): string {
  return /^[\w.-]+$/.test(name) ? name : quote(name);
}

/**
 * Writes the text that the person agrees to. Everything from the site or the agent is quoted, so it cannot forge a
 * line.
 */
export function summaryOf(request: ActionRequest, repeatsUnknown: boolean): string {
  const { action, input, site } = request;
  return [
    ...(site === undefined ? [] : [`Site: ${quote(site)}`]),
    request.cancels
      ? `Cancel a request that was sent through ${action.name}. Only the site's owner can undo this.`
      : `The site describes ${action.name} as ${quote(descriptionOf(action))}`,
    `Send to: ${new URL(action.endpoint).href.replaceAll("](", "]%28")}`,
    ...sentValues(action, input).map(([name, value]) => `${shownName(name)}: ${quote(value)}`),
    ...(repeatsUnknown ? [REPEAT_WARNING] : []),
  ].join("\n");
}
