import { realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { openSite, type SiteLocation } from "../../app/open-site.ts";
import { printMessage, printResult } from "../base/terminal.ts";
import { CLIENTS, type ClientName, type ClientProfile } from "./clients.ts";

/** The name is short, since some clients allow 60 characters for a server's name and a tool's together. */
function serverName(label: string): string {
  const words = label.toLowerCase().match(/[a-z\d]+/g);
  if (!words) return "site";
  return words.join("-").slice(0, 20).replace(/-$/, "");
}

function describe(location: SiteLocation): { flag: string; value: string; label: string } {
  if ("url" in location)
    return { flag: "--url", value: location.url, label: new URL(location.url).hostname.replace(/^www\./, "") };
  const flag = "root" in location ? "--root" : "--dir";
  const value = resolve("root" in location ? location.root : location.dir);
  return { flag, value, label: basename(basename(value) === "dist" ? dirname(value) : value) };
}

export async function runConnect(location: SiteLocation, client: ClientName): Promise<void> {
  // Opening the site reports a missing folder or a bad address now. Later, the client would fail without saying why.
  await openSite(location).close();
  const { configFile, needs, format }: ClientProfile = CLIENTS[client];
  const { flag, value, label } = describe(location);
  // The paths are absolute, since desktop clients start servers without the shell's PATH or working folder.
  const args = [realpathSync(process.argv[1] ?? ""), "mcp", flag, value, ...(needs?.flags ?? [])];
  const variables = Object.entries(process.env).filter(([name, value]) => value && needs?.variables?.includes(name));
  const env = variables.length > 0 ? Object.fromEntries(variables) : undefined;
  printMessage([`Add this to ${configFile}.`, needs?.reason].filter(Boolean).join(" "));
  printResult(format({ name: serverName(label), command: process.execPath, args, env }));
}
