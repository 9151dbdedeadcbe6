import type { ContextItem, ToolResult } from "../../sdk/wire/agents.ts";
import { readJob } from "../jobs/history.ts";
import { type JobRow, resultOf } from "../jobs/job.ts";
import { finishedUnrecordedJobs, markRecorded } from "../jobs/turn-jobs.ts";
import type { Services } from "../services/services.ts";
import { one, type Queries } from "../store/database.ts";
import { fromJson } from "../store/rows.ts";
import { sql } from "../store/sql.ts";
import { CONTEXT_LIMITS, type Dropped, type ValidatedContext } from "./context.ts";
import { lockSession } from "./sessions.ts";
import { append, appendContext, isUnchanged, type TranscriptPosition } from "./transcript.ts";
import type { TurnRow } from "./turns.ts";

/** What a call's result added to its session. It is kept on the job, so a repeat gets the same answer. */
interface Recorded {
  readonly context: ContextItem[];
  readonly dropped: Dropped[];
}

async function recordContext(
  transaction: Queries,
  position: TranscriptPosition,
  turn: TurnRow,
  { items, dropped }: ValidatedContext,
): Promise<Recorded & { bytes: number }> {
  const recorded = { context: [] as ContextItem[], dropped: [...dropped], bytes: turn.context_bytes };
  for (const { index, ...item } of items) {
    const total = recorded.bytes + Buffer.byteLength(item.content);
    if (turn.status !== "running") recorded.dropped.push({ index, name: item.name, reason: "turn_closed" });
    else if (await isUnchanged(transaction, position.sessionId, item)) continue;
    else if (total > CONTEXT_LIMITS.turnBytes) recorded.dropped.push({ index, name: item.name, reason: "turn_limit" });
    else {
      await appendContext(transaction, position, item);
      recorded.context.push(item);
      recorded.bytes = total;
    }
  }
  recorded.dropped.sort((a, b) => a.index - b.index);
  return recorded;
}

/**
 * Writes a finished call's result into its session, then its context. If several requests or nodes try, only the first
 * one writes.
 */
function record({ database, settings }: Services, { id, session_id: sessionId }: JobRow): Promise<Recorded> {
  return database.transaction(async (transaction) => {
    await lockSession(transaction, sessionId ?? "");
    const job = await readJob(transaction, id);
    if (job?.recorded_context) return JSON.parse(job.recorded_context);
    const turn = await one<TurnRow>(transaction, sql`select * from turns where id = ${job?.turn_id}`);
    let recorded: Recorded = { context: [], dropped: [] };
    if (job && turn) {
      const position = { sessionId: turn.session_id, turnId: turn.id };
      const { output, error } = resultOf(job);
      await append(transaction, position, "tool", [
        {
          type: "tool_result",
          tool_use_id: job.tool_call_id,
          content: error ?? JSON.stringify(output),
          is_error: error !== undefined,
        },
      ]);
      const { bytes, ...kept } = await recordContext(
        transaction,
        position,
        turn,
        fromJson<ValidatedContext>(job.returned_context) ?? { items: [], dropped: [] },
      );
      recorded = kept;
      const next = turn.single_call
        ? sql`status = 'completed', finished_at = now_ms()`
        : sql`expires_at = now_ms() + ${settings.turnTimeoutMs}`;
      await transaction.query(
        sql`update turns set context_bytes = ${bytes}, ${next} where id = ${turn.id} and status = 'running'`,
      );
    }
    await markRecorded(transaction, id, recorded);
    return recorded;
  });
}

/** Records the calls that finished while nobody waited for them. */
export async function recordFinished(services: Services, sessionId?: string): Promise<void> {
  const jobs = await finishedUnrecordedJobs(services.database, sessionId);
  for (const job of jobs) await record(services, job);
}

export async function toolResultOf(services: Services, job: JobRow): Promise<ToolResult> {
  const isDue = job.turn_id !== null && job.finished_at !== null;
  const { context = [], dropped = [] } =
    fromJson<Recorded>(job.recorded_context) ?? (isDue ? await record(services, job) : {});
  return { ...resultOf(job), context, metadata: { context_dropped: dropped } };
}
