import type { Client, Tool } from "@modelcontextprotocol/client";
import * as z from "zod";
import { quoteLargeNumbers } from "../../../core/exact-numbers.ts";
import { type JsonObject, nestsDeeperThan } from "../../../core/json.ts";
import { messageOf } from "../../../core/problem.ts";
import { shorten } from "../../../core/text.ts";
import { VERSION } from "../../../core/version.ts";
import { ResponseTooLarge } from "../../../net/http-client.ts";
import { MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH } from "../../../sdk/delivery.ts";
import { text } from "../../../sdk/wire/common.ts";
import { errorTextOf, outputOf } from "../../../transport/tool-output.ts";
import { checkEndpoint } from "../../base/endpoints.ts";
import { checkSchema } from "../../base/json-schema.ts";
import type { Attempt } from "../../catalog/executor.ts";
import type { Services } from "../../services/services.ts";
import { couldNotConnect, type Listing, type Provider, type ProviderTool } from "./provider.ts";

const MAX_TOOLS = 300;
const LISTING_TIMEOUT_MS = 20_000;

const headerValue = z.string().regex(/^[ -~]{1,8000}$/, "must be one line of ASCII");
const credentials = z.strictObject({
  url: text(2000),
  token: headerValue.optional(),
  headers: z.record(z.string().regex(/^[\w-]+$/, "must be a header's name"), headerValue).optional(),
});
type Credentials = z.output<typeof credentials>;

/** Passes on a reply, line by line, with its large numbers quoted before the SDK can round them. */
async function* keepingDigits(body: ReadableStream, onTooLarge: (error: Error) => void): AsyncGenerator<Buffer> {
  const rewrite = (lines: string): Buffer =>
    Buffer.from(lines.replace(/[^\r\n]+/g, (line) => (/^(?:id|retry):/.test(line) ? line : quoteLargeNumbers(line))));
  let unfinished = "";
  try {
    for await (const text of body.pipeThrough(new TextDecoderStream())) {
      const end = text.lastIndexOf("\n") + 1;
      if (end > 0) {
        yield rewrite(unfinished + text.slice(0, end));
        unfinished = "";
      }
      unfinished += text.slice(end);
    }
  } catch (error) {
    if (error instanceof ResponseTooLarge) onTooLarge(error);
    throw error;
  }
  yield rewrite(unfinished);
}

async function connected<T>(
  { url, token, headers }: Credentials,
  { http }: Services,
  deadline: AbortSignal,
  work: (client: Client, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const sdk = await import("@modelcontextprotocol/client");
  // The SDK would go on waiting for a result whose stream was cut off.
  const overflow = new AbortController();
  const signal = AbortSignal.any([deadline, overflow.signal]);
  const client = new sdk.Client({ name: "foyer", version: VERSION }, { versionNegotiation: { mode: "auto" } });
  const transport = new sdk.StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers } },
    fetch: async (address, init) => {
      const either = AbortSignal.any(init?.signal ? [deadline, init.signal] : [deadline]);
      const response = await http.fetch(address, { ...init, signal: either }, MAX_PAYLOAD_BYTES);
      if (!response.ok || !response.body || init?.method !== "POST") return response;
      const body = keepingDigits(response.body, (error) => overflow.abort(error));
      return new Response(body, response);
    },
  });
  try {
    await client.connect(transport, { signal });
    return await work(client, signal);
  } catch (error) {
    throw overflow.signal.reason ?? error;
  } finally {
    // The result has arrived, so nothing waits for the session to close.
    void transport
      .terminateSession()
      .catch(() => {})
      .then(() => client.close());
  }
}

async function failureOfCall(error: unknown): Promise<Attempt> {
  const { ProtocolError, SdkError, SdkErrorCode, SdkHttpError } = await import("@modelcontextprotocol/client");
  const reason = messageOf(error);
  if (error instanceof ResponseTooLarge)
    return { outcome: "sent", errorType: "invalid_response", error: "The tool's result is larger than 1 MB." };
  if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult)
    return { outcome: "sent", errorType: "invalid_response", error: `The tool's result is not valid (${reason}).` };
  if (error instanceof ProtocolError || error instanceof SdkHttpError)
    return { outcome: "unconfirmed", errorType: "tool_error", error: `The MCP server refused the call (${reason}).` };
  return { outcome: "unknown", errorType: "no_answer", error: `The call left, and no answer came (${reason}).` };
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
    // The server's idempotentHint is left out, since a wrong one would make the gateway repeat an effect.
    annotations: { read_only: annotations?.readOnlyHint, destructive: annotations?.destructiveHint },
  };
}

export const mcp: Provider<Credentials> = {
  credentials,
  checkAddress: ({ url }, policy) => checkEndpoint("credentials.url", url, policy),

  async listTools(account, services): Promise<Listing> {
    const deadline = AbortSignal.timeout(LISTING_TIMEOUT_MS);
    const { tools } = await connected(account, services, deadline, (client, signal) =>
      client.listTools(undefined, { signal }),
    );
    if (tools.length > MAX_TOOLS) throw new Error(`it has over ${MAX_TOOLS} tools`);
    const listed: ProviderTool[] = [];
    for (const tool of tools) {
      listed.push(toolOf(tool));
      // Each schema is compiled, and other requests get their turn between them.
      await new Promise(setImmediate);
    }
    return { tools: listed };
  },

  async call(
    { credentials: given, tool, input, traceHeaders, signal: deadline, reauthorize },
    services,
  ): Promise<Attempt> {
    const account = { ...given, headers: { ...traceHeaders, ...given.headers } };
    let hasBegun = false;
    try {
      return await connected(account, services, deadline, async (client, signal) => {
        const refusal = await reauthorize();
        if (refusal) return refusal;
        hasBegun = true;
        const result = await client.callTool(
          { name: tool.tool, arguments: input },
          { signal, timeout: services.settings.deliveryTimeoutMs },
        );
        if (result.isError) return { outcome: "unconfirmed", errorType: "tool_error", error: errorTextOf(result) };
        const output = outputOf(result);
        return nestsDeeperThan(output, MAX_PAYLOAD_DEPTH)
          ? { outcome: "sent", errorType: "invalid_response", error: "The result nests too deep." }
          : { outcome: "sent", output };
      });
    } catch (error) {
      return hasBegun ? failureOfCall(error) : couldNotConnect(error);
    }
  },
};
