import { nestsDeeperThan } from "../../../core/json.ts";
import {
  asOutput,
  MAX_PAYLOAD_DEPTH,
  NO_ANSWER_ERROR_NAME,
  REFUSED,
  REFUSED_ERROR_NAME,
} from "../../../sdk/delivery.ts";
import type { ClaimedJob, LeaseTerms, WorkerFrame } from "../../../sdk/wire/frames.ts";
import type { Attempt } from "../../catalog/executor.ts";
import { type JobRow, traceLinks, turnLinks } from "../../jobs/job.ts";
import type { Services } from "../../services/services.ts";

type Report = Extract<WorkerFrame, { type: "job.report" }>;

export function leaseTerms({ settings }: Services): LeaseTerms {
  const seconds = Math.ceil(settings.workerLeaseMs / 1000);
  return {
    lease_duration_seconds: seconds,
    heartbeat_cadence_seconds: seconds < 3 ? seconds / 3 : Math.floor(seconds / 3),
  };
}

export function claimedJob(services: Services, job: JobRow): ClaimedJob {
  return {
    id: job.id,
    kind: "action_execution",
    origin: job.origin,
    executor_kind: "customer_worker",
    queue: "default",
    action_name: job.action_name,
    spec: { parameters: JSON.parse(job.input) },
    lease_token: job.lease_token ?? "",
    claim_attempt: job.attempt,
    ...turnLinks(job),
    ...traceLinks(job),
    ...leaseTerms(services),
  };
}

export function attemptFromReport({ status, result, error_type, error_message }: Report): Attempt {
  if (status === "completed") {
    if (!nestsDeeperThan(result, MAX_PAYLOAD_DEPTH)) return { outcome: "sent", output: asOutput(result) };
    return {
      outcome: "sent",
      errorType: "invalid_response",
      error: `The worker's result nests over ${MAX_PAYLOAD_DEPTH} deep.`,
    };
  }
  const wasCancelled = status === "cancelled" || error_type === "Cancelled";
  if (error_type === NO_ANSWER_ERROR_NAME && !wasCancelled)
    return { outcome: "unknown", errorType: "no_answer", error: error_message || "The worker got no answer." };
  if (error_type === REFUSED_ERROR_NAME)
    return {
      outcome: "not_sent",
      errorType: wasCancelled ? "cancelled" : REFUSED,
      error: error_message || "The worker refused the job.",
    };
  return {
    outcome: "unconfirmed",
    errorType: wasCancelled ? "cancelled" : error_type || "worker_error",
    error: error_message || `The worker reported ${status}.`,
  };
}
