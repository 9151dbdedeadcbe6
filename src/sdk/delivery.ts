import { isObject, type Json, type JsonObject } from "../core/json.ts";

// What the gateway, a receiver and a worker must agree on.

/** The most that a request, an endpoint's response or a worker's result may hold. */
export const MAX_PAYLOAD_BYTES = 1024 * 1024;
export const MAX_PAYLOAD_DEPTH = 100;

export const SECRET_PREFIX = "whsec_";
export const INVOCATION_MEDIA_TYPE = "application/vnd.mobius.action-invocation+json; version=1";
export const RESPONSE_MEDIA_TYPE = "application/vnd.mobius.action+json";

export const HEADERS = {
  signature: "x-mobius-signature",
  signatureVersion: "x-mobius-signature-version",
  timestamp: "x-mobius-timestamp",
  deliveryId: "x-mobius-delivery-id",
  secretVersion: "x-mobius-secret-version",
} as const;

/** An endpoint says "refused, and nothing happened" by a 4xx with this header, set to `REFUSED`. */
export const OUTCOME_HEADER = "foyer-outcome";
/** This is also the `error_type` of such a job. */
export const REFUSED = "refused";
/** A worker says the same by an error of this name, which no error of another library is likely to have. */
export const REFUSED_ERROR_NAME = "FoyerRefused";
/** A worker that passed the call on, and got no answer, reports an error of this name. The outcome is `unknown`. */
export const NO_ANSWER_ERROR_NAME = "FoyerNoAnswer";

/** The signature covers this, then the exact bytes of the body. */
export function signedPrefix(deliveryId: string, timestamp: string): string {
  return `v1.${deliveryId}.${timestamp}.`;
}

/** Who called, as the gateway knows it. None of it comes from the caller's input. */
export type InvocationContext = {
  readonly schema_version: 1;
  readonly scope: { readonly org_id: string };
  readonly action: { readonly id: string; readonly name: string };
  readonly actor: { readonly principal_id: string; readonly principal_type: string; readonly agent_id?: string };
  readonly origin: {
    readonly kind: string;
    readonly session_id?: string;
    readonly agent_turn_id?: string;
    readonly tool_call_id?: string;
  };
};

/** An action's output is always an object, so any other value is wrapped as `{output}`. */
export function asOutput(value: Json | undefined): JsonObject {
  if (isObject(value)) return value;
  return value === undefined ? {} : { output: value };
}
