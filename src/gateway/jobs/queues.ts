import type { Queries } from "../store/database.ts";
import { type Sql, sql } from "../store/sql.ts";
import type { JobRow } from "./job.ts";

/** Each action of an organization has a queue of its own. */
export interface Queue extends Pick<JobRow, "kind" | "org_id" | "action_name"> {
  /** How many of its jobs could start now, up to `MAX_COUNTED`. */
  readonly due: number;
}

/** No claim takes more. */
const MAX_COUNTED = 128;

export function isIn(queue: Queue): Sql {
  return sql`kind = ${queue.kind} and org_id = ${queue.org_id} and action_name = ${queue.action_name}`;
}

/**
 * The queues that have a job due, with the one whose first job is oldest first. The query steps through the index from
 * each queue's first job to the next queue's, so a long queue costs no more than a short one.
 */
export async function dueQueues(queries: Queries): Promise<Queue[]> {
  const queued = sql`select id from jobs where state = 'queued'`;
  const first = sql`order by kind, org_id, action_name, id limit 1`;
  // Every job's id comes before 'z'. SQLite seeks by a whole row only if its values are expressions, and not columns.
  const isInLaterQueue = sql`
    (kind, org_id, action_name, id) > (head.kind || '', head.org_id || '', head.action_name || '', 'z')`;
  const isDue = sql`kind = head.kind and org_id = head.org_id and action_name = head.action_name and run_at <= now_ms()`;
  const queues = await queries.query<Queue>(sql`
    select kind, org_id, action_name,
      (select count(*) from (${queued} and ${isDue} order by id limit ${MAX_COUNTED}) counted) as due
    from jobs head where id in (
      with recursive heads (head_id) as (
        select (${queued} ${first})
        union all select (${queued} and ${isInLaterQueue} ${first}) from heads join jobs head on head.id = head_id)
      select head_id from heads)
    order by id`);
  return queues.filter(({ due }) => due > 0);
}
