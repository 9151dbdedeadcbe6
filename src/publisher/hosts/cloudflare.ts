import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Deploy, functionSource, type Host } from "./common/host.ts";
import { fromRoot, warnOfKeptFile, writeFunction, writeNewFile, writeRules } from "./common/own-files.ts";
import { headerBlocks, headerRules, redirectRules, STATIC_PATTERNS } from "./common/rules.ts";

const WORKER_FILE = "_worker.js";
const CONFIG_FILES = ["wrangler.json", "wrangler.jsonc", "wrangler.toml"];
const MAX_REDIRECT_RULES = 2000;
const COMPATIBILITY_DATE = "2026-04-01";

function projectName({ options, siteUrl, root }: Deploy): string {
  const words = (URL.parse(siteUrl ?? "")?.hostname ?? basename(root)).toLowerCase().match(/[a-z\d]+/g);
  return options.cloudflareProject ?? words?.join("-").slice(0, 54).replace(/-$/, "") ?? "site";
}

/** It is written once, since people add their routes and account to it. Later builds only check it. */
function writeWranglerConfig(deploy: Deploy): void {
  const directory = fromRoot(deploy, deploy.out);
  const main = fromRoot(deploy, join(deploy.out, WORKER_FILE));
  // Under a base path, only the worker knows where a file is.
  const runsFirst = deploy.basePath ? true : ["/*", ...STATIC_PATTERNS.map((pattern) => `!${pattern}`)];
  const needed = {
    main,
    assets: { directory, binding: "ASSETS", not_found_handling: "404-page", run_worker_first: runsFirst },
  };
  const existing = CONFIG_FILES.map((name) => join(deploy.root, name)).find(existsSync);
  if (!existing) {
    const config = { name: projectName(deploy), compatibility_date: COMPATIBILITY_DATE, ...needed };
    writeNewFile(join(deploy.root, "wrangler.json"), `${JSON.stringify(config, null, 2)}\n`);
    return;
  }
  const text = readFileSync(existing, "utf8");
  const isComplete = [main, "ASSETS", "run_worker_first"].every((part) => text.includes(part));
  if (!isComplete) warnOfKeptFile(deploy, existing, `Add these settings to it: ${JSON.stringify(needed)}`);
}

export const cloudflare: Host = {
  limits: { plan: "Cloudflare's free plan", files: 20_000, fileBytes: 25 * 2 ** 20, redirects: MAX_REDIRECT_RULES / 2 },
  write(deploy): void {
    const { out, basePath } = deploy;
    const redirects = redirectRules(deploy, "").flatMap(({ from, to }) =>
      [from, `${from}/`].filter(Boolean).map((path) => `${path} ${to} 301`),
    );
    writeFunction(deploy, join(out, WORKER_FILE), functionSource("cloudflare", basePath));
    // A deploy fails if the worker is among the assets. The others are there if the site is the project's own folder.
    writeRules(deploy, join(out, ".assetsignore"), [WORKER_FILE, ...CONFIG_FILES, ".git", ".wrangler", "node_modules"]);
    writeRules(deploy, join(out, "_headers"), headerBlocks(headerRules(deploy, "")));
    writeRules(deploy, join(out, "_redirects"), redirects.slice(0, MAX_REDIRECT_RULES));
    writeWranglerConfig(deploy);
  },
};
