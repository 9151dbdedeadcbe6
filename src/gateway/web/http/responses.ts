import { randomUUID } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { ApiError } from "../../base/errors.ts";

export type HonoEnv = { Bindings: HttpBindings };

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
