import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Failure } from "../../core/problem.ts";
import { mention } from "../../core/text.ts";
import { type Outcome, type Task, workOnBatch } from "./task.ts";
import { Thread } from "./thread.ts";

/** A thread must load and warm up its own code, which pays only if it gets about this much text. */
const BYTES_PER_THREAD = 2_000_000;
/** With more, the work that only the main thread can do is most of a build. */
const MAX_THREADS = 8;
/** A batch is measured in bytes, plus INPUT_COST for each input. */
const BATCH_SIZE = 64_000;
const INPUT_COST = 1000;
/** A thread has this many batches in hand, so that it need not wait while the main thread is busy. */
const MAX_BACKLOG = 3;
/** Finished batches wait for earlier ones. This bounds the memory that they hold. */
const MAX_BATCHES_OPEN = 64;

/** An input, with whatever its caller wants back beside the outcome. */
export interface Job<Input> {
  readonly input: Input;
}

/** Runs tasks on the main thread and, for a large site, on others too. The outcomes are the same either way. */
export class ThreadPool {
  readonly #threads: Thread[] = [];

  /** Starts the threads that this many bytes of text deserve. An early call lets them load while the build goes on. */
  expect(bytes: number): void {
    const wanted = bytes > 0 ? (chosenThreadCount() ?? usefulThreadCount(bytes)) : 1;
    while (this.#threads.length + 1 < wanted) this.#threads.push(new Thread());
  }

  /** Yields each job with its outcome, in order. Jobs are taken only as they are needed, so they may be made lazily. */
  async *run<Context, Input, Output, Each extends Job<Input>>(
    task: Task<Context, Input, Output>,
    context: Context,
    jobs: Iterable<Each>,
  ): AsyncGenerator<[Each, Outcome<Output>]> {
    const assignment = { taskName: task.name, context };
    const work = await task.start(context);
    const open: OpenBatch<Each, Output>[] = [];
    for (const batch of batchesOf(jobs, ({ input }) => task.sizeOf(input))) {
      const inputs = batch.map(({ input }) => input);
      const [thread] = this.#threads
        .filter(({ backlog }) => backlog < MAX_BACKLOG)
        .sort((a, b) => a.backlog - b.backlog);
      open.push(new OpenBatch(batch, thread ? thread.send(assignment, inputs) : await workOnBatch(work, inputs)));
      // Only between turns do answers arrive, and does Node free the Markdown parser's native memory.
      await setImmediate();
      while (open[0]?.isDone || open.length > MAX_BATCHES_OPEN) yield* (await open.shift()?.finish()) ?? [];
    }
    for (const batch of open) yield* await batch.finish();
  }

  async stop(): Promise<void> {
    await Promise.all(this.#threads.splice(0).map((thread) => thread.stop()));
  }
}

/** A batch whose outcomes the caller has not had yet. */
class OpenBatch<Each, Output> {
  isDone = false;
  readonly #jobs: readonly Each[];
  readonly #outcomes: Promise<Outcome<Output>[]>;

  constructor(jobs: readonly Each[], outcomes: Outcome<Output>[] | Promise<Outcome<Output>[]>) {
    this.#jobs = jobs;
    this.#outcomes = Promise.resolve(outcomes);
    const markDone = (): void => {
      this.isDone = true;
    };
    this.#outcomes.then(markDone, markDone);
  }

  async finish(): Promise<[Each, Outcome<Output>][]> {
    return (await this.#outcomes).map((outcome, at) => [this.#jobs[at] as Each, outcome]);
  }
}

function* batchesOf<Each>(jobs: Iterable<Each>, sizeOf: (job: Each) => number): Generator<Each[]> {
  let batch: Each[] = [];
  let size = 0;
  for (const job of jobs) {
    batch.push(job);
    size += INPUT_COST + sizeOf(job);
    if (size < BATCH_SIZE) continue;
    yield batch;
    batch = [];
    size = 0;
  }
  if (batch.length > 0) yield batch;
}

function usefulThreadCount(bytes: number): number {
  return Math.min(availableParallelism(), MAX_THREADS, Math.floor(bytes / BYTES_PER_THREAD));
}

/** A container may have fewer cores to use than it can see, so the user has the last word. */
function chosenThreadCount(): number | undefined {
  const written = process.env.FOYER_THREADS?.trim();
  if (!written) return undefined;
  if (/^\d+$/.test(written) && Number(written) >= 1 && Number(written) <= 64) return Number(written);
  const message = `FOYER_THREADS is ${mention(written)}, and must be a number from 1 to 64.`;
  throw new Failure({ code: "invalid_config", message, hint: "Correct it, or unset it to let Foyer choose." });
}
