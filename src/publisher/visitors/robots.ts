import { basePathOf, publicUrl } from "../../format/paths.ts";
import type { Config } from "../config/load.ts";
import type { Findings } from "../findings.ts";
import type { OutputFile, SiteInfo } from "../site.ts";
import { SITEMAP_PATH } from "./feeds.ts";

export const ROBOTS_PATH = "/robots.txt";

/** Crawlers that are known by name, since few of them read a Content-Signal. */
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

export function robotsFile(
  site: SiteInfo,
  { robots = {}, search, answers, training }: Config["crawlers"],
  hasSitemap: boolean,
): OutputFile {
  const named = new Set(Object.keys(robots).map((name) => name.toLowerCase()));
  const barred = [
    ...(answers === "disallow" ? CRAWLERS.answers : []),
    ...(training === "disallow" ? CRAWLERS.training : []),
  ]
    .filter((name) => !named.has(name.toLowerCase()))
    .map((name) => [name, "disallow"]);
  const signal = Object.entries({ search, "ai-input": answers, "ai-train": training })
    .map(([use, rule]) => `${use}=${rule === "disallow" ? "no" : "yes"}`)
    .join(", ");
  const rules = [...Object.entries({ "*": search ?? "allow", ...robots }), ...barred];
  const groups = rules.map(([name, rule]) => {
    const signalLine = rule === "allow" || name === "*" ? `Content-Signal: ${signal}\n` : "";
    return `User-agent: ${name}\n${signalLine}${rule === "allow" ? "Allow" : "Disallow"}: /`;
  });
  const sitemap = site.url && hasSitemap ? [`Sitemap: ${publicUrl(site.url, SITEMAP_PATH)}`] : [];
  return { path: ROBOTS_PATH, text: `${[...groups, ...sitemap].join("\n\n")}\n` };
}

/** Warns where a rule that bars a crawler will never reach one. `ownFile` is a robots.txt that the site brings itself. */
export function warnOfUnreadRobots(
  site: SiteInfo,
  { crawlers, places }: Config,
  ownFile: string | undefined,
  findings: Findings,
): void {
  const barring = Object.entries(crawlers)
    .filter(([, rule]) => (typeof rule === "object" ? Object.values(rule).includes("disallow") : rule === "disallow"))
    .map(([name]) => `agents.${name}`);
  const place = places.find(({ key }) => key === barring[0]);
  if (ownFile && place) {
    findings.warn({
      code: "robots_unread",
      ...place,
      message: `The site has its own ${ownFile}, so nothing comes of ${barring.join(" and ")}.`,
      hint: "Put the rules in that file, or delete it.",
    });
  }
  const base = basePathOf(site.url);
  if (base && (ownFile || place)) {
    findings.warn({
      code: "robots_unread",
      ...(ownFile ? { file: ownFile } : place),
      message: `Crawlers read robots.txt only at the host's root, so none will see the rules in ${base}${ROBOTS_PATH}.`,
      hint: `Add them to the host's own ${ROBOTS_PATH}, with "Disallow: ${base}/".`,
    });
  }
}
