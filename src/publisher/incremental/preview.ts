import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { Failure, type Problem } from "../../core/problem.ts";
import { basePathOf } from "../../format/paths.ts";
import type { ProjectFiles } from "../input/files.ts";
import type { InputState } from "../input/input-log.ts";
import { type CompileOptions, compile, distinctCauses } from "../pipeline/compile.ts";
import type { LeftOut } from "../site/findings.ts";
import { joinParts, type WholeFile } from "../site/output-file.ts";
import { isProject } from "../sources/project/detect.ts";
import { Rebuilder } from "./rebuilder.ts";

/** One build of a project for `foyer dev`. It is held in memory, and includes the drafts. */
export interface Preview {
  readonly id: string;
  readonly basePath: string;
  /** The files by their paths. Absent if the build failed. */
  readonly files?: ReadonlyMap<string, WholeFile>;
  readonly errors: readonly Problem[];
  /** The URLs of the pages that are missing because they are broken, each with its own problems. */
  readonly brokenPages: ReadonlyMap<string, readonly Problem[]>;
  /** The URL that each source file had when it last made a page. */
  readonly urlBySource: ReadonlyMap<string, string>;
  readonly warnings: readonly Problem[];
  readonly inputs: readonly InputState[];
}

export type Previewer = Rebuilder<Preview>;

export interface PreviewOptions extends Pick<CompileOptions, "adjustConfig"> {
  onBuilt(preview: Preview): void;
}

const PAGE_SOURCE = /\.(?:mdx?|markdown)$|^routes\/.*\.mira$/i;

export function createPreviewer(root: string, { adjustConfig, onBuilt }: PreviewOptions): Previewer {
  return new Rebuilder<Preview>(root, {
    async build(project, previous): Promise<Preview> {
      const result = await compileInMemory(project, adjustConfig, previous);
      const preview = { id: randomUUID(), ...result, inputs: project.inputs };
      onBuilt(preview);
      return preview;
    },
  });
}

/** A file that cannot be read is given no URL, so its path must tell, unless it has made a page before. */
function urlOfBroken({ file }: LeftOut, known: ReadonlyMap<string, string>, isInProject: boolean): string {
  const path = isInProject ? file.replace(/^(?:routes|content)\//, "") : file;
  const withoutIndex = path.replace(/\.\w+$/, "").replace(/(?:^|\/)(?:index|readme)$/i, "");
  return known.get(file) ?? posix.join("/", withoutIndex, "/");
}

/** A failed build keeps the previous base path, so that an open tab shows the errors at its own address. */
async function compileInMemory(
  project: ProjectFiles,
  adjustConfig: PreviewOptions["adjustConfig"],
  previous: Preview | undefined,
): Promise<Omit<Preview, "id" | "inputs">> {
  const files = new Map<string, WholeFile>();
  const knownUrls = previous?.urlBySource ?? new Map<string, string>();
  try {
    const { site, pages, leftOut, warnings } = await compile(project, {
      keepGoing: true,
      includeDrafts: true,
      adjustConfig,
      output: (file) => files.set(file.path, joinParts(file)),
    });
    const urlBySource = new Map([...knownUrls, ...pages.map(({ source, url }) => [source, url] as const)]);
    const isInProject = leftOut.length > 0 && isProject(project);
    const brokenPages = new Map(
      leftOut
        .filter(({ file }) => PAGE_SOURCE.test(file))
        .map((broken) => [urlOfBroken(broken, urlBySource, isInProject), broken.problems]),
    );
    for (const { url } of pages) brokenPages.delete(url);
    const errors = distinctCauses(leftOut);
    return { basePath: basePathOf(site.info.url), files, errors, brokenPages, urlBySource, warnings };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const basePath = previous?.basePath ?? "";
    return { basePath, errors: error.problems, brokenPages: new Map(), urlBySource: knownUrls, warnings: [] };
  }
}
