import type { Problem } from "../../../core/problem.ts";
import { CONFIG_FILE, htmlPath } from "../../../format/paths.ts";
import type { Config, Redirect } from "../../config/load.ts";
import { ROBOTS_PATH, warnOfUnreadRobots } from "../../emit/visitors/robots.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { brokenLinks, type IdsByUrl, type LinkUse } from "../../markup/broken-links.ts";
import { splitUrl } from "../../markup/site-map.ts";
import type { Findings } from "../../site/findings.ts";
import type { OutputFile } from "../../site/output-file.ts";
import type { SiteInfo } from "../../site/site.ts";
import { signpostPage } from "../../theme/document.ts";
import type { LoadContext, LoadedSite } from "../common/source.ts";
import { NOT_FOUND_URL } from "../common/source-files.ts";
import { loadLinkedFiles } from "./linked-files.ts";
import { fileOf, type SitePlan } from "./plan.ts";
import type { RenderedPage } from "./render-page.ts";
import { type RenderedSite, SiteRenderer } from "./render-site.ts";
import { withRepeatsMerged } from "./repeated-warnings.ts";
import { entriesWithoutPage, publicCollections, siteForAgents } from "./visibility.ts";

/** A site whose HTML Foyer renders itself. */
export interface GeneratedSite extends LoadedSite {
  /** The paths of the files in public/. Each replaces any generated file at its path. */
  readonly publicPaths: readonly string[];
  /** Set if this kind of source is in error when it has no page. */
  readonly errorIfEmpty?: Problem;
  /** Checks the pages' links, given every path that was published. */
  findBrokenLinks(published: ReadonlySet<string>): Problem[];
}

export function siteInfoOf(config: Config, defaultTitle: () => string): SiteInfo {
  const { title, description = null, url = null, lang = "en" } = config.site;
  return { title: title?.trim() || defaultTitle(), description, url, lang };
}

/** Renders a plan, sends its HTML to the context's output, and returns the site. */
export async function loadPlannedSite(
  files: ProjectFiles,
  plan: SitePlan,
  context: LoadContext,
): Promise<GeneratedSite> {
  const { config, findings, htmlOutput } = context;
  const { info, publicPaths } = plan;
  checkPublicFiles(config, publicPaths, findings);
  const rendered = await new SiteRenderer(files, plan, context).render();
  const { pages, documents } = await loadLinkedFiles(files, plan, rendered.pages, findings);
  const collections = publicCollections(plan, rendered, config);
  const site = siteForAgents(plan, pages, collections, config);
  const logs = [...pages.flatMap((page) => page.logs), ...entriesWithoutPage(collections).map(({ body }) => body.log)];

  const pagePaths = new Set(pages.map((page) => htmlPath(page.plan.url)));
  const redirects = redirectsNeedingPage(config, pagePaths, findings);
  warnOfUnreadRobots(info, config, publicPaths.includes(ROBOTS_PATH) ? `public${ROBOTS_PATH}` : undefined, findings);
  if (htmlOutput) {
    const taken = new Set([...pagePaths, ...redirects.map(({ from }) => htmlPath(from))]);
    for (const file of fallbackPages(rendered)) {
      if (!taken.has(file.path)) htmlOutput(file);
    }
    for (const warning of withRepeatsMerged(logs.flatMap((log) => log.warnings))) findings.warn(warning);
  }

  return {
    site: { ...site, pages: [...site.pages, ...documents.flatMap(({ page }) => page ?? [])] },
    visitors: {
      redirects,
      robots: { hasSitemap: true },
      sitemap: pages.flatMap((page) => page.sitemapEntry ?? []),
      assets: new Map(logs.flatMap((log) => log.assets).map(({ asset, path }) => [path, files.absolute(asset.file)])),
      hasSearchBox: plan.conventions.hasNavigation || logs.some((log) => log.hasSearch),
      needsNoJekyll: true,
    },
    pages: [
      ...pages.map((page) => ({ url: page.plan.url, source: fileOf(page.plan) })),
      ...documents.flatMap(({ page, file }) => (page ? [{ url: page.url, source: file }] : [])),
    ],
    publicPaths,
    findBrokenLinks: linkChecker([...logs.flatMap((log) => log.links), ...redirectLinks(config)], idsByUrl(pages)),
  };
}

/** The check runs last of all. A closure in `loadPlannedSite` would keep every page's source in memory until then. */
function linkChecker(links: readonly LinkUse[], ids: IdsByUrl): GeneratedSite["findBrokenLinks"] {
  return (published) => brokenLinks(links, published, ids);
}

/** Checks that the files which the config names are in public/. */
function checkPublicFiles(config: Config, publicPaths: readonly string[], findings: Findings): void {
  const named = [
    { key: "site.image", path: config.site.image },
    ...config.appearance.fonts.map(({ src }) => ({ key: "fonts", path: src })),
  ];
  for (const { key, path } of named) {
    if (!path || publicPaths.includes(path)) continue;
    findings.errors.push({
      code: "invalid_config",
      file: CONFIG_FILE,
      key,
      message: `${key} names ${path}, and there is no public${path}.`,
      hint: "Add the file, or correct the path.",
    });
  }
}

/** Refuses a redirect from a page's address. Of several redirects that would be one file, it keeps the first. */
function redirectsNeedingPage(config: Config, pagePaths: ReadonlySet<string>, findings: Findings): Redirect[] {
  const byPath = new Map<string, Redirect>();
  for (const redirect of config.redirects) {
    const path = htmlPath(redirect.from);
    if (pagePaths.has(path)) {
      const message = `${redirect.from} is both a page and a redirect.`;
      findings.errors.push({ code: "invalid_config", ...redirect.location, message, hint: "Remove one." });
    } else if (!byPath.has(path)) {
      byPath.set(path, redirect);
    }
  }
  return [...byPath.values()];
}

/** Makes the pages that visitors need if the site lacks its own. */
function fallbackPages({ theme, navigation }: RenderedSite): OutputFile[] {
  const home = { url: "/", title: "Go to the home page" };
  const notFound = signpostPage(theme, { url: NOT_FOUND_URL, title: "Page not found" }, navigation, home);
  return [notFound, ...(navigation?.bareFolders ?? []).map((folder) => signpostPage(theme, folder, navigation))];
}

function redirectLinks({ redirects }: Config): LinkUse[] {
  return redirects
    .filter(({ to }) => to.startsWith("/"))
    .map(({ to, location }) => ({ ...splitUrl(to), written: to, location }));
}

function idsByUrl(pages: readonly RenderedPage[]): IdsByUrl {
  return new Map(pages.map(({ plan, logs }) => [plan.url, new Set(logs.flatMap(({ ids }) => [...ids]))]));
}
