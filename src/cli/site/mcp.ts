import type { Command } from "commander";
import type { ConsentMode } from "../../actions/runner.ts";
import { openSiteForClients, type SiteLocation } from "../../app/open-site.ts";
import { serveOnStdio } from "../../transport/stdio.ts";
import { printMessage } from "../base/terminal.ts";

export interface McpFlags {
  readonly consent: ConsentMode;
  readonly maxResult: number;
  readonly http?: number;
  readonly host?: string;
  readonly allowHost?: readonly string[];
}

export async function runMcp(location: SiteLocation, flags: McpFlags, command: Command): Promise<void> {
  if (flags.http !== undefined) return (await import("./mcp-http.ts")).runMcpOverHttp(location, flags.http, flags);
  if (flags.host ?? flags.allowHost) command.error("error: --host and --allow-host need --http <port>");
  const site = openSiteForClients(location, { consent: flags.consent, maxResultKb: flags.maxResult });
  if (process.stdin.isTTY)
    printMessage("Waiting for an MCP client on standard input. `foyer connect` prints the config for one.");
  await serveOnStdio(site, printMessage);
}
