import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport as StreamableHTTPClientTransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";
import { officialClient, sessionOf } from "./clients.ts";
import { FOYER } from "./command.ts";

export const INITIALIZE = {
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } },
};

/** Starts `foyer mcp --http` with these flags. `stop` gives its exit code. */
export async function startOverHttp(flags, env = {}) {
  const child = spawn(process.execPath, [FOYER, "mcp", "--http", "0", ...flags], { env: { ...process.env, ...env } });
  const closed = once(child, "close");
  onTestFinished(() => child.kill("SIGKILL"));
  let output = "";
  const port = await new Promise((resolve, reject) => {
    const gather = (chunk) => {
      output += chunk;
      const [, found] = /:(\d+)\/mcp\n/.exec(output) ?? [];
      if (found) resolve(found);
    };
    child.stdout.on("data", gather);
    child.stderr.on("data", gather);
    closed.then(() => reject(new Error(output)), reject);
  });
  const stop = async () => child.kill("SIGTERM") && (await closed)[0];
  return { url: `http://127.0.0.1:${port}/mcp`, port, output: () => output, stop };
}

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
