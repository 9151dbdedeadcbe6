import { compareText } from "../../../core/json.ts";
import { decodePath, publicUrl } from "../../../format/paths.ts";
import { escapeHtml } from "../../html/tags.ts";
import type { OutputFile } from "../../site/output-file.ts";
import type { SiteInfo } from "../../site/site.ts";
import type { Emitter, SitemapEntry } from "../common/emitter.ts";

export const SITEMAP_PATH = "/sitemap.xml";
const SITEMAP_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9";
/** The sitemap protocol allows no more in one file. */
const MAX_SITEMAP_URLS = 50_000;

/** Writes an XML element, or nothing if it has no text. Control characters become spaces, as XML cannot hold most. */
function element(name: string, text: string | undefined): string {
  return text ? `<${name}>${escapeHtml(text.replace(/\p{Cc}|[\ufffe\uffff]/gu, " "))}</${name}>` : "";
}

function xmlFile(path: string, lines: readonly string[]): OutputFile {
  return { path, text: `<?xml version="1.0" encoding="UTF-8"?>\n${lines.join("\n")}\n` };
}

/** Only a date written the ISO way counts. With no zone it is UTC, so that every machine builds the same bytes. */
function instantOf(text = ""): Date | undefined {
  const [, day, time = "00:00", zone = "Z"] = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+) ?(Z|[+-][\d:]+)?)?$/.exec(text) ?? [];
  const date = new Date(`${day}T${time}${zone}`);
  return Number.isNaN(date.getTime()) ? undefined : date;
}

function addressOf(site: SiteInfo, path: string): string {
  return new URL(publicUrl(site.url, path)).href;
}

function sitemaps(site: SiteInfo, pages: readonly SitemapEntry[]): OutputFile[] {
  const urls = pages
    .filter(({ url, canonical }) => !canonical || decodePath(canonical) === decodePath(publicUrl(site.url, url)))
    .toSorted((a, b) => compareText(a.url, b.url))
    .map(({ url, updated, date }) => {
      const modified = updated ?? date;
      const day = instantOf(modified) ? modified?.slice(0, 10) : undefined;
      return `<url>${element("loc", addressOf(site, url))}${element("lastmod", day)}</url>`;
    });
  const list = (path: string, part: number): OutputFile =>
    xmlFile(path, [
      `<urlset xmlns="${SITEMAP_NAMESPACE}">`,
      ...urls.slice(part * MAX_SITEMAP_URLS, (part + 1) * MAX_SITEMAP_URLS),
      "</urlset>",
    ]);
  if (urls.length <= MAX_SITEMAP_URLS) return [list(SITEMAP_PATH, 0)];
  const parts = Array.from({ length: Math.ceil(urls.length / MAX_SITEMAP_URLS) }, (_, part) =>
    list(`/sitemap-${part}.xml`, part),
  );
  const links = parts.map(({ path }) => `<sitemap>${element("loc", addressOf(site, path))}</sitemap>`);
  return [
    ...parts,
    xmlFile(SITEMAP_PATH, [`<sitemapindex xmlns="${SITEMAP_NAMESPACE}">`, ...links, "</sitemapindex>"]),
  ];
}

function feed(site: SiteInfo, path: string, pages: readonly SitemapEntry[]): OutputFile {
  const items = pages.map(({ url, title, description, date }) => {
    const address = addressOf(site, url);
    const fields = { title, link: address, guid: address, description, pubDate: instantOf(date)?.toUTCString() };
    const elements = Object.entries(fields).map(([name, text]) => element(name, text));
    return `<item>${elements.join("")}</item>`;
  });
  return xmlFile(path, [
    '<rss version="2.0"><channel>',
    element("title", `${site.title}: ${pages[0]?.collection}`),
    element("link", addressOf(site, "/")),
    element("description", site.description ?? site.title),
    element("language", site.lang),
    ...items,
    "</channel></rss>",
  ]);
}

/** Writes the sitemap and the RSS feeds. Both need whole addresses, so a site with no `site.url` has neither. */
export const feedsEmitter: Emitter = {
  audience: "visitors",
  emit({ site, visitors: { sitemap } }, output): void {
    if (!sitemap || !site.info.url) return;
    sitemaps(site.info, sitemap).forEach(output);
    for (const path of new Set(sitemap.flatMap((page) => page.feed ?? []))) {
      const pages = sitemap.filter((page) => page.feed === path);
      output(feed(site.info, path, pages));
    }
  },
};
