import { recordFinished } from "./agents/tool-results.ts";
import { expireTurns } from "./agents/turns.ts";
import { closeStaleInteractions, countHeldCalls } from "./approvals/interactions.ts";
import { PeriodicTask } from "./base/periodic-task.ts";
import { countOpenJobs, countUnknownJobs } from "./jobs/history.ts";
import type { JobServices } from "./jobs/lifecycle.ts";
import { mergeCounts } from "./store/merge-counts.ts";
import { prune } from "./store/pruning.ts";
import type { Sql } from "./store/sql.ts";

/** Starts the periodic tasks that keep the database in order. Every node runs them, and any one node is enough. */
export function startMaintenance(
  services: JobServices,
  pruning: readonly Sql[],
  isStopping: () => boolean,
): PeriodicTask[] {
  const { database, jobs, settings, log, metrics } = services;
  metrics.gauge("foyer_jobs_open", "Jobs that have not finished, on all nodes.", () => countOpenJobs(database.lists));
  metrics.gauge("foyer_jobs_unknown", "Jobs whose outcome someone must resolve.", () =>
    countUnknownJobs(database.lists),
  );
  metrics.gauge("foyer_approvals_waiting", "Calls that wait for approval.", () => countHeldCalls(database.lists));
  const pruningIntervalMs = Math.min(60_000, settings.jobRetentionMs, settings.auditRetentionMs);
  return [
    new PeriodicTask("settling", 500, log, () => jobs.settleOverdue()),
    new PeriodicTask("turn_upkeep", 1000, log, async () => {
      await recordFinished(services);
      await expireTurns(database);
    }),
    new PeriodicTask("approval_upkeep", 2000, log, () => closeStaleInteractions(services)),
    new PeriodicTask("count_merging", 2000, log, () => mergeCounts(database)),
    new PeriodicTask("pruning", pruningIntervalMs, log, () => prune(database, pruning, isStopping)),
  ];
}
