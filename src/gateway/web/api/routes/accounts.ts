import * as wire from "../../../../sdk/wire/accounts.ts";
import { listOf } from "../../../../sdk/wire/common.ts";
import { BUILD, USE } from "../../../access/rights.ts";
import * as accounts from "../../../manage/accounts.ts";
import { route } from "../../http/route.ts";

/** A document that is given as text grows, since JSON escapes its quotes and line breaks. */
export const WITH_DOCUMENT = { maxBytes: wire.MAX_DOCUMENT_BYTES * 1.5, documentField: "credentials.document" };

export const accountRoutes = [
  route({
    method: "POST",
    path: "/v1/accounts",
    summary: "Connect an account: your own or, as an admin, the organization's or an agent's",
    permissions: [BUILD],
    body: wire.createAccount,
    example: {
      provider: "email",
      name: "Mail",
      credentials: { host: "smtp.example.com", port: 587, from: "bookings@example.com" },
    },
    largeBody: WITH_DOCUMENT,
    reply: wire.account,
    status: 201,
    handle: ({ caller, body }, gateway) => accounts.createAccount(gateway, caller, body),
  }),
  route({
    method: "GET",
    path: "/v1/accounts",
    summary: "List accounts",
    permissions: [USE],
    reply: listOf(wire.account),
    handle: async ({ caller }, { database }) => ({ items: await accounts.listAccounts(database, caller) }),
  }),
  route({
    method: "GET",
    path: "/v1/accounts/{id}",
    summary: "Read an account",
    permissions: [USE],
    reply: wire.account,
    handle: ({ caller, params }, { database }) => accounts.getAccount(database, caller, params.id),
  }),
  route({
    method: "PATCH",
    path: "/v1/accounts/{id}",
    summary: "Change an account, and read its tools again",
    permissions: [BUILD],
    body: wire.updateAccount,
    example: { name: "Booking mail" },
    largeBody: WITH_DOCUMENT,
    reply: wire.account,
    handle: ({ caller, params, body }, gateway) => accounts.updateAccount(gateway, caller, params.id, body),
  }),
  route({
    method: "POST",
    path: "/v1/accounts/{id}/refresh",
    summary: "Read an account's tools again, and list what changed",
    permissions: [BUILD],
    reply: wire.accountChanges,
    handle: ({ caller, params }, gateway) => accounts.refreshAccount(gateway, caller, params.id),
  }),
  route({
    method: "DELETE",
    path: "/v1/accounts/{id}",
    summary: "Revoke an account",
    permissions: [BUILD],
    handle: ({ caller, params }, { database }) => accounts.revokeAccount(database, caller, params.id),
  }),
];
