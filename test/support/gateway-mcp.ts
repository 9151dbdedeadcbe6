import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";
import { officialClient } from "./clients.ts";

/** An official client on a gateway's /mcp. `call` gives the texts of a result's blocks. */
export async function connectToGateway(gateway, key, kind = "v2 modern", query = "") {
  const client = officialClient(kind);
  const Transport = kind === "v1" ? TransportV1 : StreamableHTTPClientTransport;
  await client.connect(
    new Transport(new URL(`${gateway.url}/mcp${query}`), {
      requestInit: { headers: { authorization: `Bearer ${key}` } },
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input = {}, _meta = undefined) =>
    (await client.callTool({ name, arguments: input, _meta })).content.map(({ text }) => text);
  return { client, call, tools: async () => (await client.listTools()).tools };
}
