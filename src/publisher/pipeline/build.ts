import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Failure, type Problem } from "../../core/problem.ts";
import type { TargetName } from "../../format/targets.ts";
import type { SearchReport } from "../emit/common/search-documents.ts";
import { prepareHosts } from "../hosts/registry.ts";
import { isWithin, ProjectFiles } from "../input/files.ts";
import { checkReplaceable, replaceOutput } from "../output/folder.ts";
import { writeFailure } from "../output/write.ts";
import type { LeftOut } from "../site/findings.ts";
import { isProject, SOURCE_FOLDERS } from "../sources/project/detect.ts";
import { compile, type ErrorPolicy } from "./compile.ts";

export interface BuildOptions extends ErrorPolicy {
  /** The project or folder of Markdown. Default: the working folder. */
  readonly root?: string;
  /** Relative to the root. Default: dist. */
  readonly out?: string;
  /** The host to write the site's own /mcp for. Default: those in the config's `hosts`. */
  readonly target?: TargetName;
}

export interface BuildReport extends SearchReport {
  readonly outDir: string;
  readonly pages: readonly { readonly url: string; readonly source: string }[];
  /** Each published collection's number of entries. */
  readonly collections: Readonly<Record<string, number>>;
  readonly actions: readonly string[];
  readonly warnings: readonly Problem[];
  readonly leftOut: readonly LeftOut[];
}

/** Resolves the symbolic links in a path whose end need not exist yet. */
function realPathOf(path: string): string {
  if (dirname(path) === path) return path;
  return existsSync(path) ? realpathSync.native(path) : join(realPathOf(dirname(path)), basename(path));
}

/** Refuses an output folder that contains the sources or lies among them. */
function checkOutsideSources(project: ProjectFiles, out: string): void {
  const { root } = project;
  const sources = isProject(project) ? SOURCE_FOLDERS : ["routes"];
  if (!isWithin(out, root) && !sources.some((folder) => isWithin(join(root, folder), out))) return;
  throw new Failure({
    code: "output_in_sources",
    message: `${out} overlaps the sources.`,
    hint: "Choose another folder with --out.",
  });
}

/**
 * Builds a project or a folder of Markdown into a static site with its agent files. On failure it rejects with a
 * Failure that lists every problem, and leaves the previous output as it was.
 *
 * @example
 * const { outDir, pages } = await build({ root: "docs", strict: true });
 */
export async function build(options: BuildOptions = {}): Promise<BuildReport> {
  const project = new ProjectFiles(resolve(options.root ?? "."));
  const outDir = realPathOf(resolve(project.root, options.out ?? "dist"));
  checkOutsideSources(project, outDir);
  checkReplaceable(outDir);
  const { keepGoing, strict, target } = options;
  const written = replaceOutput(outDir, (output) => compile(project, { keepGoing, strict, target, output }));
  const { site, config, pages, leftOut, search, ...compiled } = await written.catch((error) => {
    throw writeFailure(error, outDir, ", and is unchanged");
  });
  const warnings = [
    ...compiled.warnings,
    ...(await prepareHosts({ root: project.root, out: outDir }, site.info.url, config)),
  ];
  const collections = Object.fromEntries(site.collections.map(({ name, entries }) => [name, entries.length]));
  return { outDir, pages, collections, actions: site.actions.map(({ name }) => name), warnings, leftOut, ...search };
}
