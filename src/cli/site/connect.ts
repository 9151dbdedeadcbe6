import { realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { openSite, type SiteLocation } from "../../app/open-site.ts";
import { printResult, tell } from "../base/terminal.ts";
import { CLIENTS, type ClientName, type ClientProfile } from "./clients.ts";

/** Short, since some clients allow 60 characters for a server's name and a tool's together. */
function serverName(label: string): string {
  return (
    label
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-")
      .slice(0, 20)
      .replace(/-$/, "") ?? "site"
  );
}

function describe(location: SiteLocation): { flag: string; value: string; label: string } {
  if ("url" in location)
    return { flag: "--url", value: location.url, label: new URL(location.url).hostname.replace(/^www\./, "") };
  const [flag, value] = "root" in location ? ["--root", resolve(location.root)] : ["--dir", resolve(location.dir)];
  return { flag, value, label: basename(basename(value) === "dist" ? dirname(value) : value) };
}

export async function runConnect(location: SiteLocation, client: ClientName): Promise<void> {
  // Refuses a missing folder or a bad address now, where the client would fail with no word of why.
  await openSite(location).close();
  const { place, needs, format }: ClientProfile = CLIENTS[client];
  const { flag, value, label } = describe(location);
  // Absolute paths, since desktop clients start servers without the shell's PATH or working folder.
  const args = [realpathSync(process.argv[1] ?? ""), "mcp", flag, value, ...(needs?.flags ?? [])];
  const variables = Object.entries(process.env).filter(([name, value]) => value && needs?.variables?.includes(name));
  const env = variables.length > 0 ? Object.fromEntries(variables) : undefined;
  tell([`Add this to ${place}.`, needs?.because].filter(Boolean).join(" "));
  printResult(format({ name: serverName(label), command: process.execPath, args, env }));
}
