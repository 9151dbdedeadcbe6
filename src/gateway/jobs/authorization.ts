import type { Caller } from "../access/callers.ts";
import { actingAs, reloadCaller } from "../access/callers.ts";
import { grants, type SelectedAction } from "../access/grants.ts";
import { executePermission } from "../access/rights.ts";
import { NO_KEY, systemCaller } from "../access/system-caller.ts";
import { ApiError, conflict, forbidden } from "../base/errors.ts";
import type { Definition } from "../catalog/action-kind.ts";
import { isSafeToRetry, isTrustedReadOnly } from "../catalog/action-kind.ts";
import type { FailedAttempt } from "../catalog/executor.ts";
import type { Queries } from "../store/database.ts";
import type { CatalogServices } from "./gate.ts";
import type { JobRow } from "./job.ts";

/**
 * Checks that the caller may run an action of this name. It comes before the action is looked up, so that a refusal
 * does not reveal whether the action exists.
 */
export function checkPermission(caller: Caller, actionName: string): void {
  caller.executeRights.require(executePermission(actionName));
}

export function asSelected(definition: Definition): SelectedAction {
  return { name: definition.name, isCustom: definition.source === "custom", isReadOnly: isTrustedReadOnly(definition) };
}

/** Only an agent needs a grant. */
function isGranted({ grant }: Caller, definition: Definition): boolean {
  return !grant || grants(grant.selectors, asSelected(definition));
}

export function checkGrant(caller: Caller, definition: Definition): void {
  if (isGranted(caller, definition)) return;
  const message = `This agent has no grant for ${definition.name}. Add it to the agent's tool_selectors.`;
  throw new ApiError(403, "permission_denied", message, { action: definition.name });
}

export function mayCall(caller: Caller, definition: Definition): boolean {
  return caller.executeRights.has(executePermission(definition.name)) && isGranted(caller, definition);
}

/** Whoever made the job, with the rights that they have now. */
async function currentCaller(queries: Queries, job: JobRow): Promise<Caller> {
  if (job.key_id === NO_KEY) return systemCaller(job.org_id, job.action_name);
  const keyHolder = await reloadCaller(queries, job.key_id ?? "");
  if (!keyHolder) throw forbidden("The caller's key was revoked before this job could run.");
  return job.driver_id ? actingAs(queries, keyHolder, job.caller_id) : keyHolder;
}

async function checkStillAllowed({ database, catalog, gates }: CatalogServices, job: JobRow): Promise<Definition> {
  // A cancel marks its job and then ends it, and a claim or a crash can come between the two.
  if (job.cancel_requested_at !== null) throw new ApiError(409, "cancelled", "The job was cancelled.");
  const caller = await currentCaller(database, job);
  checkPermission(caller, job.action_name);
  const definition = await catalog.resolve(caller, job.action_name, job.account_id ?? undefined);
  checkGrant(caller, definition);
  if ((definition.row?.id ?? null) !== job.action_id)
    throw conflict("Another action took this name before the job could run.");
  if (job.origin === "public_request" && !definition.row?.is_public)
    throw conflict("The action stopped being public before the job could run.");
  if (job.attempt > 1 && !isSafeToRetry(definition))
    throw conflict("The action is no longer annotated idempotent, so the call was not retried.");
  for (const gate of gates) await gate.checkBeforeStart(database, job, definition);
  return definition;
}

/** Either the action as it is now, or the failed attempt to record in place of running it. */
export type Authorization =
  { readonly definition: Definition; readonly refusal?: undefined } | { readonly refusal: FailedAttempt };

/**
 * Checks that a stored job's caller could still make the same call. Rights and actions can change while a job is held
 * or queued.
 */
export async function reauthorize(services: CatalogServices, job: JobRow): Promise<Authorization> {
  try {
    return { definition: await checkStillAllowed(services, job) };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { refusal: { outcome: "not_sent", errorType: error.code, error: error.message } };
  }
}
