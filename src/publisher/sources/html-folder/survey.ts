import { decodeXML } from "entities";
import { decodePath } from "../../../format/paths.ts";
import { countOccurrences } from "../../base/count.ts";
import type { Config } from "../../config/load.ts";
import type { ConversionContext } from "../../convert/common/converter.ts";
import { htmlConverter, type ParsedHtml } from "../../convert/html/converter.ts";
import { type HtmlHead, TITLE_SEPARATOR } from "../../convert/html/head.ts";
import { findSiteTemplate, sampleBlocks, type TemplateSample } from "../../convert/html/site-template.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { Findings } from "../../site/findings.ts";

// Before any page is converted, a sample of the pages tells what the site is called, where it is served, and which
// blocks its template repeats.

export const SAMPLE_SIZE = 20;

export interface Sample {
  readonly url: string;
  readonly head: HtmlHead;
  readonly blocks: TemplateSample;
}

export function urlOfFile(file: string): string {
  return `/${file.replace(/(?<=^|\/)index\.html?$/i, "")}`;
}

/** `configured` is the config's `site` section, which overrides what the pages say. */
export function survey(
  files: ProjectFiles,
  documents: readonly string[],
  configured: Config["site"],
): Pick<ConversionContext, "site" | "template"> {
  const htmlFiles = documents.filter((file) => htmlConverter.fileName.test(file));
  const step = Math.ceil(htmlFiles.length / SAMPLE_SIZE);
  // A broken page is reported later, when it is converted.
  const ignored = new Findings();
  const samples = htmlFiles
    .filter((file, index) => index % step === 0 || urlOfFile(file) === "/")
    .flatMap(
      (file) =>
        ignored.attempt(file, () =>
          sampleOf(htmlConverter.parse(files.bytes(file, htmlConverter.maxBytes), file), urlOfFile(file)),
        ) ?? [],
    );
  const sitemap = ["sitemap.xml", "sitemap-0.xml"]
    .filter((file) => files.exists(file))
    .map((file) => ignored.attempt(file, () => files.text(file)) ?? "")
    .join("");

  const url = configured.url ?? rootInCanonicalLinks(samples) ?? rootInSitemap(sitemap, htmlFiles.map(urlOfFile));
  return surveySamples(samples, { ...configured, url });
}

export function surveySamples(
  samples: readonly Sample[],
  configured: Partial<Config["site"]>,
): Pick<ConversionContext, "site" | "template"> {
  const home = samples.find(({ url }) => url === "/")?.head;
  const heads = samples.map(({ head }) => head);
  const site = {
    title: configured.title ?? siteNameIn(heads) ?? (home?.title || "Website"),
    description: configured.description ?? home?.description ?? null,
    url: configured.url ?? null,
    lang: configured.lang ?? mostCommon(heads.map(({ lang }) => lang)) ?? "en",
  };
  return { site, template: findSiteTemplate(samples.map(({ blocks }) => blocks)) };
}

/** This must come before the page is converted, which changes its tree. */
export function sampleOf({ document, head }: ParsedHtml, url: string): Sample | undefined {
  if (head.noindex || head.refreshTo) return undefined;
  return { url, head, blocks: sampleBlocks(document, head.lang) };
}

function mostCommon(values: readonly (string | undefined)[], minCount = 1): string | undefined {
  const [best] = [...countOccurrences(values.filter(Boolean))].sort(([, a], [, b]) => b - a);
  return best && best[1] >= minCount ? best[0] : undefined;
}

/** Takes `og:site_name`, or else the text that many titles begin or end with. */
function siteNameIn(heads: readonly HtmlHead[]): string | undefined {
  const titleEnds = heads.flatMap(({ title }) => {
    const parts = title.split(TITLE_SEPARATOR);
    return parts.length > 1 ? [parts.at(-1), parts[0]] : [];
  });
  return mostCommon(heads.map(({ siteName }) => siteName)) ?? mostCommon(titleEnds, Math.max(2, heads.length / 3));
}

/** Hosts treat a final `/`, `.html` or `/index.html` as optional. */
function withoutOptionalEnding(path: string): string {
  return path.replace(/(?:\/index)?\.html?$|\/$/, "");
}

/** Finds the site's address by taking a page's path within the site off the end of its whole address. */
function rootOf(address: string | undefined, pageUrl: string): string | undefined {
  if (!address || !/^https?:/.test(address) || !URL.canParse(address)) return undefined;
  const { origin, pathname } = new URL(address);
  const wholePath = withoutOptionalEnding(decodePath(pathname));
  const pagePath = withoutOptionalEnding(pageUrl);
  if (!wholePath.endsWith(pagePath)) return undefined;
  return new URL(`${origin}${wholePath.slice(0, wholePath.length - pagePath.length)}/`).href;
}

function rootInCanonicalLinks(samples: readonly Sample[]): string | undefined {
  return mostCommon(samples.map(({ url, head }) => rootOf(head.canonical, url)));
}

function rootInSitemap(sitemap: string, pageUrls: readonly string[]): string | undefined {
  const addresses = [...sitemap.matchAll(/<loc>\s*([^<\s]+)/g)]
    .slice(0, 200)
    .map(([, address = ""]) => decodeXML(address))
    .filter((address) => !address.endsWith(".xml"));
  // The longest are tried first, since the home page's empty path would match every address.
  const urls = pageUrls.toSorted((a, b) => b.length - a.length);
  const roots = addresses.map((address) => {
    const path = withoutOptionalEnding(decodePath(address));
    return rootOf(address, urls.find((url) => path.endsWith(withoutOptionalEnding(url))) ?? "/");
  });
  return mostCommon(roots);
}
