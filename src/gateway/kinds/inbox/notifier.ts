import type { JsonObject } from "../../../core/json.ts";
import type { Notify } from "../../../sdk/wire/actions.ts";
import { systemCaller } from "../../access/system-caller.ts";
import { ANNOUNCEMENTS } from "../../base/announcements.ts";
import { ApiError, notFound } from "../../base/errors.ts";
import { PeriodicTask } from "../../base/periodic-task.ts";
import { readJob } from "../../jobs/history.ts";
import { resultOf } from "../../jobs/job.ts";
import type { Pipeline } from "../../jobs/pipeline.ts";
import { jobIsOpen } from "../../jobs/subqueries.ts";
import type { Services } from "../../services/services.ts";
import { one } from "../../store/database.ts";
import { assignments, type Columns, Sql, sql } from "../../store/sql.ts";
import { emailAbout, limitNotice } from "./email-text.ts";
import { emailToGuest } from "./guest-email.ts";
import type { RequestRow } from "./request-row.ts";
import { statusUrlOf } from "./status-url.ts";

const SEND_EMAIL = "email.send";
/** The waits before each new attempt. Only an email that certainly never left is tried again. */
const RETRY_MINUTES = [1, 5, 30, 120];

/** Someone who is emailed about a request. */
interface Recipient {
  /** Begins the names of the columns that follow this recipient's email. */
  readonly prefix: "email" | "guest_email";
  /** Every attempt at one email has the same key, so nodes that race share one job. */
  keyOf(request: RequestRow): string;
  compose(services: Services, request: RequestRow): Promise<JsonObject>;
}

const OWNER: Recipient = {
  prefix: "email",
  keyOf: ({ id }) => id,
  async compose({ settings }, request): Promise<JsonObject> {
    const { to = [] }: Notify = JSON.parse(request.notify ?? "{}");
    return request.is_limit_notice ? limitNotice(to, settings) : emailAbout(request, to, settings.publicUrl);
  },
};

const GUEST: Recipient = {
  prefix: "guest_email",
  keyOf: ({ id, answers }) => `${id} answer ${answers}`,
  async compose({ database, url }, request): Promise<JsonObject> {
    const statusUrl = request.private_to === null ? await statusUrlOf(database, url, request) : undefined;
    return emailToGuest(database, request, statusUrl);
  },
};

/** The columns to change, without the recipient's prefix. */
type Progress = Columns;

async function startEmail(
  services: Services,
  pipeline: Pipeline,
  recipient: Recipient,
  request: RequestRow,
): Promise<Progress> {
  const { account_id: accountId }: Notify = JSON.parse(request.notify ?? "{}");
  const attempts = request[`${recipient.prefix}_attempts`] + 1;
  try {
    const { job } = await pipeline.submit({
      caller: systemCaller(request.org_id, SEND_EMAIL),
      actionName: SEND_EMAIL,
      input: await recipient.compose(services, request),
      origin: "inbox_email",
      deduplication: { by: "key", key: recipient.keyOf(request) },
      correlationId: request.id,
      privateTo: request.private_to ?? undefined,
      accountId,
      // A request that is being deleted must leave no new copy behind.
      beforeInsert: async (transaction) => {
        if (!(await one(transaction, sql`select 1 from inbox_requests where id = ${request.id} for update`)))
          throw notFound("request", request.id);
      },
    });
    return { job_id: job.id, attempts };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // Another node made the job first, in other words, as when the two have different addresses.
    const earlier = error.details?.job_id;
    if (typeof earlier === "string") return { job_id: earlier, attempts };
    const hasNoAccount = error.status === 404;
    return { status: "failed", error: hasNoAccount ? "No email account is connected to send it." : error.message };
  }
}

async function settleEmail({ database }: Services, jobId: string, attempts: number): Promise<Progress> {
  const job = await readJob(database, jobId);
  if (job?.state === "completed") return { status: "sent", error: null };
  const error = (job && resultOf(job).error) ?? "The record of the email is gone, so it may or may not have been sent.";
  const mayRetry = job?.outcome === "not_sent" && job.error_type !== "cancelled";
  const minutes = mayRetry ? RETRY_MINUTES[attempts - 1] : undefined;
  return minutes ? { job_id: null, error, due_at: sql`now_ms() + ${minutes * 60_000}` } : { status: "failed", error };
}

async function advanceEmails(services: Services, pipeline: Pipeline, recipient: Recipient): Promise<void> {
  const { database } = services;
  const { prefix } = recipient;
  const column = (name: string): Sql => new Sql(`${prefix}_${name}`);
  const isPending = sql`${column("status")} = 'pending'`;
  const due = await database.query<RequestRow>(sql`
    select * from inbox_requests where ${isPending} and ${column("due_at")} <= now_ms()
    and not ${jobIsOpen(column("job_id"))} order by ${column("due_at")} limit 50`);
  for (const request of due) {
    const jobId = request[`${prefix}_job_id`];
    const attempts = request[`${prefix}_attempts`];
    const progress = await (jobId
      ? settleEmail(services, jobId, attempts)
      : startEmail(services, pipeline, recipient, request));
    const columns = Object.fromEntries(Object.entries(progress).map(([name, value]) => [`${prefix}_${name}`, value]));
    await database.query(sql`
      update inbox_requests set ${assignments(columns)}
      where id = ${request.id} and ${isPending} and ${column("attempts")} = ${attempts} and answers = ${request.answers}`);
  }
}

/**
 * Emails the owner about stored requests, and guests about answers. Each email is an ordinary job, so it is durable and in
 * the audit list.
 */
export function startNotifier(services: Services, pipeline: Pipeline): PeriodicTask {
  const { database, log } = services;
  const notifier = new PeriodicTask("inbox_email", 500, log, async () => {
    for (const recipient of [OWNER, GUEST]) await advanceEmails(services, pipeline, recipient);
  });
  database.onAnnouncement((message) => message === ANNOUNCEMENTS.emailQueued && notifier.runSoon());
  return notifier;
}
