import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { statelessHandler } from "../../../transport/stateless-http.ts";
import type { Caller } from "../../access/callers.ts";
import { badField, forbidden } from "../../base/errors.ts";
import type { Trace } from "../../base/trace.ts";
import { parseJson, readText } from "../http/body.ts";
import type { Gateway } from "../http/gateway.ts";
import { Cancellations } from "./cancellations.ts";
import { SearchTools } from "./search-toolbox.ts";
import { ToolIndexes } from "./tool-index.ts";
import { GatewayTools } from "./toolbox.ts";

/** Serves /mcp to a caller whose key has been checked. */
export function mcpEndpoint(
  gateway: Gateway,
): (context: Context<{ Bindings: HttpBindings }>, caller: Caller, trace: Trace) => Promise<Response> {
  let handler: Promise<ReturnType<typeof statelessHandler>> | undefined;
  const cancellations = new Cancellations();
  const indexes = new ToolIndexes();
  return async ({ req, env: { incoming, outgoing } }, caller, trace) => {
    const { origin } = incoming.headers;
    const own = [gateway.settings.publicUrl, req.url].flatMap((url) => (url ? [new URL(url).origin] : []));
    if (origin !== undefined && !own.includes(origin)) throw forbidden("Pages of other origins cannot use /mcp.");
    const mode = req.query("tools");
    if (mode !== undefined && mode !== "search")
      throw badField("tools", "must be search. Leave it out to list every tool.");
    const body = req.method === "POST" ? parseJson(await readText(incoming)) : undefined;
    const hasGivenUp = cancellations.track(caller, body, outgoing);
    const tools = new GatewayTools(gateway, caller, trace, hasGivenUp);
    handler ??= import("../../../transport/stateless-http.ts").then((module) => module.statelessHandler());
    return (await handler)(
      new Request(req.url, { method: req.method, headers: req.raw.headers }),
      body,
      mode === "search" ? new SearchTools(tools, indexes) : tools,
    );
  };
}
