import type * as z from "zod";
import type { Page } from "../../sdk/wire/common.ts";
import type * as wire from "../../sdk/wire/jobs.ts";
import type { Caller } from "../access/callers.ts";
import { ADMIN, USE } from "../access/rights.ts";
import { badField, conflict, notFound } from "../errors.ts";
import { relatedId } from "../ids.ts";
import { ANNOUNCEMENTS, type Services } from "../services.ts";
import { one, type Queries } from "../store/database.ts";
import { readPage } from "../store/rows.ts";
import { assignments, matching, type Sql, sql } from "../store/sql.ts";
import { type JobRow, presentInvocation, presentJob } from "./job.ts";
import { endUnstarted } from "./transitions.ts";
import type { JobWatch } from "./waiting.ts";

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

/** A literal where it can be, so that the index of unknown jobs is used. */
function withOutcome(outcome: string | undefined): Sql | undefined {
  if (outcome === undefined) return undefined;
  return sql`finished_at is not null and ${outcome === "unknown" ? sql`outcome = 'unknown'` : sql`outcome = ${outcome}`}`;
}

export function listJobs(
  queries: Queries,
  caller: Caller,
  query: z.output<typeof wire.jobQuery>,
): Promise<Page<wire.Job>> {
  const { action_name, status, outcome } = query;
  const byStatus = status && (status === "active" ? sql`finished_at is null` : sql`state = ${status}`);
  const where = matching({ action_name }, visibleJobs(caller), sql`kept_as <> 'audit'`, byStatus, withOutcome(outcome));
  return readPage(queries, "jobs", where, query, presentJob);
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
    delivery_id !== undefined && sql`kind = 'http' and id = ${relatedId("job", delivery_id)}`,
    definition_scope && (definition_scope === "custom" ? sql`action_id is not null` : sql`action_id is null`),
    query.environment_id !== undefined && sql`1 = 0`,
    query.finished_after !== undefined && sql`finished_at >= ${Date.parse(query.finished_after)}`,
  );
}

export function listInvocations(
  queries: Queries,
  caller: Caller,
  query: z.output<typeof wire.invocationQuery>,
): Promise<Page<wire.Invocation>> {
  return readPage(queries, "jobs", invocationsWhere(caller, query), query, presentInvocation);
}

export interface InvocationCount {
  /** Which stretch of time, counted from 1970. */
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

/** A call for as long as it is kept, as a job or as an audit record. */
export async function findCall(queries: Queries, caller: Caller, id: string): Promise<JobRow> {
  const isKept = caller.rights.has(USE) ? sql`1 = 1` : sql`kept_as <> 'audit'`;
  const job = await one<JobRow>(
    queries,
    sql`select * from jobs where id = ${id} and ${isKept} and ${visibleJobs(caller)}`,
  );
  if (!job) throw notFound("call", id);
  return job;
}

export function isOwnJob({ id }: Caller, job: JobRow): boolean {
  return job.caller_id === id || job.driver_id === id;
}

async function manageableJob(queries: Queries, caller: Caller, id: string): Promise<JobRow> {
  const job = await findJob(queries, caller, id);
  if (!isOwnJob(caller, job)) caller.rights.require(ADMIN);
  return job;
}

/** Ends the jobs that have not started, and asks the others to stop. A call that has left cannot be taken back. */
export async function cancelJobs(
  { database }: Services,
  watch: JobWatch,
  which: Sql,
  reason: string | undefined,
): Promise<void> {
  // The mark comes first, so that a job that is about to be retried is caught by one statement or the other.
  await database.query(sql`
    update jobs set cancel_requested_at = coalesce(cancel_requested_at, now_ms()), cancel_reason = ${reason}
    where finished_at is null and ${which}`);
  const ended = await endUnstarted(
    database,
    which,
    "cancelled",
    reason ? `The job was cancelled: ${reason}` : "The job was cancelled.",
  );
  for (const job of ended) watch.changed(job);
  database.announce(ANNOUNCEMENTS.recheck);
}

export async function cancelJob(
  services: Services,
  watch: JobWatch,
  caller: Caller,
  id: string,
  reason: string | undefined,
): Promise<wire.Job> {
  const job = await manageableJob(services.database, caller, id);
  if (job.finished_at === null) await cancelJobs(services, watch, sql`id = ${id}`, reason);
  else if (job.cancel_requested_at === null)
    throw conflict(`The job has already ${job.state}, so it cannot be cancelled.`);
  return presentJob(await findJob(services.database, caller, id));
}

/** Records what a person found out about a job whose outcome was unknown. */
export async function resolveJob(
  queries: Queries,
  caller: Caller,
  id: string,
  { outcome, output, note }: wire.ResolveRequest,
): Promise<wire.Job> {
  if (outcome === "not_sent" && output) throw badField("output", "cannot be given for a job that was not sent.");
  await manageableJob(queries, caller, id);
  const ending =
    outcome === "sent"
      ? { state: "completed", output: JSON.stringify(output ?? {}), error_type: null, error_message: null }
      : { error_type: "resolved", error_message: "Someone checked, and found that the call had no effect." };
  const changes = assignments({
    ...ending,
    outcome,
    resolved_by: caller.id,
    resolution_note: note,
    finished_at: sql`now_ms()`,
  });
  const resolved = await one<JobRow>(
    queries,
    sql`update jobs set ${changes} where id = ${id} and state = 'failed' and outcome = 'unknown' returning *`,
  );
  if (!resolved)
    throw conflict("Only a job whose outcome is unknown can be resolved. Read the job to see how it stands.");
  return presentJob(resolved);
}
