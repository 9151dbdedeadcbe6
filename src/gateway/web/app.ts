import { type Context, Hono } from "hono";
import * as z from "zod";
import { mention } from "../../core/text.ts";
import { authenticate, bearerToken, type Caller } from "../access/callers.ts";
import { ANNOUNCEMENTS } from "../base/announcements.ts";
import { ApiError, asApiError } from "../base/errors.ts";
import type { Trace } from "../base/trace.ts";
import { validate } from "../base/validation.ts";
import { handleAudited } from "./api/audited.ts";
import { operationRoutes } from "./api/operations.ts";
import { ROUTES } from "./api/routes/registry.ts";
import { consoleRoutes } from "./console/routes.ts";
import { readJsonBody } from "./http/body.ts";
import type { Gateway } from "./http/gateway.ts";
import { instrumented } from "./http/instrumented.ts";
import { RateLimit } from "./http/rate-limit.ts";
import { errorResponse, type HonoEnv, jsonResponse } from "./http/responses.ts";
import { type Route, routerPath } from "./http/route.ts";
import { mcpEndpoint } from "./mcp/endpoint.ts";
import { byTokenOrKey } from "./oauth/bearer.ts";
import { oauthRoutes } from "./oauth/routes.ts";
import { publicRoutes } from "./public/routes.ts";

type Handler = (context: Context<HonoEnv>, caller: Caller, trace: Trace) => Promise<Response>;

/** Finds the caller behind a request's bearer token, or refuses with a 401. */
type Identify = (gateway: Gateway, bearer: string | undefined, requestUrl: string) => Promise<Caller>;

const byApiKey: Identify = ({ database }, bearer) => authenticate(database, bearer);

function statusOf(route: Route, reply: unknown): number {
  if (!route.reply) return 204;
  return route.isPending?.(reply) ? 202 : (route.status ?? 200);
}

/** Turns a route's declaration into a handler that checks the permissions and the request, and then calls `handle`. */
function handlerFor(route: Route, gateway: Gateway): Handler {
  const headerNames = route.headers instanceof z.ZodObject ? Object.keys(route.headers.shape) : [];
  // A write to any of these routes can change what a connected worker may do.
  const affectsWorkers =
    route.method !== "GET" && /^\/v1\/(?:api-keys|principals|role|workers|agents)/.test(route.path);
  return async ({ req, env: { incoming } }, caller, trace) => {
    for (const permission of route.permissions) caller.rights.require(permission);
    const headers = Object.fromEntries(headerNames.map((name) => [name, incoming.headers[name.toLowerCase()]]));
    // An empty query parameter counts as absent.
    const query = Object.fromEntries(Object.entries(req.query()).filter(([, value]) => value !== ""));
    const request = {
      caller,
      trace,
      params: req.param(),
      query: route.query && validate(route.query, query, "query"),
      headers: route.headers && validate(route.headers, headers, "headers"),
      body: route.body && validate(route.body, await readJsonBody(incoming, route.largeBody), "body"),
    };
    const reply = await handleAudited(route, request, gateway);
    if (affectsWorkers) gateway.database.announce(ANNOUNCEMENTS.recheckWorkers);
    const body = route.reply ? reply : undefined;
    return jsonResponse(statusOf(route, reply), body, { "x-request-id": trace.requestId });
  };
}

/**
 * Wraps a handler with what every API route needs: authentication, the rate limit, error responses, a metric and a log
 * line.
 */
function authenticated(
  gateway: Gateway,
  rateLimit: RateLimit,
  pattern: string,
  handle: Handler,
  identify: Identify = byApiKey,
): (context: Context<HonoEnv>) => Promise<Response> {
  return instrumented(gateway, pattern, async (context, trace) => {
    try {
      const caller = await identify(gateway, bearerToken(context.env.incoming.headers.authorization), context.req.url);
      trace.principalId = caller.id;
      rateLimit.take(caller.keyId);
      return await handle(context, caller, trace);
    } catch (error) {
      return errorResponse(asApiError(error, gateway.log), trace.requestId);
    }
  });
}

export function createApp(gateway: Gateway, isStopping: () => boolean): Hono<HonoEnv> {
  const app = new Hono<HonoEnv>();
  const rateLimit = new RateLimit(gateway.settings.rateLimit, "key");
  for (const route of Object.values(ROUTES).flat()) {
    app.on(
      route.method,
      routerPath(route.path),
      authenticated(gateway, rateLimit, route.path, handlerFor(route, gateway)),
    );
  }
  app.on(
    ["GET", "POST", "DELETE"],
    "/mcp",
    authenticated(gateway, rateLimit, "/mcp", mcpEndpoint(gateway), byTokenOrKey),
  );
  app.route("/", oauthRoutes(gateway));
  app.route("/", consoleRoutes(gateway, rateLimit));
  app.route("/", publicRoutes(gateway));
  app.route("/", operationRoutes(gateway, isStopping));
  app.notFound(({ req }) => {
    const path = req.path.replace(/^\/w\/[^/]+/, "/w/<key>");
    const hint = path.endsWith("/v1/workers/socket")
      ? "It takes only WebSocket connections."
      : "/docs lists the routes.";
    return errorResponse(new ApiError(404, "not_found", `There is no route ${req.method} ${mention(path)}. ${hint}`));
  });
  app.onError((error) => errorResponse(asApiError(error, gateway.log)));
  return app;
}
