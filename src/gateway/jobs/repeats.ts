import { conflict } from "../base/errors.ts";
import type { Queries } from "../store/database.ts";
import { one } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import type { Call } from "./call.ts";
import { isSameCall, storedKey } from "./call.ts";
import type { JobRow } from "./job.ts";
import { mayBeResubmitted, resultFinalAt } from "./job.ts";
import { jobForKeylessCall } from "./keyless-repeats.ts";

/** The job that holds this call's idempotency key. It is an error if that job was made for other input. */
export async function jobWithSameKey(queries: Queries, call: Call): Promise<JobRow | undefined> {
  const { caller, actionName, deduplication, turn, accountId } = call;
  if (!deduplication) return undefined;
  const isToolCall = deduplication.by === "tool_call";
  const hasKey = isToolCall
    ? sql`turn_id = ${turn?.turnId} and tool_call_id = ${turn?.toolCallId}`
    : sql`caller_id = ${caller.id} and action_name = ${actionName} and idempotency_key = ${storedKey(call)}`;
  const job = await one<JobRow>(queries, sql`select * from jobs where ${hasKey}`);
  if (!job) return undefined;
  if (isSameCall(job, call) && (accountId === undefined || accountId === job.account_id)) return job;
  const field = isToolCall ? "id" : "Idempotency-Key";
  throw conflict(`This ${field} was used with other input. Use a new one for a new request.`, {
    field,
    job_id: job.id,
  });
}

function isJoinable(job: JobRow, { deduplication }: Call): boolean {
  if (deduplication?.by === "input" && job.is_withdrawn) return false;
  const finalAt = resultFinalAt(job);
  // A tool call has one result in its transcript, so an agent tries again under a new id.
  if (finalAt === undefined || deduplication?.by === "tool_call") return true;
  if (deduplication?.by === "input" && Date.now() - finalAt >= deduplication.withinMs) return false;
  return !mayBeResubmitted(job);
}

/** The earlier job whose result answers this call, if there is one. */
export async function jobToJoin(queries: Queries, call: Call): Promise<JobRow | undefined> {
  if (call.deduplication?.by === "input_until_answered") return jobForKeylessCall(queries, call);
  const earlier = await jobWithSameKey(queries, call);
  return earlier && isJoinable(earlier, call) ? earlier : undefined;
}

/** Notes whether what a job did has been taken back, as when its booking is declined. */
export async function setWithdrawn(transaction: Queries, jobId: string, isWithdrawn: boolean): Promise<void> {
  await transaction.query(sql`update jobs set is_withdrawn = ${Number(isWithdrawn)} where id = ${jobId}`);
}

/** Clears the idempotency key of a job that repeats no longer join, so that a new job can have it. */
export async function releaseKey(transaction: Queries, job: JobRow): Promise<void> {
  await transaction.query(sql`update jobs set idempotency_key = null where id = ${job.id}`);
}
