import { randomBytes } from "node:crypto";
import type { GuestStatus, RequestStatus } from "../../../sdk/wire/inbox.ts";
import { conflict } from "../../base/errors.ts";
import { setWithdrawn } from "../../jobs/repeats.ts";
import { type Database, exactlyOne, one, type Queries } from "../../store/database.ts";
import { assignments, type Columns, NOW, sql } from "../../store/sql.ts";
import { takeSeats } from "./capacity.ts";
import { guestAddress } from "./guest-email.ts";
import type { RequestRow } from "./request-row.ts";

const WITH_SEATS: readonly RequestStatus[] = ["new", "confirmed", "done"];

/** Whoever has a request's token can read its answer and cancel it. */
export function newStatusToken(): string {
  return randomBytes(24).toString("base64url");
}

/** Requests from the first release were stored with no token, and get one when it is first needed. */
export async function statusTokenOf(queries: Queries, request: RequestRow): Promise<string> {
  if (request.status_token) return request.status_token;
  const { status_token: token } = await exactlyOne<{ status_token: string }>(
    queries,
    sql`update inbox_requests set status_token = coalesce(status_token, ${newStatusToken()})
      where id = ${request.id} returning status_token`,
  );
  return token;
}

/** The status that the guest is shown. Nobody is told that they were taken for spam. */
export function guestStatusOf({ status, message }: RequestRow): GuestStatus {
  return status === "spam" ? { status: "declined" } : { status, message: message ?? undefined };
}

export function isCancellable({ status }: RequestRow): boolean {
  return status === "new" || status === "confirmed";
}

/** Only the owner's yes or no is emailed. Any other change drops an email that has not left, since it is out of date. */
async function guestEmailColumns(queries: Queries, request: RequestRow, status: RequestStatus): Promise<Columns> {
  const isAnswer = status === "confirmed" || status === "declined";
  if (!isAnswer || !(await guestAddress(queries, request)))
    return request.guest_email_status === "pending" ? { guest_email_status: null, guest_email_error: null } : {};
  return {
    answers: request.answers + 1,
    guest_email_status: "pending",
    guest_email_error: null,
    guest_email_job_id: null,
    guest_email_attempts: 0,
    guest_email_due_at: NOW,
  };
}

/** Gives nothing if the request is gone. Its action is locked first, as in every transaction that counts seats. */
export async function lockRequest(transaction: Queries, id: string): Promise<RequestRow | undefined> {
  await transaction.query(
    sql`select 1 from actions where id = (select action_id from inbox_requests where id = ${id}) for update`,
  );
  return one(transaction, sql`select * from inbox_requests where id = ${id} for update`);
}

/**
 * Changes a locked request's status, or throws the 409 if it needs seats that are gone. A message belongs to its status,
 * so a new status with no message removes the old one.
 */
export async function changeStatus(
  transaction: Queries,
  request: RequestRow,
  status: RequestStatus,
  given?: string,
): Promise<RequestRow> {
  const isSameStatus = status === request.status;
  const message = given?.trim() || (isSameStatus && given === undefined ? request.message : null);
  if (isSameStatus && message === request.message) return request;
  if (WITH_SEATS.includes(status) && !WITH_SEATS.includes(request.status)) await takeSeats(transaction, request.id);
  await setWithdrawn(transaction, request.job_id, status === "declined" || status === "cancelled");
  const columns = { status, message, ...(await guestEmailColumns(transaction, request, status)) };
  return exactlyOne(
    transaction,
    sql`update inbox_requests set ${assignments(columns)} where id = ${request.id} returning *`,
  );
}

/** Cancelling twice is the same as cancelling once. */
export function cancelForGuest(database: Database, id: string): Promise<RequestRow | undefined> {
  return database.transaction(async (transaction) => {
    const request = await lockRequest(transaction, id);
    if (!request || request.status === "cancelled") return request;
    if (isCancellable(request)) return changeStatus(transaction, request, "cancelled");
    const { status } = guestStatusOf(request);
    throw conflict(`The request is ${status}, so it cannot be cancelled.`, { status });
  });
}
