import { compareText } from "../../core/json.ts";
import { Failure, type Problem } from "../../core/problem.ts";
import { CONFIG_FILE } from "../../format/paths.ts";
import type { TargetName } from "../../format/targets.ts";
import type { Config } from "../config/load.ts";
import type { SearchReport } from "../emit/common/search-documents.ts";
import type { ProjectFiles } from "../input/files.ts";
import { STRICT_CODES } from "../markup/broken-links.ts";
import { checkPaths } from "../output/paths.ts";
import { Findings, type LeftOut } from "../site/findings.ts";
import type { LoadedSite } from "../sources/common/source.ts";
import { markdownFolderSource } from "../sources/markdown-folder/source.ts";
import type { GeneratedSite } from "../sources/pages/load.ts";
import { isProject } from "../sources/project/detect.ts";
import { projectSource } from "../sources/project/source.ts";
import { type PublishOptions, publish } from "./publish.ts";
import { loadSiteConfig } from "./site-config.ts";

export interface ErrorPolicy {
  /** Leave out broken pages and data files, where they would fail the build. */
  readonly keepGoing?: boolean;
  /** Fail on broken links, missing images and split YAML values. */
  readonly strict?: boolean;
}

export interface CompileOptions extends ErrorPolicy, Pick<PublishOptions, "output" | "includeDrafts" | "readerOnly"> {
  readonly target?: TargetName;
  /** Changes the config before it is used, as a preview does to give the site its local address. */
  readonly adjustConfig?: (config: Config) => Promise<Config>;
}

export interface Compiled extends Pick<LoadedSite, "site" | "pages"> {
  readonly config: Config;
  readonly warnings: readonly Problem[];
  readonly leftOut: readonly LeftOut[];
  readonly search: SearchReport;
}

/** A build that failed, with the warnings that it also had. */
export class BuildFailure extends Failure {
  readonly warnings: readonly Problem[];

  constructor(errors: readonly Problem[], warnings: readonly Problem[]) {
    super(errors);
    this.warnings = warnings;
  }
}

/**
 * Publishes a project or a folder of Markdown, and checks the result. On any error it throws a BuildFailure that holds
 * them all, and the caller must discard the files that were output.
 */
export async function compile(files: ProjectFiles, options: CompileOptions): Promise<Compiled> {
  const { output, includeDrafts, readerOnly, adjustConfig } = options;
  const findings = new Findings();
  const config = loadSiteConfig(files, findings, CONFIG_FILE, options.target);
  const generatedPaths: string[] = [];
  const loaded = await publish(isProject(files) ? projectSource : markdownFolderSource, files, {
    config: adjustConfig ? await adjustConfig(config) : config,
    findings,
    cache: files.cache,
    includeDrafts,
    readerOnly,
    output: (file) => {
      generatedPaths.push(file.path);
      output(file);
    },
  });

  // A reader needs a file from public/ only if that replaces a generated one.
  const published = checkPaths(generatedPaths, readerOnly ? [] : loaded.publicPaths, findings);
  for (const path of loaded.publicPaths) {
    // Calling `exists` logs the file as an input, so that a change to it causes a rebuild.
    if (published.has(path) && files.exists(`public${path}`)) output({ path, copyOf: files.absolute(`public${path}`) });
  }
  if (!readerOnly) {
    for (const problem of loaded.findBrokenLinks(published)) findings.warn(problem);
  }
  return { ...applyErrorPolicy(loaded, findings, options), config, search: loaded.search };
}

function applyErrorPolicy(
  loaded: GeneratedSite,
  findings: Findings,
  { keepGoing, strict }: ErrorPolicy,
): Omit<Compiled, "config" | "search"> {
  const { site, pages, errorIfEmpty } = loaded;
  const leftOut = findings.leftOut.toSorted((a, b) => compareText(a.file, b.file));
  const isFatal = ({ code }: Problem): boolean => strict === true && STRICT_CODES.includes(code);
  // An action may be unknown only because the config has an error, and then that error is the one to report.
  const causes = distinctCauses(leftOut).filter(
    ({ code }) => code !== "unknown_action" || findings.errors.length === 0,
  );
  const canLeaveOut = keepGoing && pages.length > 0;

  const errors = [...findings.errors, ...(canLeaveOut ? [] : causes), ...findings.warnings.filter(isFatal)];
  if (errors.length === 0 && pages.length === 0 && errorIfEmpty) errors.push(errorIfEmpty);
  const warnings = findings.warnings.filter((warning) => !isFatal(warning));
  if (errors.length > 0) throw new BuildFailure(errors, warnings);
  return { site, pages, warnings, leftOut };
}

/** Lists why files were left out. A broken layout is listed once, and not again for each page that uses it. */
export function distinctCauses(leftOut: readonly LeftOut[]): Problem[] {
  const causes = leftOut.flatMap(({ problems }) => problems).filter(({ code }) => code !== "broken_dependency");
  return [...new Map(causes.map((problem) => [JSON.stringify(problem), problem])).values()];
}
