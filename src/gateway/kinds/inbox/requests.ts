import type { Paginated } from "../../../sdk/wire/common.ts";
import { type InboxFilter, type InboxRequest, REQUEST_STATUSES, type UpdateRequest } from "../../../sdk/wire/inbox.ts";
import { recordAuditEvent } from "../../access/audit-events.ts";
import type { Caller } from "../../access/callers.ts";
import { ADMIN, BUILD } from "../../access/rights.ts";
import { deleteInteractionsOfJob } from "../../approvals/rows.ts";
import { ANNOUNCEMENTS } from "../../base/announcements.ts";
import { notFound } from "../../base/errors.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { hideEmailJobs } from "../../jobs/history.ts";
import { deleteEmailJobs, deleteJob } from "../../jobs/retention.ts";
import { type Database, exactlyOne, one, type Queries } from "../../store/database.ts";
import { newestIds, type PageQuery, readPage } from "../../store/pages.ts";
import { isoTime } from "../../store/rows.ts";
import { matching, type Sql, sql } from "../../store/sql.ts";
import type { RequestRow } from "./request-row.ts";
import { containing, fillSearchTexts } from "./search.ts";
import { changeStatus, lockRequest } from "./status.ts";

export function present(found: RequestRow): InboxRequest {
  return {
    id: found.id,
    reference: found.reference,
    action_name: found.action_name,
    title: found.title,
    input: JSON.parse(found.input),
    status: found.status,
    message: found.message ?? undefined,
    source: found.source,
    job_id: found.job_id,
    email_status: found.is_limit_notice ? "over_limit" : (found.email_status ?? undefined),
    email_error: found.email_error ?? undefined,
    guest_email_status: found.guest_email_status ?? undefined,
    guest_email_error: found.guest_email_error ?? undefined,
    created_at: isoTime(found.created_at),
  };
}

export function visibleTo({ orgId, id }: Caller): Sql {
  return sql`org_id = ${orgId} and (private_to is null or private_to = ${id})`;
}

function named(caller: Caller, idOrReference: string): Sql {
  return sql`${visibleTo(caller)} and (id = ${idOrReference} or reference = ${idOrReference.toUpperCase()})`;
}

/** The API's filter, with what the console and changes to many requests add to it. */
export interface RequestFilter extends InboxFilter {
  readonly exceptStatus?: readonly InboxRequest["status"][];
  /** Leaves out the requests that came after this one. */
  readonly newestId?: string;
}

function conditionFor(caller: Caller, filter: RequestFilter): Sql {
  const { action_name, status, search, exceptStatus = [], newestId } = filter;
  return matching(
    { action_name, status },
    visibleTo(caller),
    containing(search ?? ""),
    ...exceptStatus.map((unwanted) => sql`status <> ${unwanted}`),
    newestId !== undefined && sql`id <= ${newestId}`,
  );
}

/** The indexes have each status apart. A search has no index, so it goes through the requests once. */
function branchesFor(caller: Caller, filter: RequestFilter): Sql[] {
  const statuses = filter.search || filter.status ? [filter.status] : REQUEST_STATUSES;
  return statuses
    .filter((status) => !(status && filter.exceptStatus?.includes(status)))
    .map((status) => sql`select id from inbox_requests where ${conditionFor(caller, { ...filter, status })}`);
}

async function readerFor(database: Database, caller: Caller, { search }: RequestFilter): Promise<Queries> {
  if (!search) return database.lists;
  await fillSearchTexts(database, caller.orgId);
  return database.searches;
}

export async function listRequests(
  database: Database,
  caller: Caller,
  query: RequestFilter & PageQuery,
): Promise<Paginated<InboxRequest>> {
  const reader = await readerFor(database, caller, query);
  return readPage(reader, "inbox_requests", branchesFor(caller, query), query, present);
}

/** The references of the newest requests that match, newest first. */
export async function newestReferences(
  database: Database,
  caller: Caller,
  filter: RequestFilter,
  limit: number,
): Promise<string[]> {
  const branches = branchesFor(caller, filter);
  if (branches.length === 0) return [];
  const reader = await readerFor(database, caller, filter);
  const rows = await reader.query<{ reference: string }>(
    sql`select reference from inbox_requests where id in (${newestIds(branches, { limit })}) order by id desc`,
  );
  return rows.map(({ reference }) => reference);
}

/** Triggers keep `request_counts`. Its `private_to` is empty where a request's is null. */
function countsVisibleTo({ orgId, id }: Caller): Sql {
  return sql`org_id = ${orgId} and private_to in ('', ${id})`;
}

export async function countRequests(
  database: Database,
  caller: Caller,
  filter: Omit<RequestFilter, "newestId">,
): Promise<number> {
  const { action_name, status, search, exceptStatus = [] } = filter;
  const wanted = exceptStatus.map((unwanted) => sql`status <> ${unwanted}`);
  const statement = search
    ? sql`select count(*) as total from inbox_requests where ${conditionFor(caller, filter)}`
    : sql`select cast(coalesce(sum(total), 0) as bigint) as total from request_counts
        where ${matching({ action_name, status }, countsVisibleTo(caller), ...wanted)}`;
  return (await exactlyOne<{ total: number }>(await readerFor(database, caller, filter), statement)).total;
}

export async function findRequest(queries: Queries, caller: Caller, id: string): Promise<InboxRequest | undefined> {
  const found = await one<RequestRow>(queries, sql`select * from inbox_requests where ${named(caller, id)}`);
  return found && present(found);
}

export async function getRequest(queries: Queries, caller: Caller, id: string): Promise<InboxRequest> {
  const found = await findRequest(queries, caller, id);
  if (!found) throw notFound("request", id);
  return found;
}

export async function markRequest(
  database: Database,
  caller: Caller,
  id: string,
  { status, message }: UpdateRequest,
): Promise<InboxRequest> {
  const found = await getRequest(database, caller, id);
  const marked = await database.transaction(async (transaction) => {
    const request = await lockRequest(transaction, found.id);
    if (!request) throw notFound("request", id);
    return changeStatus(transaction, request, status, message);
  });
  if (marked.guest_email_status === "pending") database.announce(ANNOUNCEMENTS.emailQueued);
  return present(marked);
}

/** A private action's requests are its owner's to delete, and the rest an admin's. */
export async function mayDeleteRequest(queries: Queries, caller: Caller, id: string): Promise<boolean> {
  const isOwn = sql`select 1 from inbox_requests where id = ${id} and private_to = ${caller.id}`;
  return caller.rights.has(BUILD) && (caller.rights.has(ADMIN) || (await one(queries, isOwn)) !== undefined);
}

/** Removes a request's job, its emails' jobs and any approval that quoted it. */
export async function deleteCopies(transaction: Queries, request: RequestRow): Promise<void> {
  await deleteJob(transaction, request.job_id);
  await deleteEmailJobs(transaction, request.id);
  await deleteInteractionsOfJob(transaction, request.org_id, request.job_id);
}

/** Removes a request with its copies. The audit keeps only that it was deleted. */
export function deleteRequest(database: Database, caller: Caller, id: string): Promise<void> {
  return database.transaction(async (transaction) => {
    const found = await one<RequestRow>(
      transaction,
      sql`delete from inbox_requests where ${named(caller, id)} returning *`,
    );
    if (!found) throw notFound("request", id);
    if (found.private_to === null) caller.rights.require(ADMIN);
    await deleteCopies(transaction, found);
    await recordAuditEvent(transaction, caller, "inbox.deleted", found.id, { reference: found.reference });
  });
}

/** Whether this caller has deleted the request with this reference. */
export async function hasDeleted(database: Database, caller: Caller, reference: string): Promise<boolean> {
  const event = sql`select 1 from audit_events where org_id = ${caller.orgId} and type = 'inbox.deleted'
    and actor_principal_id = ${caller.id} and details = ${JSON.stringify({ reference })} order by id desc limit 1`;
  return (await one(database.searches, event)) !== undefined;
}

export function countRequestsByAction(
  database: Database,
  caller: Caller,
): Promise<{ action_name: string; total: number }[]> {
  return database.lists.query(sql`
    select action_name, cast(sum(total) as bigint) as total from request_counts where ${countsVisibleTo(caller)}
    group by action_name having sum(total) > 0 order by action_name`);
}

/** The reference of the request that a job stored, if it stored one. */
export async function referenceForJob(queries: Queries, jobId: string): Promise<string | undefined> {
  return (await one<RequestRow>(queries, sql`select reference from inbox_requests where job_id = ${jobId}`))?.reference;
}

/** Hides an action's requests, and the emails that quote them, from all but its owner. */
export async function hideRequestsOfAction(queries: Queries, action: ActionRow): Promise<void> {
  await queries.query(sql`
    update inbox_requests set private_to = ${action.owner_id}
    where org_id = ${action.org_id} and private_to is null and action_id = ${action.id}`);
  await hideEmailJobs(queries, action, sql`select id from inbox_requests where action_id = ${action.id}`);
}
