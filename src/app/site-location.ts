import { createHash } from "node:crypto";
import { basename, dirname, resolve } from "node:path";
import type { SiteHeaders } from "../core/headers.ts";
import { canonicalJson } from "../core/json.ts";

/** A project or folder of Markdown, a built folder, or a deployed site. Only `root` is trusted. */
export type SiteLocation =
  | { readonly root: string }
  | { readonly dir: string }
  | {
      readonly url: string;
      /** Sent with each read from the site's origin, and never with an action. */
      readonly headers?: SiteHeaders;
    };

export interface NamedSite {
  /** Lowercase letters, digits and hyphens, beginning with a letter. */
  readonly name: string;
  readonly location: SiteLocation;
}

/** A name is short, since some clients allow 60 characters for a server's name and a tool's together. */
const MAX_NAME_LENGTH = 20;
const HASH_LENGTH = 4;

export function headersOf(location: SiteLocation): SiteHeaders {
  return ("url" in location && location.headers) || {};
}

/** A site's URL or its folder's absolute path, the same however it was typed. */
export function addressOf(location: SiteLocation): string {
  if (!("url" in location)) return resolve("root" in location ? location.root : location.dir);
  return URL.parse(location.url)?.href.replace(/\/*(?:\/llms(?:-full)?\.txt)?$/, "/") ?? location.url;
}

function slugOf(label: string): string {
  const slug = (label.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-");
  // Some model providers refuse a tool's name that begins with a digit.
  return /^[a-z]/.test(slug) ? slug : `site-${slug}`.replace(/-$/, "");
}

function withHash(slug: string, hashed: string): string {
  const start = slug.slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1).replace(/-$/, "");
  return `${start}-${createHash("sha256").update(hashed).digest("hex").slice(0, HASH_LENGTH)}`;
}

/** The name that a site has on its own. It comes from the address alone, so a site cannot choose it. */
function ownName(location: SiteLocation): string {
  const address = addressOf(location);
  const url = "url" in location ? URL.parse(address) : null;
  const folder = basename(basename(address) === "dist" ? dirname(address) : address);
  const slug = slugOf(url ? url.host.replace(/^www\./, "") + url.pathname : folder);
  // Any other character is lost in the slug, which would give /a-b/ and /a/b/ one name.
  const isPlainPath = /^[a-z\d/]*$/.test(url?.pathname ?? "");
  return slug.length <= MAX_NAME_LENGTH && isPlainPath ? slug : withHash(slug, address);
}

/** One name for a server of these sites, whatever their order. */
export function serverNameOf(locations: readonly SiteLocation[]): string {
  const names = nameSites(locations)
    .map(({ name }) => name)
    .sort();
  const joined = names.join("-");
  return joined.length <= MAX_NAME_LENGTH ? joined : withHash(joined, joined);
}

function keyOf(location: SiteLocation): string {
  return `${"root" in location ? "root" : "built"} ${addressOf(location)}`;
}

/**
 * Gives each site a distinct name, and drops a site that is given twice. Names do not depend on the order, since
 * clients remember permissions by a tool's name. Only one address with two credentials is numbered.
 */
export function nameSites(given: readonly SiteLocation[]): NamedSite[] {
  const distinct = new Map(given.map((location) => [canonicalJson([keyOf(location), headersOf(location)]), location]));
  const sites = [...distinct.values()].map((location) => ({ location, own: ownName(location), key: keyOf(location) }));
  const taken = new Set<string>();
  return sites.map(({ location, own, key }) => {
    const clashes = sites.some((other) => other.own === own && other.key !== key);
    const wanted = clashes ? withHash(own, key) : own;
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
    taken.add(name);
    return { name, location };
  });
}
