import { KEY_LIFETIME_MS, type Settings } from "../base/settings.ts";
import type { Queries } from "../store/database.ts";
import { oneBatchOf } from "../store/pruning.ts";
import { type Sql, sql } from "../store/sql.ts";
import { MAX_SUMMARY_LENGTH } from "./job.ts";

function olderThan(ageMs: number): Sql {
  return sql`(finished_at < now_ms() - ${ageMs} and coalesce(resolved_at, 0) < now_ms() - ${ageMs})`;
}

/** An unresolved unknown is never pruned, nor a result that has yet to be written into its session. */
function batchOf(keptAs: "both" | "job" | "audit", isOld: Sql): Sql {
  const mayBePruned = sql`finished_at is not null and outcome <> 'unknown' and (turn_id is null or recorded_context is not null)`;
  return oneBatchOf("jobs", sql`kept_as = ${keptAs} and ${mayBePruned} and ${isOld}`);
}

/**
 * A finished row is both a job and an audit record, each with its own lifetime. `kept_as` says which of them it still
 * is.
 */
export function jobPruning({ jobRetentionMs, auditRetentionMs }: Settings): Sql[] {
  const auditIsOld = olderThan(auditRetentionMs);
  // A result that its caller was never given lasts as long as its audit record.
  const jobIsOld = sql`${olderThan(jobRetentionMs)} and (idempotency_key is null or ${olderThan(KEY_LIFETIME_MS)})
    and (result_owed = 0 or ${auditIsOld})`;
  const summary = sql`case when length(output) > ${MAX_SUMMARY_LENGTH} then '{"truncated":true}' else output end`;
  return [
    sql`update jobs set kept_as = 'audit', idempotency_key = null, result_owed = 0, output = ${summary} where ${batchOf("both", jobIsOld)}`,
    sql`update jobs set kept_as = 'job' where ${batchOf("both", auditIsOld)}`,
    sql`delete from jobs where ${batchOf("audit", auditIsOld)}`,
    sql`delete from jobs where ${batchOf("job", jobIsOld)}`,
  ];
}

/** Deletes a job and its audit record ahead of their time. */
export async function deleteJob(queries: Queries, id: string): Promise<void> {
  await queries.query(sql`delete from jobs where id = ${id}`);
}

/** Deletes the jobs that sent emails about an inbox request. */
export async function deleteEmailJobs(queries: Queries, requestId: string): Promise<void> {
  await queries.query(sql`delete from jobs where origin = 'inbox_email' and correlation_id = ${requestId}`);
}
