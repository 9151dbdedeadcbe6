import { Failure, type Problem } from "../../core/problem.ts";

export interface LeftOut {
  readonly file: string;
  /** Set for a draft, whose name and values agents must not learn from the problem. */
  readonly isDraft?: boolean;
  readonly problems: readonly Problem[];
}

/** Gathers a build's problems, so that one run reports them all. */
export class Findings {
  readonly errors: Problem[] = [];
  readonly warnings: Problem[] = [];
  /** Pages and data files that are broken. The rest of the site can be built without them. */
  readonly leftOut: LeftOut[] = [];
  readonly #warned = new Set<string>();

  /** Ignores repeats, since a fault in a layout is found once for each page. */
  warn(problem: Problem): void {
    const key = JSON.stringify(problem);
    if (this.#warned.has(key)) return;
    this.#warned.add(key);
    this.warnings.push(problem);
  }

  /** Leaves out the file that a problem names. */
  readonly leaveOut = (problem: Problem): void => {
    this.leftOut.push({ file: problem.file ?? "", problems: [problem] });
  };

  /** Runs the work for one file, and leaves the file out if that fails. */
  attempt<T>(file: string, work: () => T, isDraft?: boolean): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.leftOut.push({
        file,
        problems: error.problems.map((problem) => ({ ...problem, file: problem.file ?? file })),
        ...(isDraft && { isDraft }),
      });
      return undefined;
    }
  }
}
