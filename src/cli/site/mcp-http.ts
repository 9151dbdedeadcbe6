import { serveMcp } from "../../app/mcp-server.ts";
import type { SiteLocations } from "../../app/open-site.ts";
import { printMessage } from "../base/terminal.ts";
import type { McpFlags } from "./mcp.ts";

const SHORTEST_SAFE_TOKEN = 16;

export async function runMcpOverHttp(location: SiteLocations, port: number, flags: McpFlags): Promise<void> {
  const token = process.env.FOYER_MCP_TOKEN || undefined;
  const { host, allowHost: allowedHosts, consent, maxResult: maxResultKb, maxPages } = flags;
  const server = await serveMcp(location, {
    port,
    host,
    allowedHosts,
    token,
    private: flags.private,
    consent,
    maxResultKb,
    maxPages,
  });
  // Each signal is handled only once, so that a second one ends the process at once.
  const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  const lines = [`Serving MCP at ${server.url}`];
  if (server.shared)
    lines.push(
      `Other machines can ${server.private ? "reach" : "read"} the site here, and it is treated as untrusted.`,
    );
  if (token) {
    const offered = server.private ? "Reading and actions" : "Actions";
    lines.push(`${offered} are offered only to clients that send FOYER_MCP_TOKEN as a bearer token.`);
    if (token.length < SHORTEST_SAFE_TOKEN) lines.push("warning: FOYER_MCP_TOKEN is short enough to guess.");
  } else if (server.shared) {
    lines.push("Its actions are not offered. To offer them, set FOYER_MCP_TOKEN.");
  }
  printMessage(lines.join("\n"));
  await stopped;
  await server.close();
}
