import { nestsDeeperThan } from "../../../core/json.ts";
import { asOutput, MAX_PAYLOAD_DEPTH } from "../../../sdk/delivery.ts";
import type { ClaimedJob, LeaseTerms, WorkerFrame } from "../../../sdk/wire/frames.ts";
import type { Caller } from "../../access/callers.ts";
import { recheck } from "../../jobs/authorization.ts";
import { type Attempt, type JobRow, turnLinks } from "../../jobs/job.ts";
import { claimJobs, recordAttempt } from "../../jobs/transitions.ts";
import type { JobWatcher } from "../../jobs/watcher.ts";
import type { Services } from "../../services/services.ts";
import { one } from "../../store/database.ts";
import { list, type Sql, sql } from "../../store/sql.ts";

type Report = Extract<WorkerFrame, { type: "job.report" }>;
type Lease = Pick<Report, "job_id" | "lease_token">;

/** A handler that hangs while its heartbeats go on must not keep a job open for ever. */
const MAX_RUN_MS = 6 * 3_600_000;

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
    ...leaseTerms(services),
  };
}

/** Leases up to `limit` jobs to a worker, leaving out and ending those whose caller has lost the right to them. */
export async function leaseJobs(
  services: Services,
  watch: JobWatcher,
  worker: Caller,
  names: readonly string[],
  limit: number,
): Promise<JobRow[]> {
  const { database, settings } = services;
  const which = sql`kind = 'worker' and org_id = ${worker.orgId} and action_name in ${list(names)}
    and (private_to is null or private_to in ${list([worker.id, worker.ownerId])})`;
  const checked = (await claimJobs(database, which, limit, settings.workerLeaseMs)).map(async (job) => {
    const verdict = await recheck(database, job);
    if (!("outcome" in verdict)) return job;
    const ended = await recordAttempt(database, job, verdict, settings.startDeadlineMs);
    if (ended) watch.changed(ended);
    return [];
  });
  return (await Promise.all(checked)).flat();
}

function held(worker: Caller, { job_id, lease_token }: Lease): Sql {
  return sql`id = ${job_id} and org_id = ${worker.orgId} and kind = 'worker' and lease_token = ${lease_token}`;
}

/** The job if its lease was renewed, `lapsed` if its report is still wanted, and otherwise `stale`. */
export async function renewLease(
  { database, settings }: Services,
  worker: Caller,
  lease: Lease,
): Promise<JobRow | "lapsed" | "stale"> {
  const renewed = await one<JobRow>(
    database,
    sql`update jobs set due_at = now_ms() + ${settings.workerLeaseMs}
      where ${held(worker, lease)} and state = 'running' and started_at > now_ms() - ${MAX_RUN_MS} returning *`,
  );
  if (renewed) return renewed;
  // Stopping the handler now would leave its work half done, and the outcome unknown for good.
  const isAwaited = sql`state = 'failed' and outcome = 'unknown' and lease_lapsed = 1 and cancel_requested_at is null and started_at > now_ms() - ${MAX_RUN_MS}`;
  return (await one(database, sql`select 1 from jobs where ${held(worker, lease)} and ${isAwaited}`))
    ? "lapsed"
    : "stale";
}

function attemptOf({ status, result, error_type, error_message }: Report): Attempt {
  if (status === "completed") {
    if (!nestsDeeperThan(result, MAX_PAYLOAD_DEPTH)) return { outcome: "sent", output: asOutput(result) };
    return {
      outcome: "sent",
      errorType: "invalid_response",
      error: `The worker's result nests over ${MAX_PAYLOAD_DEPTH} deep.`,
    };
  }
  const wasCancelled = status === "cancelled" || error_type === "Cancelled";
  return {
    outcome: "unconfirmed",
    errorType: wasCancelled ? "cancelled" : error_type || "worker_error",
    error: error_message || `The worker reported ${status}.`,
  };
}

export async function takeReport(
  { database, settings }: Services,
  watch: JobWatcher,
  worker: Caller,
  report: Report,
): Promise<"recorded" | "duplicate" | "stale"> {
  const job = await one<JobRow>(database, sql`select * from jobs where ${held(worker, report)}`);
  if (!job) return "stale";
  const recorded = await recordAttempt(database, job, attemptOf(report), settings.startDeadlineMs);
  if (recorded) {
    watch.changed(recorded);
    return "recorded";
  }
  // Asked anew, since another claim or a person may have come between the read and the write.
  return (await one(database, sql`select 1 from jobs where ${held(worker, report)} and resolved_by is null`))
    ? "duplicate"
    : "stale";
}
