/** Where a problem is: a file and line, a config key, or both. */
export interface Place {
  readonly file?: string;
  readonly line?: number;
  readonly key?: string;
}

export interface Problem extends Place {
  /** A stable name for programs. The wording may change. */
  readonly code: string;
  readonly message: string;
  /** What to do about it. */
  readonly hint: string;
}

/** A mistake in what a user or a site gave us. Any other error is a fault of ours or of the machine. */
export class Failure extends Error {
  override readonly name = "Failure";
  readonly problems: readonly Problem[];

  constructor(problems: Problem | readonly Problem[]) {
    const all = "code" in problems ? [problems] : problems;
    super(all.map(describeProblem).join("\n"));
    this.problems = all;
  }
}

export function describePlace({ file, line }: Place): string {
  return file === undefined ? "" : line === undefined ? file : `${file}:${line}`;
}

export function describeProblem(problem: Problem): string {
  const place = describePlace(problem);
  return `${place && `${place}: `}${problem.message} ${problem.hint}`;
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
