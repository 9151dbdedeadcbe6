import { systemCaller } from "../access/system-caller.ts";
import { ApiError } from "../base/errors.ts";
import { PeriodicTask } from "../base/periodic-task.ts";
import { mobiusHeaders } from "../base/signatures.ts";
import type { StoredNotify } from "../catalog/stored-notify.ts";
import type { Pipeline } from "../jobs/pipeline.ts";
import type { Services } from "../services/services.ts";
import { one } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import type { NoticeRow, Subject } from "./queue.ts";
import { noticeSecret } from "./secret.ts";

const SEND_EMAIL = "email.send";
const TIMEOUT_MS = 10_000;
/** If a node dies during an attempt, another makes the next after this long. */
const CLAIM_MS = 60_000;
/** The waits before each new attempt, which add up to about a day. */
const RETRY_SECONDS = [2, 10, 60, 300, 1800, 7200, 21_600, 57_600];

/** Why an attempt failed, in words that hold no address. */
type Fault = string;

function wordsAbout({ type, id, actionName }: Subject, gatewayUrl: string): { summary: string; link: string } {
  // An action's name has no backtick, so in a chat it stays plain code.
  const action = actionName ? `\`${actionName}\`` : "a private action";
  return type === "approval.requested"
    ? { summary: `A call of ${action} waits for approval`, link: `${gatewayUrl}/console/approvals?id=${id}` }
    : { summary: `A new request to ${action} is in the inbox`, link: `${gatewayUrl}/console/request?id=${id}` };
}

async function post(services: Services, notice: NoticeRow, subject: Subject): Promise<Fault | undefined> {
  const { sealed_url: sealedUrl = "" }: StoredNotify = JSON.parse(notice.notify);
  const { summary, link } = wordsAbout(subject, services.url);
  const { type, id, actionName } = subject;
  // A chat shows `text`. With `parameters`, a receiver checks and reads a notice as it does a delivery.
  const parameters = { type, id, action_name: actionName, url: link };
  const body = JSON.stringify({ text: `${summary}: ${link}`, parameters });
  const { signing_secret: secret, secret_version: version } = await noticeSecret(services, notice.org_id);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const result = await services.http.request({
    method: "POST",
    url: new URL(services.vault.open(sealedUrl, notice.org_id)),
    headers: {
      "content-type": "application/json",
      ...mobiusHeaders(secret, version, { id: notice.id, timestamp, body }),
    },
    body,
    maxBytes: 65_536,
    timeoutMs: TIMEOUT_MS,
  });
  if (result.kind !== "answered") return result.kind;
  return result.status < 300 ? undefined : `HTTP ${result.status}`;
}

/** Every attempt has the notice's id as its key, so a new job is made only if the last one certainly sent nothing. */
async function email(
  { url }: Services,
  pipeline: Pipeline,
  notice: NoticeRow,
  subject: Subject,
): Promise<Fault | undefined> {
  const { to, account_id: accountId }: StoredNotify = JSON.parse(notice.notify);
  const { summary, link } = wordsAbout(subject, url);
  try {
    const { job } = await pipeline.run(
      {
        caller: systemCaller(notice.org_id, SEND_EMAIL),
        actionName: SEND_EMAIL,
        input: {
          to,
          subject: summary.replaceAll("`", ""),
          text: `${summary}. Read it, and answer, in the console:\n${link}\n`,
        },
        origin: "approval_email",
        deduplication: { by: "key", key: notice.id },
        correlationId: subject.id,
        accountId,
      },
      TIMEOUT_MS,
    );
    return job.state === "completed" ? undefined : (job.error_type ?? job.state);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return error.code;
  }
}

async function isStillNews({ database }: Services, { type, id }: Subject): Promise<boolean> {
  const open =
    type === "approval.requested"
      ? sql`select 1 from interactions where id = ${id} and status = 'pending'`
      : sql`select 1 from inbox_requests where id = ${id}`;
  return (await one(database, open)) !== undefined;
}

async function attempt(services: Services, pipeline: Pipeline, notice: NoticeRow): Promise<void> {
  const { database, log } = services;
  const subject: Subject = JSON.parse(notice.subject);
  let fault: Fault | undefined;
  if (await isStillNews(services, subject))
    fault = await (notice.channel === "email"
      ? email(services, pipeline, notice, subject)
      : post(services, notice, subject));
  const seconds = fault && RETRY_SECONDS[notice.attempts - 1];
  if (fault)
    log("warn", "notice_failed", { about: subject.id, channel: notice.channel, fault, retry_in_seconds: seconds });
  await database.query(
    seconds
      ? sql`update notices set due_at = now_ms() + ${seconds * 1000} where id = ${notice.id}`
      : sql`delete from notices where id = ${notice.id}`,
  );
}

/** Sends the queued notices. A failure changes nothing about the call or the request that a notice is about. */
export function startNoticeSender(services: Services, pipeline: Pipeline): PeriodicTask {
  const { database, log } = services;
  return new PeriodicTask("notices", 500, log, async () => {
    const due = await database.query<{ id: string }>(
      sql`select id from notices where due_at <= now_ms() order by due_at limit 50`,
    );
    await Promise.all(
      due.map(async ({ id }) => {
        const claimed = await one<NoticeRow>(
          database,
          sql`update notices set attempts = attempts + 1, due_at = now_ms() + ${CLAIM_MS}
            where id = ${id} and due_at <= now_ms() returning *`,
        );
        if (claimed) await attempt(services, pipeline, claimed);
      }),
    );
  });
}
