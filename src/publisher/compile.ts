import { compareText } from "../core/json.ts";
import { Failure, type Problem } from "../core/problem.ts";
import { type Config, loadConfig } from "./config/load.ts";
import { Findings, type LeftOut } from "./findings.ts";
import type { ProjectFiles } from "./input/files.ts";
import { checkPaths } from "./output/paths.ts";
import { brokenLinks, STRICT_CODES } from "./project/links.ts";
import { type LoadedProject, loadProject } from "./project/load.ts";
import { type Audience, publish } from "./publish/publish.ts";
import type { Output } from "./site.ts";

export interface CompileOptions {
  /** Leave out broken pages and data files, where they would fail the build. */
  readonly keepGoing?: boolean;
  /** Fail on broken links and missing images. */
  readonly strict?: boolean;
}

export interface Compiled extends Pick<LoadedProject, "site" | "pages"> {
  readonly warnings: readonly Problem[];
  readonly leftOut: readonly LeftOut[];
}

export interface Destination {
  readonly output: Output;
  /** Our own reader needs neither the visitors' files nor those that are there for other readers. */
  readonly audience: Audience;
  /** Changes the config for this destination. */
  readonly adjust?: (config: Config) => Promise<Config>;
}

/** A build that failed, with the warnings that it also had. */
export class BuildFailure extends Failure {
  readonly warnings: readonly Problem[];

  constructor(errors: readonly Problem[], warnings: readonly Problem[]) {
    super(errors);
    this.warnings = warnings;
  }
}

/** A broken layout breaks each of its pages, and is told once. */
export function distinctCauses(leftOut: readonly LeftOut[]): Problem[] {
  const causes = leftOut.flatMap(({ problems }) => problems).filter(({ code }) => code !== "broken_dependency");
  return [...new Map(causes.map((problem) => [JSON.stringify(problem), problem])).values()];
}

/** Turns a project into files. It throws a BuildFailure that holds every error, and the files so far are then of no use. */
export async function compile(
  project: ProjectFiles,
  { keepGoing, strict }: CompileOptions,
  { output, audience, adjust }: Destination,
): Promise<Compiled> {
  const findings = new Findings();
  const generated: string[] = [];
  const generate: Output = (file) => {
    generated.push(file.path);
    output(file);
  };
  const forVisitors = audience === "everyone" ? generate : undefined;
  const config = loadConfig(project, findings);
  const loaded = await loadProject(project, (await adjust?.(config)) ?? config, findings, forVisitors);
  await publish(loaded.site, findings, { output: generate, audience, memory: project.memory });
  // Without .nojekyll, GitHub Pages hides /_mira/.
  forVisitors?.({ path: "/.nojekyll", text: "" });

  const paths = checkPaths(generated, forVisitors ? loaded.publicPaths : [], findings);
  for (const path of loaded.publicPaths) {
    // Its contents are an input too.
    if (paths.has(path) && project.exists(`public${path}`)) output({ path, copyOf: project.absolute(`public${path}`) });
  }
  if (forVisitors) for (const problem of brokenLinks(loaded.links(), paths, loaded.anchors())) findings.warn(problem);

  const leftOut = findings.leftOut.toSorted((a, b) => compareText(a.file, b.file));
  const isFatal = ({ code }: Problem): boolean => strict === true && STRICT_CODES.includes(code);
  // A fault in the config may be why an action is unknown.
  const causes = distinctCauses(leftOut).filter(
    ({ code }) => code !== "unknown_action" || findings.errors.length === 0,
  );
  const errors = [
    ...findings.errors,
    ...(keepGoing && loaded.pages.length > 0 ? [] : causes),
    ...findings.warnings.filter(isFatal),
  ];
  const warnings = findings.warnings.filter((warning) => !isFatal(warning));
  if (errors.length === 0 && loaded.pages.length === 0 && loaded.kind === "folder") {
    const message = `${project.root} has no Markdown page to publish.`;
    errors.push({ code: "no_pages", message, hint: "Point --root at a Mira project, or at a folder of .md files." });
  }
  if (errors.length > 0) throw new BuildFailure(errors, warnings);
  return { site: loaded.site, pages: loaded.pages, warnings, leftOut };
}
