import { publicUrl } from "../../format/paths.ts";
import type { Config } from "../config/load.ts";
import type { OutputFile, SiteInfo } from "../site.ts";
import { SITEMAP_PATH } from "./feeds.ts";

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

export function robotsFile(site: SiteInfo, { robots = {}, search, answers, training }: Config["crawlers"]): OutputFile {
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
  const groups = [...Object.entries({ "*": "allow", ...robots }), ...barred].map(([name, rule]) =>
    rule === "allow" ? `User-agent: ${name}\nContent-Signal: ${signal}\nAllow: /` : `User-agent: ${name}\nDisallow: /`,
  );
  const sitemap = site.url ? [`Sitemap: ${publicUrl(site.url, SITEMAP_PATH)}`] : [];
  return { path: "/robots.txt", text: `${[...groups, ...sitemap].join("\n\n")}\n` };
}
