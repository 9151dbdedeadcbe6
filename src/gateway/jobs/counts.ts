import type { Outcome } from "../../core/outcome.ts";
import type { Caller } from "../access/callers.ts";
import { type Database, exactlyOne } from "../store/database.ts";
import { list, type Sql, sql } from "../store/sql.ts";
import { finishedStages } from "./stages.ts";

// Triggers keep `invocation_counts`, which has the number of invocations in each hour, so no chart reads the jobs.

const HOUR_MS = 3_600_000;

export interface InvocationCount {
  /** The number of the time bucket, counted from 1970. */
  readonly step: number;
  readonly ending: "completed" | "failed" | "unknown";
  readonly total: number;
}

/** The empty name stands for all actions. */
function countsSince(orgId: string, actionName: string | undefined, time: number): Sql {
  return sql`invocation_counts
    where org_id = ${orgId} and action_name = ${actionName ?? ""} and hour >= ${Math.floor(time / HOUR_MS)}`;
}

/** An id that no job which finished since this time comes before. It is null if none has finished. */
export async function firstIdSince(
  database: Database,
  orgId: string,
  actionName: string | undefined,
  time: number,
): Promise<string | null> {
  const statement = sql`select min(first_id) as id from ${countsSince(orgId, actionName, time)}`;
  return (await exactlyOne<{ id: string | null }>(database.lists, statement)).id;
}

/** Counts what a caller who may read the audit sees. `stepMs` is a whole number of hours. */
export function countInvocations(
  database: Database,
  { orgId, id }: Caller,
  filter: { readonly action_name?: string; readonly outcome?: Outcome },
  { stepMs, firstStep }: { readonly stepMs: number; readonly firstStep: number },
): Promise<InvocationCount[]> {
  // `viewers` is empty, or holds the ids of the only principals who see these jobs.
  const isVisible = sql`viewers = '' or replace(viewers, ${` ${id} `}, '') <> viewers`;
  return database.lists.query(sql`
    select cast(hour / ${stepMs / HOUR_MS} as bigint) as step,
      case when stage in ('completed', 'unknown') then stage else 'failed' end as ending, cast(sum(total) as bigint) as total
    from ${countsSince(orgId, filter.action_name, firstStep * stepMs)}
      and stage in ${list(finishedStages(undefined, filter.outcome))} and (${isVisible})
    group by 1, 2`);
}
