import type { IncomingMessage } from "node:http";
import { unescape as percentDecoded } from "node:querystring";
import { type Context, Hono } from "hono";
import type { JsonObject } from "../../../core/json.ts";
import { type ApiError, asApiError } from "../../base/errors.ts";
import { checkResource, requireIssuer } from "../../oauth/addresses.ts";
import { authenticateClient, registerClient } from "../../oauth/clients.ts";
import { OAuthError, oauthFieldsOf } from "../../oauth/errors.ts";
import { optional, required } from "../../oauth/parameters.ts";
import { offeredRegistration } from "../../oauth/registration.ts";
import { checkTokenRequest, redeem, revoke } from "../../oauth/tokens.ts";
import { parseJson, readText } from "../http/body.ts";
import type { Gateway } from "../http/gateway.ts";
import { instrumented } from "../http/instrumented.ts";
import { RateLimit } from "../http/rate-limit.ts";
import { type HonoEnv, jsonResponse } from "../http/responses.ts";
import { RESOURCE_METADATA_PATH, resourceMetadata, serverMetadata } from "./discovery.ts";

/** Anyone can send these requests, so they are read only as far as they need. */
const MAX_BODY_BYTES = 16 * 1024;
/** This counts by connection, because all the people of a hosted assistant share its few addresses. */
const REFRESHES_A_MINUTE = 30;

type Endpoint = (context: Context<HonoEnv>, issuer: string) => Promise<JsonObject> | JsonObject;

function refusal(error: ApiError): Response {
  const challenge = error.status === 401 && { "www-authenticate": 'Basic realm="Foyer"' };
  return jsonResponse(error.status, oauthFieldsOf(error), { ...challenge, ...error.headers });
}

/** The id and the secret in a Basic header are percent-encoded, and some clients encode even `_` and `-`. */
function credentialsOf({ headers }: IncomingMessage, form: URLSearchParams): { id: string; secret?: string } {
  const basic = /^Basic +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  const secret = optional(form, "client_secret");
  if (!basic) return { id: required(form, "client_id"), secret };
  const [id = "", ...rest] = Buffer.from(basic, "base64").toString().split(":").map(percentDecoded);
  if (secret || (optional(form, "client_id") ?? id) !== id)
    throw new OAuthError("invalid_request", "Send the client's credentials in the header or in the body, not both.");
  return { id, secret: rest.join(":") };
}

async function readClientForm(
  { database }: Gateway,
  request: IncomingMessage,
): Promise<{ clientId: string; form: URLSearchParams }> {
  const form = new URLSearchParams(await readText(request, MAX_BODY_BYTES));
  const { id, secret } = credentialsOf(request, form);
  await authenticateClient(database, id, secret);
  return { clientId: id, form };
}

/** The endpoints that an assistant's program calls. The page that its person sees is the console's `authorize`. */
export function oauthRoutes(gateway: Gateway): Hono<HonoEnv> {
  const { database, settings } = gateway;
  const app = new Hono<HonoEnv>();
  const registrations = new RateLimit(settings.publicRateLimit, "client");
  const refreshes = new RateLimit(REFRESHES_A_MINUTE, "key");
  const add = (method: "GET" | "POST", path: string, status: number, endpoint: Endpoint): void => {
    const handler = instrumented(gateway, path, async (context) => {
      try {
        return jsonResponse(status, await endpoint(context, requireIssuer(settings, context.req.url)));
      } catch (error) {
        return refusal(asApiError(error, gateway.log));
      }
    });
    app.on(method, path, handler);
  };

  add("GET", RESOURCE_METADATA_PATH, 200, ({ req }, issuer) => resourceMetadata(issuer, req.url));
  add("GET", "/.well-known/oauth-authorization-server", 200, (_context, issuer) => serverMetadata(database, issuer));
  add("POST", "/oauth/register", 201, async ({ env: { incoming } }) => {
    registrations.take(gateway.clients.of(incoming));
    const body = await readText(incoming, MAX_BODY_BYTES);
    if (!(await offeredRegistration(database)).dynamic)
      throw new OAuthError("access_denied", "An owner has turned off registration.", 403);
    return registerClient(database, parseJson(body));
  });
  add("POST", "/oauth/token", 200, async ({ env: { incoming } }, issuer) => {
    const { clientId, form } = await readClientForm(gateway, incoming);
    checkResource(issuer, form);
    const presented = await checkTokenRequest(gateway, clientId, form);
    return redeem(gateway, presented, () => refreshes.take(presented.connection.id));
  });
  add("POST", "/oauth/revoke", 200, async ({ env: { incoming } }) => {
    const { clientId, form } = await readClientForm(gateway, incoming);
    await revoke(gateway, clientId, required(form, "token"));
    return {};
  });
  return app;
}
