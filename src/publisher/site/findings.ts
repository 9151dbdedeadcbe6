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
  readonly #seen = new Set<string>();

  /** Ignores repeats, since a fault in a layout is found once for each page. */
  warn(problem: Problem): void {
    if (this.#isNew(problem)) this.warnings.push(problem);
  }

  /** Leaves out the file that a problem names. */
  readonly leaveOut = (problem: Problem): void => {
    this.#addLeftOut({ file: problem.file ?? "", problems: [problem] });
  };

  /** Runs the work for one file, and leaves the file out if that fails. */
  attempt<T>(file: string, work: () => T, isDraft?: boolean): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#addLeftOut({
        file,
        problems: error.problems.map((problem) => ({ ...problem, file: problem.file ?? file })),
        ...(isDraft && { isDraft }),
      });
      return undefined;
    }
  }

  /** Ignores repeats, since a collection that gives an action its choices is read twice. */
  #addLeftOut(leftOut: LeftOut): void {
    if (this.#isNew(leftOut)) this.leftOut.push(leftOut);
  }

  #isNew(finding: Problem | LeftOut): boolean {
    const key = JSON.stringify(finding);
    if (this.#seen.has(key)) return false;
    this.#seen.add(key);
    return true;
  }
}
