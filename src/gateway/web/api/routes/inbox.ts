import { listOf } from "../../../../sdk/wire/common.ts";
import * as wire from "../../../../sdk/wire/inbox.ts";
import { ANSWER_INBOX, BUILD, READ_INBOX, USE } from "../../../access/rights.ts";
import { deleteMany, markMany } from "../../../kinds/inbox/many.ts";
import * as inbox from "../../../kinds/inbox/requests.ts";
import { dismissUnpushed, listUnpushed } from "../../../kinds/inbox/unpushed.ts";
import { route } from "../../http/route.ts";

export const inboxRoutes = [
  route({
    method: "GET",
    path: "/v1/inbox",
    summary: "List requests, newest first",
    permissions: [READ_INBOX],
    query: wire.inboxQuery,
    reply: wire.inboxPage,
    handle: async ({ caller, query }, { database }) => ({
      ...(await inbox.listRequests(database, caller, query)),
      total: await inbox.countRequests(database, caller, query),
    }),
  }),
  route({
    method: "POST",
    path: "/v1/inbox/mark",
    summary: "Set the status of many requests",
    permissions: [READ_INBOX, ANSWER_INBOX],
    body: wire.markMany,
    example: { filter: { search: "cheap pills" }, status: "spam" },
    reply: wire.changedMany,
    handle: ({ caller, body: { ids, filter, ...update } }, { database }) =>
      markMany(database, caller, { ids, filter }, update),
  }),
  route({
    method: "POST",
    path: "/v1/inbox/delete",
    summary: "Delete many requests, as an admin or a private action's owner",
    permissions: [USE, BUILD],
    body: wire.selection,
    example: { filter: { status: "spam", search: "cheap pills" } },
    reply: wire.changedMany,
    handle: ({ caller, body }, { database }) => deleteMany(database, caller, body),
  }),
  route({
    method: "GET",
    path: "/v1/inbox/{id}",
    summary: "Read a request, by its id or its reference",
    permissions: [READ_INBOX],
    reply: wire.inboxRequest,
    handle: ({ caller, params }, { database }) => inbox.getRequest(database, caller, params.id),
  }),
  route({
    method: "PATCH",
    path: "/v1/inbox/{id}",
    summary: "Set a request's status, with an optional message for the guest",
    permissions: [READ_INBOX, ANSWER_INBOX],
    body: wire.updateRequest,
    example: { status: "done" },
    reply: wire.inboxRequest,
    handle: ({ caller, params, body }, { database }) => inbox.markRequest(database, caller, params.id, body),
  }),
  route({
    method: "DELETE",
    path: "/v1/inbox/{id}",
    summary: "Delete a request with its copies in jobs and the audit list, as an admin or a private action's owner",
    permissions: [USE, BUILD],
    handle: ({ caller, params }, { database }) => inbox.deleteRequest(database, caller, params.id),
  }),
  route({
    method: "GET",
    path: "/v1/inbox-unpushed",
    summary: "List the latest public requests that were refused for an unknown action, field or choice",
    permissions: [READ_INBOX],
    reply: listOf(wire.unpushedRequest),
    handle: ({ caller }, { database }) => listUnpushed(database, caller),
  }),
  route({
    method: "DELETE",
    path: "/v1/inbox-unpushed/{id}",
    summary: "Dismiss a refused request",
    permissions: [READ_INBOX, ANSWER_INBOX],
    handle: ({ caller, params }, { database }) => dismissUnpushed(database, caller, params.id),
  }),
];
