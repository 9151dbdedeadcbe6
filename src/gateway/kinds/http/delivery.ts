import { isObject } from "../../../core/json.ts";
import * as delivery from "../../../sdk/delivery.ts";
import { validateContext } from "../../agents/context.ts";
import { mobiusHeaders, standardWebhooksHeaders } from "../../base/signatures.ts";
import { traceHeaders } from "../../base/trace.ts";
import type { CustomDefinition } from "../../catalog/action-kind.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import type { Attempt, JobToRun } from "../../catalog/executor.ts";
import type { Reply } from "../../catalog/http-attempt.ts";
import {
  attemptForFailure,
  attemptForReply,
  invalidResponse,
  jsonOf,
  mediaTypeOf,
  replyOf,
} from "../../catalog/http-attempt.ts";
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

/** Only the API's own media type wraps the output, so that context can come with it. Any other body is the output. */
function attemptForDelivery(reply: Reply, job: JobToRun): Attempt {
  const attempt = attemptForReply(reply);
  if ("error" in attempt || mediaTypeOf(reply) !== delivery.RESPONSE_MEDIA_TYPE) return attempt;
  const json = jsonOf(reply);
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
  const secret = vault.open(action.sealed_secret, action.id);
  const signable = { id: deliveryId(job), timestamp: String(Math.floor(Date.now() / 1000)), body };
  const result = await http.request({
    method: "POST",
    url: new URL(action.endpoint_url),
    headers: {
      "content-type": action.invocation_format === "legacy" ? "application/json" : delivery.INVOCATION_MEDIA_TYPE,
      accept: `${delivery.RESPONSE_MEDIA_TYPE}, application/json, */*;q=0.1`,
      "idempotency-key": signable.id,
      ...mobiusHeaders(secret, secretVersion, signable),
      ...(action.standard_webhooks === 1 && standardWebhooksHeaders(secret, signable)),
      ...traceHeaders(job),
    },
    body,
    maxBytes: delivery.MAX_PAYLOAD_BYTES,
    timeoutMs: action.timeout_seconds ? action.timeout_seconds * 1000 : settings.deliveryTimeoutMs,
  });
  if (result.kind === "not_sent") return attemptForFailure(result);
  if (result.kind === "no_answer") return { ...attemptForFailure(result), secretVersion };
  return { ...attemptForDelivery(replyOf(result), job), httpStatus: result.status, secretVersion };
}
