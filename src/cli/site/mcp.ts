import type { Command } from "commander";
import type { ConsentMode } from "../../actions/runner.ts";
import { openSiteForClients, type SiteLocations } from "../../app/open-site.ts";
import { serveOnStdio } from "../../transport/stdio.ts";
import { printMessage } from "../base/terminal.ts";

export interface McpFlags {
  readonly consent: ConsentMode;
  readonly maxResult: number;
  readonly maxPages: number;
  readonly private?: boolean;
  readonly http?: number;
  readonly host?: string;
  readonly allowHost?: readonly string[];
}

export async function runMcp(location: SiteLocations, flags: McpFlags, command: Command): Promise<void> {
  if (flags.http !== undefined) return (await import("./mcp-http.ts")).runMcpOverHttp(location, flags.http, flags);
  if (flags.host ?? flags.allowHost) command.error("error: --host and --allow-host need --http <port>");
  if (flags.private) command.error("error: --private needs --http <port>");
  const { consent, maxResult: maxResultKb, maxPages } = flags;
  const site = openSiteForClients(location, { consent, maxResultKb, maxPages });
  if (process.stdin.isTTY)
    printMessage("Waiting for an MCP client on standard input. `foyer connect` prints the config for one.");
  await serveOnStdio(site, printMessage);
  // A crawl would go on, and keep the process alive, after its client has left.
  await site.close();
}
