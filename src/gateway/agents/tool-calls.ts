import type { JsonObject } from "../../core/json.ts";
import { actingAs, type Caller } from "../access/callers.ts";
import { newId } from "../base/ids.ts";
import type { Call } from "../jobs/call.ts";
import type { Services } from "../services/services.ts";
import { sql } from "../store/sql.ts";
import { getSession, insertSession, lockSession } from "./sessions.ts";
import { append } from "./transcript.ts";
import { expireTurns, findTurn, openTurn, turnEnded } from "./turns.ts";

export interface ToolCallRequest extends Pick<Call, "actionName" | "deduplication" | "owesResult" | "trace"> {
  readonly input: JsonObject;
  readonly id: string;
  /** Without a session, the caller is an agent and gets a fresh one. Without a turn, the call has one to itself. */
  readonly sessionId?: string;
  readonly turnId?: string;
}

/**
 * A call by a session's agent. It enters the transcript in the same transaction as its job, so a refusal leaves no
 * trace.
 */
export async function toolCall(
  { database, settings }: Services,
  driver: Caller,
  { id, sessionId, turnId, ...request }: ToolCallRequest,
): Promise<Call> {
  const session = sessionId === undefined ? undefined : await getSession(database, driver, sessionId);
  const position = { sessionId: sessionId ?? newId("ses"), turnId: turnId ?? newId("turn") };
  if (turnId) await findTurn(database, position.sessionId, turnId);
  return {
    ...request,
    caller: await actingAs(database, driver, session?.agent_id ?? driver.id),
    origin: "agent_tool_call",
    turn: { ...position, toolCallId: id },
    beforeInsert: async (transaction) => {
      if (!session) await insertSession(transaction, driver, driver.id, position.sessionId);
      await lockSession(transaction, position.sessionId);
      if (!turnId)
        await openTurn(transaction, position.sessionId, settings.turnTimeoutMs, {
          id: position.turnId,
          singleCall: true,
        });
      await expireTurns(transaction, sql`id = ${position.turnId}`);
      const turn = await findTurn(transaction, position.sessionId, position.turnId);
      if (turn.status !== "running") throw turnEnded(turn);
      await append(transaction, position, "assistant", [
        { type: "tool_use", id, name: request.actionName, input: request.input },
      ]);
    },
  };
}
