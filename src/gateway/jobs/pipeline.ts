import { keyHolderOf } from "../access/callers.ts";
import { ANNOUNCEMENTS } from "../base/announcements.ts";
import { ApiError, badField } from "../base/errors.ts";
import { kindOf, notReadyError } from "../catalog/action-kind.ts";
import { RUN_BY_WORKERS } from "../catalog/executor.ts";
import { checkInput } from "../catalog/input.ts";
import { checkGrant, checkPermission } from "./authorization.ts";
import type { Call } from "./call.ts";
import type { AdmittedCall } from "./insert.ts";
import { insertJob } from "./insert.ts";
import type { JobRow } from "./job.ts";
import type { JobServices } from "./lifecycle.ts";
import { jobToJoin, jobWithSameKey } from "./repeats.ts";
import type { Runner } from "./runner.ts";

export interface Submitted {
  readonly job: JobRow;
  /** Whether an earlier call made the job. */
  readonly joined: boolean;
}

/** The one way to make a job, for every kind of caller and action: authorize, check the input, store, and start. */
export class Pipeline {
  readonly #services: JobServices;
  readonly #runner: Runner;

  constructor(services: JobServices, runner: Runner) {
    this.#services = services;
    this.#runner = runner;
  }

  /** Checks the caller and the input, and makes no job. */
  async dryRun(call: Call): Promise<void> {
    checkPermission(call.caller, call.actionName);
    const { definition } = await this.#resolveAndCheck(call);
    if (!definition.annotations.read_only) throw badField("dry_run", "is only for actions annotated read_only.");
  }

  /** Stores a job for the call, or finds the earlier job that it repeats. It does not wait for the job to finish. */
  async submit(call: Call): Promise<Submitted> {
    const { database } = this.#services;
    checkPermission(call.caller, call.actionName);
    if (call.deduplication?.by === "input_until_answered") {
      // This call may repeat a job that has another idempotency key, or none, so the unique index would miss it.
      const earlier = await jobToJoin(database, call);
      if (earlier) return { job: earlier, joined: true };
    }
    try {
      return await this.#createOrJoin(await this.#admit(call));
    } catch (error) {
      // A repeat gets its first answer even if the action has since changed or gone, or the turn has ended.
      const earlier = error instanceof ApiError ? await jobToJoin(database, call) : undefined;
      if (earlier) return { job: earlier, joined: true };
      throw error;
    }
  }

  /** Submits a call and waits for its result. One that needs approval answers at once. */
  async run(call: Call, timeoutMs: number): Promise<Submitted> {
    const { job, joined } = await this.submit(call);
    if (job.state === "waiting") return { job, joined };
    return { job: await this.#services.jobs.wait(job, timeoutMs), joined };
  }

  /** Finds the action, and checks an agent's grant and the input. A dry run stops after this. */
  async #resolveAndCheck(call: Call): Promise<AdmittedCall> {
    const { catalog, schemaBudget } = this.#services;
    const definition = await catalog.resolve(call.caller, call.actionName, call.accountId);
    checkGrant(call.caller, definition);
    const inputJson = JSON.stringify(call.input);
    if (definition.inputSchema)
      schemaBudget.spend(keyHolderOf(call.caller), () => checkInput(definition, call.input, inputJson.length));
    kindOf(definition).checkInput?.(definition, call.input);
    return { call, definition, inputJson };
  }

  /** Runs every check that follows the permission, and asks the gates whether the job must be held. */
  async #admit(call: Call): Promise<AdmittedCall> {
    const checked = await this.#resolveAndCheck(call);
    const { definition, inputJson } = checked;
    const readiness = await kindOf(definition).readiness?.(this.#services.database, call.caller.orgId);
    const notReady = readiness?.of(definition);
    if (notReady) throw notReadyError(notReady);
    for (const gate of this.#services.gates) {
      const hold = await gate.hold?.(this.#services, call, definition, inputJson);
      if (hold) return { ...checked, hold };
    }
    return checked;
  }

  /**
   * Stores a new job, or joins the one that has its idempotency key. The insert comes before any read, so that the
   * unique index decides between two calls that race. If the earlier job can no longer be joined, the loop runs again,
   * and the new job takes the key from it.
   */
  async #createOrJoin(admitted: AdmittedCall): Promise<Submitted> {
    const { database } = this.#services;
    const { call } = admitted;
    let superseded: JobRow | undefined;
    while (true) {
      const job = await this.#create(admitted, superseded);
      if (job) return { job, joined: false };
      if (!call.deduplication) throw new Error("A job with no key could not be stored.");
      const sameKey = await jobWithSameKey(database, call);
      // On the second round, the key's holder is a new job that a concurrent repeat has just stored, so it is always
      // joined.
      const earlier = superseded ? sameKey : await jobToJoin(database, call);
      if (earlier) return { job: earlier, joined: true };
      superseded = sameKey;
    }
  }

  /**
   * Stores the job, and starts it at once if this node has a free slot. It returns nothing if another job has its
   * idempotency key.
   */
  async #create(admitted: AdmittedCall, superseded: JobRow | undefined): Promise<JobRow | undefined> {
    const { call, definition, hold } = admitted;
    const queue = { org_id: call.caller.orgId, action_name: definition.name };
    const runsHere = !hold && definition.kind.executor !== RUN_BY_WORKERS;
    const startsNow = runsHere && this.#runner.reserveSlot(queue);
    let job: JobRow | undefined;
    try {
      job = await insertJob(this.#services, admitted, startsNow, superseded);
    } finally {
      if (startsNow && !job) this.#runner.releaseSlot(queue);
    }
    if (!job) return undefined;
    if (startsNow) this.#runner.start(job, definition);
    else this.#services.database.announce(ANNOUNCEMENTS.jobQueued);
    return job;
  }
}
