import type { Client, Tool } from "@modelcontextprotocol/client";
import * as z from "zod";
import { isObject, type JsonObject, nestsDeeperThan } from "../../core/json.ts";
import { messageOf } from "../../core/problem.ts";
import { shorten } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH } from "../../sdk/delivery.ts";
import { text } from "../../sdk/wire/common.ts";
import { checkEndpoint } from "../catalog/endpoints.ts";
import { checkSchema } from "../catalog/schemas.ts";
import type { Attempt } from "../jobs/job.ts";
import type { Services } from "../services.ts";
import { couldNotConnect, type Provider, type ProviderTool } from "./provider.ts";

const MAX_TOOLS = 300;
const LISTING_TIMEOUT_MS = 20_000;

const headerValue = z.string().regex(/^[ -~]{1,8000}$/, "must be one line of ASCII");
const credentials = z.strictObject({
  url: text(2000),
  token: headerValue.optional(),
  headers: z.record(z.string().regex(/^[\w-]+$/, "must be a header's name"), headerValue).optional(),
});
type Credentials = z.output<typeof credentials>;

async function connected<T>(
  { url, token, headers }: Credentials,
  { http }: Services,
  signal: AbortSignal,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const sdk = await import("@modelcontextprotocol/client");
  const client = new sdk.Client({ name: "foyer", version: VERSION }, { versionNegotiation: { mode: "auto" } });
  const transport = new sdk.StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers } },
    fetch: (address, init) =>
      http.fetch(
        address,
        { ...init, signal: AbortSignal.any([signal, ...(init?.signal ? [init.signal] : [])]) },
        MAX_PAYLOAD_BYTES,
      ),
  });
  try {
    await client.connect(transport, { signal });
    return await work(client);
  } finally {
    // The result is in hand, so nothing waits for the goodbye.
    void transport
      .terminateSession()
      .catch(() => {})
      .then(() => client.close());
  }
}

/** A schema that we cannot check is left to the server that wrote it. */
function usableSchema(schema: JsonObject): string | null {
  try {
    checkSchema("inputSchema", schema);
    return JSON.stringify(schema);
  } catch {
    return null;
  }
}

function toolOf({ name, title, description, inputSchema, annotations }: Tool): ProviderTool {
  return {
    tool: name,
    title: title && shorten(title, 200),
    description: description && shorten(description, 10_000),
    inputSchema: usableSchema(inputSchema as JsonObject),
    // Its idempotentHint is not trusted with a retry.
    annotations: { read_only: annotations?.readOnlyHint, destructive: annotations?.destructiveHint },
  };
}

export const mcp: Provider<Credentials> = {
  credentials,
  checkAddress: ({ url }, policy) => checkEndpoint("credentials.url", url, policy),

  async listTools(account, services): Promise<ProviderTool[]> {
    const signal = AbortSignal.timeout(LISTING_TIMEOUT_MS);
    const { tools } = await connected(account, services, signal, (client) => client.listTools(undefined, { signal }));
    if (tools.length > MAX_TOOLS) throw new Error(`it has over ${MAX_TOOLS} tools`);
    const listed: ProviderTool[] = [];
    for (const tool of tools) {
      listed.push(toolOf(tool));
      // Each schema is compiled, and other requests get their turn between them.
      await new Promise(setImmediate);
    }
    return listed;
  },

  async call({ credentials: account, tool, input, signal, lastCheck }, services): Promise<Attempt> {
    let hasBegun = false;
    try {
      return await connected(account, services, signal, async (client) => {
        const denial = await lastCheck();
        if (denial) return denial;
        hasBegun = true;
        const result = await client.callTool(
          { name: tool, arguments: input },
          { signal, timeout: services.settings.deliveryTimeoutMs },
        );
        const words = result.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
        if (result.isError)
          return { outcome: "unconfirmed", errorType: "tool_error", error: words || "The tool reported an error." };
        const output = isObject(result.structuredContent)
          ? result.structuredContent
          : ({ content: result.content } as JsonObject);
        return nestsDeeperThan(output, MAX_PAYLOAD_DEPTH)
          ? { outcome: "sent", errorType: "invalid_response", error: "The result nests too deep." }
          : { outcome: "sent", output };
      });
    } catch (error) {
      if (!hasBegun) return couldNotConnect(error);
      const { ProtocolError, SdkHttpError } = await import("@modelcontextprotocol/client");
      return error instanceof ProtocolError || error instanceof SdkHttpError
        ? {
            outcome: "unconfirmed",
            errorType: "tool_error",
            error: `The MCP server refused the call (${messageOf(error)}).`,
          }
        : {
            outcome: "unknown",
            errorType: "no_answer",
            error: `The call left, and no answer came (${messageOf(error)}).`,
          };
    }
  },
};
