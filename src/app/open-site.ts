import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ConsentMode } from "../actions/runner.ts";
import { Failure } from "../core/problem.ts";
import { count, shorten } from "../core/text.ts";
import type { Toolbox } from "../core/tool.ts";
import { CONFIG_FILE } from "../format/paths.ts";
import { SiteTools } from "../mcp/site-tools.ts";
import { type AddressPolicy, ANY_ADDRESS, PUBLIC_ADDRESSES } from "../net/guard.ts";
import { createPrivateBuilder, type PrivateBuild } from "../publisher/incremental/private-build.ts";
import type { FileSource } from "../reader/source.ts";
import { deployedSource } from "./sources/deployed-source.ts";
import { FolderSource } from "./sources/folder-source.ts";

/** A project or folder of Markdown, a built folder, or a deployed site. Only `root` is trusted. */
export type SiteLocation = { readonly root: string } | { readonly dir: string } | { readonly url: string };

export interface OpenOptions {
  /** Default: auto. */
  readonly consent?: ConsentMode;
  /** The size of a result, unless its caller asks for more. Default: 24. */
  readonly maxResultKb?: number;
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

function sourceFor(location: SiteLocation, shared: boolean): FileSource {
  if ("url" in location) return deployedSource(location.url);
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

function siteTools(location: SiteLocation, options: OpenOptions, listWaitMs?: number): OpenSite {
  const { shared = false } = options;
  const trusted = !(shared || "url" in location || "dir" in location);
  return new SiteTools(sourceFor(location, shared), {
    trusted,
    policy: options.addressPolicy ?? (trusted ? ANY_ADDRESS : PUBLIC_ADDRESSES),
    consent: options.consent ?? "auto",
    maxResultBytes: (options.maxResultKb ?? 24) * 1000,
    listWaitMs,
  });
}

/**
 * Opens a site's tools. Nothing is read until the first call.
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
export function openSite(location: SiteLocation, options: OpenOptions = {}): OpenSite {
  return siteTools(location, options);
}

/**
 * Like `openSite`, but the list of tools waits only briefly for a slow host, because MCP clients give up on a slow
 * server.
 */
export function openSiteForClients(location: SiteLocation, options: OpenOptions): OpenSite {
  return siteTools(location, options, "url" in location ? HOST_WAIT_MS : undefined);
}
