import type { Paginated } from "../../../sdk/wire/common.ts";
import type { InboxFilter, InboxRequest, UpdateRequest } from "../../../sdk/wire/inbox.ts";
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
import { isoTime, readPage } from "../../store/rows.ts";
import { matching, type Sql, sql } from "../../store/sql.ts";
import type { RequestRow } from "./request-row.ts";
import { changeStatus, lockRequest } from "./status.ts";

function present(found: RequestRow): InboxRequest {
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

function visibleTo({ orgId, id }: Caller): Sql {
  return sql`org_id = ${orgId} and (private_to is null or private_to = ${id})`;
}

function named(caller: Caller, idOrReference: string): Sql {
  return sql`${visibleTo(caller)} and (id = ${idOrReference} or reference = ${idOrReference.toUpperCase()})`;
}

function containing(text: string): Sql {
  // The input is stored as JSON, so the text is escaped as it is there.
  const wanted = JSON.stringify(text).slice(1, -1).replace(/[!%_]/g, "!$&");
  return sql`lower(reference || ' ' || input) like lower(${`%${wanted}%`}) escape '!'`;
}

export function listRequests(
  queries: Queries,
  caller: Caller,
  query: InboxFilter & { cursor?: string; limit: number },
): Promise<Paginated<InboxRequest>> {
  const { action_name, status, search } = query;
  const where = matching({ action_name, status }, visibleTo(caller), search !== undefined && containing(search));
  return readPage(queries, "inbox_requests", where, query, present);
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

/**
 * Removes a request with its job, its emails' jobs and any approval that quoted it. The audit keeps only that it was
 * deleted.
 */
export function deleteRequest(database: Database, caller: Caller, id: string): Promise<void> {
  return database.transaction(async (transaction) => {
    const found = await one<RequestRow>(
      transaction,
      sql`delete from inbox_requests where ${named(caller, id)} returning *`,
    );
    if (!found) throw notFound("request", id);
    if (found.private_to === null) caller.rights.require(ADMIN);
    await deleteJob(transaction, found.job_id);
    await deleteEmailJobs(transaction, found.id);
    await deleteInteractionsOfJob(transaction, caller.orgId, found.job_id);
    await recordAuditEvent(transaction, caller, "inbox.deleted", found.id, { reference: found.reference });
  });
}

/** Whether this caller has deleted the request with this reference. */
export async function hasDeleted(queries: Queries, caller: Caller, reference: string): Promise<boolean> {
  const event = sql`select 1 from audit_events where org_id = ${caller.orgId} and type = 'inbox.deleted'
    and actor_principal_id = ${caller.id} and details = ${JSON.stringify({ reference })}`;
  return (await one(queries, event)) !== undefined;
}

export async function countNewRequests(queries: Queries, caller: Caller): Promise<number> {
  const statement = sql`select count(*) as total from inbox_requests where ${visibleTo(caller)} and status = 'new'`;
  return (await exactlyOne<{ total: number }>(queries, statement)).total;
}

export function countRequestsByAction(
  queries: Queries,
  caller: Caller,
): Promise<{ action_name: string; total: number }[]> {
  return queries.query(sql`
    select action_name, count(*) as total from inbox_requests where ${visibleTo(caller)} group by action_name order by action_name`);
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
