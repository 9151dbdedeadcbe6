import { randomUUID } from "node:crypto";
import { Failure, type Problem } from "../../core/problem.ts";
import { basePathOf } from "../../format/paths.ts";
import type { ProjectFiles } from "../input/files.ts";
import type { InputState } from "../input/input-log.ts";
import { type CompileOptions, compile, distinctCauses } from "../pipeline/compile.ts";
import { joinParts, type WholeFile } from "../site/output-file.ts";
import { Rebuilder } from "./rebuilder.ts";

/** One build of a project for `foyer dev`. It is held in memory, and includes the drafts. */
export interface Preview {
  readonly id: string;
  readonly basePath: string;
  /** The files by their paths. Absent if the build failed. */
  readonly files?: ReadonlyMap<string, WholeFile>;
  readonly errors: readonly Problem[];
  readonly warnings: readonly Problem[];
  readonly inputs: readonly InputState[];
}

export type Previewer = Rebuilder<Preview>;

export interface PreviewOptions extends Pick<CompileOptions, "adjustConfig"> {
  onBuilt(preview: Preview): void;
}

export function createPreviewer(root: string, { adjustConfig, onBuilt }: PreviewOptions): Previewer {
  return new Rebuilder<Preview>(root, {
    async build(project, previous): Promise<Preview> {
      const result = await compileInMemory(project, adjustConfig, previous?.basePath ?? "");
      const preview = { id: randomUUID(), ...result, inputs: project.inputs };
      onBuilt(preview);
      return preview;
    },
  });
}

/** A failed build keeps the previous base path, so that an open tab shows the errors at its own address. */
async function compileInMemory(
  project: ProjectFiles,
  adjustConfig: PreviewOptions["adjustConfig"],
  previousBasePath: string,
): Promise<Omit<Preview, "id" | "inputs">> {
  const files = new Map<string, WholeFile>();
  try {
    const { site, leftOut, warnings } = await compile(project, {
      keepGoing: true,
      includeDrafts: true,
      adjustConfig,
      output: (file) => files.set(file.path, joinParts(file)),
    });
    return { basePath: basePathOf(site.info.url), files, errors: distinctCauses(leftOut), warnings };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { basePath: previousBasePath, errors: error.problems, warnings: [] };
  }
}
