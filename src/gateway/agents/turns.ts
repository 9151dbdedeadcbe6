import type * as wire from "../../sdk/wire/agents.ts";
import type { Paginated } from "../../sdk/wire/common.ts";
import { actingAs, type Caller } from "../access/callers.ts";
import { ApiError, badField, conflict, notFound } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import type { Gate } from "../jobs/gate.ts";
import { turnHasUnrecordedJob } from "../jobs/subqueries.ts";
import type { Services } from "../services/services.ts";
import { type Database, exactlyOne, one, type Queries } from "../store/database.ts";
import { type PageQuery, readPage } from "../store/pages.ts";
import { isoTime } from "../store/rows.ts";
import { NOW, row, type Sql, sql } from "../store/sql.ts";
import { DROP_REASONS, validateContext } from "./context.ts";
import { getSession, lockSession } from "./sessions.ts";
import { append, appendContext, blocksOf, isUnchanged } from "./transcript.ts";

export interface TurnRow extends Pick<wire.Turn, "id" | "session_id" | "status"> {
  /** How much context actions have returned in this turn. */
  readonly context_bytes: number;
  /** 1 if the turn was opened for one MCP call, and closes with it. */
  readonly single_call: number;
  readonly expires_at: number;
  readonly created_at: number;
  readonly finished_at: number | null;
}

export function presentTurn({ id, session_id, status, expires_at, created_at, finished_at }: TurnRow): wire.Turn {
  return {
    id,
    session_id,
    status,
    expires_at: status === "running" ? isoTime(expires_at) : undefined,
    error_type: status === "failed" ? "expired" : undefined,
    created_at: isoTime(created_at),
    finished_at: isoTime(finished_at),
  };
}

/** Keeps a queued job from starting once its turn has been cancelled. */
export const cancelledTurnGate: Gate = {
  async checkBeforeStart(queries, { turn_id: turnId }): Promise<void> {
    if (!turnId) return;
    const isCancelled = await one(queries, sql`select 1 from turns where id = ${turnId} and status = 'cancelled'`);
    if (isCancelled) throw new ApiError(409, "cancelled", "The turn was cancelled.");
  },
};

/**
 * Ends the turns that have been idle for too long. One whose call is still running, or waits for approval, is not
 * idle.
 */
export async function expireTurns(queries: Queries, which: Sql = sql`1 = 1`): Promise<void> {
  await queries.query(sql`
    update turns set status = 'failed', finished_at = now_ms() where status = 'running' and expires_at <= now_ms() and ${which}
    and not ${turnHasUnrecordedJob(sql`turns.id`)}`);
}

export async function findTurn(queries: Queries, sessionId: string, id: string): Promise<TurnRow> {
  const turn = await one<TurnRow>(queries, sql`select * from turns where id = ${id} and session_id = ${sessionId}`);
  if (!turn) throw notFound("turn", id);
  return turn;
}

export function listTurns(database: Database, sessionId: string, page: PageQuery): Promise<Paginated<wire.Turn>> {
  return readPage(database.lists, "turns", sql`session_id = ${sessionId}`, page, presentTurn);
}

export function turnEnded({ id, status }: TurnRow): ApiError {
  return conflict(`The turn has ${status === "failed" ? "expired" : `been ${status}`}. Start a new one.`, {
    turn_id: id,
    status,
  });
}

/** Opens a turn, unless the session already has an open one. The session must be locked. */
export async function openTurn(
  transaction: Queries,
  sessionId: string,
  timeoutMs: number,
  { id = newId("turn"), key, singleCall = false }: { id?: string; key?: string; singleCall?: boolean },
): Promise<TurnRow> {
  await expireTurns(transaction, sql`session_id = ${sessionId}`);
  const open = await one<TurnRow>(
    transaction,
    sql`select * from turns where session_id = ${sessionId} and status = 'running'`,
  );
  if (open)
    throw new ApiError(409, "session_turn_active", "This session has an open turn. Complete or cancel it first.", {
      turn_id: open.id,
      status: open.status,
    });
  const turn = {
    id,
    session_id: sessionId,
    status: "running",
    idempotency_key: key ?? null,
    context_bytes: 0,
    single_call: Number(singleCall),
  };
  return exactlyOne(
    transaction,
    sql`insert into turns ${row({ ...turn, expires_at: sql`now_ms() + ${timeoutMs}`, created_at: NOW })} returning *`,
  );
}

export function startTurn(
  { database, settings }: Services,
  caller: Caller,
  sessionId: string,
  input: wire.StartTurn,
): Promise<wire.StartedTurn> {
  const { items, dropped } = validateContext(input.context);
  // Here a bad item is refused and not dropped, since the caller can correct it.
  if (dropped[0]) throw badField(`context.${dropped[0].index}`, `${DROP_REASONS[dropped[0].reason]}.`);
  const key = input.idempotency_key;
  return database.transaction(async (transaction) => {
    await actingAs(transaction, caller, (await getSession(transaction, caller, sessionId)).agent_id);
    await lockSession(transaction, sessionId);
    const earlier = key
      ? await one<TurnRow>(
          transaction,
          sql`select * from turns where session_id = ${sessionId} and idempotency_key = ${key}`,
        )
      : undefined;
    const turn = earlier ?? (await openTurn(transaction, sessionId, settings.turnTimeoutMs, { key }));
    if (!earlier) {
      const position = { sessionId, turnId: turn.id };
      await append(transaction, position, "user", blocksOf(input.content));
      for (const item of items)
        if (!(await isUnchanged(transaction, sessionId, item))) await appendContext(transaction, position, item);
    }
    return {
      session: await getSession(transaction, caller, sessionId),
      turn: presentTurn(turn),
      deduped: earlier && true,
    };
  });
}

/** Ending a turn in the same way again changes nothing. */
export function endTurn(
  { database }: Services,
  sessionId: string,
  turnId: string,
  status: "completed" | "cancelled",
  content?: wire.StartTurn["content"],
): Promise<wire.Turn> {
  return database.transaction(async (transaction) => {
    await lockSession(transaction, sessionId);
    const turn = await findTurn(transaction, sessionId, turnId);
    if (turn.status === status) return presentTurn(turn);
    if (turn.status !== "running") throw turnEnded(turn);
    await append(transaction, { sessionId, turnId }, "assistant", blocksOf(content));
    return presentTurn(
      await exactlyOne(
        transaction,
        sql`update turns set status = ${status}, finished_at = now_ms() where id = ${turnId} returning *`,
      ),
    );
  });
}
