import { recordFinished } from "./agents/tool-results.ts";
import { expireTurns } from "./agents/turns.ts";
import { closeStaleInteractions } from "./approvals/interactions.ts";
import { PeriodicTask } from "./base/periodic-task.ts";
import { prune } from "./jobs/retention.ts";
import { settleOverdue } from "./jobs/transitions.ts";
import type { JobWatcher } from "./jobs/watcher.ts";
import type { Services } from "./services/services.ts";
import { exactlyOne } from "./store/database.ts";
import { type Sql, sql } from "./store/sql.ts";

/** Settling, pruning and counting, which every node does and any one is enough for. */
export function startUpkeep(services: Services, watch: JobWatcher, isStopping: () => boolean): PeriodicTask[] {
  const { database, settings, log, metrics } = services;
  const counting = (where: Sql) => async (): Promise<number> =>
    (await exactlyOne<{ total: number }>(database, sql`select count(*) as total from jobs where ${where}`)).total;
  metrics.gauge("foyer_jobs_open", "Jobs that have not finished, on all nodes.", counting(sql`finished_at is null`));
  metrics.gauge(
    "foyer_jobs_unknown",
    "Jobs whose outcome someone must resolve.",
    counting(sql`outcome = 'unknown' and state = 'failed'`),
  );
  return [
    new PeriodicTask("settling", 500, log, async () => {
      for (const job of await settleOverdue(database, settings.startDeadlineMs)) watch.changed(job);
    }),
    new PeriodicTask("turn_upkeep", 1000, log, async () => {
      await recordFinished(services);
      await expireTurns(database);
    }),
    new PeriodicTask("approval_upkeep", 2000, log, () => closeStaleInteractions({ database, watch })),
    new PeriodicTask("pruning", Math.min(60_000, settings.jobRetentionMs, settings.auditRetentionMs), log, async () => {
      await prune(database, settings, isStopping);
    }),
  ];
}
