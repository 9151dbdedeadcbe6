import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Deploy, functionSource, type Host } from "./common/host.ts";
import { fromRoot, warnOfKeptFile, writeFunction, writeNewFile, writeRules } from "./common/own-files.ts";
import { headerBlocks, headerRules, redirectRules, STATIC_PATTERNS } from "./common/rules.ts";

function writeSiteConfig(deploy: Deploy): void {
  const path = join(deploy.root, "netlify.toml");
  const folder = fromRoot(deploy, deploy.out);
  const setting = `[build]\n  publish = ${JSON.stringify(folder)}\n`;
  if (!existsSync(path)) writeNewFile(path, setting);
  else if (!/^\s*publish\s*=/m.test(readFileSync(path, "utf8")))
    warnOfKeptFile(
      deploy,
      path,
      `Unless Netlify's settings name the folder already, add this to it:\n${setting.trimEnd()}`,
    );
}

export const netlify: Host = {
  write(deploy): void {
    const { root, out, basePath } = deploy;
    const base = encodeURI(deploy.basePath);
    // The function fetches files from its own site, so it must not run for those. If it fails, pages are still served.
    const config = {
      path: `${base}/*`,
      excludedPath: STATIC_PATTERNS.map((pattern) => base + pattern),
      onError: "bypass",
    };
    const source = `${functionSource("netlify", basePath)}\nexport const config = ${JSON.stringify(config)};\n`;
    writeFunction(deploy, join(root, "netlify/edge-functions/foyer.js"), source);
    writeRules(deploy, join(out, "_headers"), headerBlocks(headerRules(deploy, base)));
    // Without the !, the page that stands at an old path would win over its rule.
    const redirects = redirectRules(deploy, base).map(({ from, to }) => `${from || "/"} ${to} 301!`);
    writeRules(deploy, join(out, "_redirects"), base ? [...redirects, `${base}/* /:splat 200`] : redirects);
    writeSiteConfig(deploy);
  },
};
