import { type Caller, reloadCaller } from "../access/callers.ts";
import { executePermission } from "../access/rights.ts";
import { resolveAction } from "../catalog/catalog.ts";
import type { Definition } from "../catalog/definition.ts";
import { ApiError, conflict, forbidden } from "../errors.ts";
import type { Queries } from "../store/database.ts";
import type { Attempt, JobRow } from "./job.ts";

export function authorize(caller: Caller, actionName: string): void {
  caller.rights.require(executePermission(actionName));
}

/** A job that waited runs only if its caller may still make the same call. Otherwise this gives the attempt to record. */
export async function recheck(queries: Queries, job: JobRow): Promise<Definition | Attempt> {
  try {
    const caller = await reloadCaller(queries, job.key_id ?? "");
    if (!caller) throw forbidden("The caller's key was revoked before this job could run.");
    const definition = await resolveAction(queries, caller, job.action_name);
    authorize(caller, job.action_name);
    if ((definition.custom?.id ?? null) !== job.action_id)
      throw conflict("Another action took this name before the job could run.");
    return definition;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { outcome: "not_sent", errorType: error.code, error: error.message };
  }
}
