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
import { assignments, type Columns, sql } from "../../store/sql.ts";
import { emailAbout, limitNotice } from "./email-text.ts";
import type { RequestRow } from "./requests.ts";

const SEND_EMAIL = "email.send";
/** The waits before each new attempt. Only an email that certainly never left is tried again. */
const RETRY_MINUTES = [1, 5, 30, 120];

/** Every attempt has the request's id as its key, so nodes that race share one job. */
async function startEmail({ settings }: Services, pipeline: Pipeline, request: RequestRow): Promise<Columns> {
  const { to = [], account_id: accountId }: Notify = JSON.parse(request.notify ?? "{}");
  try {
    const { job } = await pipeline.submit({
      caller: systemCaller(request.org_id, SEND_EMAIL),
      actionName: SEND_EMAIL,
      input: request.is_limit_notice ? limitNotice(to, settings) : emailAbout(request, to, settings.publicUrl),
      origin: "inbox_email",
      deduplication: { by: "key", key: request.id },
      correlationId: request.id,
      privateTo: request.private_to ?? undefined,
      accountId,
      // A request that is being deleted must leave no new copy behind.
      beforeInsert: async (transaction) => {
        if (!(await one(transaction, sql`select 1 from inbox_requests where id = ${request.id} for update`)))
          throw notFound("request", request.id);
      },
    });
    return { email_job_id: job.id, email_attempts: request.email_attempts + 1 };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { email_status: "failed", email_error: error.message };
  }
}

async function settleEmail({ database }: Services, request: RequestRow): Promise<Columns> {
  const job = await readJob(database, request.email_job_id);
  if (job?.state === "completed") return { email_status: "sent", email_error: null };
  const error = (job && resultOf(job).error) ?? "The record of the email is gone, so it may or may not have been sent.";
  const mayRetry = job?.outcome === "not_sent" && job.error_type !== "cancelled";
  const minutes = mayRetry ? RETRY_MINUTES[request.email_attempts - 1] : undefined;
  return minutes
    ? { email_job_id: null, email_error: error, email_due_at: sql`now_ms() + ${minutes * 60_000}` }
    : { email_status: "failed", email_error: error };
}

/** Emails the owner about stored requests. Each email is an ordinary job, so it is durable and in the audit list. */
export function startNotifier(services: Services, pipeline: Pipeline): PeriodicTask {
  const { database, log } = services;
  const notifier = new PeriodicTask("inbox_email", 500, log, async () => {
    const due = await database.query<RequestRow>(sql`
      select * from inbox_requests where email_status = 'pending' and email_due_at <= now_ms()
      and not ${jobIsOpen(sql`email_job_id`)} order by email_due_at limit 50`);
    for (const request of due) {
      const next = await (request.email_job_id
        ? settleEmail(services, request)
        : startEmail(services, pipeline, request));
      await database.query(sql`
        update inbox_requests set ${assignments(next)}
        where id = ${request.id} and email_status = 'pending' and email_attempts = ${request.email_attempts}`);
    }
  });
  database.onAnnouncement((message) => message === ANNOUNCEMENTS.emailQueued && notifier.runSoon());
  return notifier;
}
