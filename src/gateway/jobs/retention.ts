import { DAY_MS, KEY_LIFETIME_MS, type Settings } from "../base/settings.ts";
import type { Queries } from "../store/database.ts";
import { type Sql, sql } from "../store/sql.ts";
import { MAX_SUMMARY_LENGTH } from "./job.ts";

const BATCH = 1000;

/**
 * A finished row is both a job and an audit record, each with its own lifetime. `kept_as` says which of them it still is.
 * Open jobs and unresolved unknowns are never touched, and a result that is still owed lasts as long as its audit record.
 */
export async function prune(
  queries: Queries,
  { jobRetentionMs, auditRetentionMs }: Settings,
  isStopping: () => boolean,
): Promise<void> {
  const olderThan = (age: number): Sql =>
    sql`(finished_at < now_ms() - ${age} and coalesce(resolved_at, 0) < now_ms() - ${age})`;
  const auditIsOld = olderThan(auditRetentionMs);
  const jobIsOld = sql`${olderThan(jobRetentionMs)} and (idempotency_key is null or ${olderThan(KEY_LIFETIME_MS)})
    and (result_owed = 0 or ${auditIsOld})`;
  const batch = (keptAs: string, isOld: Sql): Sql => sql`
    id in (select id from jobs where kept_as = ${keptAs} and finished_at is not null and ${isOld} and outcome <> 'unknown'
      and (turn_id is null or recorded_context is not null) limit ${BATCH}) returning id`;
  const summary = sql`case when length(output) > ${MAX_SUMMARY_LENGTH} then '{"truncated":true}' else output end`;
  for (const statement of [
    sql`update jobs set kept_as = 'audit', idempotency_key = null, result_owed = 0, output = ${summary} where ${batch("both", jobIsOld)}`,
    sql`update jobs set kept_as = 'job' where ${batch("both", auditIsOld)}`,
    sql`delete from jobs where ${batch("audit", auditIsOld)}`,
    sql`delete from jobs where ${batch("job", jobIsOld)}`,
    sql`delete from sessions where id in (select id from sessions where updated_at < now_ms() - ${auditRetentionMs}
  and not exists (select 1 from turns where session_id = sessions.id and status = 'running') limit ${BATCH}) returning id`,
    sql`delete from interactions where id in (select id from interactions where status <> 'pending' and updated_at < now_ms() - ${auditRetentionMs} limit ${BATCH}) returning id`,
    sql`delete from audit_events where id in (select id from audit_events where created_at < now_ms() - ${auditRetentionMs} limit ${BATCH}) returning id`,
    sql`delete from daily_counts where day < now_ms() / ${DAY_MS} - 2 returning scope`,
    sql`delete from workers where present_until < now_ms() - ${DAY_MS / 24} returning id`,
    sql`delete from console_tokens where expires_at < now_ms() returning hash`,
  ]) {
    // In batches, so that calls are not held up behind one long write.
    for (let changed = BATCH; changed === BATCH && !isStopping(); ) changed = (await queries.query(statement)).length;
  }
}
