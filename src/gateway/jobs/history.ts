import type { Caller } from "../access/callers.ts";
import { USE } from "../access/rights.ts";
import { notFound } from "../base/errors.ts";
import type { ActionRow } from "../catalog/custom-action.ts";
import { exactlyOne, one, type Queries } from "../store/database.ts";
import { matching, type Sql, sql } from "../store/sql.ts";
import type { JobRow } from "./job.ts";

/** The first half adds nothing, but lets the index of open jobs be used. */
export const IS_RUNNING = sql`finished_at is null and state = 'running'`;

/** Everyone sees their own calls. Those who may read the audit see others' too, except of private actions. */
export function visibleJobs({ orgId, id, rights }: Caller): Sql {
  const others = rights.has(USE) ? sql`private_to is null or private_to = ${id}` : sql`1 = 0`;
  return matching({ org_id: orgId }, sql`caller_id = ${id} or driver_id = ${id} or ${others}`);
}

export async function findJob(queries: Queries, caller: Caller, id: string): Promise<JobRow> {
  const job = await one<JobRow>(
    queries,
    sql`select * from jobs where id = ${id} and kept_as <> 'audit' and ${visibleJobs(caller)}`,
  );
  if (!job) throw notFound("job", id);
  return job;
}

/** Like `findJob`, but also finds one that is kept only as an audit record. */
export async function findJobOrAuditRecord(queries: Queries, caller: Caller, id: string): Promise<JobRow> {
  const isKept = caller.rights.has(USE) ? sql`1 = 1` : sql`kept_as <> 'audit'`;
  const job = await one<JobRow>(
    queries,
    sql`select * from jobs where id = ${id} and ${isKept} and ${visibleJobs(caller)}`,
  );
  if (!job) throw notFound("call", id);
  return job;
}

/** Reads a job whoever may see it, for the gateway's own use. */
export function readJob(queries: Queries, id: string | null): Promise<JobRow | undefined> {
  return one(queries, sql`select * from jobs where id = ${id}`);
}

export type HeldJob = Pick<JobRow, "id" | "key_id" | "caller_id" | "definition_hash">;

/** Those that still wait for approval, among the jobs whose ids a query gives. */
export function heldJobs(queries: Queries, ids: Sql): Promise<HeldJob[]> {
  return queries.query(
    sql`select id, key_id, caller_id, definition_hash from jobs where state = 'waiting' and id in (${ids})`,
  );
}

async function countJobs(queries: Queries, condition: Sql): Promise<number> {
  return (await exactlyOne<{ total: number }>(queries, sql`select count(*) as total from jobs where ${condition}`))
    .total;
}

export function countOpenJobs(queries: Queries): Promise<number> {
  return countJobs(queries, sql`finished_at is null`);
}

export function countUnknownJobs(queries: Queries): Promise<number> {
  return countJobs(queries, sql`outcome = 'unknown' and state = 'failed'`);
}

async function hideJobs(queries: Queries, action: ActionRow, which: Sql): Promise<void> {
  await queries.query(sql`update jobs set private_to = ${action.owner_id} where private_to is null and (${which})`);
}

/** Hides an action's past jobs from all but its owner. */
export function hideJobsOfAction(queries: Queries, action: ActionRow): Promise<void> {
  const isOfAction = sql`org_id = ${action.org_id} and action_id = ${action.id}`;
  // Each half has an index of its own.
  return hideJobs(queries, action, sql`(state <> 'running' and ${isOfAction}) or (${IS_RUNNING} and ${isOfAction})`);
}

/** Hides the emails about an action's inbox requests, which quote them. `requestIds` is a query for those requests. */
export function hideEmailJobs(queries: Queries, action: ActionRow, requestIds: Sql): Promise<void> {
  return hideJobs(queries, action, sql`origin = 'inbox_email' and correlation_id in (${requestIds})`);
}
