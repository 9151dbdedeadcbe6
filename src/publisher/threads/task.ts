import { Failure, type Problem } from "../../core/problem.ts";

/**
 * Work on one document at a time, which any thread can do. It does no I/O, and its context, inputs and outputs all
 * survive `structuredClone`.
 */
export interface Task<Context = never, Input = never, Output = unknown> {
  /** Its key in `pipeline/thread.ts`, by which another thread finds it. */
  readonly name: string;
  /** Called once on each thread that takes part. The function that it returns gets that thread's inputs, in order. */
  start(context: Context): Work<Input, Output> | Promise<Work<Input, Output>>;
  /** About how many bytes of text an input has. */
  sizeOf(input: Input): number;
}

export type Work<Input, Output> = (input: Input) => Output | Promise<Output>;

/** How the work on one input ended. A Failure travels as its problems, since cloning would lose its class. */
export type Outcome<Output> = { readonly output: Output } | { readonly problems: readonly Problem[] };

export function outcomeOf<Output>(make: () => Output): Outcome<Output> {
  try {
    return { output: make() };
  } catch (error) {
    return failed(error);
  }
}

/** Returns the output, or throws the Failure that took its place. */
export function outputOf<Output>(outcome: Outcome<Output>): Output {
  if ("problems" in outcome) throw new Failure(outcome.problems);
  return outcome.output;
}

export async function workOnBatch<Input, Output>(
  work: Work<Input, Output>,
  inputs: readonly Input[],
): Promise<Outcome<Output>[]> {
  const outcomes: Outcome<Output>[] = [];
  for (const input of inputs) {
    try {
      outcomes.push({ output: await work(input) });
    } catch (error) {
      outcomes.push(failed(error));
    }
  }
  return outcomes;
}

function failed(error: unknown): Outcome<never> {
  if (error instanceof Failure) return { problems: error.problems };
  throw error;
}
