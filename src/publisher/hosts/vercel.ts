import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONFIRM_PATH, MCP_PATH } from "../../format/paths.ts";
import { OUTPUT_MARKER, replaceOutput } from "../output/folder.ts";
import { type Deploy, functionSource, type Host } from "./common/host.ts";
import { warnOfKeptFile } from "./common/own-files.ts";
import { headerRules, redirectRules } from "./common/rules.ts";

const FUNCTION = "/functions/mcp.func";
const FUNCTION_CONFIG = {
  runtime: "nodejs22.x",
  handler: "index.mjs",
  launcherType: "Nodejs",
  shouldAddHelpers: false,
};
/** The function answers for pages too, when a client asks for Markdown, so it needs their HTML where there is no copy. */
const FOR_THE_FUNCTION = /^_mira\/|\.(?:md|html?)$|^(?:media\.json|llms\.txt)$/i;
/** Vercel takes 2,048 routes, and the others need a few. */
const MAX_REDIRECTS = 2000;

function escaped(path: string): string {
  return path.replace(/[^\w/%-]/g, "\\$&");
}

function routesOf(deploy: Deploy): object[] {
  const base = encodeURI(deploy.basePath);
  const headers = headerRules(deploy, base).map((rule) => ({
    src: `^${rule.pattern.split("*").map(escaped).join(".*")}$`,
    headers: rule.headers,
    continue: true,
  }));
  const redirects = redirectRules(deploy, base)
    .slice(0, MAX_REDIRECTS)
    .map(({ from, to }) => ({ src: `^${escaped(from)}/?$`, status: 301, headers: { Location: to } }));
  const pages = `^${escaped(base)}(?:.*/[^/.]*|.*\\.html?)?$`;
  const notFound = [{ handle: "error" }, { src: "^/.*$", status: 404, dest: `${base}/404.html` }];
  return [
    // The function's pages have headers of their own, which must not be replaced by the site's.
    { src: `^(?:${escaped(base + MCP_PATH)}|${escaped(base + CONFIRM_PATH)})$`, dest: "/mcp" },
    ...headers,
    ...redirects,
    { src: pages, has: [{ type: "header", key: "accept", value: ".*text/markdown.*" }], dest: "/mcp" },
    { src: pages, headers: { Vary: "accept" }, continue: true },
    { handle: "filesystem" },
    ...(deploy.files.has("404.html") ? notFound : []),
  ];
}

/** Writes Vercel's Build Output API, which `vercel deploy --prebuilt` takes as it is. */
export const vercel: Host = {
  limits: {
    plan: "Vercel's Hobby plan",
    files: 15_000,
    totalBytes: 100 * 2 ** 20,
    copiesAgain: FOR_THE_FUNCTION,
    redirects: MAX_REDIRECTS,
  },
  async write(deploy): Promise<void> {
    const { root, out, basePath, files } = deploy;
    const folder = join(root, ".vercel/output");
    if (existsSync(folder) && !existsSync(join(folder, OUTPUT_MARKER))) {
      warnOfKeptFile(
        deploy,
        folder,
        'Delete it to have ours, or add a function to it that calls `createHandler` of "foyerkit/handler".',
      );
      return;
    }
    await replaceOutput(folder, async (output) => {
      output({ path: "/config.json", text: JSON.stringify({ version: 3, routes: routesOf(deploy) }, null, 2) });
      output({ path: `${FUNCTION}/.vc-config.json`, text: JSON.stringify(FUNCTION_CONFIG) });
      output({ path: `${FUNCTION}/index.mjs`, text: functionSource("vercel", basePath) });
      for (const file of files.keys()) {
        output({ path: `/static${basePath}/${file}`, copyOf: join(out, file) });
        if (FOR_THE_FUNCTION.test(file)) output({ path: `${FUNCTION}/site/${file}`, copyOf: join(out, file) });
      }
    });
  },
};
