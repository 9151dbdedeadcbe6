import { errorFields, type Log } from "./log.ts";

/** Background work that runs on a timer and on demand, and never twice at once. */
export class PeriodicTask {
  readonly #work: () => Promise<unknown>;
  readonly #timer: NodeJS.Timeout;
  #running: Promise<void> | undefined;
  #again = false;
  #stopped = false;

  constructor(name: string, intervalMs: number, log: Log, work: () => Promise<unknown>) {
    let lastFault: unknown;
    this.#work = async () => {
      try {
        await work();
        lastFault = undefined;
      } catch (error) {
        // An outage is logged when it begins, not on every run.
        const fields = errorFields(error);
        if (fields.error !== lastFault) log("error", `${name}_failed`, fields);
        lastFault = fields.error;
      }
    };
    this.#timer = setInterval(() => this.runSoon(), intervalMs);
    this.runSoon();
  }

  runSoon(): void {
    this.#again = true;
    this.#running ??= this.#drain();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearInterval(this.#timer);
    await this.#running;
  }

  async #drain(): Promise<void> {
    // Requests that ask together are served by one run.
    await new Promise(setImmediate);
    while (this.#again && !this.#stopped) {
      this.#again = false;
      await this.#work();
    }
    this.#running = undefined;
  }
}
