import type { FailedAttempt } from "../catalog/executor.ts";
import { reauthorize } from "../jobs/authorization.ts";
import { heldJobs, readJob } from "../jobs/history.ts";
import type { JobServices } from "../jobs/lifecycle.ts";
import { one } from "../store/database.ts";
import { type Sql, sql } from "../store/sql.ts";
import { activePeople, approversLeft } from "./approvers.ts";
import type { Question } from "./rows.ts";

type Reason = Pick<FailedAttempt, "errorType" | "error">;

async function reasonToWithdraw(services: JobServices, jobId: string): Promise<Reason | undefined> {
  const job = await readJob(services.database, jobId);
  if (!job) return undefined;
  // The answer is reused for similar jobs, so it must not depend on whether this job or its turn was cancelled. A
  // cancel ends those jobs itself.
  const { refusal } = await reauthorize(services, { ...job, cancel_requested_at: null, turn_id: null });
  if (refusal) return refusal;
  const people = await activePeople(services.database, job.org_id);
  const asked = await one<{ question: string }>(
    services.database,
    sql`select question from interactions where id = ${job.interaction_id}`,
  );
  if (!asked) return undefined;
  const question: Question = JSON.parse(asked.question);
  if (approversLeft(question, people).every((approvers) => approvers.length > 0)) return undefined;
  return {
    errorType: "no_approver",
    error: "Everyone who could approve this call has been deleted or disabled, or has lost the role.",
  };
}

/**
 * Ends the held jobs that could not run even after a yes, or that nobody is left to approve. `which` picks
 * interactions.
 */
export async function withdrawStale(services: JobServices, which: Sql): Promise<void> {
  const { database, jobs } = services;
  const pending = sql`from interactions where status = 'pending' and job_id is not null and ${which}`;
  const asked = await database.lists.query<{ job_id: string; approvers: string }>(
    sql`select job_id, coalesce(requirements_hash, targets) as approvers ${pending}`,
  );
  if (asked.length === 0) return;
  const approversByJob = new Map(asked.map(({ job_id, approvers }) => [job_id, approvers]));
  // Jobs with the same caller, definition and approvers get the same answer, so it is worked out once.
  const reasons = new Map<string, Reason | undefined>();
  for (const job of await heldJobs(database.lists, sql`select job_id ${pending}`)) {
    const approvers = approversByJob.get(job.id);
    if (approvers === undefined) continue;
    const group = [job.key_id, job.caller_id, job.definition_hash, approvers].join();
    if (!reasons.has(group)) reasons.set(group, await reasonToWithdraw(services, job.id));
    const reason = reasons.get(group);
    if (reason) await jobs.withdraw(job.id, reason);
  }
}
