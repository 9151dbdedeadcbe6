import { parseKeepingDigits } from "../../core/exact-numbers.ts";
import type { FetchFailure } from "../../core/fetcher.ts";
import { type Json, nestsDeeperThan } from "../../core/json.ts";
import { oneLine, shorten } from "../../core/text.ts";
import { decodeBody } from "../../net/decode.ts";
import type { HttpAnswer } from "../../net/http-client.ts";
import { asOutput, MAX_PAYLOAD_DEPTH, OUTCOME_HEADER, REFUSED } from "../../sdk/delivery.ts";
import { ALLOW_PRIVATE_HINT } from "../base/endpoints.ts";
import type { Attempt, FailedAttempt } from "./executor.ts";

// How the result of an HTTP request becomes an attempt, for every kind of action that makes one.

/** An answer whose body has been decoded. */
export interface Reply extends Omit<HttpAnswer, "body"> {
  readonly text: string;
}

export function replyOf({ body, ...answer }: HttpAnswer): Reply {
  return { ...answer, text: decodeBody(body, answer.headers["content-type"]) };
}

export function mediaTypeOf({ headers }: Reply): string {
  return headers["content-type"]?.split(";")[0]?.trim().toLowerCase() ?? "";
}

/** The body as JSON, if it says that it is and can be kept. */
export function jsonOf(reply: Reply): Json | undefined {
  if (!/[/+]json$/.test(mediaTypeOf(reply))) return undefined;
  try {
    const value = parseKeepingDigits(reply.text);
    return nestsDeeperThan(value, MAX_PAYLOAD_DEPTH) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** The endpoint accepted the call, so it counts as sent although the job fails. */
export function invalidResponse(error: string): FailedAttempt {
  return { outcome: "sent", errorType: "invalid_response", error };
}

function attemptForErrorStatus({ status, headers, text }: Reply): FailedAttempt {
  let error = `The endpoint answered HTTP ${status}`;
  if (status < 400) error += ", a redirect, which is not followed";
  else if (text) error += `: ${shorten(oneLine(text), 300)}`;
  const isRetryable = status === 408 || status === 429 || (status >= 500 && status !== 501);
  // No status alone says that nothing happened, since an endpoint may fail after it has begun.
  const isRefusal = status >= 400 && status < 500 && headers[OUTCOME_HEADER]?.trim().toLowerCase() === REFUSED;
  return isRefusal
    ? { outcome: "not_sent", errorType: REFUSED, error, isRetryable }
    : { outcome: "unconfirmed", errorType: "http_error", error, isRetryable };
}

/** A whole 2xx reply's body is the output. */
export function attemptForReply(reply: Reply): Attempt {
  if (reply.status >= 300) return attemptForErrorStatus(reply);
  if (reply.cut === "too_large") return invalidResponse("The endpoint's response is larger than 1 MB.");
  if (reply.cut) return invalidResponse("The endpoint's response broke off.");
  const json = jsonOf(reply);
  return { outcome: "sent", output: asOutput(json === undefined ? reply.text || undefined : json) };
}

export function attemptForFailure(failure: FetchFailure): FailedAttempt {
  if (failure.kind === "no_answer") {
    const error = `The request left, and no answer came (${failure.reason}).`;
    return { outcome: "unknown", errorType: "no_answer", error, isRetryable: true };
  }
  if (failure.refused) {
    const error = `The endpoint is refused: ${failure.reason}. ${ALLOW_PRIVATE_HINT}`;
    return { outcome: "not_sent", errorType: "address_refused", error };
  }
  const error = `The endpoint could not be reached (${failure.reason}).`;
  return { outcome: "not_sent", errorType: "unreachable", error, isRetryable: true };
}
