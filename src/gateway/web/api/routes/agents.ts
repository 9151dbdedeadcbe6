import * as wire from "../../../../sdk/wire/agents.ts";
import { pageOf } from "../../../../sdk/wire/common.ts";
import { BUILD, USE } from "../../../access/rights.ts";
import * as agents from "../../../agents/agents.ts";
import { route } from "../../http/route.ts";

export const agentRoutes = [
  route({
    method: "POST",
    path: "/v1/agents",
    summary: "Create an agent",
    permissions: [BUILD],
    body: wire.createAgent,
    example: { name: "Concierge", tool_selectors: [{ selector: "example_booking" }, { selector: "time.now" }] },
    reply: wire.agent,
    status: 201,
    handle: ({ caller, body }, { database }) => agents.createAgent(database, caller, body),
  }),
  route({
    method: "GET",
    path: "/v1/agents",
    summary: "List agents",
    permissions: [USE],
    query: wire.agentQuery,
    reply: pageOf(wire.agent),
    handle: ({ caller, query }, { database }) => agents.listAgents(database, caller, query),
  }),
  route({
    method: "GET",
    path: "/v1/agents/{id}",
    summary: "Read an agent",
    permissions: [],
    reply: wire.agent,
    handle: ({ caller, params }, { database }) => agents.getAgent(database, caller, params.id),
  }),
  route({
    method: "PATCH",
    path: "/v1/agents/{id}",
    summary: "Change an agent",
    permissions: [BUILD],
    body: wire.updateAgent,
    example: { description: "Books tables for guests." },
    reply: wire.agent,
    handle: ({ caller, params, body }, { database }) => agents.updateAgent(database, caller, params.id, body),
  }),
  route({
    method: "DELETE",
    path: "/v1/agents/{id}",
    summary: "Delete an agent, with its keys and accounts",
    permissions: [BUILD],
    handle: ({ caller, params }, { database }) => agents.deleteAgent(database, caller, params.id),
  }),
  route({
    method: "GET",
    path: "/v1/agents/{id}/tools",
    summary: "List the actions that an agent is granted",
    permissions: [],
    reply: wire.agentTools,
    handle: ({ caller, params }, gateway) => agents.agentTools(gateway, caller, params.id),
  }),
];
