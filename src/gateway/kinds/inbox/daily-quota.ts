import { DAY_MS } from "../../base/settings.ts";
import { one, type Queries } from "../../store/database.ts";
import { sql } from "../../store/sql.ts";

/**
 * Counts one use against the UTC day's quota, or returns false if none is left. It is one statement, so that nodes
 * cannot together pass the limit.
 */
export async function takeFromDailyQuota(queries: Queries, scope: string, limit: number): Promise<boolean> {
  const taken = await one(
    queries,
    sql`insert into daily_counts values (${scope}, cast(now_ms() / ${DAY_MS} as bigint), 1)
      on conflict (scope, day) do update set used = daily_counts.used + 1 where daily_counts.used < ${limit} returning used`,
  );
  return taken !== undefined;
}

export const DAILY_COUNT_PRUNING = sql`delete from daily_counts where day < now_ms() / ${DAY_MS} - 2 returning scope`;
