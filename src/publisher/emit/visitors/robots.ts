import { basePathOf, publicUrl } from "../../../format/paths.ts";
import type { Config } from "../../config/load.ts";
import type { Findings } from "../../site/findings.ts";
import type { OutputFile } from "../../site/output-file.ts";
import type { SiteInfo } from "../../site/site.ts";
import type { Emitter } from "../common/emitter.ts";
import { SITEMAP_PATH } from "./feeds.ts";

export const ROBOTS_PATH = "/robots.txt";

/** These crawlers get rules by name, since few of them read a Content-Signal line. */
const CRAWLERS = {
  answers: ["ChatGPT-User", "OAI-SearchBot", "Claude-User", "Claude-SearchBot", "PerplexityBot", "Perplexity-User"],
  training: [
    "GPTBot",
    "ClaudeBot",
    "Google-Extended",
    "Applebot-Extended",
    "CCBot",
    "Bytespider",
    "meta-externalagent",
  ],
};

export const robotsEmitter: Emitter = {
  audience: "visitors",
  emit({ site, visitors, config }, output): void {
    if (visitors.robots) output(robotsFile(site.info, config.crawlers, visitors.robots.hasSitemap));
  },
};

function robotsFile(
  site: SiteInfo,
  { robots = {}, search, answers, training }: Config["crawlers"],
  hasSitemap: boolean,
): OutputFile {
  const named = new Set(Object.keys(robots).map((name) => name.toLowerCase()));
  const disallowed = [
    ...(answers === "disallow" ? CRAWLERS.answers : []),
    ...(training === "disallow" ? CRAWLERS.training : []),
  ]
    .filter((name) => !named.has(name.toLowerCase()))
    .map((name) => [name, "disallow"]);
  const signal = Object.entries({ search, "ai-input": answers, "ai-train": training })
    .map(([use, rule]) => `${use}=${rule === "disallow" ? "no" : "yes"}`)
    .join(", ");
  const rules = [...Object.entries({ "*": search ?? "allow", ...robots }), ...disallowed];
  const groups = rules.map(([name, rule]) => {
    const signalLine = rule === "allow" || name === "*" ? `Content-Signal: ${signal}\n` : "";
    return `User-agent: ${name}\n${signalLine}${rule === "allow" ? "Allow" : "Disallow"}: /`;
  });
  const sitemap = site.url && hasSitemap ? [`Sitemap: ${publicUrl(site.url, SITEMAP_PATH)}`] : [];
  return { path: ROBOTS_PATH, text: `${[...groups, ...sitemap].join("\n\n")}\n` };
}

/** Warns if crawlers will never see a rule that disallows them. `ownFile` is a robots.txt that the site has already. */
export function warnOfUnreadRobots(
  site: SiteInfo,
  { crawlers, keyLocations }: Config,
  ownFile: string | undefined,
  findings: Findings,
): void {
  const disallowingKeys = Object.entries(crawlers)
    .filter(([, rule]) => (typeof rule === "object" ? Object.values(rule).includes("disallow") : rule === "disallow"))
    .map(([name]) => `agents.${name}`);
  const location = keyLocations.find(({ key }) => key === disallowingKeys[0]);
  if (ownFile && location) {
    findings.warn({
      code: "robots_unread",
      ...location,
      message: `The site has its own ${ownFile}, so nothing comes of ${disallowingKeys.join(" and ")}.`,
      hint: "Put the rules in that file, or delete it.",
    });
  }
  const base = basePathOf(site.url);
  if (base && (ownFile || location)) {
    findings.warn({
      code: "robots_unread",
      ...(ownFile ? { file: ownFile } : location),
      message: `Crawlers read robots.txt only at the host's root, so none will see the rules in ${base}${ROBOTS_PATH}.`,
      hint: `Add them to the host's own ${ROBOTS_PATH}, with "Disallow: ${base}/".`,
    });
  }
}
