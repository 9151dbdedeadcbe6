import type { Caller } from "../access/callers.ts";
import type { Attempt } from "../catalog/executor.ts";
import type { Queries } from "../store/database.ts";
import { one } from "../store/database.ts";
import { list, type Sql, sql } from "../store/sql.ts";
import { reauthorize } from "./authorization.ts";
import type { JobRow } from "./job.ts";
import type { JobServices } from "./lifecycle.ts";
import { dueQueues, isIn, type Queue } from "./queues.ts";
import { claimJobs } from "./transitions.ts";

// A worker holds a job under a lease, which it renews by heartbeats until it reports the result.

/** A handler that hangs while its heartbeats go on must not keep a job open for ever. */
const MAX_RUN_MS = 6 * 3_600_000;

export interface Lease {
  readonly job_id: string;
  readonly lease_token: string;
}

function isForWorkers({ jobs }: JobServices): Sql {
  return sql`kind in ${list(jobs.workerKinds)}`;
}

function isHeldUnder(services: JobServices, worker: Caller, lease: Lease): Sql {
  return sql`id = ${lease.job_id} and org_id = ${worker.orgId} and ${isForWorkers(services)} and lease_token = ${lease.lease_token}`;
}

/** The actions that have a job ready for a worker. */
export async function actionsWithWork({ database, jobs }: JobServices): Promise<Queue[]> {
  return (await dueQueues(database)).filter(({ kind }) => jobs.workerKinds.includes(kind));
}

/** Leases up to `limit` jobs to a worker. One whose caller has lost the right to it is ended instead. */
export async function leaseJobs(
  services: JobServices,
  worker: Caller,
  actionNames: readonly string[],
  limit: number,
): Promise<JobRow[]> {
  const { database, settings } = services;
  const mayRun = sql`(private_to is null or private_to in ${list([worker.id, worker.ownerId])})`;
  const claimed: JobRow[] = [];
  for (const queue of await actionsWithWork(services)) {
    const room = limit - claimed.length;
    if (room > 0 && queue.org_id === worker.orgId && actionNames.includes(queue.action_name))
      claimed.push(...(await claimJobs(database, sql`${isIn(queue)} and ${mayRun}`, room, settings.workerLeaseMs)));
  }
  const allowed = claimed.map(async (job) => {
    const { refusal } = await reauthorize(services, job);
    if (!refusal) return [job];
    await services.jobs.recordAttempt(job, refusal);
    return [];
  });
  return (await Promise.all(allowed)).flat();
}

/**
 * Renews a lease, and returns its job. It returns `expired` if the lease has run out but the worker's report is still
 * wanted, and `stale` if the worker should stop.
 */
export async function renewLease(
  services: JobServices,
  worker: Caller,
  lease: Lease,
): Promise<JobRow | "expired" | "stale"> {
  const { database, settings } = services;
  const isHeld = sql`${isHeldUnder(services, worker, lease)} and started_at > now_ms() - ${MAX_RUN_MS}`;
  const renewed = await one<JobRow>(
    database,
    sql`update jobs set due_at = now_ms() + ${settings.workerLeaseMs} where ${isHeld} and state = 'running' returning *`,
  );
  if (renewed) return renewed;
  // Stopping the handler now would leave its work half done, and the outcome unknown for good.
  const awaitsReport = sql`state = 'failed' and outcome = 'unknown' and lease_lapsed = 1 and cancel_requested_at is null`;
  return (await one(database, sql`select 1 from jobs where ${isHeld} and ${awaitsReport}`)) ? "expired" : "stale";
}

export async function recordReport(
  services: JobServices,
  worker: Caller,
  lease: Lease,
  attempt: Attempt,
): Promise<"recorded" | "duplicate" | "stale"> {
  const isHeld = isHeldUnder(services, worker, lease);
  const job = await one<JobRow>(services.database, sql`select * from jobs where ${isHeld}`);
  if (!job) return "stale";
  if (await services.jobs.recordAttempt(job, attempt)) return "recorded";
  // This reads again, since another claim or a person may have come between the first read and the write.
  const isDuplicate = await one(services.database, sql`select 1 from jobs where ${isHeld} and resolved_by is null`);
  return isDuplicate ? "duplicate" : "stale";
}

/** Those of the given jobs that are still running, with any request to cancel them. */
export function runningJobs(
  queries: Queries,
  ids: readonly string[],
): Promise<Pick<JobRow, "id" | "cancel_requested_at" | "cancel_reason">[]> {
  return queries.query(
    sql`select id, cancel_requested_at, cancel_reason from jobs where state = 'running' and id in ${list(ids)}`,
  );
}
