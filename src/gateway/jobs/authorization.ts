import { actingAs, type Caller, reloadCaller } from "../access/callers.ts";
import { selects } from "../access/grants.ts";
import { executePermission } from "../access/rights.ts";
import { NO_KEY, systemCaller } from "../access/system-caller.ts";
import { checkApproved } from "../approvals/gate.ts";
import { ApiError, conflict, forbidden } from "../base/errors.ts";
import { resolveAction } from "../catalog/catalog.ts";
import { type Definition, isSafeToRetry } from "../catalog/definition.ts";
import { one, type Queries } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import type { Attempt, JobRow } from "./job.ts";

/** What the key allows. It is checked before the action is looked up, so a refusal reveals nothing. */
export function checkPermission(caller: Caller, actionName: string): void {
  caller.executable.require(executePermission(actionName));
}

function isGranted({ grant }: Caller, action: { name: string; isCustom: boolean }): boolean {
  return grant?.selectors.some((selector) => selects(selector, action)) ?? true;
}

export function checkGrant(caller: Caller, { name, custom }: Definition): void {
  if (isGranted(caller, { name, isCustom: custom !== undefined })) return;
  throw new ApiError(
    403,
    "permission_denied",
    `This agent has no grant for ${name}. Add it to the agent's tool_selectors.`,
    { action: name },
  );
}

export function mayCall(caller: Caller, action: { name: string; isCustom: boolean }): boolean {
  return caller.executable.has(executePermission(action.name)) && isGranted(caller, action);
}

/** A job that waited runs only if its caller may still make the same call. Otherwise this gives the attempt to record. */
export async function recheck(queries: Queries, job: JobRow): Promise<Definition | Attempt> {
  try {
    // A cancel marks its job and then ends it, and a claim or a crash can come between the two.
    if (job.cancel_requested_at !== null) throw new ApiError(409, "cancelled", "The job was cancelled.");
    const holder =
      job.key_id === NO_KEY ? systemCaller(job.org_id, job.action_name) : await reloadCaller(queries, job.key_id ?? "");
    if (!holder) throw forbidden("The caller's key was revoked before this job could run.");
    const caller = job.driver_id ? await actingAs(queries, holder, job.caller_id) : holder;
    checkPermission(caller, job.action_name);
    const definition = await resolveAction(queries, caller, job.action_name, job.account_id ?? undefined);
    checkGrant(caller, definition);
    if ((definition.custom?.id ?? null) !== job.action_id)
      throw conflict("Another action took this name before the job could run.");
    if (job.origin === "public_request" && !definition.custom?.is_public)
      throw conflict("The action stopped being public before the job could run.");
    if (job.attempt > 1 && !isSafeToRetry(definition))
      throw conflict("The action is no longer annotated idempotent, so the call was not retried.");
    checkApproved(job, definition);
    if (
      job.turn_id &&
      (await one(queries, sql`select 1 from turns where id = ${job.turn_id} and status = 'cancelled'`))
    ) {
      throw new ApiError(409, "cancelled", "The turn was cancelled.");
    }
    return definition;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { outcome: "not_sent", errorType: error.code, error: error.message };
  }
}
