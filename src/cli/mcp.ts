import type { ConsentMode } from "../actions/runner.ts";
import { openSite, type SiteLocation } from "../app/open-site.ts";
import { serveOnStdio } from "../transport/stdio.ts";
import { tell } from "./terminal.ts";

export async function runMcp(
  location: SiteLocation,
  flags: { consent: ConsentMode; maxResult: number },
): Promise<void> {
  const site = openSite(location, { consent: flags.consent, maxResultKb: flags.maxResult });
  if (process.stdin.isTTY)
    tell("Waiting for an MCP client on standard input. `foyer connect` prints the config for one.");
  await serveOnStdio(site, tell);
}
