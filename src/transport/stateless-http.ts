import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Toolbox } from "../core/tool.ts";
import { serverFactory } from "./server.ts";

/**
 * Serves both protocol eras over Streamable HTTP with no sessions, so that any node can take any request. The toolbox
 * is given with each request, and reaches the server factory in the SDK's `authInfo`.
 */
export function statelessHandler(): (request: Request, parsedBody: unknown, toolbox: Toolbox) => Promise<Response> {
  const handler = createMcpHandler((context) => serverFactory(context.authInfo?.extra?.toolbox as Toolbox)(context));
  return (request, parsedBody, toolbox) =>
    handler.fetch(request, { parsedBody, authInfo: { token: "", clientId: "", scopes: [], extra: { toolbox } } });
}
