import type { JsonObject } from "../../core/json.ts";
import { actingAs, type Caller } from "../access/callers.ts";
import { newId } from "../ids.ts";
import type { Call } from "../jobs/call.ts";
import type { Services } from "../services.ts";
import { sql } from "../store/sql.ts";
import { getSession, insertSession, lockSession } from "./sessions.ts";
import { append } from "./transcript.ts";
import { expireTurns, findTurn, openTurn, turnEnded } from "./turns.ts";

export interface ToolCallRequest extends Pick<Call, "actionName" | "repeat" | "owesResult" | "correlationId"> {
  readonly input: JsonObject;
  readonly id: string;
  /** Without a session, the caller is an agent and gets a fresh one. Without a turn, the call has one to itself. */
  readonly sessionId?: string;
  readonly turnId?: string;
}

/** A call by a session's agent. It enters the transcript in the same transaction as its job, so a refusal leaves no trace. */
export async function toolCall(
  { database, settings }: Services,
  driver: Caller,
  { id, sessionId, turnId, ...request }: ToolCallRequest,
): Promise<Call> {
  const session = sessionId === undefined ? undefined : await getSession(database, driver, sessionId);
  const spot = { sessionId: sessionId ?? newId("ses"), turnId: turnId ?? newId("turn") };
  if (turnId) await findTurn(database, spot.sessionId, turnId);
  return {
    ...request,
    caller: await actingAs(database, driver, session?.agent_id ?? driver.id),
    origin: "agent_tool_call",
    turn: { ...spot, toolCallId: id },
    before: async (transaction) => {
      if (!session) await insertSession(transaction, driver, driver.id, spot.sessionId);
      await lockSession(transaction, spot.sessionId);
      if (!turnId)
        await openTurn(transaction, spot.sessionId, settings.turnTimeoutMs, { id: spot.turnId, singleCall: true });
      await expireTurns(transaction, sql`id = ${spot.turnId}`);
      const turn = await findTurn(transaction, spot.sessionId, spot.turnId);
      if (turn.status !== "running") throw turnEnded(turn);
      await append(transaction, spot, "assistant", [
        { type: "tool_use", id, name: request.actionName, input: request.input },
      ]);
    },
  };
}
