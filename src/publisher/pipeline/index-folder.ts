import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Failure, type Problem } from "../../core/problem.ts";
import { CONFIG_FILE, CONTENT_PATH, SEARCH_PATH } from "../../format/paths.ts";
import type { TargetName } from "../../format/targets.ts";
import type { Config } from "../config/load.ts";
import type { Passage, WordCounts } from "../convert/common/converter.ts";
import type { SearchReport } from "../emit/common/search-documents.ts";
import type { SiteForm } from "../forms/suggest.ts";
import { prepareHosts } from "../hosts/registry.ts";
import { isWithin, ProjectFiles } from "../input/files.ts";
import { type TextFile, WrittenFiles } from "../output/written-files.ts";
import { Findings } from "../site/findings.ts";
import { joinParts, type Output } from "../site/output-file.ts";
import type { Site } from "../site/site.ts";
import { loadData } from "../sources/common/data.ts";
import type { FileNote } from "../sources/html-folder/page-collector.ts";
import { htmlFolderSource, type IndexedSite } from "../sources/html-folder/source.ts";
import { publish } from "./publish.ts";
import { loadSiteConfig } from "./site-config.ts";

export interface IndexFolderOptions {
  /** A built site. */
  readonly folder: string;
  /** Where it is served. Default: from the config, its canonical links or its sitemap. */
  readonly url?: string;
  /** Default: mira.config.json in the working folder or in the site's, if there is one. */
  readonly config?: string;
  /** A page, by its file or its address, for which the report says where each passage went. */
  readonly explain?: string;
  /** The host to write the site's own /mcp for. Default: those in the config's `hosts`. */
  readonly target?: TargetName;
  onProgress?(done: number, total: number): void;
}

export interface IndexReport extends SearchReport {
  readonly url: string | null;
  readonly pages: readonly { readonly url: string; readonly source: string }[];
  /** The names of the data files that were published. */
  readonly data: readonly string[];
  readonly leftOut: readonly FileNote[];
  readonly losses: readonly FileNote[];
  /** The forms that post, each with an action to suggest or the reason why it has none. */
  readonly forms: readonly SiteForm[];
  /** How many of the pages' words went where. */
  readonly words: WordCounts;
  /** The passages of the page that `explain` names, in order, each with where it went and why. */
  readonly explanation?: readonly Passage[];
  readonly warnings: readonly Problem[];
}

/**
 * Adds the agent files to a site that any generator built. It changes no file that it did not write.
 *
 * @example
 * const { pages, losses } = await indexFolder({ folder: "public", url: "https://docs.example.com/" });
 */
export async function indexFolder(options: IndexFolderOptions): Promise<IndexReport> {
  const files = new ProjectFiles(resolve(options.folder));
  const findings = new Findings();
  const { config, data } = loadConfigAndData(options, files.root, findings);
  const { explain, onProgress } = options;
  const report = await addAgentFiles(files.root, findings, (written, output) =>
    publish(htmlFolderSource, { files, written, data, explain, onProgress }, { config, findings, output }),
  );
  const hostWarnings = await prepareHosts(
    { root: projectRootOf(options, files.root), out: files.root },
    report.url,
    config,
  );
  return { ...report, warnings: [...report.warnings, ...hostWarnings] };
}

/** Hosts look for their files beside the config or in the working folder, if that holds the site, or else beside the site. */
function projectRootOf({ config }: IndexFolderOptions, siteRoot: string): string {
  const folder = realpathSync.native(config ? dirname(config) : ".");
  return isWithin(folder, siteRoot) ? folder : dirname(siteRoot);
}

/** Writes what `publishTo` gives into a folder, in place of the files of an earlier run, and reports on it. */
export async function addAgentFiles(
  root: string,
  findings: Findings,
  publishTo: (written: WrittenFiles, output: Output) => Promise<IndexedSite & { readonly search: SearchReport }>,
): Promise<IndexReport> {
  const written = new WrittenFiles(root);
  if ([SEARCH_PATH, CONTENT_PATH].some((path) => written.isForeign(path))) {
    throw new Failure({
      code: "already_published",
      message: `${root} has files under _mira/ that this command did not write.`,
      hint: "A site from `foyer build` needs no indexing. Otherwise build the site again into an empty folder.",
    });
  }

  const generated: TextFile[] = [];
  const output: Output = (file) => {
    const whole = joinParts(file);
    if ("text" in whole) generated.push(whole);
  };
  const { site, pages, leftOut, losses, search, forms, words, explanation } = await publishTo(written, output);
  written.replaceWith(withoutForeignPaths(generated, written, findings));
  return {
    url: site.info.url,
    pages,
    data: [...site.data.keys()],
    leftOut,
    losses,
    ...search,
    forms,
    words,
    explanation,
    warnings: findings.warnings,
  };
}

/** Reads the config and the data files beside it, and throws if any of them has an error. */
function loadConfigAndData(
  options: IndexFolderOptions,
  siteRoot: string,
  findings: Findings,
): { config: Config; data: Site["data"] } {
  const path = resolve(options.config ?? [CONFIG_FILE, join(siteRoot, CONFIG_FILE)].find(existsSync) ?? CONFIG_FILE);
  const hasConfig = existsSync(path);
  if (options.config && !hasConfig) {
    throw new Failure({ code: "no_config", message: `There is no config at ${path}.`, hint: "Check --config." });
  }
  const project = new ProjectFiles(dirname(path));
  const config = loadSiteConfig(project, findings, basename(path), options.target);
  const data = hasConfig && config.agents.content ? loadData(project, config, findings).values : new Map();
  const errors = [...findings.errors, ...findings.leftOut.flatMap(({ problems }) => problems)];
  if (errors.length > 0) throw new Failure(errors);
  return { config: { ...config, site: { ...config.site, url: options.url ?? config.site.url } }, data };
}

function withoutForeignPaths(generated: readonly TextFile[], written: WrittenFiles, findings: Findings): TextFile[] {
  return generated.filter(({ path, text }) => {
    if (!written.isForeign(path, text)) return true;
    findings.warn({
      code: "file_kept",
      file: path.slice(1),
      message: "This file is not one that we wrote, so it is kept.",
      hint: "Delete it to have ours.",
    });
    return false;
  });
}
