import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport as StreamableHTTPClientTransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";
import { officialClient, sessionOf } from "./clients.ts";

export const INITIALIZE = {
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } },
};

/** Connects an official client over HTTP. */
export async function connectTo(url, { kind = "v2 legacy", headers = {}, ...options } = {}) {
  const client = officialClient(kind, options);
  const Transport = kind === "v1" ? StreamableHTTPClientTransportV1 : StreamableHTTPClientTransport;
  await client.connect(new Transport(new URL(url), { requestInit: { headers } }));
  onTestFinished(() => client.close());
  return sessionOf(client, kind);
}

/** Not by `fetch`, which sets Host itself. */
export async function exchange(url, { body, ...options }) {
  const [response] = await once(request(url, { agent: false, ...options }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

export function post(url, message, headers = {}, signal = undefined) {
  return exchange(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    body: typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }),
    signal,
  });
}

/** The header that names a new session of the older protocol. */
export async function beginSession(url, headers = {}) {
  return { "mcp-session-id": (await post(url, INITIALIZE, headers)).headers["mcp-session-id"] };
}
