import { randomUUID } from "node:crypto";
import { type McpServerFactory, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { childOf, type Json } from "../core/json.ts";
import { errorResponse } from "./error-response.ts";

const SESSION_NOT_FOUND = -32001;
/**
 * Sessions last long, because many clients do not reconnect when theirs is gone. Their number is what bounds memory.
 */
const IDLE_MS = 24 * 60 * 60_000;

interface Session {
  readonly transport: WebStandardStreamableHTTPServerTransport;
  usedAt: number;
}

/**
 * Frees a cancelled call. It gets no response, so the transport would keep its stream and id until the session ends.
 */
async function forgetCall(transport: Session["transport"], id: Json | undefined): Promise<void> {
  if (typeof id !== "string" && typeof id !== "number") return;
  transport.closeSSEStream(id);
  // With the stream closed, this reaches nobody and only frees the id. It fails if the call had ended already.
  await transport.send({ jsonrpc: "2.0", id, result: {} }).catch(() => {});
}

/** Before protocol 2026-07-28, a client can be asked a question only within a session. */
export class LegacySessions {
  readonly #factory: McpServerFactory;
  readonly #open: LRUCache<string, Session>;

  /** When more than `max` sessions are open, the one that has been idle longest is closed. */
  constructor(factory: McpServerFactory, max: number) {
    this.#factory = factory;
    this.#open = new LRUCache({ max, disposeAfter: ({ transport }) => void transport.close() });
  }

  async fetch(request: Request, parsedBody: Json | undefined): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    if (id === null) return this.#begin(request, parsedBody);
    const session = this.#open.get(id);
    if (!session || Date.now() - session.usedAt > IDLE_MS) {
      this.#open.delete(id);
      return errorResponse(404, "This session has ended. Connect again.", SESSION_NOT_FOUND);
    }
    session.usedAt = Date.now();
    const response = await session.transport.handleRequest(request, { parsedBody });
    if (response.ok && childOf(parsedBody, "method") === "notifications/cancelled")
      await forgetCall(session.transport, childOf(childOf(parsedBody, "params"), "requestId"));
    return response;
  }

  close(): void {
    this.#open.clear();
  }

  async #begin(request: Request, parsedBody: Json | undefined): Promise<Response> {
    const transport: Session["transport"] = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void this.#open.set(id, { transport, usedAt: Date.now() }),
      onsessionclosed: (id) => void this.#open.delete(id),
    });
    await (await this.#factory({ era: "legacy" })).connect(transport);
    const response = await transport.handleRequest(request, { parsedBody });
    if (transport.sessionId === undefined) await transport.close();
    return response;
  }
}
