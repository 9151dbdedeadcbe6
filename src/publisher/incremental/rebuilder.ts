import { BuildCache } from "../base/cache.ts";
import { ProjectFiles } from "../input/files.ts";
import { type InputState, isUnchanged } from "../input/input-log.ts";

interface Build {
  /** Every path that the build looked at. */
  readonly inputs: readonly InputState[];
}

export interface RebuildSteps<Result extends Build> {
  /** Builds the project. `files` carries the cache, and logs the inputs. */
  build(files: ProjectFiles, previous: Result | undefined): Promise<Result>;
  /** Finds a build that is still up to date. Default: the previous one, if no input has changed. */
  findUpToDate?(previous: Result | undefined): Result | undefined;
}

export function isUpToDate({ inputs }: Build): boolean {
  return inputs.every(isUnchanged);
}

/** Builds a project on demand, and builds it again only after one of its inputs has changed. */
export class Rebuilder<Result extends Build> {
  readonly #root: string;
  readonly #steps: RebuildSteps<Result>;
  readonly #cache = new BuildCache();
  #latest: Result | undefined;
  #lastCall: Promise<unknown> = Promise.resolve();

  constructor(root: string, steps: RebuildSteps<Result>) {
    this.#root = root;
    this.#steps = steps;
  }

  /** Returns an up-to-date build. Calls run one after another, so that those that arrive together share one build. */
  current(): Promise<Result> {
    const call = this.#lastCall.then(async () => {
      this.#latest = this.#findUpToDate() ?? (await this.#build());
      return this.#latest;
    });
    this.#lastCall = call.catch(() => {});
    return call;
  }

  #findUpToDate(): Result | undefined {
    if (this.#steps.findUpToDate) return this.#steps.findUpToDate(this.#latest);
    return this.#latest && isUpToDate(this.#latest) ? this.#latest : undefined;
  }

  async #build(): Promise<Result> {
    const files = new ProjectFiles(this.#root, this.#cache);
    try {
      return await this.#steps.build(files, this.#latest);
    } finally {
      this.#cache.evictUnused();
    }
  }
}
