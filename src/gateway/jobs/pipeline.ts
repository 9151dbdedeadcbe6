import { randomUUID } from "node:crypto";
import { canonicalJson, type JsonObject } from "../../core/json.ts";
import type { Caller } from "../access/callers.ts";
import { resolveAction } from "../catalog/catalog.ts";
import { type Definition, privateTo } from "../catalog/definition.ts";
import { faultIn } from "../catalog/schemas.ts";
import { ApiError, badField, conflict } from "../errors.ts";
import { newId } from "../ids.ts";
import type { Services } from "../services.ts";
import { one, type Queries } from "../store/database.ts";
import { NOW, row, sql } from "../store/sql.ts";
import { onlineWorkers, serves } from "../workers/presence.ts";
import { authorize } from "./dispatch.ts";
import type { JobRow } from "./job.ts";
import type { Runner } from "./runner.ts";
import type { JobWatch } from "./waiting.ts";

export interface Call {
  readonly caller: Caller;
  readonly actionName: string;
  readonly input: JsonObject;
  readonly origin: "direct_action_invoke";
  readonly idempotencyKey?: string;
  readonly correlationId?: string;
}

export interface Submitted {
  readonly job: JobRow;
  /** Whether an earlier call made the job. */
  readonly joined: boolean;
}

/** Someone decided that these must not run, and a caller that polls by repeating its key must not overrule them. */
const FINAL_ERRORS = ["cancelled"];

function mayTryAgain(job: JobRow): boolean {
  return job.state === "failed" && job.outcome === "not_sent" && !FINAL_ERRORS.includes(job.error_type ?? "");
}

/** The one way into a job, for every kind of caller and action: authorize, check the input, claim, execute, record. */
export class Pipeline {
  readonly #services: Services;
  readonly #runner: Runner;
  readonly #watch: JobWatch;

  constructor(services: Services, runner: Runner, watch: JobWatch) {
    this.#services = services;
    this.#runner = runner;
    this.#watch = watch;
  }

  /** Every check that a call gets, and no job. */
  async dryRun(call: Call): Promise<void> {
    authorize(call.caller, call.actionName);
    const definition = await this.#check(call, JSON.stringify(call.input));
    if (!definition.annotations.read_only) throw badField("dry_run", "is only for actions annotated read_only.");
  }

  /** Resolves once the job is durable. It goes on by itself from there. */
  async submit(call: Call): Promise<Submitted> {
    authorize(call.caller, call.actionName);
    const input = JSON.stringify(call.input);
    let definition: Definition;
    try {
      definition = await this.#check(call, input);
      await this.#checkReady(call, definition);
    } catch (error) {
      // A repeat gets its first answer even if the action has since changed, or gone.
      const earlier = error instanceof ApiError && (await this.#earlierJob(call));
      if (earlier && !mayTryAgain(earlier)) return { job: earlier, joined: true };
      throw error;
    }
    // The insert comes first: its unique index, not a read, decides between callers with one key.
    for (let spent: JobRow | undefined; ; ) {
      const job = await this.#claim(call, definition, input, spent);
      if (job) return { job, joined: false };
      const earlier = await this.#earlierJob(call);
      // A job that is newer than the spent one is another caller's second try, which this one shares.
      if (earlier && (spent || !mayTryAgain(earlier))) return { job: earlier, joined: true };
      spent = earlier;
    }
  }

  async #check({ caller, actionName, input }: Call, text: string): Promise<Definition> {
    const definition = await resolveAction(this.#services.database, caller, actionName);
    const fault = definition.inputSchema && faultIn(definition.inputSchema, input, text.length);
    if (fault) throw fault.refusal;
    return definition;
  }

  async #checkReady({ caller }: Call, definition: Definition): Promise<void> {
    if (definition.kind !== "worker") return;
    if ((await onlineWorkers(this.#services.database, caller.orgId)).some((worker) => serves(worker, definition)))
      return;
    throw conflict(`No connected worker serves ${definition.name}. Start one, and try again.`, {
      readiness: "needs_setup",
    });
  }

  async #earlierJob({ caller, actionName, idempotencyKey, input }: Call): Promise<JobRow | undefined> {
    if (idempotencyKey === undefined) return undefined;
    const job = await one<JobRow>(
      this.#services.database,
      sql`select * from jobs where caller_id = ${caller.id} and action_name = ${actionName} and idempotency_key = ${idempotencyKey}`,
    );
    if (!job || canonicalJson(JSON.parse(job.input)) === canonicalJson(input)) return job;
    throw conflict("This Idempotency-Key was used with other input. Use a new key for a new request.", {
      field: "Idempotency-Key",
      job_id: job.id,
    });
  }

  /** Stores the job, already running if this node can start it now. Nothing if its key is taken. `spent` gives its key up. */
  async #claim(
    call: Call,
    definition: Definition,
    input: string,
    spent: JobRow | undefined,
  ): Promise<JobRow | undefined> {
    const { database, settings } = this.#services;
    const { caller } = call;
    const lane = { org_id: caller.orgId, action_name: definition.name };
    const startsNow = definition.kind !== "worker" && this.#runner.reserve(lane);
    const values = row({
      id: newId("job"),
      ...lane,
      action_id: definition.custom?.id ?? null,
      kind: definition.kind,
      invocation_format: definition.custom?.invocation_format ?? null,
      secret_version: definition.custom?.secret_version ?? null,
      idempotent: Number(definition.annotations.idempotent === true),
      private_to: privateTo(definition.custom),
      caller_id: caller.id,
      caller_kind: caller.kind,
      key_id: caller.keyId,
      origin: call.origin,
      correlation_id: call.correlationId ?? null,
      idempotency_key: call.idempotencyKey ?? null,
      input,
      created_at: NOW,
      ...(startsNow
        ? {
            state: "running",
            attempt: 1,
            lease_token: randomUUID(),
            started_at: NOW,
            due_at: sql`now_ms() + ${settings.nodeLeaseMs}`,
          }
        : { state: "queued", attempt: 0, run_at: NOW, due_at: sql`now_ms() + ${settings.startDeadlineMs}` }),
    });
    const insert = (queries: Queries): Promise<JobRow | undefined> =>
      one(queries, sql`insert into jobs ${values} on conflict do nothing returning *`);
    let job: JobRow | undefined;
    try {
      job = await (spent
        ? database.transaction(async (transaction) => {
            await transaction.query(sql`update jobs set idempotency_key = null where id = ${spent.id}`);
            return insert(transaction);
          })
        : insert(database));
    } finally {
      if (startsNow && !job) this.#runner.release(lane);
    }
    if (job && startsNow) this.#runner.start(job, definition);
    else if (job) this.#watch.changed(job);
    return job;
  }
}
