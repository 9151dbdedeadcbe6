import * as wire from "../../../../sdk/wire/configuration.ts";
import { ADMIN, BUILD } from "../../../access/rights.ts";
import { applyConfiguration } from "../../../configuration/apply.ts";
import { exportConfiguration } from "../../../configuration/export.ts";
import { route } from "../../http/route.ts";
import { WITH_DOCUMENT } from "./accounts.ts";

export const configurationRoutes = [
  route({
    method: "GET",
    path: "/v1/configuration",
    summary: "Export actions, accounts, policies, agents and roles, with variables for secrets",
    permissions: [ADMIN, BUILD],
    reply: wire.configuration,
    handle: ({ caller }, gateway) => exportConfiguration(gateway, caller),
  }),
  route({
    method: "POST",
    path: "/v1/configuration/apply",
    summary: "Make the gateway match a configuration, wholly or not at all",
    permissions: [ADMIN, BUILD],
    query: wire.applyQuery,
    body: wire.applyRequest,
    example: { actions: [{ name: "leave_feedback", endpoint_kind: "inbox" }] },
    largeBody: WITH_DOCUMENT,
    reply: wire.applied,
    handle: ({ caller, body, query }, gateway) => applyConfiguration(gateway, caller, body, query),
  }),
];
