import { randomInt } from "node:crypto";
import { withoutNulls } from "../../../core/fields/check.ts";
import { labelOf } from "../../../core/fields/form.ts";
import { type JsonObject, withoutKeys } from "../../../core/json.ts";
import { ANNOUNCEMENTS } from "../../base/announcements.ts";
import { ApiError, DatabaseUnavailable } from "../../base/errors.ts";
import { relatedId, sha256 } from "../../base/ids.ts";
import type { CustomDefinition, Definition } from "../../catalog/action-kind.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { privateTo } from "../../catalog/custom-action.ts";
import type { Attempt, JobToRun } from "../../catalog/executor.ts";
import { declaredFields } from "../../catalog/input.ts";
import type { StoredNotify } from "../../catalog/stored-notify.ts";
import { queueNotices } from "../../notices/queue.ts";
import type { Services } from "../../services/services.ts";
import { one, type Queries } from "../../store/database.ts";
import { fromJson, toJson } from "../../store/rows.ts";
import { assignments, NOW, row, sql } from "../../store/sql.ts";
import { takeSeats } from "./capacity.ts";
import { takeFromDailyQuota } from "./daily-quota.ts";
import { searchTextOf } from "./search.ts";
import { newStatusToken } from "./status.ts";

/** There are no vowels, which could spell words, and no two characters that look alike. */
const REFERENCE_CHARACTERS = "23456789BCDFGHJKMNPQRSTVWXZ";

function newReference(): string {
  const half = (): string =>
    Array.from({ length: 4 }, () => REFERENCE_CHARACTERS[randomInt(REFERENCE_CHARACTERS.length)]).join("");
  return `${half()}-${half()}`;
}

/** Puts the fields in the order of the form, which is what an owner expects. Sites send them sorted by name. */
function inFormOrder(definition: Definition, input: JsonObject): JsonObject {
  const names = declaredFields(definition)?.map(({ name }) => name);
  if (!names) return input;
  const given = new Map(Object.entries(input));
  return withoutNulls({
    ...Object.fromEntries(names.map((name) => [name, given.get(name)])),
    ...withoutKeys(input, names),
  });
}

/**
 * Queues the email about a request, and returns false if the day's limit is reached. The first request over the limit
 * queues a notice of that instead.
 */
async function queueEmail(
  transaction: Queries,
  action: ActionRow,
  requestId: string,
  dailyLimit: number,
): Promise<boolean> {
  const isWithinLimit = await takeFromDailyQuota(transaction, `emails ${action.org_id}`, dailyLimit);
  // Each list of recipients is told once, since each would otherwise wait in vain.
  const noticeScope = `email limit notices ${action.org_id} ${sha256(action.notify ?? "")}`;
  const isLimitNotice = !isWithinLimit && (await takeFromDailyQuota(transaction, noticeScope, 1));
  const email = assignments({
    email_status: isWithinLimit || isLimitNotice ? "pending" : "over_limit",
    is_limit_notice: Number(isLimitNotice),
    email_due_at: NOW,
  });
  await transaction.query(sql`update inbox_requests set ${email} where id = ${requestId}`);
  return isWithinLimit;
}

/** Gives the reference of the job's request, which an earlier attempt may have stored. */
function insertRequest(
  { database, settings, log, metrics }: Services,
  job: JobToRun,
  action: ActionRow,
  input: JsonObject,
): Promise<string> {
  const id = relatedId("req", job.id);
  const { to, account_id, sealed_url } = fromJson<StoredNotify>(action.notify) ?? {};
  const columns = {
    id,
    org_id: job.org_id,
    job_id: job.id,
    source: job.origin,
    action_id: action.id,
    action_name: action.name,
    title: action.title ?? labelOf(action.name),
    private_to: privateTo(action),
    input: JSON.stringify(input),
    status: "new",
    status_token: newStatusToken(),
    notify: toJson(to && { to, account_id }),
    created_at: NOW,
  };
  return database.transaction(async (transaction) => {
    // A conflict is with an earlier attempt or, rarely, with another request's reference.
    for (;;) {
      const reference = newReference();
      const values = row({ ...columns, reference, search_text: searchTextOf(reference, input) });
      if (await one(transaction, sql`insert into inbox_requests ${values} on conflict do nothing returning id`)) {
        await takeSeats(transaction, id);
        const actionName = privateTo(action) ? undefined : action.name;
        await queueNotices(transaction, job.org_id, [{ sealed_url }], { type: "inbox.received", id, actionName });
        if (to && !(await queueEmail(transaction, action, id, settings.emailDailyLimit))) {
          metrics.emailsOverLimit.inc();
          log("warn", "email_over_limit", { request_id: id, action: action.name, limit: settings.emailDailyLimit });
        }
        return reference;
      }
      const earlier = await one<{ reference: string }>(
        transaction,
        sql`select reference from inbox_requests where id = ${id}`,
      );
      if (earlier) return earlier.reference;
    }
  });
}

/** Stores the request. Its email is only queued here, so that no mail server can delay or fail it. */
export async function storeRequest(services: Services, job: JobToRun, definition: CustomDefinition): Promise<Attempt> {
  const action = definition.row;
  try {
    const reference = await insertRequest(services, job, action, inFormOrder(definition, JSON.parse(job.input)));
    if (action.notify) services.database.announce(ANNOUNCEMENTS.emailQueued);
    return { outcome: "sent", output: { reference } };
  } catch (error) {
    if (error instanceof ApiError) return { outcome: "not_sent", errorType: error.code, error: error.message };
    if (!(error instanceof DatabaseUnavailable)) throw error;
    return { outcome: "unknown", errorType: error.code, error: "The database did not answer.", isRetryable: true };
  }
}
