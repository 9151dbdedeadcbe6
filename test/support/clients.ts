import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioClientTransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished } from "vitest";
import { cacheEnv, FOYER } from "./command.ts";
import { IS_QUICK_RUN, NODE_FLAGS } from "./quick-run.ts";

/** Other tests use "v2 legacy", so the quick run still has both protocol eras. */
export const CLIENT_KINDS = IS_QUICK_RUN ? ["v2 modern"] : ["v1", "v2 legacy", "v2 modern"];
export const YES = { action: "accept", content: { decision: "send" } };

/** An official client, not yet connected. `answer` plays the person. */
export function officialClient(kind, { answer, declaresForms = answer !== undefined, onToolsChanged } = {}) {
  const identity = { name: "test", version: "1.0.0" };
  const capabilities = declaresForms ? { elicitation: {} } : {};
  if (kind === "v1") {
    const client = new ClientV1(identity, { capabilities });
    if (answer) client.setRequestHandler(ElicitRequestSchema, ({ params }) => answer(params));
    if (onToolsChanged) client.setNotificationHandler(ToolListChangedNotificationSchema, onToolsChanged);
    return client;
  }
  const client = new Client(identity, {
    capabilities,
    ...(kind === "v2 modern" && { versionNegotiation: { mode: "auto" } }),
    ...(onToolsChanged && { listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: onToolsChanged } } }),
  });
  if (answer) client.setRequestHandler("elicitation/create", ({ params }) => answer(params));
  return client;
}

export function sessionOf(client, kind) {
  const call = async (name, input = {}, options = undefined) => {
    const request = { name, arguments: input };
    const result = await (kind === "v1"
      ? client.callTool(request, undefined, options)
      : client.callTool(request, options));
    return { text: result.content[0].text, note: result.content[1]?.text, isError: result.isError === true };
  };
  const json = async (name, input = {}) => {
    const { text, isError } = await call(name, input);
    expect(isError, text).toBe(false);
    return JSON.parse(text);
  };
  const error = async (name, input = {}) => {
    const { text, isError } = await call(name, input);
    expect(isError, text).toBe(true);
    return text;
  };
  const tools = async () => (await client.listTools()).tools;
  return { client, call, json, error, tools };
}

/** Starts `foyer mcp` with these flags, and connects an official client to it. */
export async function connect(flags, { kind = "v2 legacy", env, cwd, ...options } = {}) {
  const client = officialClient(kind, options);
  const Transport = kind === "v1" ? StdioClientTransportV1 : StdioClientTransport;
  await client.connect(
    new Transport({
      command: process.execPath,
      args: [...NODE_FLAGS, FOYER, "mcp", ...flags],
      env: { ...cacheEnv(), ...env },
      cwd,
    }),
  );
  onTestFinished(() => client.close());
  return sessionOf(client, kind);
}
