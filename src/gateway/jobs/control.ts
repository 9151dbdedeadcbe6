import type * as wire from "../../sdk/wire/jobs.ts";
import type { Caller } from "../access/callers.ts";
import { ADMIN } from "../access/rights.ts";
import { badField, conflict } from "../base/errors.ts";
import { ANNOUNCEMENTS, type Services } from "../services/services.ts";
import type { Queries } from "../store/database.ts";
import { type Sql, sql } from "../store/sql.ts";
import { findJob } from "./history.ts";
import { type JobRow, presentJob } from "./job.ts";
import { endUnstarted, markCancelled, resolveUnknown } from "./transitions.ts";
import type { JobWatcher } from "./watcher.ts";

export function isOwnJob({ id }: Caller, job: JobRow): boolean {
  return job.caller_id === id || job.driver_id === id;
}

async function manageableJob(queries: Queries, caller: Caller, id: string): Promise<JobRow> {
  const job = await findJob(queries, caller, id);
  if (!isOwnJob(caller, job)) caller.rights.require(ADMIN);
  return job;
}

/** Ends the jobs that have not started, and asks the others to stop. A call that has left cannot be taken back. */
export async function cancelJobs(
  { database }: Services,
  watch: JobWatcher,
  which: Sql,
  reason: string | undefined,
): Promise<void> {
  // The mark comes first, so that a job that is about to be retried is caught by one statement or the other.
  await markCancelled(database, which, reason);
  const ended = await endUnstarted(
    database,
    which,
    "cancelled",
    reason ? `The job was cancelled: ${reason}` : "The job was cancelled.",
  );
  for (const job of ended) watch.changed(job);
  database.announce(ANNOUNCEMENTS.recheck);
}

export async function cancelJob(
  services: Services,
  watch: JobWatcher,
  caller: Caller,
  id: string,
  reason: string | undefined,
): Promise<wire.Job> {
  const job = await manageableJob(services.database, caller, id);
  if (job.finished_at === null) await cancelJobs(services, watch, sql`id = ${id}`, reason);
  else if (job.cancel_requested_at === null)
    throw conflict(`The job has already ${job.state}, so it cannot be cancelled.`);
  return presentJob(await findJob(services.database, caller, id));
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
