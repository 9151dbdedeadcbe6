import { serveMcp } from "../../app/mcp-server.ts";
import type { SiteLocation } from "../../app/open-site.ts";
import { tell } from "../base/terminal.ts";
import type { McpFlags } from "./mcp.ts";

const SHORTEST_SAFE_TOKEN = 16;

export async function runMcpOverHttp(location: SiteLocation, port: number, flags: McpFlags): Promise<void> {
  const token = process.env.FOYER_MCP_TOKEN || undefined;
  const { host, allowHost: allowedHosts, consent, maxResult: maxResultKb } = flags;
  const server = await serveMcp(location, { port, host, allowedHosts, token, consent, maxResultKb });
  // Once only, so that a second signal ends the process at once.
  const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  const lines = [
    `Serving MCP at ${server.url}`,
    server.shared && "Other machines can read the site here, and it is treated as untrusted.",
    server.shared && !token && "Its actions are not offered. To offer them, set FOYER_MCP_TOKEN.",
    token && "Actions are offered only to clients that send FOYER_MCP_TOKEN as a bearer token.",
    token && token.length < SHORTEST_SAFE_TOKEN && "warning: FOYER_MCP_TOKEN is short enough to guess.",
  ];
  tell(lines.filter(Boolean).join("\n"));
  await stopped;
  await server.close();
}
