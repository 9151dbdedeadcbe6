import { DAY_MS } from "../base/settings.ts";
import { sql } from "../store/sql.ts";
import { type HoldableWork, ON_HOLD } from "./queue-hold.ts";
import { endUnstarted, markCancelled, requeueRunning } from "./transitions.ts";

/** A whole queue may be released at once, and before its workers are back. */
const START_DEADLINE_MS = DAY_MS;

const IS_ON_HOLD = sql`finished_at is null and run_at = ${ON_HOLD}`;
const CANCELLED = "The job was cancelled after the database was restored from a backup.";

export const HOLDABLE_JOBS: HoldableWork = {
  // Any of these may have run after the backup, so one that ends without running again is `unknown`. A job that waits
  // for approval keeps its own deadline.
  async hold(transaction): Promise<void> {
    await requeueRunning(transaction);
    await transaction.query(sql`
      update jobs set run_at = ${ON_HOLD}, outcome = 'unknown', due_at = case when state = 'queued' then ${ON_HOLD} else due_at end
      where finished_at is null and state <> 'running'`);
  },
  listOnHold: (queries) =>
    queries.query(
      sql`select id, 'job' as type, org_id, action_name as about from jobs where ${IS_ON_HOLD} order by id`,
    ),
  release: (transaction, which) =>
    transaction.query(sql`
      update jobs set run_at = now_ms(), outcome = case when attempt > 0 then outcome end,
        due_at = case when state = 'queued' then now_ms() + ${START_DEADLINE_MS} else due_at end
      where ${IS_ON_HOLD} and ${which}`),
  async cancel(transaction, which): Promise<void> {
    const chosen = sql`${IS_ON_HOLD} and ${which}`;
    await markCancelled(transaction, chosen, CANCELLED);
    await endUnstarted(transaction, chosen, "cancelled", CANCELLED);
  },
};
