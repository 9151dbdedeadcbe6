import { backoffMs, sleep } from "../../sdk/backoff.ts";
import { ANNOUNCEMENTS } from "../base/announcements.ts";
import { DatabaseUnavailable } from "../base/errors.ts";
import { errorFields } from "../base/log.ts";
import { PeriodicTask } from "../base/periodic-task.ts";
import type { Definition } from "../catalog/action-kind.ts";
import { kindOf } from "../catalog/action-kind.ts";
import type { Attempt } from "../catalog/executor.ts";
import { RUN_BY_WORKERS } from "../catalog/executor.ts";
import { list, sql } from "../store/sql.ts";
import type { Authorization } from "./authorization.ts";
import { reauthorize } from "./authorization.ts";
import type { JobRow } from "./job.ts";
import type { JobServices } from "./lifecycle.ts";
import { dueQueues, isIn, type Queue } from "./queues.ts";
import { claimJobs } from "./transitions.ts";

/**
 * How many jobs one node runs at once. A job may start if it is within either pair of limits. One stalled endpoint that
 * serves many actions can fill all the `shared` slots, and `withSpare` then still lets other actions run a few jobs
 * each.
 */
const SLOTS = { shared: { inAll: 1024, perAction: 128 }, withSpare: { inAll: 2048, perAction: 4 } };
const DISPATCH_INTERVAL_MS = 250;
const MAX_OUTAGE_MS = 10 * 60_000;

type QueueName = Pick<Queue, "org_id" | "action_name">;

function queueKey({ org_id, action_name }: QueueName): string {
  return `${org_id} ${action_name}`;
}

/** Runs the jobs that the gateway executes itself, and does not leave to workers. */
export class Runner {
  readonly #services: JobServices;
  readonly #inFlight = new Map<JobRow, Promise<void>>();
  readonly #slotsByQueue = new Map<string, number>();
  readonly #dispatcher: PeriodicTask;
  readonly #renewer: PeriodicTask;
  #slotsInUse = 0;
  /** The queues that had a job due at the last dispatch. */
  #backlogged = new Set<string>();
  #stopping = false;

  constructor(services: JobServices) {
    const { log, settings, database, metrics } = services;
    this.#services = services;
    this.#dispatcher = new PeriodicTask("dispatch", DISPATCH_INTERVAL_MS, log, () => this.#dispatch());
    this.#renewer = new PeriodicTask("lease_renewal", settings.nodeLeaseMs / 4, log, () => this.#renewLeases());
    database.onAnnouncement((message) => {
      if (message === ANNOUNCEMENTS.jobQueued) this.#dispatcher.runSoon();
    });
    metrics.gauge("foyer_calls_in_flight", "Calls that this node is making.", () => this.#inFlight.size);
  }

  /** Reserves a slot if one is free. Either `start` or `releaseSlot` must follow. */
  reserveSlot(queue: QueueName): boolean {
    if (this.#freeSlots(queue) === 0) return false;
    this.#changeSlotsInUse(queue, 1);
    return true;
  }

  releaseSlot(queue: QueueName): void {
    // While the node has slots to spare, this one is of use only to its own queue.
    const isAwaited = this.#backlogged.has(queueKey(queue)) || this.#slotsInUse >= SLOTS.shared.inAll;
    this.#changeSlotsInUse(queue, -1);
    if (isAwaited) this.#dispatcher.runSoon();
  }

  /**
   * Runs a claimed job in its reserved slot. The pipeline passes the `definition` that it has just checked. A job from
   * the queue comes with none, and is authorized again.
   */
  start(job: JobRow, definition?: Definition): void {
    const done = this.#run(job, definition)
      .catch((error) => this.#services.log("error", "result_not_stored", { job_id: job.id, ...errorFields(error) }))
      .finally(() => {
        this.#inFlight.delete(job);
        this.releaseSlot(job);
      });
    this.#inFlight.set(job, done);
  }

  /** Starts nothing more, and waits for the calls in flight. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await this.#dispatcher.stop();
    while (this.#slotsInUse > 0) await Promise.all([...this.#inFlight.values(), sleep(10)]);
    await this.#renewer.stop();
  }

  #freeSlots(queue: QueueName): number {
    if (this.#stopping) return 0;
    const busy = this.#slotsByQueue.get(queueKey(queue)) ?? 0;
    const free = Object.values(SLOTS).map(({ inAll, perAction }) =>
      Math.min(inAll - this.#slotsInUse, perAction - busy),
    );
    return Math.max(0, ...free);
  }

  #changeSlotsInUse(queue: QueueName, change: number): void {
    const busy = (this.#slotsByQueue.get(queueKey(queue)) ?? 0) + change;
    this.#slotsInUse += change;
    if (busy === 0) this.#slotsByQueue.delete(queueKey(queue));
    else this.#slotsByQueue.set(queueKey(queue), busy);
  }

  async #run(job: JobRow, justChecked: Definition | undefined): Promise<void> {
    const authorization: Authorization = justChecked
      ? { definition: justChecked }
      : await this.#retryThroughOutage(() => reauthorize(this.#services, job));
    const attempt = authorization.refusal ? authorization.refusal : await this.#execute(job, authorization.definition);
    // A job that came straight from the pipeline has its request waiting on this node.
    const isAwaitedHere = justChecked !== undefined;
    await this.#retryThroughOutage(() => this.#services.jobs.recordAttempt(job, attempt, isAwaitedHere));
  }

  async #execute(job: JobRow, definition: Definition): Promise<Attempt> {
    const services = this.#services;
    const { executor } = kindOf(definition);
    try {
      if (executor === RUN_BY_WORKERS) throw new Error("A worker's job was given to the runner.");
      return await executor.execute(services, job, definition, async () => (await reauthorize(services, job)).refusal);
    } catch (error) {
      services.log("error", "executor_failed", { job_id: job.id, ...errorFields(error) });
      return {
        outcome: "unknown",
        errorType: "internal_error",
        error: "The gateway failed during the call. Its log has the cause.",
      };
    }
  }

  /** Keeps trying while the database is away, so that a result is not lost to its restart. */
  async #retryThroughOutage<T>(work: () => Promise<T>): Promise<T> {
    const started = performance.now();
    for (let attempt = 1; ; attempt++) {
      try {
        return await work();
      } catch (error) {
        const limitMs = this.#stopping ? this.#services.settings.nodeLeaseMs : MAX_OUTAGE_MS;
        if (!(error instanceof DatabaseUnavailable) || performance.now() - started > limitMs) throw error;
        await sleep(backoffMs(attempt, 100, 2000));
      }
    }
  }

  /** Claims the queued jobs that are due, as far as there are free slots, and starts them. */
  async #dispatch(): Promise<void> {
    const { database, settings, jobs: lifecycle } = this.#services;
    const queues = (await dueQueues(database)).filter(({ kind }) => !lifecycle.workerKinds.includes(kind));
    this.#backlogged = new Set(queues.map(queueKey));
    for (const queue of queues) {
      const slots = Math.min(queue.due, this.#freeSlots(queue));
      if (slots === 0) continue;
      this.#changeSlotsInUse(queue, slots);
      let jobs: JobRow[] = [];
      try {
        jobs = await claimJobs(database, isIn(queue), slots, settings.nodeLeaseMs);
      } finally {
        const unusedSlots = slots - jobs.length;
        this.#changeSlotsInUse(queue, -unusedSlots);
      }
      for (const job of jobs) this.start(job);
    }
  }

  /**
   * Extends the leases of the jobs that this node is running. It matches them by token, so a claim whose reply from the
   * database was lost is not renewed. That job never started, and its lease must run out.
   */
  async #renewLeases(): Promise<void> {
    const tokens = new Set([...this.#inFlight.keys()].map((job) => job.lease_token));
    const ids = [...this.#inFlight.keys()].map((job) => job.id);
    if (ids.length === 0) return;
    await this.#services.database.query(sql`
      update jobs set due_at = now_ms() + ${this.#services.settings.nodeLeaseMs}
      where id in ${list(ids)} and state = 'running' and lease_token in ${list([...tokens])}`);
  }
}
