import type * as z from "zod";
import type { Outcome } from "../../core/outcome.ts";
import type { Paginated } from "../../sdk/wire/common.ts";
import type * as wire from "../../sdk/wire/jobs.ts";
import type { Caller } from "../access/callers.ts";
import { USE } from "../access/rights.ts";
import { relatedId } from "../base/ids.ts";
import type { Database } from "../store/database.ts";
import { type PageQuery, readPage } from "../store/pages.ts";
import { type Columns, matching, type Sql, sql } from "../store/sql.ts";
import { firstIdSince } from "./counts.ts";
import { IS_RUNNING, visibleJobs } from "./history.ts";
import { type JobRow, presentInvocation, presentJob } from "./job.ts";
import { finishedStages, type Stage } from "./stages.ts";

// Each filter's index has its column, then the job's shelf, then its id. A list merges the shelves that it covers, so
// it never reads past jobs of another status, outcome or age. Running jobs are few, and are left out of these indexes,
// so a call that starts at once enters each of them only once.

/** A job's shelf is what it is kept as, with its stage. This must read as it does in the indexes. */
const SHELF = sql`(kept_as || ' ' || case when state = 'failed' then outcome else state end)`;

function shelvesOf(keptAs: readonly string[], stages: readonly Stage[]): string[] {
  return keptAs.flatMap((kept) => stages.map((stage) => `${kept} ${stage}`));
}

/** The conditions of which a job must meet one. Each leads to an index. */
function indexedConditions(caller: Caller, isOwnOnly: boolean, filters: Columns, scope?: string): Sql[] {
  const scopes = { custom: sql`action_id is not null`, platform: sql`action_id is null` };
  const inScope = scope === "custom" || scope === "platform" ? scopes[scope] : undefined;
  const filtered = matching({ org_id: caller.orgId, ...filters }, inScope);
  if (isOwnOnly) return [sql`${filtered} and caller_id = ${caller.id}`, sql`${filtered} and driver_id = ${caller.id}`];
  const visible = sql`${filtered} and ${visibleJobs(caller)}`;
  if (inScope || Object.values(filters).some((value) => value !== undefined)) return [visible];
  // The two scopes' indexes hold every job between them.
  return Object.values(scopes).map((isOfScope) => sql`${visible} and ${isOfScope}`);
}

function shelvedBranches(conditions: readonly Sql[], shelves: readonly string[]): Sql[] {
  return conditions.flatMap((condition) =>
    shelves.map((shelf) => sql`select id from jobs where state <> 'running' and ${SHELF} = ${shelf} and ${condition}`),
  );
}

/** The running jobs are read first, so that no condition can lead the database to a larger index. */
function runningBranch(condition: Sql): Sql {
  return sql`
    with running as materialized (
      select id, org_id, action_name, action_id, caller_id, driver_id, private_to from jobs where ${IS_RUNNING})
    select id from running where ${condition}`;
}

function jobBranches(conditions: readonly Sql[], status?: wire.Job["status"], outcome?: Outcome): Sql[] {
  const finished = shelvedBranches(conditions, shelvesOf(["both", "job"], finishedStages(status, outcome)));
  const includesOpen = outcome === undefined && (status ?? "active") === "active";
  if (!includesOpen) return finished;
  const unstarted = shelvedBranches(conditions, shelvesOf(["both"], ["waiting", "queued"]));
  return [...finished, ...unstarted, ...conditions.map(runningBranch)];
}

export function listJobs(
  database: Database,
  caller: Caller,
  query: z.output<typeof wire.jobQuery>,
): Promise<Paginated<wire.Job>> {
  const conditions = indexedConditions(caller, !caller.rights.has(USE), { action_name: query.action_name });
  return readPage(database.lists, "jobs", jobBranches(conditions, query.status, query.outcome), query, presentJob);
}

/** The caller's own jobs, and those of the agents that they drove. */
export function listOwnJobs(database: Database, caller: Caller, page: PageQuery): Promise<Paginated<JobRow>> {
  const branches = jobBranches(indexedConditions(caller, true, {}));
  return readPage(database.lists, "jobs", branches, page, (job: JobRow) => job);
}

export async function listInvocations(
  database: Database,
  caller: Caller,
  query: z.output<typeof wire.invocationQuery>,
): Promise<Paginated<wire.Invocation>> {
  const { job_id, action_name, action_id, secret_version, correlation_id, delivery_id, status } = query;
  const since = query.finished_after === undefined ? undefined : Date.parse(query.finished_after);
  const firstId = since === undefined ? undefined : await firstIdSince(database, caller.orgId, action_name, since);
  const filters = { id: job_id, action_name, action_id, secret_version, correlation_id };
  const conditions = indexedConditions(caller, !caller.rights.has(USE), filters, query.definition_scope).map(
    (condition) =>
      matching(
        {},
        condition,
        delivery_id !== undefined && sql`secret_version is not null and id = ${relatedId("job", delivery_id)}`,
        since !== undefined && sql`id >= ${firstId} and finished_at >= ${since}`,
      ),
  );
  // The API has this filter, but the gateway has no environments, so it matches nothing.
  const stages = query.environment_id ? [] : finishedStages(status === "success" ? "completed" : status, query.outcome);
  const branches = shelvedBranches(conditions, shelvesOf(["both", "audit"], stages));
  return readPage(database.lists, "jobs", branches, query, presentInvocation);
}
