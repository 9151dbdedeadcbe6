import type { Context } from "hono";
import { newRequestId } from "../../base/ids.ts";
import { type Trace, validTraceparent } from "../../base/trace.ts";
import type { Services } from "../../services/services.ts";
import type { HonoEnv } from "./responses.ts";

export interface RequestTrace extends Trace {
  /** The handler sets this once it has authenticated the caller. */
  principalId?: string;
}

/** Gives a route's requests an id, a metric and a log line. */
export function instrumented(
  { log, metrics }: Services,
  pattern: string,
  handle: (context: Context<HonoEnv>, trace: RequestTrace) => Promise<Response>,
): (context: Context<HonoEnv>) => Promise<Response> {
  return async (context) => {
    const started = performance.now();
    const { headers, method } = context.env.incoming;
    const given = String(headers["x-request-id"] ?? "");
    const trace: RequestTrace = {
      requestId: /^[\w.:-]{1,100}$/.test(given) ? given : newRequestId(),
      traceparent: validTraceparent(headers.traceparent),
    };
    const response = await handle(context, trace);
    // The log gets the route's pattern and never the URL, which can hold a key or a person's text.
    const fields = { method, route: pattern, status: response.status };
    const milliseconds = performance.now() - started;
    metrics.requests.observe(fields, milliseconds / 1000);
    log("info", "request", {
      ...fields,
      ms: Math.round(milliseconds),
      request_id: trace.requestId,
      traceparent: trace.traceparent,
      principal_id: trace.principalId,
    });
    return response;
  };
}
