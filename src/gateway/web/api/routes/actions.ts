import * as wire from "../../../../sdk/wire/actions.ts";
import { listOf } from "../../../../sdk/wire/common.ts";
import { invokeRequest, invokeResult } from "../../../../sdk/wire/jobs.ts";
import { BUILD, USE } from "../../../access/rights.ts";
import { byKey, type Call } from "../../../jobs/call.ts";
import { resultOf } from "../../../jobs/job.ts";
import { withPublicUrl } from "../../../kinds/inbox/public-requests.ts";
import * as custom from "../../../manage/actions.ts";
import { idempotencyHeader, route } from "../../http/route.ts";

/** The action that the examples at /docs make and then use. An inbox action needs no endpoint, so it runs anywhere. */
export const EXAMPLE_ACTION = {
  name: "example_booking",
  endpoint_kind: "inbox",
  description: "Request a table.",
  input_schema: {
    type: "object",
    properties: { name: { type: "string" }, party_size: { type: "integer", minimum: 1 } },
    required: ["name", "party_size"],
  },
};
export const EXAMPLE_INPUT = { name: "Guest", party_size: 2 };

export const actionRoutes = [
  route({
    method: "POST",
    path: "/v1/actions",
    summary: "Register an action",
    permissions: [BUILD],
    body: wire.createAction,
    example: EXAMPLE_ACTION,
    reply: wire.createdAction,
    status: 201,
    handle: async ({ caller, body }, gateway) =>
      withPublicUrl(gateway, caller, await custom.createAction(gateway, caller, body)),
  }),
  route({
    method: "PATCH",
    path: "/v1/actions/{action_name}",
    summary: "Change an action",
    permissions: [BUILD],
    body: wire.updateAction,
    example: { title: "Book a table" },
    reply: wire.action,
    handle: async ({ caller, params, body }, gateway) =>
      withPublicUrl(gateway, caller, await custom.updateAction(gateway, caller, params.action_name, body)),
  }),
  route({
    method: "DELETE",
    path: "/v1/actions/{action_name}",
    summary: "Delete an action",
    permissions: [BUILD],
    handle: ({ caller, params }, gateway) => custom.deleteAction(gateway, caller, params.action_name),
  }),
  route({
    method: "POST",
    path: "/v1/actions/{action_name}/secret/rotate",
    summary: "Replace an action's signing secret",
    permissions: [BUILD],
    reply: wire.rotatedSecret,
    handle: ({ caller, params }, gateway) => custom.rotateSecret(gateway, caller, params.action_name),
  }),
  route({
    method: "PATCH",
    path: "/v1/resources/action/{id}/ownership",
    summary: "Share an action, hand it over or make it private",
    permissions: [BUILD],
    body: wire.changeOwnership,
    example: { visibility: "organization", confirm_audience_expansion: true },
    reply: wire.ownership,
    handle: ({ caller, params, body }, gateway) => custom.changeOwnership(gateway, caller, params.id, body),
  }),
  route({
    method: "POST",
    path: "/v1/actions/{action_name}/invoke",
    summary: "Run an action, with the permission actions.execute.<name>",
    // The permission depends on the action's name, so the pipeline checks it.
    permissions: [],
    body: invokeRequest,
    example: { input: EXAMPLE_INPUT },
    headers: idempotencyHeader,
    reply: invokeResult,
    isPending: ({ status }) => status === "active",
    handle: async ({ caller, params, body, headers, trace }, { pipeline }) => {
      const call: Call = {
        caller,
        actionName: params.action_name,
        input: body.input,
        accountId: body.account_id,
        origin: "direct_action_invoke",
        deduplication: byKey(headers["Idempotency-Key"]),
        trace,
      };
      if (body.dry_run) {
        await pipeline.dryRun(call);
        return { status: "completed" as const, output: {} };
      }
      const { job } = await pipeline.run(call, body.timeout_seconds * 1000);
      return resultOf(job);
    },
  }),
  route({
    method: "GET",
    path: "/v1/catalog/actions",
    summary: "List the actions that you can see",
    permissions: [USE],
    reply: listOf(wire.catalogEntry),
    handle: async ({ caller }, gateway) => {
      const entries = await gateway.catalog.entries(caller);
      return { items: await Promise.all(entries.map((entry) => withPublicUrl(gateway, caller, entry))) };
    },
  }),
  route({
    method: "GET",
    path: "/v1/catalog/actions/{action_name}",
    summary: "Read one action",
    permissions: [USE],
    reply: wire.catalogEntry,
    handle: async ({ caller, params }, gateway) =>
      withPublicUrl(gateway, caller, (await gateway.catalog.describe(caller, params.action_name)).entry),
  }),
];
