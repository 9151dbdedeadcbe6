import { ANNOUNCEMENTS, type Services } from "../services/services.ts";
import { one } from "../store/database.ts";
import { sql } from "../store/sql.ts";
import type { JobRow } from "./job.ts";

const POLL_MS = 500;

/** Tells this node's waiting requests, and other nodes, how jobs end. */
export class JobWatcher {
  readonly #services: Services;
  readonly #waiting = new Map<string, Set<(job?: JobRow) => void>>();
  #stopped = false;

  constructor(services: Services) {
    this.#services = services;
    services.database.onAnnouncement((message) => this.#wake(message));
  }

  /** Call it with each job whose state was just stored. `isLocal` spares other nodes a message about a call that its own request awaits. */
  changed(job: JobRow, isLocal = false): void {
    const { database, metrics, log } = this.#services;
    if (job.finished_at === null) {
      database.announce(ANNOUNCEMENTS.work);
      return;
    }
    metrics.finishedJobs.inc({ kind: job.kind, outcome: String(job.outcome) });
    if (job.state === "failed")
      log("warn", "job_failed", {
        job_id: job.id,
        action: job.action_name,
        outcome: job.outcome,
        error_type: job.kind === "worker" ? undefined : job.error_type,
      });
    this.#wake(ANNOUNCEMENTS.finished(job.id), job);
    if (!isLocal) database.announce(ANNOUNCEMENTS.finished(job.id));
  }

  /** The job once it has finished, or as it stands when the time is up. */
  async wait(job: JobRow, timeoutMs: number): Promise<JobRow> {
    const deadline = performance.now() + timeoutMs;
    let current = job;
    while (current.finished_at === null && !this.#stopped && performance.now() < deadline) {
      const told = await this.#next(job.id, Math.min(POLL_MS, deadline - performance.now()));
      // The job is accepted, so a database that is briefly away is no reason to fail its caller.
      const read = (): Promise<JobRow | undefined> =>
        one<JobRow>(this.#services.database, sql`select * from jobs where id = ${job.id}`).catch(() => undefined);
      current = told ?? (await read()) ?? current;
    }
    return current;
  }

  /** Lets every waiting request answer with what it has. */
  stop(): void {
    this.#stopped = true;
    for (const key of this.#waiting.keys()) this.#wake(key);
  }

  #next(jobId: string, milliseconds: number): Promise<JobRow | undefined> {
    const key = ANNOUNCEMENTS.finished(jobId);
    const waiters = this.#waiting.get(key) ?? new Set();
    this.#waiting.set(key, waiters);
    return new Promise((resolve) => {
      const wake = (job?: JobRow): void => {
        clearTimeout(timer);
        waiters.delete(wake);
        if (waiters.size === 0) this.#waiting.delete(key);
        resolve(job);
      };
      const timer = setTimeout(wake, milliseconds);
      waiters.add(wake);
    });
  }

  #wake(key: string, job?: JobRow): void {
    for (const wake of this.#waiting.get(key) ?? []) wake(job);
  }
}
