import { withoutNulls } from "../../../core/fields/check.ts";
import { canonicalJson, type Json, type JsonObject, nestsDeeperThan } from "../../../core/json.ts";
import { byteLength } from "../../../core/text.ts";
import { MAX_PAYLOAD_DEPTH } from "../../../sdk/delivery.ts";
import type { Caller } from "../../access/callers.ts";
import { systemCaller } from "../../access/system-caller.ts";
import { ApiError, badField, tooMany } from "../../base/errors.ts";
import { sha256 } from "../../base/ids.ts";
import { DAY_MS } from "../../base/settings.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { checkInput } from "../../catalog/input.ts";
import type { Deduplication } from "../../jobs/call.ts";
import type { JobRow } from "../../jobs/job.ts";
import type { JobServices } from "../../jobs/lifecycle.ts";
import type { Pipeline } from "../../jobs/pipeline.ts";
import type { Services } from "../../services/services.ts";
import { exactlyOne, one, type Queries } from "../../store/database.ts";
import { fromJson } from "../../store/rows.ts";
import { sql } from "../../store/sql.ts";
import { checkRoom, SLOT_FULL, slotFull } from "./capacity.ts";
import { takeFromDailyQuota } from "./daily-quota.ts";
import { scheduleOf } from "./free-slots.ts";
import type { RequestRow } from "./request-row.ts";
import { CLIENT_DAILY_LIMIT, takeFromClientQuota, withoutHoneypot } from "./spam.ts";
import { storeRequest } from "./storing.ts";

export const PUBLIC_PATH = "/public/{organization}/{action_name}";
export const AVAILABILITY_PATH = `${PUBLIC_PATH}/availability`;

/** A site action never sends more than this. */
const MAX_INPUT_BYTES = 16 * 1024;
const REPEAT_WINDOW_MS = 10 * 60_000;
/** This must stay under the 20 seconds that a site action waits. */
const WAIT_MS = 15_000;

function dailyLimitReached(code: string, limit: string): ApiError {
  return tooMany(
    code,
    `${limit}, so this one was not stored. Try tomorrow, or get in touch another way.`,
    Math.ceil((DAY_MS - (Date.now() % DAY_MS)) / 1000),
  );
}

export function findPublicAction(queries: Queries, slug: string, name: string): Promise<ActionRow | undefined> {
  return one(
    queries,
    sql`select a.* from actions a join organizations o on o.id = a.org_id where o.slug = ${slug} and a.name = ${name} and a.is_public = 1`,
  );
}

export async function withPublicUrl<Action extends { name: string; public?: boolean }>(
  { database, url }: Services,
  { orgId }: Caller,
  action: Action,
): Promise<Action & { public_url?: string }> {
  if (!action.public) return action;
  const { slug } = await exactlyOne<{ slug: string }>(
    database,
    sql`select slug from organizations where id = ${orgId}`,
  );
  return { ...action, public_url: `${url}/public/${slug}/${action.name}` };
}

/** Keeps the page that a form was posted from, so that its receipt can lead back there. */
export async function keepReferrer(queries: Queries, request: RequestRow, referrer: URL): Promise<void> {
  await queries.query(sql`update inbox_requests set referrer = ${referrer.href} where id = ${request.id}`);
}

/** All visitors share one set of keys, so a key marks a repeat only together with its input. */
function deduplicationFor(key: string | undefined, inputText: string): Deduplication {
  return key === undefined
    ? { by: "input", withinMs: REPEAT_WINDOW_MS }
    : { by: "key", key: sha256(`${key}\n${inputText}`) };
}

export interface PublicRequest {
  readonly action: ActionRow;
  readonly input: JsonObject;
  readonly idempotencyKey: string | undefined;
  readonly requestId: string;
  /** The client's address, as the rate limit knows it. */
  readonly client: string;
}

export interface Received {
  readonly reference: string;
  /** The stored request, but only for its own sender, since a name and a slot can be guessed. */
  readonly own?: RequestRow;
}

/** Throws the 409 if an attempt at the job failed because its slot was full. */
async function refuseIfFull(
  { database }: JobServices,
  job: JobRow,
  action: ActionRow,
  errorType: string | null,
): Promise<void> {
  const schedule = errorType === SLOT_FULL && scheduleOf(action);
  if (schedule) throw await slotFull(database, schedule, JSON.parse(job.input));
}

/**
 * A long outage can end a job as unknown, and every repeat joins that job. The inbox keeps one request for each job, so
 * storing it again settles the matter.
 */
async function referenceOf(services: JobServices, job: JobRow, action: ActionRow): Promise<Json | undefined> {
  const stored = fromJson<JsonObject>(job.output)?.reference;
  if (job.outcome === "not_sent") await refuseIfFull(services, job, action, job.error_type);
  if (stored || job.finished_at === null || job.outcome === "not_sent") return stored;
  const attempt = await storeRequest(services, job, services.catalog.definitionOf(action));
  if (!("output" in attempt)) {
    await refuseIfFull(services, job, action, attempt.errorType);
    return undefined;
  }
  await services.jobs.recordLateSuccess(job, attempt);
  return attempt.output.reference;
}

/** Resolves only once the request is in the inbox. */
export async function receivePublicRequest(
  services: JobServices,
  pipeline: Pipeline,
  { action, input: posted, idempotencyKey, requestId, client }: PublicRequest,
): Promise<Received> {
  const { settings, schemaBudget, catalog } = services;
  const given = withoutHoneypot(action, posted);
  if (nestsDeeperThan(given, MAX_PAYLOAD_DEPTH)) throw badField("input", `nests over ${MAX_PAYLOAD_DEPTH} deep.`);
  const input = withoutNulls(given);
  const text = canonicalJson(input);
  if (byteLength(text) > MAX_INPUT_BYTES)
    throw new ApiError(
      413,
      "payload_too_large",
      `The input is ${byteLength(text)} bytes, and the limit is 16 KB. Shorten it.`,
    );
  const caller = systemCaller(action.org_id, action.name);
  // A field that is not declared is refused even if it is null, as it is on a site.
  if (action.input_fields && Object.values(given).includes(null))
    schemaBudget.spend(caller.id, () => checkInput(catalog.definitionOf(action), given, text.length));
  const sender = sha256(`${client}\n${text}`);
  const { job } = await pipeline.run(
    {
      caller,
      actionName: action.name,
      input,
      origin: "public_request",
      sender,
      trace: { requestId },
      deduplication: deduplicationFor(idempotencyKey, text),
      beforeInsert: async (transaction) => {
        // Storing decides who gets the seats. This only spares a job, and the day's limit, when the slot is already full.
        const schedule = scheduleOf(action);
        if (schedule) await checkRoom(transaction, schedule, input);
        if (!(await takeFromClientQuota(transaction, settings, action, client)))
          throw dailyLimitReached("client_limit_reached", `One sender may make ${CLIENT_DAILY_LIMIT} requests a day`);
        if (!(await takeFromDailyQuota(transaction, `requests ${action.id}`, settings.publicDailyLimit)))
          throw dailyLimitReached("daily_limit_reached", "No more requests can be taken today");
      },
    },
    WAIT_MS,
  );
  const reference = await referenceOf(services, job, action);
  if (typeof reference === "string") {
    if (idempotencyKey === undefined && job.sender !== sender) return { reference };
    return { reference, own: await one(services.database, sql`select * from inbox_requests where job_id = ${job.id}`) };
  }
  throw new ApiError(
    503,
    "service_unavailable",
    "The request could not be confirmed. Send it again, unchanged, in a minute: it will be stored only once.",
  );
}
