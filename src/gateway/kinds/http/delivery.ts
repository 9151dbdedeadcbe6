import { createHmac } from "node:crypto";
import { parseKeepingDigits } from "../../../core/exact-numbers.ts";
import { isObject, type Json, nestsDeeperThan } from "../../../core/json.ts";
import { oneLine, shorten } from "../../../core/text.ts";
import { decodeBody } from "../../../net/decode.ts";
import type { HttpAnswer } from "../../../net/http-client.ts";
import * as delivery from "../../../sdk/delivery.ts";
import { validateContext } from "../../agents/context.ts";
import { ALLOW_PRIVATE_HINT } from "../../base/endpoints.ts";
import type { CustomDefinition } from "../../catalog/action-kind.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import type { Attempt, JobToRun } from "../../catalog/executor.ts";
import { deliveryId, turnLinks } from "../../jobs/job.ts";
import type { Services } from "../../services/services.ts";

/** The stored input is already JSON, so it is put in as text. The key `mobius` is part of the API's format. */
function bodyOf(job: JobToRun, action: ActionRow): string {
  if (action.invocation_format === "legacy")
    return `{"step_key":${JSON.stringify(action.name)},"parameters":${job.input}}`;
  const context: delivery.InvocationContext = {
    schema_version: 1,
    scope: { org_id: job.org_id },
    action: { id: action.id, name: action.name },
    actor: {
      principal_id: job.caller_id,
      principal_type: job.caller_kind,
      agent_id: job.caller_kind === "agent" ? job.caller_id : undefined,
    },
    origin: { kind: job.origin, ...turnLinks(job) },
  };
  return `{"mobius":${JSON.stringify(context)},"parameters":${job.input}}`;
}

function signedHeaders(secret: string, version: number, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice(delivery.SECRET_PREFIX.length), "base64url");
  const signature = createHmac("sha256", key).update(delivery.signedPrefix(id, timestamp)).update(body).digest("hex");
  return {
    [delivery.HEADERS.signature]: `sha256=${signature}`,
    [delivery.HEADERS.signatureVersion]: "v1",
    [delivery.HEADERS.timestamp]: timestamp,
    [delivery.HEADERS.deliveryId]: id,
    [delivery.HEADERS.secretVersion]: String(version),
    "idempotency-key": id,
  };
}

function parseReply(text: string): Json | undefined {
  try {
    const value: Json = parseKeepingDigits(text);
    return nestsDeeperThan(value, delivery.MAX_PAYLOAD_DEPTH) ? undefined : value;
  } catch {
    return undefined;
  }
}

function attemptForErrorStatus(status: number, text: string): Attempt {
  let error = `The endpoint answered HTTP ${status}`;
  if (status < 400) error += ", a redirect, which is not followed";
  else if (text) error += `: ${shorten(oneLine(text), 300)}`;
  const isRetryable = status === 408 || status === 429 || (status >= 500 && status !== 501);
  return { outcome: "unconfirmed", errorType: "http_error", error, isRetryable };
}

/** The endpoint accepted the call, so it counts as sent although the job fails. */
function invalidResponse(error: string): Attempt {
  return { outcome: "sent", errorType: "invalid_response", error };
}

function attemptForAnswer({ status, headers, body, cut }: HttpAnswer, job: JobToRun): Attempt {
  const text = decodeBody(body, headers["content-type"]);
  if (status >= 300) return attemptForErrorStatus(status, text);
  if (cut === "too_large") return invalidResponse("The endpoint's response is larger than 1 MB.");
  if (cut) return invalidResponse("The endpoint's response broke off.");

  const type = headers["content-type"]?.split(";")[0]?.trim().toLowerCase() ?? "";
  const json = /[/+]json$/.test(type) ? parseReply(text) : undefined;
  // Only the API's own media type wraps the output, so that context can come with it. Any other body is the output.
  if (type !== delivery.RESPONSE_MEDIA_TYPE) {
    if (json !== undefined) return { outcome: "sent", output: delivery.asOutput(json) };
    return { outcome: "sent", output: delivery.asOutput(text || undefined) };
  }
  if (!isObject(json))
    return invalidResponse(`A response of the type ${delivery.RESPONSE_MEDIA_TYPE} must be a JSON object.`);
  return {
    outcome: "sent",
    output: delivery.asOutput(json.output),
    context: job.turn_id ? validateContext(json.context) : undefined,
  };
}

/** Sends the job to its endpoint as one signed POST. */
export async function deliver(
  { http, vault, settings }: Services,
  job: JobToRun,
  { row: action }: CustomDefinition,
): Promise<Attempt> {
  if (!action.endpoint_url || !action.sealed_secret || !action.secret_version)
    throw new Error("An HTTP action lacks its endpoint or secret.");
  const body = bodyOf(job, action);
  const secretVersion = action.secret_version;
  const result = await http.request({
    method: "POST",
    url: new URL(action.endpoint_url),
    headers: {
      "content-type": action.invocation_format === "legacy" ? "application/json" : delivery.INVOCATION_MEDIA_TYPE,
      accept: `${delivery.RESPONSE_MEDIA_TYPE}, application/json, */*;q=0.1`,
      ...signedHeaders(vault.open(action.sealed_secret, action.id), secretVersion, deliveryId(job), body),
    },
    body,
    maxBytes: delivery.MAX_PAYLOAD_BYTES,
    timeoutMs: settings.deliveryTimeoutMs,
  });
  if (result.kind === "answered") return { ...attemptForAnswer(result, job), httpStatus: result.status, secretVersion };
  if (result.kind === "no_answer") {
    return {
      outcome: "unknown",
      errorType: "no_answer",
      error: `The request left, and no answer came (${result.reason}).`,
      isRetryable: true,
      secretVersion,
    };
  }
  if (result.refused) {
    return {
      outcome: "not_sent",
      errorType: "address_refused",
      error: `The endpoint is refused: ${result.reason}. ${ALLOW_PRIVATE_HINT}`,
    };
  }
  return {
    outcome: "not_sent",
    errorType: "unreachable",
    error: `The endpoint could not be reached (${result.reason}).`,
    isRetryable: true,
  };
}
