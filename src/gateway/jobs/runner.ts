import { backoffMs, sleep } from "../../sdk/backoff.ts";
import { errorFields } from "../base/log.ts";
import { PeriodicTask } from "../base/periodic-task.ts";
import type { Definition } from "../catalog/definition.ts";
import { execute } from "../executors/execute.ts";
import { ANNOUNCEMENTS, type Services } from "../services/services.ts";
import { DatabaseUnavailable } from "../store/database.ts";
import { list, sql } from "../store/sql.ts";
import { recheck } from "./authorization.ts";
import type { Attempt, JobRow } from "./job.ts";
import { claimJobs, recordAttempt } from "./transitions.ts";
import type { JobWatcher } from "./watcher.ts";

/**
 * Calls at once on one node. One stalled endpoint can be behind enough actions to take every shared place, so each
 * action can then still have a few of the spare ones.
 */
const PLACES = { shared: { inAll: 1024, perAction: 128 }, withSpare: { inAll: 2048, perAction: 4 } };
const DISPATCH_INTERVAL_MS = 250;
const OUTAGE_PATIENCE_MS = 10 * 60_000;

type Lane = Pick<JobRow, "org_id" | "action_name">;

function laneOf({ org_id, action_name }: Lane): string {
  return `${org_id} ${action_name}`;
}

/** Runs the jobs that the gateway itself executes: every kind but workers'. */
export class Runner {
  readonly #services: Services;
  readonly #watch: JobWatcher;
  readonly #inFlight = new Map<JobRow, Promise<void>>();
  readonly #busy = new Map<string, number>();
  readonly #dispatcher: PeriodicTask;
  readonly #renewer: PeriodicTask;
  #taken = 0;
  #hasBacklog = false;
  #stopping = false;

  constructor(services: Services, watch: JobWatcher) {
    const { log, settings, database, metrics } = services;
    this.#services = services;
    this.#watch = watch;
    this.#dispatcher = new PeriodicTask("dispatch", DISPATCH_INTERVAL_MS, log, () => this.#dispatch());
    this.#renewer = new PeriodicTask("lease_renewal", settings.nodeLeaseMs / 4, log, () => this.#renewLeases());
    database.onAnnouncement((message) => message === ANNOUNCEMENTS.work && this.#dispatcher.runSoon());
    metrics.gauge("foyer_calls_in_flight", "Calls that this node is making.", () => this.#inFlight.size);
  }

  /** Takes a place for a call, if one is free. It must then be passed to `start` or `release`. */
  reserve(lane: Lane): boolean {
    if (this.#room(lane) === 0) return false;
    this.#count(lane, 1);
    return true;
  }

  release(lane: Lane): void {
    this.#count(lane, -1);
    if (this.#hasBacklog) this.#dispatcher.runSoon();
  }

  /** Runs a claimed job in its reserved place. Without a definition, it is one that waited and must be checked again. */
  start(job: JobRow, definition?: Definition): void {
    const done = this.#run(job, definition)
      .catch((error) => this.#services.log("error", "result_not_stored", { job_id: job.id, ...errorFields(error) }))
      .finally(() => {
        this.#inFlight.delete(job);
        this.release(job);
      });
    this.#inFlight.set(job, done);
  }

  /** Starts nothing more, and waits for the calls in flight. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await this.#dispatcher.stop();
    while (this.#taken > 0) await Promise.all([...this.#inFlight.values(), sleep(10)]);
    await this.#renewer.stop();
  }

  #room(lane: Lane): number {
    if (this.#stopping) return 0;
    const busy = this.#busy.get(laneOf(lane)) ?? 0;
    const free = Object.values(PLACES).map(({ inAll, perAction }) => Math.min(inAll - this.#taken, perAction - busy));
    return Math.max(0, ...free);
  }

  #count(lane: Lane, change: number): void {
    const busy = (this.#busy.get(laneOf(lane)) ?? 0) + change;
    this.#taken += change;
    if (busy === 0) this.#busy.delete(laneOf(lane));
    else this.#busy.set(laneOf(lane), busy);
  }

  async #run(job: JobRow, given: Definition | undefined): Promise<void> {
    const { database, settings } = this.#services;
    const checked = given ?? (await this.#patiently(() => recheck(database, job)));
    const attempt: Attempt = "outcome" in checked ? checked : await execute(this.#services, job, checked);
    const recorded = await this.#patiently(() => recordAttempt(database, job, attempt, settings.startDeadlineMs));
    if (recorded) this.#watch.changed(recorded, given !== undefined);
  }

  /** A result in hand outlives a database restart. */
  async #patiently<T>(work: () => Promise<T>): Promise<T> {
    const started = performance.now();
    for (let attempt = 1; ; attempt++) {
      try {
        return await work();
      } catch (error) {
        const patience = this.#stopping ? this.#services.settings.nodeLeaseMs : OUTAGE_PATIENCE_MS;
        if (!(error instanceof DatabaseUnavailable) || performance.now() - started > patience) throw error;
        await sleep(backoffMs(attempt, 100, 2000));
      }
    }
  }

  async #dispatch(): Promise<void> {
    const { database, settings } = this.#services;
    const lanes = await database.query<Lane & { due: number }>(sql`
      select org_id, action_name, count(*) as due from jobs
      where finished_at is null and state = 'queued' and kind <> 'worker' and run_at <= now_ms() group by org_id, action_name`);
    this.#hasBacklog = lanes.length > 0;
    for (const lane of lanes) {
      const places = Math.min(lane.due, this.#room(lane));
      if (places === 0) continue;
      this.#count(lane, places);
      let jobs: JobRow[] = [];
      try {
        const which = sql`kind <> 'worker' and org_id = ${lane.org_id} and action_name = ${lane.action_name}`;
        jobs = await claimJobs(database, which, places, settings.nodeLeaseMs);
      } finally {
        this.#count(lane, jobs.length - places);
      }
      for (const job of jobs) this.start(job);
    }
  }

  /** By token, so that a claim whose answer was lost on the way here is not kept alive. */
  async #renewLeases(): Promise<void> {
    const tokens = new Set([...this.#inFlight.keys()].map((job) => job.lease_token));
    const ids = [...this.#inFlight.keys()].map((job) => job.id);
    if (ids.length === 0) return;
    await this.#services.database.query(sql`
      update jobs set due_at = now_ms() + ${this.#services.settings.nodeLeaseMs}
      where id in ${list(ids)} and state = 'running' and lease_token in ${list([...tokens])}`);
  }
}
