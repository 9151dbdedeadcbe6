import type { ProblemCode } from "./problem-codes.ts";

/** Where a problem is: a file and line, a config key, or both. */
export interface SourceLocation {
  readonly file?: string;
  readonly line?: number;
  readonly key?: string;
}

export interface Problem extends SourceLocation {
  /** A stable name for programs. The wording may change. */
  readonly code: ProblemCode;
  readonly message: string;
  /** What to do about it. */
  readonly hint: string;
}

/** A mistake in the input from a user or a site. Any other error is a bug in Foyer or a system error. */
export class Failure extends Error {
  override readonly name = "Failure";
  readonly problems: readonly Problem[];

  constructor(problems: Problem | readonly Problem[]) {
    const all = "code" in problems ? [problems] : problems;
    super(all.map(describeProblem).join("\n"));
    this.problems = all;
  }
}

export function describeLocation({ file, line }: SourceLocation): string {
  if (file === undefined) return "";
  return line === undefined ? file : `${file}:${line}`;
}

export function describeProblem(problem: Problem): string {
  const location = describeLocation(problem);
  return `${location && `${location}: `}${problem.message} ${problem.hint}`;
}

export function messageOf(error: unknown): string {
  // A connection that tried several addresses fails with an AggregateError that has no message of its own.
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join("; ");
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
