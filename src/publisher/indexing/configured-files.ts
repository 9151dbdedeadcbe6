import { htmlPath } from "../../format/paths.ts";
import type { Config } from "../config/load.ts";
import type { Findings } from "../findings.ts";
import type { OutputFile, SiteInfo } from "../site.ts";
import { redirectPage } from "../visitors/document.ts";
import { SITEMAP_PATH } from "../visitors/feeds.ts";
import { ROBOTS_PATH, robotsFile, warnOfUnreadRobots } from "../visitors/robots.ts";
import type { OwnFiles } from "./own-files.ts";

/** What a config adds for the visitors of an indexed site: robots.txt and redirects, where the site has none of its own. */
export function configuredFiles(
  config: Config,
  site: SiteInfo,
  own: OwnFiles,
  findings: Findings,
): { files: OutputFile[]; redirects: Map<string, string> } {
  const files: OutputFile[] = [];
  if (Object.values(config.crawlers).some((rule) => rule !== undefined)) {
    const hasOwnRobots = own.isTaken(ROBOTS_PATH);
    warnOfUnreadRobots(site, config, hasOwnRobots ? ROBOTS_PATH.slice(1) : undefined, findings);
    if (!hasOwnRobots) files.push(robotsFile(site, config.crawlers, own.isTaken(SITEMAP_PATH)));
  }

  const redirects = new Map<string, string>();
  for (const { from, to, place } of config.redirects) {
    if (own.isTaken(htmlPath(from))) {
      const message = `The site has a file at ${from}, which is kept, so this redirect is not made.`;
      findings.warn({ code: "file_kept", ...place, message, hint: "Remove the file or the redirect." });
      continue;
    }
    files.push(redirectPage(site, from, to));
    redirects.set(from, to);
  }
  return { files, redirects };
}
