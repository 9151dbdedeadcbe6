import { one, type Queries } from "../store/database.ts";
import { type Sql, sql } from "../store/sql.ts";
import { type Call, inputHash, isSameCall, storedKey } from "./call.ts";
import { type JobRow, mayBeResubmitted, resultFinalAt } from "./job.ts";

// An MCP client gives no idempotency key, so only its input shows that a call is a repeat. It repeats a call to wait for
// the result, or because the answer was cut off. Once it has the result, the same input is a new request.

/** How long a result that was given may still turn out to have been lost on its way. */
const RESEND_WINDOW_MS = 60_000;

/** People who drive one agent share its id, but not their accounts or results. */
function madeBy({ caller }: Call): Sql {
  return sql`org_id = ${caller.orgId} and caller_id = ${caller.id} and coalesce(driver_id, '') = ${caller.driver?.id ?? ""}`;
}

/** The caller's jobs that may be the same call, oldest first. Each branch has an index of its own. */
function candidatesFor(queries: Queries, call: Call): Promise<JobRow[]> {
  const alike = sql`${madeBy(call)} and action_name = ${call.actionName} and length(input) = length(${JSON.stringify(call.input)})`;
  const isUnsettled = sql`(finished_at is null or outcome = 'unknown' or result_owed = 1)`;
  return queries.query(sql`
    select * from jobs where ${alike} and idempotency_key = ${storedKey(call)}
    union select * from jobs where ${alike} and ${isUnsettled} and input_hash = ${inputHash(call)}
    union select * from jobs where ${alike} and ${isUnsettled} and input_hash is null
    order by id`);
}

/** The job that a call with no key joins, if any. */
export async function jobForKeylessCall(queries: Queries, call: Call): Promise<JobRow | undefined> {
  const [latestWrite, alike] = await Promise.all([
    one<JobRow>(queries, sql`select * from jobs where ${madeBy(call)} and read_only = 0 order by id desc limit 1`),
    candidatesFor(queries, call),
  ]);
  const candidates = latestWrite ? [...alike, latestWrite] : alike;
  return candidates.find((job) => isSameCall(job, call) && isRepeatOf(job, latestWrite));
}

/**
 * Whether a call with the same input repeats this job. Once the caller has the result, it does so only for a short
 * time, and only if the caller has made no other write since.
 */
function isRepeatOf(job: JobRow, latestWrite: JobRow | undefined): boolean {
  if (job.is_withdrawn) return false;
  const finalAt = resultFinalAt(job);
  if (finalAt === undefined || job.result_owed) return true;
  if (mayBeResubmitted(job)) return false;
  const givenAt = finalAt + job.result_delay_ms;
  const wroteSince = latestWrite !== undefined && latestWrite.id !== job.id && latestWrite.created_at >= givenAt;
  return !wroteSince && Date.now() - givenAt < RESEND_WINDOW_MS;
}

/** Notes that the caller now has this job's result, if that is final. */
export async function markResultGiven(queries: Queries, job: JobRow): Promise<void> {
  if (!job.result_owed || resultFinalAt(job) === undefined) return;
  await queries.query(sql`
    update jobs set result_owed = 0, result_delay_ms = now_ms() - coalesce(resolved_at, finished_at)
    where id = ${job.id} and result_owed = 1`);
}
