import * as z from "zod";
import * as wire from "../../../../sdk/wire/agents.ts";
import { pageOf, pageQuery } from "../../../../sdk/wire/common.ts";
import { cancelRequest } from "../../../../sdk/wire/jobs.ts";
import type { Caller } from "../../../access/callers.ts";
import * as sessions from "../../../agents/sessions.ts";
import { toolCall } from "../../../agents/tool-calls.ts";
import { recordFinished, toolResultOf } from "../../../agents/tool-results.ts";
import { listMessages } from "../../../agents/transcript.ts";
import * as turns from "../../../agents/turns.ts";
import type { Gateway } from "../../http/gateway.ts";
import { route } from "../../http/route.ts";

/** A session that the caller may reach, with the results of its finished calls written in. */
async function currentSession(gateway: Gateway, caller: Caller, id: string): Promise<wire.Session> {
  await sessions.getSession(gateway.database, caller, id);
  await recordFinished(gateway, id);
  return sessions.getSession(gateway.database, caller, id);
}

export const sessionRoutes = [
  route({
    method: "POST",
    path: "/v1/sessions",
    summary: "Start a session with an agent",
    permissions: [],
    body: wire.createSession,
    example: { agent_id: "<agent id>" },
    reply: wire.session,
    status: 201,
    handle: ({ caller, body }, { database }) => sessions.createSession(database, caller, body.agent_id),
  }),
  route({
    method: "GET",
    path: "/v1/sessions",
    summary: "List your sessions or, as an admin, all",
    permissions: [],
    query: wire.sessionQuery,
    reply: pageOf(wire.session),
    handle: ({ caller, query }, { database }) => sessions.listSessions(database, caller, query),
  }),
  route({
    method: "GET",
    path: "/v1/sessions/{id}",
    summary: "Read a session",
    permissions: [],
    reply: wire.session,
    handle: ({ caller, params }, gateway) => currentSession(gateway, caller, params.id),
  }),
  route({
    method: "GET",
    path: "/v1/sessions/{id}/messages",
    summary: "Read a session's transcript",
    permissions: [],
    query: wire.messageQuery,
    reply: pageOf(wire.message),
    handle: async ({ caller, params, query }, gateway) =>
      listMessages(gateway.database, await currentSession(gateway, caller, params.id), query),
  }),
  route({
    method: "POST",
    path: "/v1/sessions/{id}/compact",
    summary: "Replace the active window with a summary",
    permissions: [],
    body: wire.compactRequest,
    example: { summary: "The guest wants a table for two." },
    reply: wire.session,
    handle: async ({ caller, params, body }, gateway) =>
      sessions.compactSession(
        gateway.database,
        caller,
        (await currentSession(gateway, caller, params.id)).id,
        body.summary,
      ),
  }),
  route({
    method: "POST",
    path: "/v1/sessions/{id}/turns",
    summary: "Open a turn",
    permissions: [],
    body: wire.startTurn,
    example: { content: "What time is it?" },
    reply: wire.startedTurn,
    status: 202,
    handle: async ({ caller, params, body }, gateway) =>
      turns.startTurn(gateway, caller, (await currentSession(gateway, caller, params.id)).id, body),
  }),
  route({
    method: "GET",
    path: "/v1/sessions/{id}/turns",
    summary: "List a session's turns",
    permissions: [],
    query: z.strictObject(pageQuery),
    reply: pageOf(wire.turn),
    handle: async ({ caller, params, query }, gateway) =>
      turns.listTurns(gateway.database, (await currentSession(gateway, caller, params.id)).id, query),
  }),
  route({
    method: "GET",
    path: "/v1/sessions/{id}/turns/{turn_id}",
    summary: "Read a turn",
    permissions: [],
    reply: wire.turn,
    handle: async ({ caller, params }, gateway) =>
      turns.presentTurn(
        await turns.findTurn(gateway.database, (await currentSession(gateway, caller, params.id)).id, params.turn_id),
      ),
  }),
  route({
    method: "POST",
    path: "/v1/sessions/{id}/turns/{turn_id}/tool-calls",
    summary: "Run an action as the session's agent",
    permissions: [],
    body: wire.toolCall,
    example: { id: "call_1", name: "time.now", input: {} },
    reply: wire.toolResult,
    isPending: ({ status }) => status === "active",
    handle: async ({ caller, params, body, trace }, gateway) => {
      const request = {
        id: body.id,
        actionName: body.name,
        input: body.input,
        sessionId: params.id,
        turnId: params.turn_id,
        trace,
      };
      const call = await toolCall(gateway, caller, { ...request, deduplication: { by: "tool_call" } });
      return toolResultOf(gateway, (await gateway.pipeline.run(call, body.timeout_seconds * 1000)).job);
    },
  }),
  route({
    method: "POST",
    path: "/v1/sessions/{id}/turns/{turn_id}/complete",
    summary: "End a turn",
    permissions: [],
    body: wire.completeTurn,
    example: { content: "It is noon." },
    reply: wire.turn,
    handle: async ({ caller, params, body }, gateway) =>
      turns.endTurn(
        gateway,
        (await currentSession(gateway, caller, params.id)).id,
        params.turn_id,
        "completed",
        body.content,
      ),
  }),
  route({
    method: "POST",
    path: "/v1/sessions/{id}/turns/{turn_id}/cancel",
    summary: "Cancel a turn and its open calls",
    permissions: [],
    body: cancelRequest,
    example: { reason: "The guest left." },
    reply: wire.turn,
    handle: async ({ caller, params, body }, gateway) => {
      const turn = await turns.endTurn(
        gateway,
        (await currentSession(gateway, caller, params.id)).id,
        params.turn_id,
        "cancelled",
      );
      await gateway.jobs.cancel({ turnId: turn.id }, body.reason ?? "its turn was cancelled");
      return turn;
    },
  }),
];
