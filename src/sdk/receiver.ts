/**
 * Verifies and answers the gateway's signed deliveries, in the endpoint of an HTTP action. It uses only Web APIs.
 *
 * @example
 * ```js
 * import { actionResponse, DeliveryError, verifyDelivery } from "foyerkit/receiver";
 *
 * export async function POST(request) {
 *   try {
 *     const { id, parameters } = await verifyDelivery(request, { secret: process.env.SIGNING_SECRET });
 *     return actionResponse(await refund(parameters, id));
 *   } catch (error) {
 *     if (error instanceof DeliveryError) return new Response(error.message, { status: 401 });
 *     throw error;
 *   }
 * }
 * ```
 *
 * @module
 */

import { isObject, type Json, type JsonObject } from "../core/json.ts";
import {
  HEADERS,
  type InvocationContext,
  OUTCOME_HEADER,
  REFUSED,
  RESPONSE_MEDIA_TYPE,
  SECRET_PREFIX,
  signedPrefix,
} from "./delivery.ts";

export type { InvocationContext };

export type DeliveryFault =
  | "invalid_secret"
  | "parsed_body"
  | "missing_header"
  | "unsupported_version"
  | "unknown_secret_version"
  | "bad_signature"
  | "stale_timestamp"
  | "invalid_body";

/** A delivery could not be verified. `code` names the cause. */
export class DeliveryError extends Error {
  override readonly name = "DeliveryError";
  readonly code: DeliveryFault;

  constructor(code: DeliveryFault, message: string) {
    super(message);
    this.code = code;
  }
}

export interface Delivery {
  /** The same on every retry. Remember it to drop repeats. */
  readonly id: string;
  readonly secretVersion: number;
  readonly parameters: JsonObject;
  /** Only in the signed_context_v1 format. */
  readonly invocation?: InvocationContext;
}

export interface VerifyOptions {
  /** The action's `whsec_` secret or, around a rotation, its secrets by version. */
  readonly secret: string | Readonly<Record<number, string>>;
  /** How far the delivery's time may be from ours. Default: 300. */
  readonly maxAgeSeconds?: number;
}

/** For servers that have no `Request`. The body must be the bytes as they arrived. */
export interface RawDelivery {
  readonly headers: Headers | Readonly<Record<string, string | string[] | undefined>>;
  readonly body: string | Uint8Array;
}

const encoder = new TextEncoder();

function importSecret(secret: string): ReturnType<typeof crypto.subtle.importKey> {
  const encoded = secret.trim().slice(SECRET_PREFIX.length);
  if (!secret.trim().startsWith(SECRET_PREFIX) || !/^[\w-]{43}$/.test(encoded)) {
    throw new DeliveryError(
      "invalid_secret",
      "The secret must be whsec_ and 43 more characters, as the gateway gave it.",
    );
  }
  const bytes = Uint8Array.from(atob(encoded.replaceAll("-", "+").replaceAll("_", "/")), (character) =>
    character.charCodeAt(0),
  );
  return crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
}

async function bodyOf(request: Request | RawDelivery): Promise<Uint8Array> {
  if ("arrayBuffer" in request) return new Uint8Array(await request.arrayBuffer());
  if (typeof request.body === "string") return encoder.encode(request.body);
  if (request.body instanceof Uint8Array) return request.body;
  throw new DeliveryError(
    "parsed_body",
    "The body must be the raw text or bytes. Turn off JSON parsing for this route.",
  );
}

function headerOf({ headers }: Request | RawDelivery, name: string, form: RegExp): string {
  const value =
    typeof headers.get === "function"
      ? headers.get(name)
      : Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
  if (value && form.test(String(value))) return String(value);
  throw new DeliveryError(
    "missing_header",
    `The header ${name} is missing or malformed, so this did not come from the gateway intact.`,
  );
}

function parseBody(body: Uint8Array): Pick<Delivery, "parameters" | "invocation"> {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(body));
  } catch {
    // The check below reports it.
  }
  if (!isObject(json) || !isObject(json.parameters))
    throw new DeliveryError("invalid_body", "The body is not JSON with a parameters object.");
  if (json.mobius !== undefined && !(isObject(json.mobius) && json.mobius.schema_version === 1)) {
    throw new DeliveryError("unsupported_version", "The body's schema_version is not 1. Upgrade foyerkit.");
  }
  return { parameters: json.parameters, invocation: json.mobius as InvocationContext | undefined };
}

/**
 * Checks a delivery's signature and age, and parses it. It rejects with a `DeliveryError` that names the cause.
 *
 * @example
 * ```js
 * const { parameters } = await verifyDelivery(request, { secret });
 *
 * // With no `Request`, pass the headers and the raw body. Around a rotation, pass both secrets by version.
 * await verifyDelivery({ headers, body }, { secret: { 1: oldSecret, 2: newSecret } });
 * ```
 */
export async function verifyDelivery(
  request: Request | RawDelivery,
  { secret, maxAgeSeconds = 300 }: VerifyOptions,
): Promise<Delivery> {
  if (!secret)
    throw new DeliveryError("invalid_secret", "No secret was given. Check the variable that should hold it.");
  const signature = headerOf(request, HEADERS.signature, /^sha256=[\da-f]{64}$/i).slice("sha256=".length);
  if (headerOf(request, HEADERS.signatureVersion, /./) !== "v1") {
    throw new DeliveryError("unsupported_version", "The signature's version is not v1. Upgrade foyerkit.");
  }
  const id = headerOf(request, HEADERS.deliveryId, /^[^.]+$/);
  const timestamp = headerOf(request, HEADERS.timestamp, /^\d+$/);
  const secretVersion = Number(headerOf(request, HEADERS.secretVersion, /^[1-9]\d*$/));
  const chosen = typeof secret === "string" ? secret : secret[secretVersion];
  if (!chosen)
    throw new DeliveryError(
      "unknown_secret_version",
      `There is no secret for version ${secretVersion}. Add the one from the last rotation.`,
    );

  const body = await bodyOf(request);
  const prefix = encoder.encode(signedPrefix(id, timestamp));
  const signed = new Uint8Array(prefix.length + body.length);
  signed.set(prefix);
  signed.set(body, prefix.length);
  const expected = Uint8Array.from(signature.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  if (!(await crypto.subtle.verify("HMAC", await importSecret(chosen), expected, signed))) {
    throw new DeliveryError(
      "bad_signature",
      `The signature does not match. Check that the secret is version ${secretVersion}, and that the body is unchanged.`,
    );
  }
  const age = Math.round(Math.abs(Date.now() / 1000 - Number(timestamp)));
  if (age > maxAgeSeconds)
    throw new DeliveryError(
      "stale_timestamp",
      `The delivery's time is ${age} seconds from ours. It is a replay, or a clock is wrong.`,
    );
  return { id, secretVersion, ...parseBody(body) };
}

export interface ContextItem {
  readonly name: string;
  readonly content: string;
}

/**
 * Makes the response to a delivery. `context` reaches the agent when the call is part of a turn.
 *
 * @example
 * ```js
 * return actionResponse({ refunded: true }, { context: [{ name: "balance", content: "The balance is now 0." }] });
 * ```
 */
export function actionResponse(
  output: Json,
  { context }: { readonly context?: readonly ContextItem[] } = {},
): Response {
  return new Response(JSON.stringify({ output, context }), { headers: { "content-type": RESPONSE_MEDIA_TYPE } });
}

/**
 * Answers that the call was refused and that nothing happened, so its outcome is `not_sent`. `status` must be a 4xx.
 *
 * @example
 * ```js
 * if (!order) return refusalResponse("There is no such order.");
 * ```
 */
export function refusalResponse(reason: string, { status = 422 }: { readonly status?: number } = {}): Response {
  if (status < 400 || status > 499) throw new RangeError("A refusal's status must be from 400 to 499.");
  return new Response(reason, { status, headers: { [OUTCOME_HEADER]: REFUSED } });
}
