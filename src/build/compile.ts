import { compareText } from "../core/json.ts";
import { Failure, type Problem } from "../core/problem.ts";
import { Findings, type LeftOut } from "./findings.ts";
import type { ProjectFiles } from "./input/files.ts";
import { brokenLinks, STRICT_CODES } from "./project/links.ts";
import { type LoadedProject, loadProject } from "./project/load.ts";
import { publish } from "./publish/publish.ts";
import type { OutputFile } from "./site.ts";

export interface CompileOptions {
  /** Leave out broken pages and data files, where they would fail the build. */
  readonly keepGoing?: boolean;
  /** Fail on broken links and missing images. */
  readonly strict?: boolean;
}

export interface Compiled extends Pick<LoadedProject, "site" | "pages"> {
  readonly files: ReadonlyMap<string, OutputFile>;
  /** The paths of the files that agents read. */
  readonly agentPaths: readonly string[];
  readonly warnings: readonly Problem[];
  readonly leftOut: readonly LeftOut[];
}

/** A build that failed, with the warnings that it also had. */
export class BuildFailure extends Failure {
  readonly warnings: readonly Problem[];

  constructor(errors: readonly Problem[], warnings: readonly Problem[]) {
    super(errors);
    this.warnings = warnings;
  }
}

function mergeFiles(
  generated: readonly OutputFile[],
  overriding: readonly OutputFile[],
  findings: Findings,
): Map<string, OutputFile> {
  const files = new Map<string, OutputFile>();
  const refuse = (message: string): void => {
    findings.errors.push({
      code: "duplicate_output",
      message,
      hint: "Rename the page or the file that it comes from.",
    });
  };
  for (const file of generated) {
    if (files.has(file.path)) refuse(`Two sources would both be published as ${file.path}.`);
    files.set(file.path, file);
  }
  for (const file of overriding) files.set(file.path, file);

  const folded = new Map<string, string>();
  for (const path of files.keys()) {
    for (let slash = path.indexOf("/", 1); slash !== -1; slash = path.indexOf("/", slash + 1)) {
      if (files.has(path.slice(0, slash)))
        refuse(`${path.slice(0, slash)} would be both a file and the folder of ${path}.`);
    }
    const twin = folded.get(path.toLowerCase());
    folded.set(path.toLowerCase(), path);
    if (!twin) continue;
    const message = `${twin} and ${path} differ only in case, so one is lost on macOS and Windows.`;
    findings.warn({ code: "case_clash", message, hint: "Rename one of their sources." });
  }
  return files;
}

/** A broken layout breaks each of its pages, and is told once. */
function distinctCauses(leftOut: readonly LeftOut[]): Problem[] {
  const causes = leftOut.flatMap(({ problems }) => problems).filter(({ code }) => code !== "broken_dependency");
  return [...new Map(causes.map((problem) => [JSON.stringify(problem), problem])).values()];
}

/** Turns a project into files, in memory. It throws a BuildFailure that holds every error. */
export function compile(project: ProjectFiles, { keepGoing, strict }: CompileOptions): Compiled {
  const findings = new Findings();
  const loaded = loadProject(project, findings);
  const agentFiles = publish(loaded.site, findings);
  // Without .nojekyll, GitHub Pages hides /_mira/.
  const files = mergeFiles(
    [...loaded.files, ...agentFiles, { path: "/.nojekyll", text: "" }],
    loaded.publicFiles,
    findings,
  );
  for (const problem of brokenLinks(loaded.links, new Set(files.keys()), loaded.anchors)) findings.warn(problem);

  const leftOut = findings.leftOut.toSorted((a, b) => compareText(a.file, b.file));
  const isFatal = ({ code }: Problem): boolean => strict === true && STRICT_CODES.includes(code);
  const errors = [
    ...findings.errors,
    ...(keepGoing && loaded.pages.length > 0 ? [] : distinctCauses(leftOut)),
    ...findings.warnings.filter(isFatal),
  ];
  const warnings = findings.warnings.filter((warning) => !isFatal(warning));
  if (errors.length === 0 && loaded.pages.length === 0 && loaded.kind === "folder") {
    const message = `${project.root} has no Markdown page to publish.`;
    errors.push({ code: "no_pages", message, hint: "Point --root at a Mira project, or at a folder of .md files." });
  }
  if (errors.length > 0) throw new BuildFailure(errors, warnings);
  return {
    site: loaded.site,
    pages: loaded.pages,
    files,
    agentPaths: agentFiles.map(({ path }) => path),
    warnings,
    leftOut,
  };
}
