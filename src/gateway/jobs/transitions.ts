import { randomUUID } from "node:crypto";
import type { Outcome } from "../../core/outcome.ts";
import { shorten } from "../../core/text.ts";
import { backoffMs } from "../../sdk/backoff.ts";
import { REFUSED } from "../../sdk/delivery.ts";
import type { ResolveRequest } from "../../sdk/wire/jobs.ts";
import type { KindName } from "../catalog/action-kind.ts";
import type { Attempt } from "../catalog/executor.ts";
import { one, type Queries } from "../store/database.ts";
import { assignments, NOW, type Sql, sql } from "../store/sql.ts";
import type { JobRow } from "./job.ts";
import { ON_HOLD } from "./queue-hold.ts";

// Every change of a job's state. Each is one statement whose condition names the state that it leaves, so the
// database settles any race between nodes. Other folders reach these through `JobLifecycle`, which announces the change.

const MAX_ATTEMPTS = 5;
/** From the least effect that a job may have had to the most. */
const OUTCOMES_BY_EFFECT: readonly (Outcome | null)[] = [null, "not_sent", "unconfirmed", "unknown", "sent"];

/** Queued → running, oldest first. It is durable before anything is sent. */
export function claimJobs(queries: Queries, which: Sql, limit: number, leaseMs: number): Promise<JobRow[]> {
  return queries.query(sql`
    with picked as materialized (
      select id from jobs
      where state = 'queued' and due_at > now_ms() and run_at <= now_ms() and ${which}
      order by id limit ${limit} for update skip locked)
    update jobs set state = 'running', attempt = attempt + 1, lease_token = ${randomUUID()}, due_at = now_ms() + ${leaseMs},
      started_at = coalesce(started_at, now_ms())
    where id in (select id from picked) returning *`);
}

/** Running → queued, for a claim that never reached whoever was to run it. */
export async function unclaim(queries: Queries, job: JobRow, startDeadlineMs: number): Promise<void> {
  await queries.query(sql`
    update jobs set state = 'queued', attempt = attempt - 1, lease_token = null, due_at = now_ms() + ${startDeadlineMs}
    where id = ${job.id} and lease_token = ${job.lease_token} and state = 'running'`);
}

/** Running → queued, for the jobs that would be retried once their lease ran out. No node may be running. */
export async function requeueRunning(queries: Queries): Promise<void> {
  await queries.query(sql`
    update jobs set state = 'queued', outcome = 'unknown', lease_lapsed = 1, error_type = 'lease_expired'
    where finished_at is null and state = 'running' and idempotent = 1 and attempt < ${MAX_ATTEMPTS}`);
}

type Ending = Pick<
  JobRow,
  | "state"
  | "outcome"
  | "output"
  | "returned_context"
  | "error_type"
  | "error_message"
  | "http_status"
  | "secret_version"
>;

/** "refused" promises that nothing happened, so after an attempt that may have had an effect, that one's type stays. */
function withoutRefusal(job: JobRow, attempt: Attempt): Attempt {
  if ("output" in attempt || attempt.errorType !== REFUSED) return attempt;
  const error = `An earlier attempt may have had an effect, and the last was refused. ${attempt.error}`;
  return { ...attempt, errorType: job.error_type ?? "no_answer", error };
}

function endingOf(job: JobRow, latest: Attempt): Ending {
  // An earlier attempt that may have had an effect is not undone by a later one that had none.
  const earlier = job.attempt > 1 ? job.outcome : null;
  const earlierHadMoreEffect = OUTCOMES_BY_EFFECT.indexOf(earlier) > OUTCOMES_BY_EFFECT.indexOf(latest.outcome);
  const attempt = earlierHadMoreEffect ? withoutRefusal(job, latest) : latest;
  const succeeded = "output" in attempt;
  return {
    state: succeeded ? "completed" : "failed",
    outcome: earlierHadMoreEffect ? earlier : attempt.outcome,
    output: succeeded ? JSON.stringify(attempt.output) : null,
    returned_context: succeeded && attempt.context ? JSON.stringify(attempt.context) : null,
    error_type: succeeded ? null : shorten(attempt.errorType, 100),
    error_message: succeeded ? null : shorten(attempt.error, 2000),
    http_status: attempt.httpStatus ?? null,
    secret_version: attempt.secretVersion ?? job.secret_version,
  };
}

/**
 * Running → completed, failed, or queued for a retry. It returns nothing if the lease has passed to another attempt.
 * A result that comes after its lease ran out is still recorded, as long as the job's outcome is unknown.
 * `condition` replaces that rule for which jobs may take the result.
 */
export async function recordAttempt(
  queries: Queries,
  job: JobRow,
  attempt: Attempt,
  startDeadlineMs: number,
  condition?: Sql,
): Promise<JobRow | undefined> {
  const failure = "error" in attempt ? attempt : undefined;
  const isLeaseExpiry = failure?.isLeaseExpiry === true;
  const hasAttemptsLeft = job.idempotent === 1 && job.attempt < MAX_ATTEMPTS;
  const retries = failure?.isRetryable && hasAttemptsLeft;
  const delay = backoffMs(job.attempt, 500, 30_000);
  // A cancel may have come during the attempt, or the job may have ended before a late result.
  const isOver = sql`cancel_requested_at is not null or finished_at is not null`;
  const next = retries
    ? {
        state: sql`case when ${isOver} then 'failed' else 'queued' end`,
        finished_at: sql`case when ${isOver} then now_ms() end`,
        run_at: sql`now_ms() + ${delay}`,
        due_at: sql`now_ms() + ${delay + startDeadlineMs}`,
      }
    : { finished_at: NOW };
  const awaitsResult = sql`(state = 'running' or (outcome = 'unknown' and lease_lapsed = 1))`;
  const ending = endingOf(job, attempt);
  const changes = assignments({ ...ending, lease_lapsed: Number(isLeaseExpiry), ...next });
  const stored = await one<Pick<JobRow, "state" | "finished_at">>(
    queries,
    sql`update jobs set ${changes}
      where id = ${job.id} and lease_token = ${job.lease_token} and ${condition ?? awaitsResult} returning state, finished_at`,
  );
  if (!stored) return undefined;
  return Object.assign({ ...job }, ending, stored);
}

/** A person's answer about a held job. With no `refusal`, it is a yes. */
export interface Decision {
  readonly by: string;
  readonly refusal?: { readonly type: string; readonly message: string };
}

function unlessOnHold(time: Sql): Sql {
  return sql`case when run_at = ${ON_HOLD} then run_at else ${time} end`;
}

/** Waiting → queued, or failed with a refusal. It returns nothing if the job no longer waits. */
export function decideHeldJob(
  queries: Queries,
  id: string,
  { by, refusal }: Decision,
  startDeadlineMs: number,
): Promise<JobRow | undefined> {
  const next = refusal
    ? {
        state: "failed",
        outcome: sql`coalesce(outcome, 'not_sent')`,
        error_type: refusal.type,
        error_message: refusal.message,
        finished_at: NOW,
      }
    : { state: "queued", run_at: unlessOnHold(NOW), due_at: unlessOnHold(sql`now_ms() + ${startDeadlineMs}`) };
  return one(
    queries,
    sql`update jobs set ${assignments({ ...next, decided_by: by })}
    where id = ${id} and state = 'waiting' and due_at > now_ms() and cancel_requested_at is null returning *`,
  );
}

/** Keeps open jobs from starting, or from being retried. */
export async function markCancelled(queries: Queries, which: Sql, reason: string | undefined): Promise<void> {
  await queries.query(sql`
    update jobs set cancel_requested_at = coalesce(cancel_requested_at, now_ms()), cancel_reason = ${reason}
    where finished_at is null and ${which}`);
}

/** Unknown → what a person found. It returns nothing if the job is not unknown. */
export function resolveUnknown(
  queries: Queries,
  id: string,
  by: string,
  { outcome, output, note }: ResolveRequest,
): Promise<JobRow | undefined> {
  const ending =
    outcome === "sent"
      ? { state: "completed", output: JSON.stringify(output ?? {}), error_type: null, error_message: null }
      : { error_type: "resolved", error_message: "Someone checked, and found that the call had no effect." };
  const changes = assignments({
    ...ending,
    outcome,
    resolved_by: by,
    resolution_note: note,
    resolved_at: NOW,
  });
  return one(
    queries,
    sql`update jobs set ${changes} where id = ${id} and state = 'failed' and outcome = 'unknown' returning *`,
  );
}

/** Waiting or queued → failed. It is `not_sent`, unless an earlier attempt may have had an effect. */
export function endUnstarted(queries: Queries, which: Sql, errorType: string, message: string): Promise<JobRow[]> {
  return queries.query(sql`
    update jobs set state = 'failed', outcome = coalesce(outcome, 'not_sent'), error_type = ${errorType},
      error_message = ${message}, finished_at = now_ms()
    where finished_at is null and state <> 'running' and ${which} returning *`);
}

/** Ends the jobs whose start deadline has passed, and those whose lease has run out. */
export async function settleOverdue(
  queries: Queries,
  startDeadlineMs: number,
  workerKinds: readonly KindName[] = [],
): Promise<JobRow[]> {
  // The states and the order lead both stores to the start of each state's part of the index of open jobs.
  const overdue = await queries.query<JobRow>(sql`
    select * from jobs where finished_at is null and state in ('waiting', 'queued', 'running') and due_at <= now_ms()
    order by state, due_at limit 200`);
  const settle = async (job: JobRow): Promise<JobRow[]> => {
    const isStillOverdue = sql`id = ${job.id} and state = ${job.state} and due_at <= now_ms()`;
    if (job.state === "waiting")
      return endUnstarted(queries, isStillOverdue, "approval_expired", "Nobody approved the call in time.");
    if (job.state === "queued")
      return endUnstarted(queries, isStillOverdue, "start_deadline", "The job did not start before its deadline.");
    const attempt: Attempt = {
      outcome: "unknown",
      errorType: "lease_expired",
      error: workerKinds.includes(job.kind)
        ? "The worker's lease ran out before it reported."
        : "The gateway stopped during the call.",
      isRetryable: true,
      isLeaseExpiry: true,
    };
    const recorded = await recordAttempt(
      queries,
      job,
      attempt,
      startDeadlineMs,
      sql`state = 'running' and due_at <= now_ms()`,
    );
    return recorded ? [recorded] : [];
  };
  return (await Promise.all(overdue.map(settle))).flat();
}
