import { ANNOUNCEMENTS } from "../base/announcements.ts";
import type { KindName } from "../catalog/action-kind.ts";
import type { Attempt, FailedAttempt, SuccessfulAttempt } from "../catalog/executor.ts";
import { RUN_BY_WORKERS } from "../catalog/executor.ts";
import type { Services } from "../services/services.ts";
import type { Queries } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import type { CatalogServices } from "./gate.ts";
import { type JobRow, traceLinks } from "./job.ts";
import * as transitions from "./transitions.ts";
import { JobWatcher } from "./watcher.ts";

/** The changes to jobs that can be part of a larger transaction. */
export interface JobChanges {
  /** Queues a held job after a yes, or fails it after a no. It returns false if the job is no longer held. */
  decide(jobId: string, decision: transitions.Decision): Promise<boolean>;
  /** Ends the jobs of an action that has been deleted. Those that are running go on. */
  endUnstartedOf(actionId: string): Promise<void>;
}

/** Changes the state of jobs, and announces each change to the requests, nodes and workers that wait for it. */
export class JobLifecycle {
  /** The kinds whose jobs are run by workers, and not by the gateway. */
  readonly workerKinds: readonly KindName[];
  readonly #services: Services;
  readonly #watcher: JobWatcher;

  constructor(services: CatalogServices) {
    const kinds = Object.values(services.catalog.kinds);
    this.workerKinds = kinds.filter(({ executor }) => executor === RUN_BY_WORKERS).map(({ name }) => name);
    this.#services = services;
    this.#watcher = new JobWatcher(services.database);
  }

  /** The job once it has finished, or as it stands when the time is up. */
  wait(job: JobRow, timeoutMs: number): Promise<JobRow> {
    return this.#watcher.wait(job, timeoutMs);
  }

  /** Lets every waiting request answer with what it has. */
  stop(): void {
    this.#watcher.stop();
  }

  /**
   * Stores how an attempt ended, and returns false if the job's lease has passed to another attempt. `isAwaitedHere`
   * says that the request which waits for the job is on this node, so other nodes need not be told.
   */
  async recordAttempt(job: JobRow, attempt: Attempt, isAwaitedHere = false): Promise<boolean> {
    const { database, settings } = this.#services;
    const recorded = await transitions.recordAttempt(database, job, attempt, settings.startDeadlineMs);
    if (recorded) this.#announce(recorded, isAwaitedHere);
    return recorded !== undefined;
  }

  /** Replaces the doubtful outcome of a finished job, once the gateway has found out that it did succeed. */
  async recordLateSuccess(job: JobRow, attempt: SuccessfulAttempt): Promise<void> {
    const { database, settings } = this.#services;
    await transitions.recordAttempt(database, job, attempt, settings.startDeadlineMs, sql`outcome <> 'not_sent'`);
  }

  /** Puts back a job whose claim never reached the worker. */
  unclaim(job: JobRow): Promise<void> {
    return transitions.unclaim(this.#services.database, job, this.#services.settings.startDeadlineMs);
  }

  /** Ends a held job that could not run even if it were approved. */
  async withdraw(jobId: string, { errorType, error }: Pick<FailedAttempt, "errorType" | "error">): Promise<void> {
    const which = sql`id = ${jobId} and state = 'waiting'`;
    this.#announceAll(await transitions.endUnstarted(this.#services.database, which, errorType, error));
  }

  /** Ends the jobs that have not started, and asks the others to stop. A request that has left cannot be taken back. */
  async cancel(target: { jobId: string } | { turnId: string }, reason: string | undefined): Promise<void> {
    const { database } = this.#services;
    const which = "jobId" in target ? sql`id = ${target.jobId}` : sql`turn_id = ${target.turnId}`;
    const message = reason ? `The job was cancelled: ${reason}` : "The job was cancelled.";
    // The mark comes first. A running job that fails after it is not retried, and one that was queued again before it
    // is ended by the next statement.
    await transitions.markCancelled(database, which, reason);
    this.#announceAll(await transitions.endUnstarted(database, which, "cancelled", message));
    database.announce(ANNOUNCEMENTS.recheckWorkers);
  }

  /** Ends the jobs whose deadline has passed. One whose lease ran out is retried, if that is safe. */
  async settleOverdue(): Promise<void> {
    const { database, settings } = this.#services;
    this.#announceAll(await transitions.settleOverdue(database, settings.startDeadlineMs, this.workerKinds));
  }

  /** Runs a transaction that may change jobs, and announces those changes once it has committed. */
  async transaction<T>(work: (transaction: Queries, jobs: JobChanges) => Promise<T>): Promise<T> {
    const { database, settings } = this.#services;
    const changed: JobRow[] = [];
    const result = await database.transaction((transaction) =>
      work(transaction, {
        decide: async (jobId, decision) => {
          const job = await transitions.decideHeldJob(transaction, jobId, decision, settings.startDeadlineMs);
          if (job) changed.push(job);
          return job !== undefined;
        },
        endUnstartedOf: async (actionId) => {
          const message = "The action was deleted before this job could run.";
          const ended = await transitions.endUnstarted(
            transaction,
            sql`action_id = ${actionId}`,
            "action_deleted",
            message,
          );
          for (const job of ended) changed.push(job);
        },
      }),
    );
    this.#announceAll(changed);
    return result;
  }

  #announceAll(jobs: readonly JobRow[]): void {
    for (const job of jobs) this.#announce(job, false);
  }

  #announce(job: JobRow, isAwaitedHere: boolean): void {
    const { database, metrics, log } = this.#services;
    if (job.finished_at === null) {
      database.announce(ANNOUNCEMENTS.jobQueued);
      return;
    }
    metrics.finishedJobs.inc({ kind: job.kind, outcome: String(job.outcome) });
    if (job.state === "failed") {
      // A worker chooses its own error types, which could hold a person's text.
      const errorType = this.workerKinds.includes(job.kind) ? undefined : job.error_type;
      log("warn", "job_failed", {
        job_id: job.id,
        action: job.action_name,
        outcome: job.outcome,
        error_type: errorType,
        ...traceLinks(job),
      });
    }
    this.#watcher.finished(job);
    if (!isAwaitedHere) database.announce(ANNOUNCEMENTS.jobFinished(job.id));
  }
}

/** The services of every part that works with jobs: `CatalogServices`, and the means to change a job's state. */
export interface JobServices extends CatalogServices {
  readonly jobs: JobLifecycle;
}
