import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ConsentMode } from "../actions/runner.ts";
import { checkHeaders } from "../core/headers.ts";
import { Failure } from "../core/problem.ts";
import { count, shorten } from "../core/text.ts";
import type { Toolbox } from "../core/tool.ts";
import { CONFIG_FILE } from "../format/paths.ts";
import { DEFAULT_RESULT_KB } from "../mcp/read/registry.ts";
import type { Member } from "../mcp/several/ask-all.ts";
import { SeveralSites } from "../mcp/several/several-sites.ts";
import type { SiteToolbox } from "../mcp/site-toolbox.ts";
import { SiteTools } from "../mcp/site-tools.ts";
import { type AddressPolicy, ANY_ADDRESS, PUBLIC_ADDRESSES } from "../net/guard.ts";
import { createPrivateBuilder, type PrivateBuild } from "../publisher/incremental/private-build.ts";
import type { FileSource } from "../reader/source.ts";
import { addressOf, headersOf, type NamedSite, nameSites, type SiteLocation } from "./site-location.ts";
import { deployedSource } from "./sources/deployed-source.ts";
import { FolderSource } from "./sources/folder-source.ts";

/** One site, or several behind one set of tools. */
export type SiteLocations = SiteLocation | readonly SiteLocation[];

export interface OpenOptions {
  /** Default: auto. */
  readonly consent?: ConsentMode;
  /** The size of a result, unless its caller asks for more. Default: 24. */
  readonly maxResultKb?: number;
  /** The most pages to crawl on each site that has no agent files. Default: 1,000. */
  readonly maxPages?: number;
  /** The addresses that actions may be sent to. Default: any for a `root`, and public ones otherwise. */
  readonly addressPolicy?: AddressPolicy;
  /** Whether other machines use the tools. Then even a `root` is untrusted, and its broken files are not named. */
  readonly shared?: boolean;
}

export interface OpenSite extends Required<Toolbox> {
  close(): Promise<void>;
}

const HOST_WAIT_MS = 2000;

function existingFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return resolve(path);
  throw new Failure({ code: "no_folder", message: `There is no folder at ${resolve(path)}.`, hint: "Check the path." });
}

function leftOutNotes({ leftOut }: PrivateBuild): string[] {
  if (leftOut.length === 0) return [];
  const reasons = leftOut
    .slice(0, 3)
    .map(({ file, reason }) => shorten(reason.startsWith(file) ? reason : `${file}: ${reason}`, 400));
  const others = leftOut.slice(3).map(({ file }) => file);
  const lines = [`Left out as broken, ${count(leftOut.length, "file")}:`, ...reasons];
  if (others.length > 0) lines.push(shorten(`Also: ${others.join(", ")}`, 600), "`foyer build` lists every problem.");
  return [lines.join("\n")];
}

function sourceFor(location: SiteLocation, { shared, maxPages }: OpenOptions): FileSource {
  checkHeaders(headersOf(location));
  if ("url" in location) return deployedSource(location.url, { headers: location.headers, maxPages });
  if ("dir" in location) return new FolderSource(existingFolder(location.dir));
  const root = existingFolder(location.root);
  const builder = createPrivateBuilder(root);
  return new FolderSource(root, {
    actionsFile: join(root, CONFIG_FILE),
    rebuild: async () => {
      const build = await builder.current();
      return { folder: build.folder, notes: shared ? [] : leftOutNotes(build) };
    },
  });
}

function toolsOf(
  { name, location }: NamedSite,
  options: OpenOptions,
  { isOneOfSeveral, hostWaitMs }: { isOneOfSeveral: boolean; hostWaitMs?: number },
): Member {
  const { shared = false } = options;
  const isDeployed = "url" in location;
  const trusted = !(shared || isDeployed || "dir" in location);
  const label = shared && !isDeployed ? { site: name } : { site: name, address: addressOf(location) };
  const tools = new SiteTools(sourceFor(location, options), {
    label,
    isOneOfSeveral,
    trusted,
    policy: options.addressPolicy ?? (trusted ? ANY_ADDRESS : PUBLIC_ADDRESSES),
    consent: options.consent ?? "auto",
    maxResultBytes: maxResultBytesOf(options),
    listWaitMs: isDeployed ? hostWaitMs : undefined,
  });
  return { label, tools };
}

function maxResultBytesOf({ maxResultKb = DEFAULT_RESULT_KB }: OpenOptions): number {
  return maxResultKb * 1000;
}

/** Opens the tools of one site or of several. The list of tools waits `hostWaitMs` for a host, or as long as it takes. */
export function openToolbox(locations: SiteLocations, options: OpenOptions, hostWaitMs?: number): SiteToolbox {
  const sites = nameSites([locations].flat());
  const isOneOfSeveral = sites.length > 1;
  const members = sites.map((site) => toolsOf(site, options, { isOneOfSeveral, hostWaitMs }));
  const [first] = members;
  if (!first)
    throw new Failure({ code: "no_site", message: "The list of sites is empty.", hint: "Give at least one." });
  return isOneOfSeveral ? new SeveralSites(members, maxResultBytesOf(options)) : first.tools;
}

/**
 * Opens a site's tools, or one set of tools for a list of sites. Nothing is read until the first call.
 *
 * @example
 * ```js
 * const site = openSite({ url: "https://example.com/docs/" });
 * const result = await site.callTool("search", { query: "opening hours" });
 * const [hit] = JSON.parse(result.text);
 * const page = await site.callTool("read_page", { url: hit.url, section: hit.section });
 * await site.close();
 * ```
 */
export function openSite(location: SiteLocations, options: OpenOptions = {}): OpenSite {
  return openToolbox(location, options);
}

/**
 * Like `openSite`, but the list of tools waits only briefly for a slow host, because MCP clients give up on a slow
 * server.
 */
export function openSiteForClients(location: SiteLocations, options: OpenOptions): SiteToolbox {
  return openToolbox(location, options, HOST_WAIT_MS);
}
