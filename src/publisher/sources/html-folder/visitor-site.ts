import { htmlPath } from "../../../format/paths.ts";
import type { Config, Redirect } from "../../config/load.ts";
import type { VisitorSite } from "../../emit/common/emitter.ts";
import { SITEMAP_PATH } from "../../emit/visitors/feeds.ts";
import { NO_JEKYLL_PATH } from "../../emit/visitors/no-jekyll.ts";
import { ROBOTS_PATH, warnOfUnreadRobots } from "../../emit/visitors/robots.ts";
import type { ProjectFiles } from "../../input/files.ts";
import type { WrittenFiles } from "../../output/written-files.ts";
import type { Findings } from "../../site/findings.ts";
import type { SiteInfo } from "../../site/site.ts";

/** Decides which files to add for the visitors of an indexed site. Nothing that the site has already is replaced. */
export function planVisitorFiles(
  files: ProjectFiles,
  written: WrittenFiles,
  site: SiteInfo,
  config: Config,
  findings: Findings,
): VisitorSite {
  const isJekyllSource = ["_config.yml", "_config.yaml"].some((file) => files.exists(file));
  if (isJekyllSource) {
    const message = "This is a Jekyll source, and Jekyll hides /_mira/ and turns .md files into pages.";
    findings.warn({ code: "jekyll_source", message, hint: "Index the built _site folder, and deploy that." });
  }
  if (!site.url) {
    const message = "The site's address is unknown, so links assume the host's root.";
    findings.warn({ code: "no_site_url", message, hint: "Give it with --url." });
  }
  return {
    robots: planRobots(written, site, config, findings),
    redirects: planRedirects(written, config, findings),
    needsNoJekyll: !isJekyllSource && !written.isForeign(NO_JEKYLL_PATH, ""),
  };
}

function planRobots(written: WrittenFiles, site: SiteInfo, config: Config, findings: Findings): VisitorSite["robots"] {
  if (Object.values(config.crawlers).every((rule) => rule === undefined)) return undefined;
  const hasOwnRobots = written.isForeign(ROBOTS_PATH);
  warnOfUnreadRobots(site, config, hasOwnRobots ? ROBOTS_PATH.slice(1) : undefined, findings);
  return hasOwnRobots ? undefined : { hasSitemap: written.isForeign(SITEMAP_PATH) };
}

function planRedirects(written: WrittenFiles, config: Config, findings: Findings): Redirect[] {
  return config.redirects.filter(({ from, location }) => {
    if (!written.isForeign(htmlPath(from))) return true;
    const message = `The site has a file at ${from}, which is kept, so this redirect is not made.`;
    findings.warn({ code: "file_kept", ...location, message, hint: "Remove the file or the redirect." });
    return false;
  });
}
