import * as core from "../core/problem.ts";

// Inside Foyer a problem's code must be a listed one. The public types take any string, so that a program can make
// problems of its own.

/** What is wrong, where, and what to do about it. */
export interface Problem extends Omit<core.Problem, "code"> {
  /** A stable name for programs. docs/problems.md lists Foyer's codes. */
  readonly code: string;
}

export interface Failure extends Error {
  readonly name: "Failure";
  readonly problems: readonly Problem[];
}

/**
 * The error for a mistake in a config, a page or an argument. It carries every problem that was found.
 *
 * @example
 * ```js
 * try {
 *   await build({ root: "my-site" });
 * } catch (error) {
 *   if (!(error instanceof Failure)) throw error;
 *   for (const { file, message, hint } of error.problems) console.error(file, message, hint);
 * }
 * ```
 */
export const Failure = core.Failure as new (problems: Problem | readonly Problem[]) => Failure;
