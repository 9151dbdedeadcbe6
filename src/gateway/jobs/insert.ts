import { randomUUID } from "node:crypto";
import { newId } from "../base/ids.ts";
import type { Definition } from "../catalog/action-kind.ts";
import { accountOf, isSafeToRetry } from "../catalog/action-kind.ts";
import { privateTo } from "../catalog/custom-action.ts";
import type { Services } from "../services/services.ts";
import type { Queries } from "../store/database.ts";
import { one } from "../store/database.ts";
import { NOW, row, sql } from "../store/sql.ts";
import type { Call } from "./call.ts";
import { inputHash, storedKey } from "./call.ts";
import type { Hold } from "./gate.ts";
import type { JobRow } from "./job.ts";
import { releaseKey } from "./repeats.ts";

/** A call that has passed every check. */
export interface AdmittedCall {
  readonly call: Call;
  readonly definition: Definition;
  readonly inputJson: string;
  readonly hold?: Hold;
}

/** Thrown to roll back a transaction whose job turned out to be a repeat. */
class KeyTaken extends Error {}

/** The job as it will be stored, apart from its times. Reading a whole row back would cost more than writing it. */
function draftJob({ call, definition, inputJson, hold }: AdmittedCall, startsNow: boolean): JobRow {
  const { caller, turn } = call;
  const action = definition.row;
  const account = accountOf(definition);
  const owner = action ? privateTo(action) : account?.privateTo;
  const stateIfNotStarted = hold ? "waiting" : "queued";
  return {
    id: newId("job"),
    org_id: caller.orgId,
    action_name: definition.name,
    action_id: action?.id ?? null,
    kind: definition.kind.name,
    invocation_format: action?.invocation_format ?? null,
    secret_version: action?.secret_version ?? null,
    idempotent: Number(isSafeToRetry(definition)),
    read_only: Number(definition.annotations.read_only === true),
    result_owed: Number(call.owesResult === true),
    result_delay_ms: 0,
    sender: call.sender ?? null,
    is_withdrawn: 0,
    private_to: call.privateTo ?? owner ?? null,
    caller_id: caller.id,
    caller_kind: caller.kind,
    key_id: caller.keyId,
    client_id: caller.client?.id ?? null,
    client_name: caller.client?.name ?? null,
    driver_id: caller.driver?.id ?? null,
    origin: call.origin,
    correlation_id: call.correlationId ?? call.trace?.requestId ?? null,
    request_id: call.trace?.requestId ?? null,
    traceparent: call.trace?.traceparent ?? null,
    idempotency_key: storedKey(call),
    input: inputJson,
    input_hash: inputHash(call),
    account_id: account?.id ?? null,
    session_id: turn?.sessionId ?? null,
    turn_id: turn?.turnId ?? null,
    tool_call_id: turn?.toolCallId ?? null,
    interaction_id: hold?.interactionId ?? null,
    definition_hash: hold?.definitionHash ?? null,
    state: startsNow ? "running" : stateIfNotStarted,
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

async function insertRow(queries: Queries, draft: JobRow, dueInMs: number): Promise<JobRow | undefined> {
  const values = row({
    ...draft,
    created_at: NOW,
    run_at: NOW,
    started_at: draft.state === "running" ? NOW : null,
    due_at: sql`now_ms() + ${dueInMs}`,
  });
  const times = await one<Pick<JobRow, "created_at" | "started_at" | "due_at">>(
    queries,
    sql`insert into jobs ${values} on conflict do nothing returning created_at, started_at, due_at`,
  );
  if (!times) return undefined;
  return Object.assign(draft, times);
}

/**
 * Stores a job, and returns nothing if another job holds its idempotency key.
 * With `startsNow` it is stored as already running. `superseded` is an earlier job that gives up the key.
 */
export async function insertJob(
  { database, settings }: Services,
  admitted: AdmittedCall,
  startsNow: boolean,
  superseded: JobRow | undefined,
): Promise<JobRow | undefined> {
  const { call, hold } = admitted;
  const draft = draftJob(admitted, startsNow);
  const maxWaitMs = hold?.expiresInMs ?? settings.startDeadlineMs;
  const dueInMs = startsNow ? settings.nodeLeaseMs : maxWaitMs;
  // Most jobs are one statement, which costs less than a transaction.
  if (!superseded && !hold && !call.beforeInsert) return insertRow(database, draft, dueInMs);
  try {
    return await database.transaction(async (transaction) => {
      await call.beforeInsert?.(transaction);
      if (superseded) await releaseKey(transaction, superseded);
      const job = await insertRow(transaction, draft, dueInMs);
      if (!job) throw new KeyTaken();
      await hold?.storeInteraction(transaction, job);
      return job;
    });
  } catch (error) {
    if (error instanceof KeyTaken) return undefined;
    throw error;
  }
}
