import { randomUUID } from "node:crypto";
import { type Hold, holdFor } from "../approvals/gate.ts";
import { ApiError, badField, conflict } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { resolveAction } from "../catalog/catalog.ts";
import { type Definition, isSafeToRetry, privateTo } from "../catalog/definition.ts";
import { checkInput } from "../catalog/input.ts";
import { onlineWorkers, serves } from "../kinds/worker/presence.ts";
import type { Services } from "../services/services.ts";
import { one, type Queries } from "../store/database.ts";
import { NOW, row, sql } from "../store/sql.ts";
import { checkGrant, checkPermission } from "./authorization.ts";
import { type Call, earlierJob, isSpent, storedKey } from "./call.ts";
import type { JobRow } from "./job.ts";
import { jobForKeylessCall } from "./keyless-repeats.ts";
import type { Runner } from "./runner.ts";
import type { JobWatcher } from "./watcher.ts";

export interface Submitted {
  readonly job: JobRow;
  /** Whether an earlier call made the job. */
  readonly joined: boolean;
}

/** A call that passed every check. */
interface Admitted {
  readonly call: Call;
  readonly definition: Definition;
  readonly input: string;
  readonly hold?: Hold;
}

type Times = Pick<JobRow, "created_at" | "started_at" | "due_at">;

/** Thrown to undo a transaction whose job was a repeat. */
class KeyTaken extends Error {}

/** The job as it will be stored, apart from its times. Reading a whole row back would cost more than writing it. */
function draftOf({ call, definition, input, hold }: Admitted, startsNow: boolean): JobRow {
  const { caller, turn } = call;
  const { custom, account } = definition;
  return {
    id: newId("job"),
    org_id: caller.orgId,
    action_name: definition.name,
    action_id: custom?.id ?? null,
    kind: definition.kind,
    invocation_format: custom?.invocation_format ?? null,
    secret_version: custom?.secret_version ?? null,
    idempotent: Number(isSafeToRetry(definition)),
    read_only: Number(definition.annotations.read_only === true),
    result_owed: Number(call.owesResult === true),
    result_delay_ms: 0,
    private_to: call.privateTo ?? privateTo(custom) ?? (account?.owner_kind === "person" ? account.owner_id : null),
    caller_id: caller.id,
    caller_kind: caller.kind,
    key_id: caller.keyId,
    driver_id: caller.driver?.id ?? null,
    origin: call.origin,
    correlation_id: call.correlationId ?? null,
    idempotency_key: storedKey(call),
    input,
    account_id: account?.id ?? null,
    session_id: turn?.sessionId ?? null,
    turn_id: turn?.turnId ?? null,
    tool_call_id: turn?.toolCallId ?? null,
    interaction_id: hold?.interactionId ?? null,
    definition_hash: hold?.definitionHash ?? null,
    state: startsNow ? "running" : hold ? "waiting" : "queued",
    attempt: Number(startsNow),
    lease_token: startsNow ? randomUUID() : null,
    cancel_requested_at: null,
    cancel_reason: null,
    outcome: null,
    output: null,
    error_type: null,
    error_message: null,
    http_status: null,
    resolved_by: null,
    resolved_at: null,
    resolution_note: null,
    returned_context: null,
    recorded_context: null,
    decided_by: null,
    finished_at: null,
    created_at: 0,
    started_at: null,
    due_at: null,
  };
}

/** The one way into a job, for every kind of caller and action: authorize, check the input, claim, execute, record. */
export class Pipeline {
  readonly #services: Services;
  readonly #runner: Runner;
  readonly #watch: JobWatcher;

  constructor(services: Services, runner: Runner, watch: JobWatcher) {
    this.#services = services;
    this.#runner = runner;
    this.#watch = watch;
  }

  /** Every check that a call gets, and no job. */
  async dryRun(call: Call): Promise<void> {
    checkPermission(call.caller, call.actionName);
    const { definition } = await this.#check(call);
    if (!definition.annotations.read_only) throw badField("dry_run", "is only for actions annotated read_only.");
  }

  /** Resolves once the job is durable. It goes on by itself from there. */
  async submit(call: Call): Promise<Submitted> {
    checkPermission(call.caller, call.actionName);
    // Such a call may repeat a job that was stored under another key, which the unique index would not notice.
    const repeated = call.repeat?.by === "result" ? await this.#jobToJoin(call) : undefined;
    if (repeated) return { job: repeated, joined: true };
    try {
      const checked = await this.#check(call);
      await this.#checkReady(checked);
      const hold = await holdFor(this.#services, call, checked.definition, checked.input);
      return await this.#claimOrJoin({ ...checked, hold });
    } catch (error) {
      // A repeat gets its first answer even if the action has since changed or gone, or the turn has ended.
      const earlier = error instanceof ApiError ? await this.#jobToJoin(call) : undefined;
      if (earlier) return { job: earlier, joined: true };
      throw error;
    }
  }

  async #jobToJoin(call: Call): Promise<JobRow | undefined> {
    const { database } = this.#services;
    if (call.repeat?.by === "result") return jobForKeylessCall(database, call);
    const earlier = await earlierJob(database, call);
    return earlier && !isSpent(earlier, call) ? earlier : undefined;
  }

  /** Submits a call and waits for its result. One that needs approval answers at once. */
  async run(call: Call, timeoutMs: number): Promise<Submitted> {
    const { job, joined } = await this.submit(call);
    return { job: job.state === "waiting" ? job : await this.#watch.wait(job, timeoutMs), joined };
  }

  async #check(call: Call): Promise<Admitted> {
    const definition = await resolveAction(this.#services.database, call.caller, call.actionName, call.accountId);
    checkGrant(call.caller, definition);
    const input = JSON.stringify(call.input);
    if (definition.inputSchema)
      this.#services.schemaBudget.spend(call.caller, () => checkInput(definition, call.input, input.length));
    return { call, definition, input };
  }

  async #checkReady({ call, definition }: Admitted): Promise<void> {
    const { kind, name, account } = definition;
    if (kind === "provider" && !account)
      throw conflict(`${name} has no account that you may use. Connect one at /v1/accounts.`, {
        readiness: "needs_setup",
      });
    if (
      kind !== "worker" ||
      (await onlineWorkers(this.#services.database, call.caller.orgId)).some((worker) => serves(worker, definition))
    )
      return;
    throw conflict(`No connected worker serves ${name}. Start one, and try again.`, { readiness: "needs_setup" });
  }

  /** The insert comes first: its unique index, not a read, decides between callers with one key. */
  async #claimOrJoin(admitted: Admitted): Promise<Submitted> {
    for (let spent: JobRow | undefined; ; ) {
      const job = await this.#claim(admitted, spent);
      if (job) return { job, joined: false };
      const earlier = await earlierJob(this.#services.database, admitted.call);
      // A job that is newer than the spent one is another caller's second try, which this one shares.
      const joined = spent ? earlier : await this.#jobToJoin(admitted.call);
      if (joined) return { job: joined, joined: true };
      if (!admitted.call.repeat) throw new Error("A job with no key could not be stored.");
      spent = earlier;
    }
  }

  /** Stores the job, already running if this node can start it now. Nothing if its key is taken. `spent` gives its key up. */
  async #claim(admitted: Admitted, spent: JobRow | undefined): Promise<JobRow | undefined> {
    const { call, definition, hold } = admitted;
    const { database, settings } = this.#services;
    const lane = { org_id: call.caller.orgId, action_name: definition.name };
    const startsNow = !hold && definition.kind !== "worker" && this.#runner.reserve(lane);
    const draft = draftOf(admitted, startsNow);
    const dueInMs = startsNow ? settings.nodeLeaseMs : (hold?.expiresInMs ?? settings.startDeadlineMs);
    const values = row({
      ...draft,
      created_at: NOW,
      run_at: NOW,
      started_at: startsNow ? NOW : null,
      due_at: sql`now_ms() + ${dueInMs}`,
    });
    const insert = async (queries: Queries): Promise<JobRow | undefined> => {
      const times = await one<Times>(
        queries,
        sql`insert into jobs ${values} on conflict do nothing returning created_at, started_at, due_at`,
      );
      return times && Object.assign(draft, times);
    };
    const withItsRecords = async (transaction: Queries): Promise<JobRow> => {
      await call.before?.(transaction);
      if (spent) await transaction.query(sql`update jobs set idempotency_key = null where id = ${spent.id}`);
      const stored = await insert(transaction);
      if (!stored) throw new KeyTaken();
      await hold?.ask(transaction, stored);
      return stored;
    };

    let job: JobRow | undefined;
    try {
      job = await (spent || hold || call.before ? database.transaction(withItsRecords) : insert(database));
    } catch (error) {
      if (!(error instanceof KeyTaken)) throw error;
    } finally {
      if (startsNow && !job) this.#runner.release(lane);
    }
    if (job && startsNow) this.#runner.start(job, definition);
    else if (job) this.#watch.changed(job);
    return job;
  }
}
