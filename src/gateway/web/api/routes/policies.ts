import { rotatedSecret } from "../../../../sdk/wire/actions.ts";
import { listOf } from "../../../../sdk/wire/common.ts";
import * as wire from "../../../../sdk/wire/policies.ts";
import { ADMIN, USE } from "../../../access/rights.ts";
import * as policies from "../../../manage/policies.ts";
import { rotateNoticeSecret } from "../../../notices/secret.ts";
import { route } from "../../http/route.ts";

export const policyRoutes = [
  route({
    method: "POST",
    path: "/v1/policies",
    summary: "Hold the calls of matching actions for approval",
    permissions: [ADMIN],
    body: wire.createPolicy,
    example: { name: "Deletions", actions: ["*.delete_*"], approval: { approver_roles: ["Owner"] } },
    reply: wire.policy,
    status: 201,
    handle: ({ caller, body }, gateway) => policies.createPolicy(gateway, caller, body),
  }),
  route({
    method: "GET",
    path: "/v1/policies",
    summary: "List policies",
    permissions: [USE],
    reply: listOf(wire.policy),
    handle: async ({ caller }, { database }) => ({ items: await policies.listPolicies(database, caller) }),
  }),
  route({
    method: "GET",
    path: "/v1/policies/{id}",
    summary: "Read a policy, by its id or name",
    permissions: [USE],
    reply: wire.policy,
    handle: ({ caller, params }, { database }) => policies.getPolicy(database, caller, params.id),
  }),
  route({
    method: "PATCH",
    path: "/v1/policies/{id}",
    summary: "Change a policy",
    permissions: [ADMIN],
    body: wire.updatePolicy,
    example: { writes_only: true },
    reply: wire.policy,
    handle: ({ caller, params, body }, gateway) => policies.updatePolicy(gateway, caller, params.id, body),
  }),
  route({
    method: "DELETE",
    path: "/v1/policies/{id}",
    summary: "Delete a policy, and withdraw the calls that it holds",
    permissions: [ADMIN],
    handle: ({ caller, params }, { database }) => policies.deletePolicy(database, caller, params.id),
  }),
  route({
    method: "POST",
    path: "/v1/notices/secret/rotate",
    summary: "Replace the secret that signs the organization's notices",
    permissions: [ADMIN],
    reply: rotatedSecret,
    handle: ({ caller }, gateway) => rotateNoticeSecret(gateway, caller.orgId),
  }),
];
