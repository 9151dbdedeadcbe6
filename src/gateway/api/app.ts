import { randomUUID } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import * as z from "zod";
import { mention } from "../../core/text.ts";
import { authenticate, bearerToken, type Caller } from "../access/callers.ts";
import { ApiError, asApiError } from "../errors.ts";
import { ANNOUNCEMENTS } from "../services.ts";
import { checked } from "../shape.ts";
import { parseJsonBody, readText } from "./input.ts";
import { mcpEndpoint } from "./mcp.ts";
import { operationRoutes } from "./operations.ts";
import { RateLimit } from "./rate-limit.ts";
import type { Gateway, Route } from "./route.ts";
import { ROUTES } from "./routes/all.ts";

export type Env = { Bindings: HttpBindings };

export function jsonResponse(status: number, body: unknown, headers: Record<string, string> = {}): Response {
  if (body === undefined) return new Response(null, { status, headers });
  return new Response(JSON.stringify(body), {
    status,
    headers: { "content-type": "application/json", "cache-control": "no-store", ...headers },
  });
}

export function errorResponse(error: ApiError, requestId: string = randomUUID()): Response {
  const challenge = error.status === 401 && { "www-authenticate": "Bearer" };
  return jsonResponse(error.status, error.body, {
    "x-request-id": requestId,
    ...challenge,
    ...error.headers,
  });
}

type Handler = (context: Context<Env>, caller: Caller, requestId: string) => Promise<Response>;

function handlerFor(route: Route, gateway: Gateway): Handler {
  const headerNames = route.headers instanceof z.ZodObject ? Object.keys(route.headers.shape) : [];
  // Any of these can change what a connected worker may do.
  const affectsWorkers =
    route.method !== "GET" && /^\/v1\/(?:api-keys|principals|role|workers|agents)/.test(route.path);
  return async ({ req, env: { incoming } }, caller, requestId) => {
    if (route.permission) caller.rights.require(route.permission);
    const headers = Object.fromEntries(headerNames.map((name) => [name, incoming.headers[name.toLowerCase()]]));
    const request = {
      caller,
      requestId,
      params: req.param(),
      query:
        route.query &&
        checked(
          route.query,
          Object.fromEntries(Object.entries(req.query()).filter(([, value]) => value !== "")),
          "query",
        ),
      headers: route.headers && checked(route.headers, headers, "headers"),
      body: route.body && checked(route.body, parseJsonBody(await readText(incoming)), "body"),
    };
    const reply = await route.handle(request, gateway);
    if (affectsWorkers) gateway.database.announce(ANNOUNCEMENTS.recheck);
    const status = !route.reply ? 204 : route.isPending?.(reply) ? 202 : (route.status ?? 200);
    return jsonResponse(status, route.reply && reply, { "x-request-id": requestId });
  };
}

/** What every route that needs a key has: the key's check, its rate limit, the error form, a metric and a log line. */
function keyed(
  { database, log, metrics }: Gateway,
  rateLimit: RateLimit,
  pattern: string,
  handle: Handler,
): (context: Context<Env>) => Promise<Response> {
  return async (context) => {
    const started = performance.now();
    const { headers, method } = context.env.incoming;
    const given = String(headers["x-request-id"] ?? "");
    const requestId = /^[\w.:-]{1,100}$/.test(given) ? given : randomUUID();
    let caller: Caller | undefined;
    let response: Response;
    try {
      caller = await authenticate(database, bearerToken(headers.authorization));
      rateLimit.take(caller.keyId);
      response = await handle(context, caller, requestId);
    } catch (error) {
      response = errorResponse(asApiError(error, log), requestId);
    }
    // The route's pattern, never its URL, which can hold a key or a person's text.
    const fields = { method, route: pattern, status: response.status };
    const milliseconds = performance.now() - started;
    metrics.requests.observe(fields, milliseconds / 1000);
    log("info", "request", {
      ...fields,
      ms: Math.round(milliseconds),
      request_id: requestId,
      principal_id: caller?.id,
    });
    return response;
  };
}

export function createApp(gateway: Gateway, isStopping: () => boolean): Hono<Env> {
  const app = new Hono<Env>();
  const rateLimit = new RateLimit(gateway.settings.rateLimit, "key");
  for (const route of Object.values(ROUTES).flat()) {
    app.on(
      route.method,
      route.path.replace(/\{(\w+)\}/g, ":$1"),
      keyed(gateway, rateLimit, route.path, handlerFor(route, gateway)),
    );
  }
  app.on(["GET", "POST", "DELETE"], "/mcp", keyed(gateway, rateLimit, "/mcp", mcpEndpoint(gateway)));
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
