import { on } from "node:events";
import { type MessagePort, Worker } from "node:worker_threads";
import { packageFile } from "../../core/package-file.ts";
import { type Outcome, type Task, type Work, workOnBatch } from "./task.ts";

// Both ends of the talk between a build and one of its other threads.

/** One use of a task, with the context that all its inputs share. */
export interface Assignment {
  readonly taskName: string;
  readonly context: unknown;
}

interface Request {
  /** Present if it differs from that of the request before. */
  readonly assignment?: Assignment;
  readonly inputs: readonly unknown[];
}

/** Nearly all that a conversion allocates dies with its page, so a roomy young generation spares most collections. */
const YOUNG_GENERATION_MB = 64;

/** A worker thread, as the build sees it. It answers its batches in order. */
export class Thread {
  readonly #worker = new Worker(packageFile("cli/thread.js"), {
    // The program's own flags, such as --input-type, may not suit a thread.
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
  });
  readonly #unanswered: { resolve(outcomes: Outcome<never>[]): void; reject(error: unknown): void }[] = [];
  #assignment: Assignment | undefined;
  #error: unknown;

  constructor() {
    this.#worker.on("message", (outcomes) => this.#unanswered.shift()?.resolve(outcomes));
    this.#worker.on("error", (error) => {
      this.#error = error;
      for (const { reject } of this.#unanswered.splice(0)) reject(error);
    });
  }

  /** The number of batches that it has not answered yet. */
  get backlog(): number {
    return this.#unanswered.length;
  }

  send<Output>(assignment: Assignment, inputs: readonly unknown[]): Promise<Outcome<Output>[]> {
    if (this.#error) return Promise.reject(this.#error);
    const request: Request = assignment === this.#assignment ? { inputs } : { assignment, inputs };
    this.#assignment = assignment;
    this.#worker.postMessage(request);
    return new Promise((resolve, reject) => this.#unanswered.push({ resolve, reject }));
  }

  async stop(): Promise<void> {
    await this.#worker.terminate();
  }
}

/** Runs on the worker thread, and answers the build's requests until it is stopped. */
export async function serveTasks(
  port: MessagePort,
  tasks: Readonly<Record<string, () => Promise<Task>>>,
): Promise<void> {
  let work: Work<never, unknown> = () => undefined;
  for await (const [request] of on(port, "message")) {
    const { assignment, inputs } = request as Request;
    if (assignment) {
      const task = await tasks[assignment.taskName]?.();
      if (!task) throw new Error(`The task "${assignment.taskName}" is not in pipeline/thread.ts.`);
      work = await task.start(assignment.context as never);
    }
    port.postMessage(await workOnBatch(work, inputs as never[]));
  }
}
