import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import type { Toolbox } from "../core/tool.ts";
import { errorResponse } from "./error-response.ts";
import { LegacySessions } from "./legacy-sessions.ts";
import { readMessage } from "./read-message.ts";
import { serverFactory } from "./server.ts";

export interface McpHttpOptions {
  /** How many clients of the older protocols are remembered, and how many of the newer may listen. Default: 200. */
  readonly maxSessions?: number;
}

export interface McpHttpHandler {
  fetch(request: Request): Promise<Response>;
  /** Ends every session and stream. The toolbox stays open. */
  close(): Promise<void>;
}

/** Serves both protocol eras over Streamable HTTP. Whoever mounts it checks Host and Origin first. */
export function mcpHttpHandler(toolbox: Toolbox, { maxSessions = 200 }: McpHttpOptions = {}): McpHttpHandler {
  const factory = serverFactory(toolbox);
  const modern = createMcpHandler(factory, { legacy: "reject", maxSubscriptions: maxSessions });
  const legacy = new LegacySessions(factory, maxSessions);
  const stopNotices = toolbox.onToolsChanged?.(() => modern.notify.toolsChanged());
  let closed = false;
  return {
    async fetch(request): Promise<Response> {
      const parsedBody = request.method === "POST" ? await readMessage(request) : undefined;
      if (parsedBody instanceof Response) return parsedBody;
      const isLegacy = await isLegacyRequest(request, parsedBody);
      if (closed) return errorResponse(503, "The server is stopping.");
      return isLegacy ? legacy.fetch(request, parsedBody) : modern.fetch(request, { parsedBody });
    },
    close(): Promise<void> {
      closed = true;
      stopNotices?.();
      legacy.close();
      return modern.close();
    },
  };
}
