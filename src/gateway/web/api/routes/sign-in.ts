import * as wire from "../../../../sdk/wire/sign-in.ts";
import { ADMIN, OWNER } from "../../../access/rights.ts";
import { createSignInLink } from "../../../access/sign-in-links.ts";
import { oauthSettingsOf, setOAuthSettings } from "../../../oauth/registration.ts";
import { route } from "../../http/route.ts";

export const signInRoutes = [
  route({
    method: "POST",
    path: "/v1/principals/{id}/sign-in-links",
    summary: "Create a link that signs a person in to the console, once",
    permissions: [ADMIN, OWNER],
    body: wire.createSignInLink,
    example: { expires_in_minutes: 60 },
    reply: wire.signInLink,
    status: 201,
    handle: ({ caller, params, body }, gateway) => createSignInLink(gateway, caller, params.id, body),
  }),
  route({
    method: "GET",
    path: "/v1/oauth/settings",
    summary: "Read which assistants people may connect",
    permissions: [ADMIN],
    reply: wire.oauthSettings,
    handle: ({ caller }, { database }) => oauthSettingsOf(database, caller.orgId),
  }),
  route({
    method: "PATCH",
    path: "/v1/oauth/settings",
    summary: "Limit or turn off the registration of assistants",
    permissions: [OWNER],
    body: wire.oauthSettings,
    example: { registration: "open" },
    reply: wire.oauthSettings,
    handle: ({ caller, body }, { database }) => setOAuthSettings(database, caller.orgId, body),
  }),
];
