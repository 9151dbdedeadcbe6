import { recheck } from "../jobs/authorization.ts";
import type { JobRow } from "../jobs/job.ts";
import { endUnstarted } from "../jobs/transitions.ts";
import type { JobWatcher } from "../jobs/watcher.ts";
import type { Queries } from "../store/database.ts";
import { type Sql, sql } from "../store/sql.ts";
import { activePeople } from "./approvers.ts";

interface HeldJob extends Pick<JobRow, "id" | "key_id" | "caller_id" | "definition_hash"> {
  /** The ids of its approvers, with spaces between. */
  readonly targets: string;
}

interface Reason {
  readonly errorType: string;
  readonly error: string;
}

async function reasonToWithdraw(queries: Queries, { id, targets }: HeldJob): Promise<Reason | undefined> {
  const [job] = await queries.query<JobRow>(sql`select * from jobs where id = ${id}`);
  if (!job) return undefined;
  // A cancel concerns one job, and ends that job itself.
  const verdict = await recheck(queries, { ...job, cancel_requested_at: null, turn_id: null });
  if ("error" in verdict) return verdict;
  const people = await activePeople(queries, job.org_id);
  if (targets.split(" ").some((target) => people.has(target))) return undefined;
  return { errorType: "no_approver", error: "Everyone who could approve this call has been deleted or disabled." };
}

/** Ends the held jobs that could not run even after a yes, or that nobody is left to approve. `which` picks interactions. */
export async function withdrawStale(queries: Queries, watch: JobWatcher, which: Sql): Promise<void> {
  const held = await queries.query<HeldJob>(sql`
    select jobs.id, key_id, caller_id, definition_hash, targets
    from (select job_id, targets from interactions where status = 'pending' and ${which}) as asked
    join jobs on jobs.id = asked.job_id where state = 'waiting'`);
  // Jobs with the same caller, definition and approvers stand or fall together, so one of each is checked.
  const groups = new Map<string, { sample: HeldJob; ids: string[] }>();
  for (const job of held) {
    const key = [job.key_id, job.caller_id, job.definition_hash, job.targets].join();
    const group = groups.get(key) ?? { sample: job, ids: [] };
    group.ids.push(job.id);
    groups.set(key, group);
  }
  for (const { sample, ids } of groups.values()) {
    const reason = await reasonToWithdraw(queries, sample);
    if (!reason) continue;
    for (const id of ids) {
      const ended = await endUnstarted(queries, sql`id = ${id} and state = 'waiting'`, reason.errorType, reason.error);
      for (const job of ended) watch.changed(job);
    }
  }
}
