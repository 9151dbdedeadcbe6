import type * as z from "zod";
import type { Paginated } from "../../sdk/wire/common.ts";
import type * as wire from "../../sdk/wire/jobs.ts";
import type { Caller } from "../access/callers.ts";
import { USE } from "../access/rights.ts";
import { notFound } from "../base/errors.ts";
import { relatedId } from "../base/ids.ts";
import type { ActionRow } from "../catalog/custom-action.ts";
import { exactlyOne, one, type Queries } from "../store/database.ts";
import { readPage } from "../store/rows.ts";
import { matching, type Sql, sql } from "../store/sql.ts";
import { type JobRow, presentInvocation, presentJob } from "./job.ts";

/** Everyone sees their own calls. Those who may read the audit see others' too, except of private actions. */
function visibleJobs({ orgId, id, rights }: Caller): Sql {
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

/** `unknown` is written as a literal, since only then can the database use the partial index of unknown jobs. */
function withOutcome(outcome: string | undefined): Sql | undefined {
  if (outcome === undefined) return undefined;
  return sql`finished_at is not null and ${outcome === "unknown" ? sql`outcome = 'unknown'` : sql`outcome = ${outcome}`}`;
}

export function listJobs(
  queries: Queries,
  caller: Caller,
  query: z.output<typeof wire.jobQuery>,
): Promise<Paginated<wire.Job>> {
  const { action_name, status, outcome } = query;
  const byStatus = status && (status === "active" ? sql`finished_at is null` : sql`state = ${status}`);
  const where = matching({ action_name }, visibleJobs(caller), sql`kept_as <> 'audit'`, byStatus, withOutcome(outcome));
  return readPage(queries, "jobs", where, query, presentJob);
}

/** The caller's own jobs, and those of the agents that they drove. */
export function listOwnJobs(
  queries: Queries,
  { orgId, id }: Caller,
  page: { cursor?: string; limit: number },
): Promise<Paginated<JobRow>> {
  const where = matching({ org_id: orgId }, sql`caller_id = ${id} or driver_id = ${id}`, sql`kept_as <> 'audit'`);
  return readPage(queries, "jobs", where, page, (job: JobRow) => job);
}

export type InvocationFilter = Omit<z.output<typeof wire.invocationQuery>, "cursor" | "limit">;

function invocationsWhere(caller: Caller, query: InvocationFilter): Sql {
  const { job_id, action_name, action_id, secret_version, correlation_id, delivery_id, definition_scope, status } =
    query;
  return matching(
    {
      id: job_id,
      action_name,
      action_id,
      secret_version,
      correlation_id,
      state: status === "success" ? "completed" : status,
    },
    visibleJobs(caller),
    sql`finished_at is not null and kept_as <> 'job'`,
    withOutcome(query.outcome),
    delivery_id !== undefined && sql`secret_version is not null and id = ${relatedId("job", delivery_id)}`,
    definition_scope && (definition_scope === "custom" ? sql`action_id is not null` : sql`action_id is null`),
    // The API has this filter, but the gateway has no environments, so it matches nothing.
    query.environment_id !== undefined && sql`1 = 0`,
    query.finished_after !== undefined && sql`finished_at >= ${Date.parse(query.finished_after)}`,
  );
}

export function listInvocations(
  queries: Queries,
  caller: Caller,
  query: z.output<typeof wire.invocationQuery>,
): Promise<Paginated<wire.Invocation>> {
  return readPage(queries, "jobs", invocationsWhere(caller, query), query, presentInvocation);
}

export interface InvocationCount {
  /** The number of the time bucket, counted from 1970. */
  readonly step: number;
  readonly ending: "completed" | "failed" | "unknown";
  readonly total: number;
}

export function countInvocations(
  queries: Queries,
  caller: Caller,
  filter: InvocationFilter,
  stepMs: number,
): Promise<InvocationCount[]> {
  return queries.query(sql`
    select cast(finished_at / ${stepMs} as bigint) as step, case when outcome = 'unknown' then 'unknown' else state end as ending,
      count(*) as total
    from jobs where ${invocationsWhere(caller, filter)} group by 1, 2`);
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
  await queries.query(
    sql`update jobs set private_to = ${action.owner_id} where org_id = ${action.org_id} and private_to is null and ${which}`,
  );
}

/** Hides an action's past jobs from all but its owner. */
export function hideJobsOfAction(queries: Queries, action: ActionRow): Promise<void> {
  return hideJobs(queries, action, sql`action_id = ${action.id}`);
}

/** Hides the emails about an action's inbox requests, which quote them. `requestIds` is a query for those requests. */
export function hideEmailJobs(queries: Queries, action: ActionRow, requestIds: Sql): Promise<void> {
  return hideJobs(queries, action, sql`origin = 'inbox_email' and correlation_id in (${requestIds})`);
}
