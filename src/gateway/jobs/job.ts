import type { JsonObject } from "../../core/json.ts";
import type { Outcome } from "../../core/outcome.ts";
import { shorten } from "../../core/text.ts";
import { REFUSED } from "../../sdk/delivery.ts";
import type * as wire from "../../sdk/wire/jobs.ts";
import { relatedId } from "../base/ids.ts";
import type { KindName } from "../catalog/action-kind.ts";
import type { JobToRun } from "../catalog/executor.ts";
import { fromJson, isoTime } from "../store/rows.ts";

/** A stored call of an action. Once it has finished, the same row is its audit record, so the two cannot disagree. */
export interface JobRow extends JobToRun {
  /** Null for a platform action. */
  readonly action_id: string | null;
  readonly kind: KindName;
  readonly invocation_format: string | null;
  readonly idempotent: number;
  readonly read_only: number;
  /** The one person who may see the job, if its action or account is private. */
  readonly private_to: string | null;
  /** The API key that made the call. */
  readonly key_id: string | null;
  readonly client_id: string | null;
  readonly client_name: string | null;
  readonly correlation_id: string | null;
  readonly idempotency_key: string | null;
  /** Null for a job that an earlier version stored. */
  readonly input_hash: string | null;
  /** A job is `waiting` only while it is held for approval. `transitions.ts` has every change of state. */
  readonly state: wire.Job["state"];
  /** How many attempts have started. */
  readonly attempt: number;
  /** New for each attempt. Only whoever holds it may report on the job. */
  readonly lease_token: string | null;
  /**
   * While waiting, when the request for approval expires. While queued, the deadline for its start. While running, the
   * end of its lease.
   */
  readonly due_at: number | null;
  readonly cancel_requested_at: number | null;
  readonly cancel_reason: string | null;
  /** While the job is open, this is the outcome of its earlier attempts. */
  readonly outcome: Outcome | null;
  readonly output: string | null;
  readonly error_type: string | null;
  readonly error_message: string | null;
  readonly http_status: number | null;
  readonly secret_version: number | null;
  readonly resolved_by: string | null;
  readonly resolved_at: number | null;
  readonly resolution_note: string | null;
  /** 1 for a job that began at /mcp, until its final result has been given to its caller. */
  readonly result_owed: number;
  /** The time from when the result became final until the caller was given it. */
  readonly result_delay_ms: number;
  /** A hash that stands for the client behind a call that has no API key. */
  readonly sender: string | null;
  /** 1 if what the job did has been taken back, so that the same input with no key is a new request. */
  readonly is_withdrawn: number;
  /** Whose key made an agent's call, if not the agent's own. */
  readonly driver_id: string | null;
  /** Context that came with the result, until it is written into the session. */
  readonly returned_context: string | null;
  /**
   * The context that was written into the session's transcript. It is null until the job's result has been written
   * there.
   */
  readonly recorded_context: string | null;
  readonly account_id: string | null;
  readonly interaction_id: string | null;
  /** The hash of the action as the approver saw it. */
  readonly definition_hash: string | null;
  readonly decided_by: string | null;
  readonly created_at: number;
  readonly started_at: number | null;
  readonly finished_at: number | null;
}

const ADVICE: Record<Outcome, string> = {
  not_sent: "Nothing was sent.",
  sent: "The call itself was accepted.",
  unconfirmed: "It may or may not have had an effect, so check before repeating it.",
  unknown: "It may have happened. Do not repeat it blindly: check with the receiver, then resolve the job.",
};

export function deliveryId(job: Pick<JobRow, "id">): string {
  return relatedId("dlv", job.id);
}

/** When the job's result became final. An unknown outcome is not final until someone resolves it. */
export function resultFinalAt(job: JobRow): number | undefined {
  if (job.finished_at === null || job.outcome === "unknown") return undefined;
  return job.resolved_at ?? job.finished_at;
}

/**
 * The errors that come from a person's decision. A caller that polls by repeating its call must not start such a job
 * anew.
 */
const FINAL_ERRORS = ["cancelled", "approval_denied", "approval_expired", "account_denied"];

/**
 * Whether a repeat of the call makes a new job, because this one sent nothing, for a reason that may have gone away.
 */
export function mayBeResubmitted(job: JobRow): boolean {
  return job.finished_at !== null && job.outcome === "not_sent" && !FINAL_ERRORS.includes(job.error_type ?? "");
}

function adviceFor(job: JobRow): string {
  const outcome = job.outcome ?? "unknown";
  if (outcome === "not_sent" && job.error_type === REFUSED) return "It was refused, and nothing happened.";
  const isInDoubt = outcome === "unconfirmed" || outcome === "unknown";
  return isInDoubt && job.read_only ? "The action is read-only, so nothing was changed." : ADVICE[outcome];
}

function errorText(job: JobRow): string {
  const message = job.error_message ?? "";
  return `${message}${/[.!?]$/.test(message) ? "" : "."} ${adviceFor(job)}`;
}

/** The job as the answer to its call. The API reports every unfinished state as `active`. */
export function resultOf(job: JobRow): wire.InvokeResult & { job_id: string } {
  const { id, state } = job;
  const ids = { job_id: id, interaction_id: job.interaction_id ?? undefined };
  if (state !== "completed" && state !== "failed") return { status: "active", ...ids };
  const finished = { status: state, ...ids, outcome: job.outcome ?? undefined };
  if (state === "completed") return { ...finished, output: fromJson(job.output) };
  return { ...finished, error: errorText(job), error_type: job.error_type ?? undefined };
}

export function turnLinks(job: JobToRun): Pick<wire.JobFacts, "session_id" | "agent_turn_id" | "tool_call_id"> {
  return {
    session_id: job.session_id ?? undefined,
    agent_turn_id: job.turn_id ?? undefined,
    tool_call_id: job.tool_call_id ?? undefined,
  };
}

export function traceLinks(job: JobToRun): Pick<wire.JobFacts, "request_id" | "traceparent"> {
  return { request_id: job.request_id ?? undefined, traceparent: job.traceparent ?? undefined };
}

function sharedFields(job: JobRow): wire.JobFacts {
  return {
    action_name: job.action_name,
    actor_principal_id: job.caller_id,
    // Only a signed delivery has a secret.
    delivery_id: job.secret_version === null ? undefined : deliveryId(job),
    agent_id: job.caller_kind === "agent" ? job.caller_id : undefined,
    client: job.client_id === null ? undefined : { id: job.client_id, name: job.client_name ?? "" },
    driven_by: job.driver_id ?? undefined,
    ...turnLinks(job),
    ...traceLinks(job),
    account_id: job.account_id ?? undefined,
    interaction_id: job.interaction_id ?? undefined,
    decided_by: job.decided_by ?? undefined,
    resolved_by: job.resolved_by ?? undefined,
    resolved_at: isoTime(job.resolved_at),
    resolution_note: job.resolution_note ?? undefined,
  };
}

export function presentJob(job: JobRow): wire.Job {
  return {
    id: job.id,
    ...resultOf(job),
    state: job.state,
    ...sharedFields(job),
    input: JSON.parse(job.input),
    attempts: job.attempt,
    cancel_requested_at: isoTime(job.cancel_requested_at),
    created_at: isoTime(job.created_at),
    finished_at: isoTime(job.finished_at),
  };
}

export const MAX_SUMMARY_LENGTH = 4096;

export function summaryOf(output: string | null): JsonObject | undefined {
  return output && output.length > MAX_SUMMARY_LENGTH
    ? { truncated: true, preview: shorten(output, MAX_SUMMARY_LENGTH / 4) }
    : fromJson(output);
}

/** A finished job as its audit record, which the API calls an "invocation". */
export function presentInvocation(job: JobRow): wire.Invocation {
  const failed = job.state === "failed";
  return {
    id: relatedId("inv", job.id),
    job_id: job.id,
    ...sharedFields(job),
    action_id: job.action_id ?? undefined,
    definition_scope: job.action_id ? "custom" : "platform",
    invocation_format: job.invocation_format ?? undefined,
    schema_version: job.invocation_format === "signed_context_v1" ? 1 : undefined,
    source: job.origin,
    status: failed ? "failed" : "success",
    outcome: job.outcome ?? "unknown",
    retry_count: Math.max(0, job.attempt - 1),
    actor_principal_type: job.caller_kind,
    correlation_id: job.correlation_id ?? undefined,
    secret_version: job.secret_version ?? undefined,
    http_status: job.http_status ?? undefined,
    parameters: JSON.parse(job.input),
    output_summary: summaryOf(job.output),
    error_type: job.error_type ?? undefined,
    error_message: failed ? errorText(job) : undefined,
    started_at: isoTime(job.started_at ?? job.created_at),
    finished_at: isoTime(job.finished_at ?? job.created_at),
  };
}
