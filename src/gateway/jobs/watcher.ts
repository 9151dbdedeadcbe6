import { ANNOUNCEMENTS } from "../base/announcements.ts";
import type { Database } from "../store/database.ts";
import { readJob } from "./history.ts";
import type { JobRow } from "./job.ts";

const POLL_MS = 500;

/** Lets requests wait for a job to finish, on this node or another. */
export class JobWatcher {
  readonly #database: Database;
  readonly #waiting = new Map<string, Set<(job?: JobRow) => void>>();
  #stopped = false;

  constructor(database: Database) {
    this.#database = database;
    database.onAnnouncement((message) => this.#wake(message));
  }

  /** Wakes the requests on this node that wait for a job which has just finished. */
  finished(job: JobRow): void {
    this.#wake(ANNOUNCEMENTS.jobFinished(job.id), job);
  }

  /** The job once it has finished, or as it stands when the time is up. */
  async wait(job: JobRow, timeoutMs: number): Promise<JobRow> {
    const deadline = performance.now() + timeoutMs;
    let current = job;
    while (current.finished_at === null && !this.#stopped && performance.now() < deadline) {
      const announced = await this.#next(job.id, Math.min(POLL_MS, deadline - performance.now()));
      // The job is accepted, so a database that is briefly away is no reason to fail its caller.
      current = announced ?? (await readJob(this.#database, job.id).catch(() => undefined)) ?? current;
    }
    return current;
  }

  /** Lets every waiting request answer with what it has. */
  stop(): void {
    this.#stopped = true;
    for (const key of this.#waiting.keys()) this.#wake(key);
  }

  #next(jobId: string, milliseconds: number): Promise<JobRow | undefined> {
    const key = ANNOUNCEMENTS.jobFinished(jobId);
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
