import { randomUUID } from "node:crypto";
import { Failure, type Problem } from "../core/problem.ts";
import { basePathOf } from "../format/paths.ts";
import { compile, type Destination, distinctCauses } from "./compile.ts";
import { ProjectFiles } from "./input/files.ts";
import { type Observation, stillHolds } from "./input/input-log.ts";
import { BuildMemory } from "./memory.ts";
import { joined, type Output, type WholeFile } from "./site.ts";

/** One build of a project, in memory and with its drafts. */
export interface Preview {
  readonly id: string;
  readonly basePath: string;
  /** By path. Absent if the build failed. */
  readonly files?: ReadonlyMap<string, WholeFile>;
  readonly errors: readonly Problem[];
  readonly warnings: readonly Problem[];
}

/** Builds a project again whenever it is asked for and a source has changed. */
export class Previewer {
  readonly #root: string;
  readonly #adjust: Destination["adjust"];
  readonly #onBuilt: (preview: Preview) => void;
  readonly #memory = new BuildMemory();
  #latest: { readonly preview: Preview; readonly inputs: readonly Observation[] } | undefined;
  #lastCheck: Promise<unknown> = Promise.resolve();

  constructor(root: string, adjust: Destination["adjust"], onBuilt: (preview: Preview) => void) {
    this.#root = root;
    this.#adjust = adjust;
    this.#onBuilt = onBuilt;
  }

  /** Calls take turns, so that those that arrive together make one build. */
  current(): Promise<Preview> {
    const check = this.#lastCheck.then(async () => {
      if (this.#latest?.inputs.every(stillHolds)) return this.#latest.preview;
      const project = new ProjectFiles(this.#root, this.#memory, true);
      const preview = await this.#build(project);
      this.#latest = { preview, inputs: project.observations };
      this.#onBuilt(preview);
      return preview;
    });
    this.#lastCheck = check.catch(() => {});
    return check;
  }

  async #build(project: ProjectFiles): Promise<Preview> {
    const id = randomUUID();
    const files = new Map<string, WholeFile>();
    const output: Output = (file) => void files.set(file.path, joined(file));
    try {
      const destination = { output, audience: "everyone", adjust: this.#adjust } as const;
      const { site, leftOut, warnings } = await compile(project, { keepGoing: true }, destination);
      return { id, basePath: basePathOf(site.info.url), files, errors: distinctCauses(leftOut), warnings };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return { id, basePath: this.#latest?.preview.basePath ?? "", errors: error.problems, warnings: [] };
    } finally {
      this.#memory.sweep();
    }
  }
}
