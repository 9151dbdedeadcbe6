import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { SiteHeaders } from "../../core/headers.ts";
import { messageOf } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { MAX_FILE_BYTES, REQUEST_TIMEOUT_MS } from "../../format/limits.ts";
import { MCP_PATH } from "../../format/paths.ts";
import { ANY_ADDRESS } from "../../net/guard.ts";
import { HttpClient } from "../../net/http-client.ts";
import type { Deployment } from "./deployment.ts";

/** Says what is wrong with a connected client's answers, if anything is. It calls no action. */
async function faultOf(client: Client, pageTitle: string | undefined): Promise<string | undefined> {
  const options = { timeout: REQUEST_TIMEOUT_MS };
  const { tools } = await client.listTools(undefined, options);
  if (!tools.some(({ name }) => name === "search")) return "it lists no search tool";
  const { content, isError } = await client.callTool(
    { name: "search", arguments: { query: pageTitle || "home" } },
    options,
  );
  const [first] = content;
  return isError ? `a search answered ${mention(first?.type === "text" ? first.text : "with an error")}` : undefined;
}

/** Connects to the site's own MCP address as an assistant would, and runs one search. */
export async function checkOwnMcp(
  site: Deployment,
  headers: SiteHeaders,
  pageTitle: string | undefined,
): Promise<void> {
  const url = new URL(site.location + MCP_PATH);
  // The user typed this address, so it may be a private one.
  const http = new HttpClient(ANY_ADDRESS);
  const client = new Client({ name: "foyer-check", version: VERSION });
  const transport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers: { ...headers } },
    fetch: (address, init = {}) => http.fetch(address, init, MAX_FILE_BYTES),
  });
  const fault = await client
    .connect(transport, { timeout: REQUEST_TIMEOUT_MS })
    .then(() => faultOf(client, pageTitle))
    .catch((error) => mention(messageOf(error)));
  await client.close();
  await http.close();
  if (!fault) return;
  const hint = "Deploy the function and the host's files that --target wrote, and look at the function's log.";
  site.faults.error({ code: "broken_mcp", message: `The site's MCP address ${url} does not work: ${fault}.`, hint });
}
