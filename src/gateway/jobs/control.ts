import type * as wire from "../../sdk/wire/jobs.ts";
import type { Caller } from "../access/callers.ts";
import { ADMIN } from "../access/rights.ts";
import { badField, conflict } from "../base/errors.ts";
import type { Queries } from "../store/database.ts";
import { findJob } from "./history.ts";
import { type JobRow, presentJob } from "./job.ts";
import type { JobServices } from "./lifecycle.ts";
import { resolveUnknown } from "./transitions.ts";

export function isOwnJob({ id }: Caller, job: JobRow): boolean {
  return job.caller_id === id || job.driver_id === id;
}

async function manageableJob(queries: Queries, caller: Caller, id: string): Promise<JobRow> {
  const job = await findJob(queries, caller, id);
  if (!isOwnJob(caller, job)) caller.rights.require(ADMIN);
  return job;
}

export async function cancelJob(
  { database, jobs }: JobServices,
  caller: Caller,
  id: string,
  reason: string | undefined,
): Promise<wire.Job> {
  const job = await manageableJob(database, caller, id);
  if (job.finished_at === null) await jobs.cancel({ jobId: id }, reason);
  else if (job.cancel_requested_at === null)
    throw conflict(`The job has already ${job.state}, so it cannot be cancelled.`);
  return presentJob(await findJob(database, caller, id));
}

/** Records what a person found out about a job whose outcome was unknown. */
export async function resolveJob(
  queries: Queries,
  caller: Caller,
  id: string,
  finding: wire.ResolveRequest,
): Promise<wire.Job> {
  if (finding.outcome === "not_sent" && finding.output)
    throw badField("output", "cannot be given for a job that was not sent.");
  await manageableJob(queries, caller, id);
  const resolved = await resolveUnknown(queries, id, caller.id, finding);
  if (!resolved)
    throw conflict("Only a job whose outcome is unknown can be resolved. Read the job to see how it stands.");
  return presentJob(resolved);
}
