import { compareText } from "../../core/json.ts";
import { decodePath, publicUrl } from "../../format/paths.ts";
import { escapeHtml } from "../html/tags.ts";
import type { OutputFile, Page, SiteInfo } from "../site.ts";

export interface ListedPage extends Pick<Page, "url" | "title" | "description" | "date" | "collection"> {
  readonly updated?: string;
  readonly canonical?: string;
  readonly feed?: string;
}

export const SITEMAP_PATH = "/sitemap.xml";
const SITEMAP_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9";
/** The protocol's own limit. */
const MAX_SITEMAP_URLS = 50_000;

/** Nothing for an absent value. XML has no way to write most control characters. */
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

function sitemaps(site: SiteInfo, pages: readonly ListedPage[]): OutputFile[] {
  const urls = pages
    .filter(({ url, canonical }) => !canonical || decodePath(canonical) === decodePath(publicUrl(site.url, url)))
    .toSorted((a, b) => compareText(a.url, b.url))
    .map(({ url, updated, date }) => {
      const day = instantOf(updated ?? date) && (updated ?? date)?.slice(0, 10);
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

function feed(site: SiteInfo, path: string, pages: readonly ListedPage[]): OutputFile {
  const items = pages.map(({ url, title, description, date }) => {
    const address = addressOf(site, url);
    const fields = { title, link: address, guid: address, description, pubDate: instantOf(date)?.toUTCString() };
    return `<item>${Object.entries(fields)
      .map(([name, text]) => element(name, text))
      .join("")}</item>`;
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

/** The sitemap and the RSS feeds. Both need whole addresses, so a site with no `site.url` has neither. */
export function feedFiles(site: SiteInfo, pages: readonly ListedPage[]): OutputFile[] {
  if (!site.url) return [];
  const paths = new Set(pages.flatMap((page) => page.feed ?? []));
  return [
    ...sitemaps(site, pages),
    ...[...paths].map((path) =>
      feed(
        site,
        path,
        pages.filter((page) => page.feed === path),
      ),
    ),
  ];
}
