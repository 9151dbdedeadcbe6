import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Failure, type Problem } from "../../core/problem.ts";
import { CONFIG_FILE, CONTENT_PATH, MEDIA_PATH, SEARCH_PATH } from "../../format/paths.ts";
import { loadConfig } from "../config/load.ts";
import { warnOfUnusedKeys } from "../config/unused.ts";
import { Findings } from "../findings.ts";
import { ProjectFiles } from "../input/files.ts";
import { loadData } from "../project/data.ts";
import { publish } from "../publish/publish.ts";
import { joined, type Output } from "../site.ts";
import { configuredFiles } from "./configured-files.ts";
import { loadFolder, type PageNote } from "./load.ts";
import { OwnFiles } from "./own-files.ts";

export interface IndexFolderOptions {
  /** A built site. */
  readonly folder: string;
  /** Where it is served. Default: from the config, its canonical links or its sitemap. */
  readonly url?: string;
  /** Default: mira.config.json in the working folder or in the site's, if there is one. */
  readonly config?: string;
  onProgress?(done: number, total: number): void;
}

export interface IndexReport {
  readonly url: string | null;
  readonly pages: readonly { readonly url: string; readonly source: string }[];
  /** The names of the data files that were published. */
  readonly data: readonly string[];
  readonly leftOut: readonly PageNote[];
  readonly losses: readonly PageNote[];
  readonly warnings: readonly Problem[];
}

/** Adds the agent files to a site that any generator built. It changes no file that it did not write. */
export async function indexFolder(options: IndexFolderOptions): Promise<IndexReport> {
  const files = new ProjectFiles(resolve(options.folder));
  const findings = new Findings();
  const configPath = resolve(
    options.config ?? [CONFIG_FILE, join(files.root, CONFIG_FILE)].find(existsSync) ?? CONFIG_FILE,
  );
  const hasConfig = existsSync(configPath);
  if (options.config && !hasConfig)
    throw new Failure({ code: "no_config", message: `There is no config at ${configPath}.`, hint: "Check --config." });
  const project = new ProjectFiles(dirname(configPath));
  const config = loadConfig(project, findings, basename(configPath));
  const data = hasConfig && config.agents.content ? loadData(project, findings).values : new Map();
  for (const [name, { place }] of config.collections) {
    findings.warn({
      code: "unsupported",
      ...place,
      message: `collections.${name} is for a project, and is not read here.`,
      hint: "Collections come from the pages' JSON-LD.",
    });
  }
  warnOfUnusedKeys(config, "index", findings);
  const errors = [...findings.errors, ...findings.leftOut.flatMap(({ problems }) => problems)];
  if (errors.length > 0) throw new Failure(errors);

  const own = new OwnFiles(files.root);
  if ([SEARCH_PATH, CONTENT_PATH].some((path) => own.isTaken(path))) {
    const hint = "A site from `foyer build` needs no indexing. Otherwise build the site again into an empty folder.";
    throw new Failure({
      code: "already_published",
      message: `${files.root} has files under _mira/ that this command did not write.`,
      hint,
    });
  }
  const { site, pages, leftOut, losses } = loadFolder(
    files,
    { ...config, site: { ...config.site, url: options.url ?? config.site.url } },
    findings,
    own,
    options.onProgress,
  );
  if (site.pages.length + leftOut.length === 0) {
    throw new Failure({
      code: "no_pages",
      message: `${files.root} has no HTML page.`,
      hint: "Give the folder that your generator wrote. For Markdown, use `foyer build`.",
    });
  }

  const isJekyllSource = ["_config.yml", "_config.yaml"].some((file) => files.exists(file));
  if (isJekyllSource) {
    const message = "This is a Jekyll source, and Jekyll hides /_mira/ and turns .md files into pages.";
    findings.warn({ code: "jekyll_source", message, hint: "Index the built _site folder, and deploy that." });
  }
  if (!site.info.url)
    findings.warn({
      code: "no_site_url",
      message: "The site's address is unknown, so links assume the host's root.",
      hint: "Give it with --url.",
    });
  // A reader would take the site's own media.json for our list.
  const media = own.isTaken(MEDIA_PATH) ? [] : site.media;
  const wanted: { path: string; text: string }[] = [];
  const output: Output = (file) => {
    const whole = joined(file);
    if ("text" in whole) wanted.push(whole);
  };
  const configured = configuredFiles(config, site.info, own, findings);
  configured.files.forEach(output);
  const redirects = new Map([...site.redirects, ...configured.redirects]);
  await publish({ ...site, media, data, redirects, actions: config.actions }, findings, { output });
  const free = wanted.filter(({ path, text }) => {
    if (!own.isTaken(path, text)) return true;
    findings.warn({
      code: "file_kept",
      file: path.slice(1),
      message: "This file is not one that we wrote, so it is kept.",
      hint: "Delete it to have ours.",
    });
    return false;
  });
  own.replaceWith(isJekyllSource || own.isTaken("/.nojekyll", "") ? free : [...free, { path: "/.nojekyll", text: "" }]);
  return { url: site.info.url, pages, data: [...data.keys()], leftOut, losses, warnings: findings.warnings };
}
