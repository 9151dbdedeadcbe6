import type * as z from "zod";
import { mention } from "../../core/text.ts";
import type { Paginated } from "../../sdk/wire/common.ts";
import type * as wire from "../../sdk/wire/interactions.ts";
import type { Caller } from "../access/callers.ts";
import { checkIsPerson } from "../access/principals.ts";
import { ADMIN } from "../access/rights.ts";
import { type ApiError, badField, conflict, forbidden, notFound } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { DAY_MS } from "../base/settings.ts";
import type { JobServices } from "../jobs/lifecycle.ts";
import { jobIsPrivate, jobIsWaiting, reasonJobEnded } from "../jobs/subqueries.ts";
import type { Decision } from "../jobs/transitions.ts";
import { type Database, exactlyOne, one, type Queries } from "../store/database.ts";
import { readPage } from "../store/pages.ts";
import { toJson } from "../store/rows.ts";
import { assignments, type Columns, matching, NOW, type Sql, sql } from "../store/sql.ts";
import { activePeople, approversLeft } from "./approvers.ts";
import { type InteractionRow, insertInteraction, presentInteraction } from "./rows.ts";
import { withdrawStale } from "./withdrawal.ts";

const DEFAULT_LIFETIME_MS = 30 * DAY_MS;
const JOB_ID = sql`interactions.job_id`;
const JOB_ENDED = sql`job_id is not null and not ${jobIsWaiting(JOB_ID)}`;

export async function createInteraction(
  database: Database,
  caller: Caller,
  input: wire.CreateInteraction,
): Promise<wire.Interaction> {
  const {
    require_all,
    resolution_policy,
    expires_at,
    spec = { mode: input.kind === "request_information" ? "input" : "confirm" },
    ...asked
  } = input;
  const targets = [...new Set(asked.target_user_ids)];
  const policy = resolution_policy ?? { type: require_all ? "all_of" : "any_of" };
  const expiresAt = expires_at ? Date.parse(expires_at) : Date.now() + DEFAULT_LIFETIME_MS;
  if (require_all !== undefined && resolution_policy)
    throw badField("require_all", "cannot be given with resolution_policy.");
  if ((policy.type === "quorum") !== (policy.threshold !== undefined) || (policy.threshold ?? 1) > targets.length) {
    throw badField("resolution_policy.threshold", `is for a quorum, which needs one from 1 to ${targets.length}.`);
  }
  if ((spec.mode === "select") !== (spec.options !== undefined))
    throw badField("spec.options", "is for the mode select, which needs it.");
  if (expiresAt <= Date.now()) throw badField("expires_at", "is in the past.");
  for (const [index, id] of asked.target_user_ids.entries())
    await checkIsPerson(database, caller.orgId, id, `target_user_ids.${index}`);
  return insertInteraction(database, caller, {
    id: newId("int"),
    expiresAt,
    question: { ...asked, target_user_ids: targets, spec, resolution_policy: policy },
  });
}

/**
 * Closes the interactions that have expired, or whose job has ended or cannot run. A job that ends does not update its
 * interaction, so every read calls this first.
 */
export async function closeStaleInteractions(services: JobServices, which: Sql = sql`1 = 1`): Promise<void> {
  await withdrawStale(services, which);
  const jobMessage = reasonJobEnded(JOB_ID);
  await services.database.query(sql`
    update interactions set updated_at = now_ms(), cancel_reason = ${jobMessage},
      status = case when ${jobMessage} is null and expires_at <= now_ms() then 'expired' else 'cancelled' end
    where status = 'pending' and ${which} and (expires_at <= now_ms() or (${JOB_ENDED}))`);
}

/** Whether the `targets` column holds this person's id. `like` would take the id's underscore for a wildcard. */
function addressedTo(id: string): Sql {
  return sql`replace(targets, ${` ${id} `}, '') <> targets`;
}

/**
 * An interaction is seen by whoever asked and whoever was asked. An admin sees all, except those about private
 * actions.
 */
function visibleTo({ orgId, id, rights }: Caller): Sql {
  const others = rights.has(ADMIN) ? sql`not ${jobIsPrivate(JOB_ID)}` : sql`1 = 0`;
  return matching({ org_id: orgId }, sql`created_by = ${id} or driver_id = ${id} or ${addressedTo(id)} or ${others}`);
}

function branchesFor(caller: Caller, query: z.output<typeof wire.interactionQuery>): Sql[] {
  const { status, kind, session_id, target_user_id: target, inbox } = query;
  const where = matching(
    { status, kind, session_id },
    visibleTo(caller),
    target !== undefined && addressedTo(target),
    inbox && addressedTo(caller.id),
  );
  const all = sql`select id from interactions where ${where}`;
  // A cross join makes SQLite start from the first table.
  const askedOf = (id: string): Sql => sql`
    select interaction_id as id from interaction_targets cross join interactions
    where id = interaction_id and target_id = ${id} and ${where}`;
  const asked = inbox ? caller.id : target;
  // Few are pending, or of one session. Otherwise, the list starts from the interactions of one principal if it can.
  if (status === "pending" || session_id !== undefined) return [all];
  if (asked !== undefined) return [askedOf(asked)];
  if (caller.rights.has(ADMIN)) return [all];
  return [sql`${all} and created_by = ${caller.id}`, sql`${all} and driver_id = ${caller.id}`, askedOf(caller.id)];
}

export async function listInteractions(
  services: JobServices,
  caller: Caller,
  query: z.output<typeof wire.interactionQuery>,
): Promise<Paginated<wire.Interaction>> {
  await closeStaleInteractions(services, sql`org_id = ${caller.orgId}`);
  return readPage(services.database.lists, "interactions", branchesFor(caller, query), query, presentInteraction);
}

/** Counts the open interactions that still need the caller's answer. */
export async function countWaiting(queries: Queries, { orgId, id }: Caller): Promise<number> {
  const where = sql`org_id = ${orgId} and status = 'pending' and expires_at > now_ms() and not (${JOB_ENDED})
    and ${addressedTo(id)} and responses not like ${`%"responder_user_id":"${id}"%`}`;
  return (await exactlyOne<{ total: number }>(queries, sql`select count(*) as total from interactions where ${where}`))
    .total;
}

/** Counts the calls that wait for approval, in every organization. */
export async function countHeldCalls(queries: Queries): Promise<number> {
  const held = sql`select count(*) as total from interactions where status = 'pending' and ${jobIsWaiting(JOB_ID)}`;
  return (await exactlyOne<{ total: number }>(queries, held)).total;
}

async function readVisible(queries: Queries, caller: Caller, id: string, lock: Sql = sql``): Promise<wire.Interaction> {
  const found = await one<InteractionRow>(
    queries,
    sql`select * from interactions where id = ${id} and ${visibleTo(caller)}${lock}`,
  );
  if (!found) throw notFound("interaction", id);
  return presentInteraction(found);
}

export async function getInteraction(services: JobServices, caller: Caller, id: string): Promise<wire.Interaction> {
  await closeStaleInteractions(services, sql`id = ${id}`);
  return readVisible(services.database, caller, id);
}

function checkAnswer({ spec }: wire.Interaction, value: wire.Respond["value"]): void {
  const choices = spec.options?.map((option) => option.value);
  if (spec.mode === "confirm" && typeof value !== "boolean")
    throw badField("value", `must be true or false, got ${mention(value)}.`);
  if (spec.mode !== "confirm" && typeof value !== "string") throw badField("value", "must be a string.");
  if (choices && !choices.includes(String(value))) throw badField("value", `must be one of ${mention(choices)}.`);
}

/**
 * The interaction's final answer, or nothing while it needs more responses. A confirmation is false as soon as enough
 * yeses are out of reach. The API calls this `outcome`, but it is unrelated to a job's.
 */
function outcomeOf(
  { resolution_policy: policy, target_user_ids: targets, spec }: wire.Interaction,
  values: readonly wire.Respond["value"][],
): wire.Interaction["outcome"] {
  const needed = policy.type === "all_of" ? targets.length : (policy.threshold ?? 1);
  if (policy.type === "any_of" || spec.mode !== "confirm") return values.length >= needed ? values.at(-1) : undefined;
  const yeses = values.filter(Boolean).length;
  const unanswered = targets.length - values.length;
  if (yeses >= needed) return true;
  return yeses + unanswered < needed ? false : undefined;
}

/** One no denies a held call. It is approved once each of its rules has a yes from one of that rule's approvers. */
function verdictOf(
  approvers: readonly string[][],
  responses: readonly { responder_user_id: string; value: unknown }[],
): boolean | undefined {
  if (responses.some(({ value }) => value !== true)) return false;
  const isMet = (ids: readonly string[]): boolean => responses.some(({ responder_user_id: id }) => ids.includes(id));
  return approvers.every(isMet) ? true : undefined;
}

function noLongerOpen({ status, cancel_reason: reason }: wire.Interaction): ApiError {
  return conflict(`This interaction is ${status === "pending" ? "no longer open" : status}. ${reason ?? ""}`.trim());
}

interface Change {
  readonly columns: Columns;
  /** What the change means for the interaction's held job. With none, the job goes on waiting. */
  readonly decision?: Decision;
}

/** Changes an open interaction and its held job together. Of two changes at once, the second finds it closed. */
async function changeWithJob(
  services: JobServices,
  caller: Caller,
  id: string,
  decide: (open: wire.Interaction, transaction: Queries) => Promise<Change>,
): Promise<wire.Interaction> {
  await closeStaleInteractions(services, sql`id = ${id}`);
  return services.jobs.transaction(async (transaction, jobs) => {
    const found = await readVisible(transaction, caller, id, sql` for update`);
    const { columns, decision } = await decide(found, transaction);
    if (found.status !== "pending") throw noLongerOpen(found);
    if (found.job_id && decision && !(await jobs.decide(found.job_id, decision))) throw noLongerOpen(found);
    const updated = await exactlyOne<InteractionRow>(
      transaction,
      sql`update interactions set ${assignments({ ...columns, updated_at: NOW })} where id = ${id} returning *`,
    );
    return presentInteraction(updated);
  });
}

/** Stores a person's answer. If the interaction holds a job, a yes queues that job and a no fails it. */
export function respond(
  services: JobServices,
  caller: Caller,
  id: string,
  { value, comment }: wire.Respond,
): Promise<wire.Interaction> {
  return changeWithJob(services, caller, id, async (open, transaction) => {
    if (caller.kind !== "human" || caller.client || !open.target_user_ids.includes(caller.id))
      throw forbidden("Only a person to whom this is addressed can answer it, and never the caller.");
    const approvers = open.job_id ? approversLeft(open, await activePeople(transaction, caller.orgId)) : undefined;
    if (approvers && !approvers.flat().includes(caller.id))
      throw forbidden("You no longer have the role that may answer this.");
    checkAnswer(open, value);
    if (open.responses.some(({ responder_user_id }) => responder_user_id === caller.id))
      throw conflict("You have answered this already.");
    const now = new Date().toISOString();
    const response = {
      id: newId("rsp"),
      interaction_id: id,
      response_kind: "response",
      state: "submitted",
      responder_user_id: caller.id,
      value,
      comment,
    };
    const responses = [...open.responses, { ...response, responded_at: now, created_at: now, updated_at: now }];
    const outcome = approvers
      ? verdictOf(approvers, responses)
      : outcomeOf(
          open,
          responses.map((given) => given.value),
        );
    const refusal =
      outcome === true
        ? undefined
        : { type: "approval_denied", message: `The approver said no${comment ? `: ${comment}` : "."}` };
    return {
      columns: {
        responses: toJson(responses),
        outcome: toJson(outcome),
        status: outcome === undefined ? "pending" : "completed",
      },
      decision: outcome === undefined ? undefined : { by: caller.id, refusal },
    };
  });
}

export function cancelInteraction(
  services: JobServices,
  caller: Caller,
  id: string,
  reason: string | undefined,
): Promise<wire.Interaction> {
  return changeWithJob(services, caller, id, async (open) => {
    if (open.created_by !== caller.id && !caller.rights.has(ADMIN))
      throw forbidden("Only whoever asked, or an admin, can cancel this.");
    const refusal = {
      type: "cancelled",
      message: `The request for approval was cancelled${reason ? `: ${reason}` : "."}`,
    };
    return { columns: { status: "cancelled", cancel_reason: reason }, decision: { by: caller.id, refusal } };
  });
}
