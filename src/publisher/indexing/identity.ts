import { decodeXML } from "entities";
import { decodePath } from "../../format/paths.ts";
import type { Config } from "../config/load.ts";
import type { SiteInfo } from "../site.ts";
import type { Head } from "./head.ts";

function commonest(values: readonly (string | undefined)[], atLeast = 1): string | undefined {
  const counts = new Map<string, number>();
  for (const value of values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  const [best] = [...counts].sort(([, a], [, b]) => b - a);
  return best && best[1] >= atLeast ? best[0] : undefined;
}

/** A path without the endings that hosts treat as optional. */
function bare(path: string): string {
  return path.replace(/(?:\/index)?\.html?$|\/$/, "");
}

/** What is left of a page's full address once its own path is taken off the end. */
function rootOf(address: string | undefined, pageUrl: string): string | undefined {
  if (!address || !/^https?:/.test(address) || !URL.canParse(address)) return undefined;
  const { origin, pathname } = new URL(address);
  const [path, own] = [bare(decodePath(pathname)), bare(pageUrl)];
  return path.endsWith(own) ? new URL(`${origin}${path.slice(0, path.length - own.length)}/`).href : undefined;
}

function rootInSitemap(sitemap: string, pageUrls: readonly string[]): string | undefined {
  const addresses = [...sitemap.matchAll(/<loc>\s*([^<\s]+)/g)]
    .slice(0, 200)
    .map(([, address = ""]) => decodeXML(address));
  // Longest first, since the home page's path ends every address.
  const urls = pageUrls.toSorted((a, b) => b.length - a.length);
  return commonest(
    addresses
      .filter((address) => !address.endsWith(".xml"))
      .map((address) => {
        const path = bare(decodePath(address));
        return rootOf(address, urls.find((url) => path.endsWith(bare(url))) ?? "/");
      }),
  );
}

const TITLE_SEPARATOR = /\s(?:[|·•»–—-]|::)\s/;

export interface Sample {
  readonly url: string;
  readonly head: Head;
}

/** The site's name, address and language: from the config, or else from what most of its pages say. */
export function identify(
  given: Config["site"],
  samples: readonly Sample[],
  pageUrls: readonly string[],
  sitemap: string,
): SiteInfo {
  const home = samples.find(({ url }) => url === "/")?.head;
  const heads = samples.map(({ head }) => head);
  const titleEnds = heads.flatMap(({ title }) => {
    const parts = title.split(TITLE_SEPARATOR);
    return parts.length > 1 ? [parts.at(-1), parts[0]] : [];
  });
  return {
    title:
      given.title ??
      commonest(heads.map(({ siteName }) => siteName)) ??
      commonest(titleEnds, Math.max(2, heads.length / 3)) ??
      (home?.title || "Website"),
    description: given.description ?? home?.description ?? null,
    url:
      given.url ??
      commonest(samples.map(({ url, head }) => rootOf(head.canonical, url))) ??
      rootInSitemap(sitemap, pageUrls) ??
      null,
    lang: given.lang ?? commonest(heads.map(({ lang }) => lang)) ?? "en",
  };
}

/** A page's `<title>` without the site's name. */
export function ownTitle({ title }: Head, site: SiteInfo): string {
  return (
    title
      .split(TITLE_SEPARATOR)
      .filter((part) => part !== site.title)
      .join(" – ") || title
  );
}
