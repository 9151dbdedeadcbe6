import * as z from "zod";
import { pageOf, pageQuery } from "../../../../sdk/wire/common.ts";
import * as wire from "../../../../sdk/wire/interactions.ts";
import { cancelRequest } from "../../../../sdk/wire/jobs.ts";
import { listAuditEvents } from "../../../access/audit-events.ts";
import { ADMIN, USE } from "../../../access/rights.ts";
import * as interactions from "../../../approvals/interactions.ts";
import { route } from "../../http/route.ts";

export const interactionRoutes = [
  route({
    method: "POST",
    path: "/v1/interactions",
    summary: "Ask people something. The answer authorizes nothing",
    permissions: [USE],
    body: wire.createInteraction,
    example: { kind: "request_approval", title: "Open on Sunday?", target_user_ids: ["<person id>"] },
    reply: wire.interaction,
    status: 201,
    handle: ({ caller, body }, { database }) => interactions.createInteraction(database, caller, body),
  }),
  route({
    method: "GET",
    path: "/v1/interactions",
    summary: "List interactions, newest first",
    permissions: [],
    query: wire.interactionQuery,
    reply: pageOf(wire.interaction),
    handle: ({ caller, query }, gateway) => interactions.listInteractions(gateway, caller, query),
  }),
  route({
    method: "GET",
    path: "/v1/interactions/{id}",
    summary: "Read an interaction",
    permissions: [],
    reply: wire.interaction,
    handle: ({ caller, params }, gateway) => interactions.getInteraction(gateway, caller, params.id),
  }),
  route({
    method: "POST",
    path: "/v1/interactions/{id}/respond",
    summary: "Answer an interaction that is addressed to you",
    permissions: [],
    body: wire.respondRequest,
    example: { value: true },
    reply: wire.interaction,
    handle: ({ caller, params, body }, gateway) => interactions.respond(gateway, caller, params.id, body),
  }),
  route({
    method: "POST",
    path: "/v1/interactions/{id}/cancel",
    summary: "Withdraw an interaction",
    permissions: [],
    body: cancelRequest,
    example: { reason: "No longer needed." },
    reply: wire.interaction,
    handle: ({ caller, params, body }, gateway) =>
      interactions.cancelInteraction(gateway, caller, params.id, body.reason),
  }),
  route({
    method: "GET",
    path: "/v1/audit-events",
    summary: "List administrative changes, newest first",
    permissions: [ADMIN],
    query: z.strictObject(pageQuery),
    reply: pageOf(wire.auditEvent),
    handle: ({ caller, query }, { database }) => listAuditEvents(database, caller, query),
  }),
];
